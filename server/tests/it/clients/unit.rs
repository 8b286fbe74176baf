//! The documented systemd unit, as far as it can be checked with no service manager running.

use std::fs;
use std::process::Command;

use super::documented;
use super::program::run;
use crate::service::harness::{Ask, Endpoint, Module, Process, eventually};

const INSTALLED: &str = "/usr/local/bin/itab";

fn settings<'a>(unit: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    let values = unit.lines().filter_map(move |line| line.strip_prefix(key)?.strip_prefix('='));
    values.flat_map(str::split_whitespace)
}

#[test]
#[ignore = "needs systemd-analyze"]
fn systemd_accepts_the_unit_and_finds_it_confined() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("itab.service");
    fs::write(&path, documented("ini").replace(INSTALLED, env!("CARGO_BIN_EXE_itab"))).unwrap();
    let analyze =
        |arguments: &[&str]| run(Command::new("systemd-analyze").args(arguments).arg(&path), "");
    assert_eq!(analyze(&["verify", "--recursive-errors=no"]), "");
    // It fails above this exposure, out of 100.
    analyze(&["security", "--offline=true", "--threshold=15"]);
}

#[test]
#[ignore = "needs Go"]
fn go_and_reloading_work_with_only_the_units_environment() {
    let (unit, cache, module) = (documented("ini"), tempfile::tempdir().unwrap(), Module::new());
    let mut command = Process::command(&module.path(""));
    command.env_clear();
    for setting in settings(&unit, "Environment") {
        let (name, value) = setting.split_once('=').unwrap();
        command.env(name, value.replace("%C", cache.path().to_str().unwrap()));
    }
    let process = Process::start(command.env("PATH", std::env::var_os("PATH").unwrap()));
    let mut client = process.client();
    module.write("log.go", "package m\nimport \"bytes\"\ntype Log struct{ bytes.Buffer }\n");
    eventually(|| client.ask("IMPLEMENTS *example.com/m.Log io.Writer") == 1);
    assert_eq!(client.ask("RELOAD"), "OK");
    assert_eq!(client.figure("diagnostics"), 0);
}
