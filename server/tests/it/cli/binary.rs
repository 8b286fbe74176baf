//! `--binary`, on the command line and in the service.

use std::fs;
use std::process::Command;

use super::run;
use crate::service::harness::{Ask, Endpoint, Module, Process, eventually};

/// Builds the core's test program into the module's folder.
fn build(module: &Module, name: &str, tag: &str) {
    let mut go = Command::new("go");
    go.args(["build", "-buildvcs=false", "-ldflags=-s -w", "-tags", tag, "-o"])
        .arg(module.path(name));
    go.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../core/tests/programs/linked"));
    assert!(go.status().unwrap().success());
}

#[test]
fn what_is_no_program_is_an_error() {
    let module = Module::new();
    for (line, expected) in [
        ("itabs --binary go.mod", "itab: error: cannot read go.mod: it is not a Go program"),
        ("types --binary absent", "itab: error: cannot read absent: No such file"),
        ("itabs", "--binary <FILE>"),
        ("types --binary go.mod -p std", "cannot be used with"),
    ] {
        let ran = run(&module, line);
        assert!(ran.status == 2 && ran.err.contains(expected), "{line}: {ran:?}");
    }
}

#[test]
#[ignore = "needs Go"]
fn questions_need_no_go_installation() {
    let module = Module::new();
    build(&module, "app", "first");
    let itabs = run(&module, "itabs --binary app --only example.com/linked/store");
    let row =
        "example.com/linked/store.ReadCloser\t*example.com/linked/store.File\tClose=dropped Read=";
    assert!(itabs.status == 0 && itabs.err.is_empty() && itabs.out.contains(row), "{itabs:?}");

    let described = run(&module, "describe Counts --binary app").out;
    assert!(described.contains("uncommon extra-star named direct-iface"), "{described}");
    let statuses = ["Counts Sizer", "Wide Sizer", "Wide interface{Len()(complex128,int8)}"]
        .map(|pair| run(&module, &format!("check {pair} --binary app")).status);
    assert_eq!(statuses, [0, 1, 2]);
}

#[test]
#[ignore = "needs Go"]
fn questions_that_need_source_are_refused() {
    const NO_BODIES: &str = "this needs function bodies, which a compiled program lacks";
    let module = Module::new();
    build(&module, "app", "first");
    let served = Process::start(Process::command(&module.path("")).args(["--binary", "app"]));
    for (line, cause) in [
        ("assertions", NO_BODIES),
        ("assertions Sizer", NO_BODIES),
        ("audit", NO_BODIES),
        ("audit --sarif", NO_BODIES),
        ("lost Counts", NO_BODIES),
        ("check files.go:5 Sizer", NO_BODIES),
        ("implementers files.go:2:6", NO_BODIES),
        ("cases files.go:5", NO_BODIES),
        ("stubs Wide error", "a compiled program has no source to add to"),
    ] {
        let local = run(&module, &format!("{line} --binary app"));
        let is_refused = local.status == 2 && local.out.is_empty();
        assert!(is_refused && local.err.contains(cause), "{line}: {local:?}");
        assert_eq!(run(&module, &format!("{line} --server {}", served.address())), local, "{line}");
    }
    assert_eq!(run(&module, "lost Counts Wide --binary app").status, 0);
}

#[test]
#[ignore = "needs Go"]
fn the_service_starts_with_the_linked_itabs_and_follows_the_file() {
    let module = Module::new();
    build(&module, "app", "first");
    build(&module, "next", "second");
    let served = Process::start(Process::command(&module.path("")).args(["--binary", "app"]));
    let mut client = served.client();
    let linked = client.ask("ITABS")["items"].as_array().unwrap().len();
    assert!((20..=linked).contains(&client.figure("cache_entries")));
    assert_eq!(client.ask("IMPLEMENTS Counts Sizer"), 1);
    assert_eq!(client.figure("cache_misses"), 0);
    let remote = run(&module, &format!("itabs --json --server {}", served.address()));
    assert_eq!(remote, run(&module, "itabs --json --binary app"));

    // The last good program answers while its successor is half written.
    let next = fs::read(module.path("next")).unwrap();
    fs::write(module.path("app"), &next[..next.len() / 2]).unwrap();
    eventually(|| served.log().contains("cut short"));
    assert_eq!(client.ask("ENV")["tags"][0], "first");
    fs::rename(module.path("next"), module.path("app")).unwrap();
    eventually(|| client.ask("ENV")["tags"][0] == "second");
    assert!(client.figure("cache_entries") >= 20);
}
