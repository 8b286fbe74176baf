//! Runs the generator, and services for it to load.

pub mod proxy;
pub mod service;

use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_itab-loadgen");

/// Far longer than anything should take, even on a loaded machine.
const PATIENCE: Duration = Duration::from_secs(120);

/// The generator with `arguments`, which are split at spaces, and a timeout that load cannot trip.
pub fn loadgen(arguments: &str) -> Command {
    let mut command = Command::new(PROGRAM);
    if !arguments.contains("--timeout") {
        command.args(["--timeout", "60s"]);
    }
    command.args(arguments.split_whitespace()).env_remove("ITAB_PASSWORD");
    command
}

/// The same, against `address` and with a JSON report.
pub fn loadgen_at(address: &str, arguments: &str) -> Command {
    loadgen(&format!("--json --server {address} {arguments}"))
}

/// A generator that is running.
pub struct Running(Child);

impl Running {
    pub fn start(command: &mut Command) -> Running {
        Running(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    pub fn finish(self) -> Outcome {
        let output = self.0.wait_with_output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        Outcome {
            status: output.status.code(),
            report: serde_json::from_str(&stdout).unwrap_or_default(),
            stderr: String::from_utf8(output.stderr).unwrap(),
            stdout,
        }
    }
}

pub fn run(mut command: Command) -> Outcome {
    Running::start(&mut command).finish()
}

/// How a run ended.
#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub report: Value,
}

impl Outcome {
    #[track_caller]
    pub fn passed(self) -> Outcome {
        assert_eq!(self.status, Some(0), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn failed(self, status: i32, message: &str) -> Outcome {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        assert!(self.stderr.contains(message), "no {message:?} in {}", self.stderr);
        self
    }

    /// The number at a path such as `latency_us/p99`.
    #[track_caller]
    pub fn figure(&self, path: &str) -> f64 {
        let figure = self.report.pointer(&format!("/{path}")).and_then(Value::as_f64);
        figure.unwrap_or_else(|| panic!("no {path} in {}", self.stdout))
    }

    #[track_caller]
    pub fn count(&self, path: &str) -> u64 {
        self.figure(path) as u64
    }
}

#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < PATIENCE, "waited in vain");
        thread::sleep(Duration::from_millis(5));
    }
}
