//! Runs the sessions in `docs/cli.md` and the README on the sample module.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{finish, in_folder};

fn docs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs")
}

/// Each `$ command` of the page's `console` blocks, and the output shown for it.
fn sessions(page: &str) -> Vec<(&str, &str)> {
    let blocks = page.split("```console").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let commands = blocks.flat_map(|block| block.split("\n$ ").skip(1));
    commands.map(|session| session.split_once('\n').unwrap_or((session, ""))).collect()
}

/// A terminal aligns columns, and places in the Go installation differ between machines.
fn comparable(output: &str) -> Vec<Vec<&str>> {
    let word = |word| match str::rsplit_once(word, "/src/") {
        Some((_, place)) => str::split(place, ':').next().unwrap(),
        None => word,
    };
    output.lines().map(|line| line.split_whitespace().map(word).collect()).collect()
}

#[test]
#[ignore = "needs Go"]
fn the_manual_shows_what_the_program_prints() {
    let program = PathBuf::from(env!("CARGO_BIN_EXE_itab"));
    let path =
        format!("{}:{}", program.parent().unwrap().display(), std::env::var("PATH").unwrap());
    // In its place, the sample would be one module of this repository among many.
    let copy = tempfile::tempdir().unwrap();
    let copied = Command::new("cp").arg("-R").arg(docs().join("sample")).arg(copy.path()).status();
    assert!(copied.unwrap().success());
    let sample = copy.path().canonicalize().unwrap().join("sample");
    for page in ["cli.md", "../README.md"] {
        let text = fs::read_to_string(docs().join(page)).unwrap();
        let sessions = sessions(&text);
        assert!(!sessions.is_empty(), "{page} shows no session");
        for (line, shown) in sessions {
            let mut shell = in_folder("sh", &sample);
            shell.env("PATH", &path);
            let printed = finish(shell.args(["-c", &format!("exec 2>&1; {line}")]), b"").out;
            assert_eq!(comparable(&printed), comparable(shown), "{page}: {line}\n{printed}");
        }
    }
}
