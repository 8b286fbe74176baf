//! `diff --base` after a small change to a large project, beside `audit` of the same source.

use std::path::Path;

use crate::Result;
use crate::corpus::Corpus;
use crate::row::Row;
use crate::source::in_turn;

/// How many times the cost of `audit` it may take.
const ALLOWED: f64 = 1.5;

pub fn small_change() -> Result {
    let gopath = tempfile::tempdir()?;
    let (corpus, folder) = Corpus::committed("github.com/aws/aws-sdk-go", gopath.path(), "");
    // Nearly every package imports this one, and the loss has every assertion looked at.
    let file = folder.join("aws/awserr/types.go");
    std::fs::write(&file, std::fs::read_to_string(&file)?.replacen(") String()", ") Text()", 1))?;
    // Git reads every file again for as long as its index is as young as they are.
    std::thread::sleep(std::time::Duration::from_secs(2));
    corpus.command(Path::new("git")).args(["status", "--porcelain"]).output()?;

    let commands = [("audit", "-le"), ("diff --base HEAD", "-eq")].map(|(question, comparison)| {
        let script =
            format!("\"$0\" {question} -p ./aws/... -p ./service/... 2>&1; [ $? {comparison} 1 ]");
        let mut shell = corpus.command(Path::new("sh"));
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_itab")]);
        shell
    });
    let [audit, diff] = in_turn(commands, "", 7)?;
    let (work, peer, target) = ("diff --base on aws-sdk-go", "itab audit", 1.0 / ALLOWED);
    println!(
        "{}",
        Row { work, peer, theirs: audit.cpu_ms, ours: diff.cpu_ms, unit: "CPU ms", target }
    );
    Ok(())
}
