//! The real service, in a process of its own so that it can be frozen and killed.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use itab::client::Client;
use itab_loadgen::GeneratedSource;
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::{PROGRAM, wait_until};

pub struct Service {
    pub address: String,
    child: Child,
    _folder: TempDir,
}

impl Service {
    /// On the source that the generator makes for `--pairs 500`.
    pub fn start() -> Service {
        Service::with_password("")
    }

    pub fn with_password(password: &str) -> Service {
        Service::on(password, |folder| GeneratedSource::new(1, 250, 250).write(folder).unwrap())
    }

    /// On the module `m`, which has one file.
    pub fn on_file(text: &str) -> Service {
        Service::on("", |folder| {
            fs::write(folder.join("go.mod"), "module m\n\ngo 1.18\n").unwrap();
            fs::write(folder.join("m.go"), text).unwrap();
        })
    }

    pub fn on(password: &str, write_source: impl FnOnce(&Path)) -> Service {
        let folder = TempDir::new().unwrap();
        write_source(folder.path());
        let mut command = Command::new(PROGRAM);
        command.arg("--serve").arg(folder.path()).env("ITAB_PASSWORD", password);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let address = line.strip_prefix("listening on ").unwrap().to_owned();
        Service { address, child, _folder: folder }
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// The service's own count of lookups in its table.
    pub fn lookups(&self) -> u64 {
        let info =
            Client::connect_with_password(&self.address, None).unwrap().call(&["INFO"]).unwrap();
        let counts = info.as_str().unwrap().lines().filter_map(|line| {
            line.strip_prefix("cache_hits:").or(line.strip_prefix("cache_misses:"))
        });
        counts.map(|count| count.parse::<u64>().unwrap()).sum()
    }

    pub fn wait_for_load(&self) {
        wait_until(|| self.lookups() >= 20);
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
