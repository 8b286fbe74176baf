//! How long a running server takes to list the implementers of `io.Reader`, in a module that
//! imports the whole standard library. The clock stops at the last byte of the reply.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::json;

use super::language_server::{LanguageServer, import_all_of_std};
use super::{Server, exchange, median};
use crate::Result;
use crate::row::Row;

const WARM_UP: usize = 5;
const MEASURED: usize = 51;

/// Fewer than this means that a server has not seen the standard library.
const FEWEST_IMPLEMENTERS: usize = 100;

pub fn implementers() -> Result {
    let folder = tempfile::tempdir()?;
    let root = folder.path().canonicalize()?;
    write_module(&root)?;
    let theirs = time_gopls(&root)?;

    let itab = Server::itab(Command::new(env!("CARGO_BIN_EXE_itab")), &root)?;
    let mut stream = itab.connect()?;
    // The service keeps its replies. A new folder for positions makes each question a new one.
    for (work, renamed) in [("IMPLEMENTERS io.Reader", 0), ("the same, with no kept reply", 1)] {
        let ours = warm_median(|round| {
            let folder = format!("--folder={}", root.join((renamed * round).to_string()).display());
            let request = [vec!["IMPLEMENTERS".into(), "io.Reader".into(), folder]];
            let start = Instant::now();
            let reply = exchange(&mut stream, &request)?;
            Ok((start.elapsed(), String::from_utf8(reply)?.matches("\ntype\r").count()))
        })?;
        println!("{}", Row { work, peer: "gopls, warm", theirs, ours, unit: "µs", target: 100.0 });
    }
    Ok(())
}

/// `ask` gives the time that it took, and how many implementers it got.
fn warm_median(mut ask: impl FnMut(usize) -> Result<(Duration, usize)>) -> Result<f64> {
    let mut times = Vec::new();
    for round in 0..WARM_UP + MEASURED {
        let (time, found) = ask(round)?;
        if found < FEWEST_IMPLEMENTERS {
            Err(format!("only {found} implementers were found"))?;
        }
        times.push(time.as_secs_f64() * 1e6);
    }
    Ok(median(times.split_off(WARM_UP)))
}

fn write_module(root: &Path) -> Result {
    import_all_of_std(root)?;
    Ok(fs::write(root.join("ask.go"), "package bench\nimport \"io\"\nvar _ io.Reader\n")?)
}

fn time_gopls(root: &Path) -> Result<f64> {
    let (mut gopls, uri) =
        (LanguageServer::start(root, None)?, format!("file://{}", root.display()));
    let place = json!({
        "textDocument": {"uri": format!("{uri}/ask.go")},
        "position": {"line": 2, "character": 10},
    });
    warm_median(|_| {
        let (time, found) = gopls.call("textDocument/implementation", place.clone())?;
        Ok((time, found.as_array().map_or(0, Vec::len)))
    })
}
