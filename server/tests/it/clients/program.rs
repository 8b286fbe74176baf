//! Runs another program so that it can neither hang a test nor outlive it.

use std::fs;
use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use crate::service::harness::eventually;

/// Enough for Python to get through a million commands on a busy machine.
const LONGEST_RUN: Duration = Duration::from_secs(600);

pub struct Program {
    child: Child,
    output: NamedTempFile,
}

impl Program {
    pub fn start(command: &mut Command, input: impl Into<Stdio>) -> Program {
        let output = NamedTempFile::new().unwrap();
        let file = output.reopen().unwrap();
        command.stdin(input).stdout(file.try_clone().unwrap()).stderr(file);
        let child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        Program { child, output }
    }

    /// What it has written so far, to either stream.
    pub fn output(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.output.path()).unwrap()).into_owned()
    }

    pub fn send(&mut self, text: &str) {
        self.child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) {
        eventually(|| {
            let ended = self.child.try_wait().unwrap().is_some();
            let found = self.output().contains(text);
            assert!(found || !ended, "it ended without printing {text:?}");
            found
        });
    }

    /// Ends its input, waits for it to succeed, and gives all that it wrote.
    #[track_caller]
    pub fn finish(mut self) -> String {
        drop(self.child.stdin.take());
        let start = Instant::now();
        while self.child.try_wait().unwrap().is_none() {
            assert!(start.elapsed() < LONGEST_RUN, "it never ended");
            std::thread::sleep(Duration::from_millis(10));
        }
        assert!(self.child.wait().unwrap().success(), "it failed");
        self.output()
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            eprintln!("a program's output:\n{}", self.output());
        }
    }
}

#[track_caller]
pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> String {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, input).unwrap();
    Program::start(command, file.reopen().unwrap()).finish()
}

/// The command that runs one of the scripts beside this file.
pub fn script(interpreter: &str, name: &str, password: Option<&str>) -> Command {
    let mut command = Command::new(interpreter);
    command.arg(format!("{}/tests/it/clients/{name}", env!("CARGO_MANIFEST_DIR")));
    command.env_remove("ITAB_PASSWORD").envs(password.map(|text| ("ITAB_PASSWORD", text)));
    command
}
