//! The `itab` program, run as its users run it.

mod audit;
mod binary;
mod guard;
mod manners;
mod manual;
mod operands;
mod remote;
mod scope;
mod stubs;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::service::harness::Module;

/// Most of these tests run without Go on purpose.
const NO_GO: &str = "itab: warning: `go` is not on PATH, so the standard library is not loaded\n";

#[derive(Debug, PartialEq, Eq)]
struct Run {
    status: i32,
    out: String,
    err: String,
}

fn in_folder(program: &str, folder: &Path) -> Command {
    let mut command = Command::new(program);
    for name in ["ITAB_PASSWORD", "NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "GOFLAGS"] {
        command.env_remove(name);
    }
    command.current_dir(folder).envs([
        ("GOOS", "linux"),
        ("GOARCH", "amd64"),
        ("CGO_ENABLED", "0"),
    ]);
    command
}

fn without_go(folder: &Path) -> Command {
    let mut command = in_folder(env!("CARGO_BIN_EXE_itab"), folder);
    command.env("PATH", "").env_remove("GOROOT");
    command
}

fn finish(command: &mut Command, input: &[u8]) -> Run {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run {
        status: output.status.code().unwrap(),
        out: text(output.stdout),
        err: text(output.stderr).replace(NO_GO, ""),
    }
}

/// Runs the words of `line` in the module's folder.
fn run(module: &Module, line: &str) -> Run {
    feed(module, line, b"")
}

fn feed(module: &Module, line: &str, input: &[u8]) -> Run {
    finish(without_go(&module.path("")).args(line.split(' ')), input)
}
