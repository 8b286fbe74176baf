//! Whatever goes wrong ends the run with a message, a report and a status.

use std::net::TcpListener;
use std::process::Command;
use std::time::Instant;

use rustix::process::Signal;
use tempfile::TempDir;

use crate::support::proxy::Proxy;
use crate::support::service::Service;
use crate::support::{Outcome, PROGRAM, Running, loadgen, loadgen_at, run, wait_until};

/// Does `harm` in the middle of a long run, which must then end early.
fn harmed(arguments: &str, harm: impl Fn(&Service, &Running)) -> Outcome {
    let service = Service::start();
    let arguments = format!("--pairs 500 --connections 4 --duration 90s {arguments}");
    let running = Running::start(&mut loadgen_at(&service.address, &arguments));
    service.wait_for_load();
    let harmed = Instant::now();
    harm(&service, &running);
    let outcome = running.finish();
    assert!(harmed.elapsed().as_secs() < 30, "it went on");
    assert!(outcome.count("requests") + outcome.count("unanswered") >= 20, "{outcome:?}");
    outcome
}

#[test]
fn a_refused_connection() {
    let service = Service::start();
    let address = service.address.clone();
    // The local end of a connection holds a port that nobody listens on.
    let holder = std::net::TcpStream::connect(address).unwrap();
    let closed = holder.local_addr().unwrap().to_string();
    let outcome = run(loadgen_at(&closed, "")).failed(3, &format!("cannot connect to {closed}"));
    assert_eq!(outcome.count("requests"), 0);
}

#[test]
fn a_wrong_or_missing_password() {
    let service = Service::with_password("right");
    let with_password = |password| {
        let mut command = loadgen_at(&service.address, "--pairs 500 --duration 100ms");
        command.env("ITAB_PASSWORD", password);
        run(command)
    };
    assert!(!with_password("mistaken").failed(3, "ITAB_PASSWORD").stderr.contains("mistaken"));
    with_password("").failed(3, "ITAB_PASSWORD");
    with_password("right").passed();
}

#[test]
fn a_service_that_dies() {
    for pace in ["", "--rate 500"] {
        harmed(pace, |service, _| service.signal(Signal::KILL)).failed(3, "lost the connection");
    }
}

#[test]
fn a_service_that_hangs() {
    for pace in ["--timeout 3s", "--timeout 3s --rate 500"] {
        let outcome = harmed(pace, |service, _| service.signal(Signal::STOP)).failed(3, "hangs");
        assert!(outcome.count("unanswered") > 0);
        assert!(outcome.figure("latency_us/max") >= 3e6, "the unanswered were left out");
    }
}

#[test]
fn a_service_that_never_says_a_word() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap().to_string();
    run(loadgen_at(&address, "--timeout 200ms")).failed(3, "no reply within 200ms");
}

#[test]
fn ctrl_c_and_sigterm() {
    harmed("", |_, running| running.signal(Signal::INT)).failed(130, "interrupted");
    harmed("--rate 500", |_, running| running.signal(Signal::TERM)).failed(143, "interrupted");
}

#[test]
fn ctrl_c_while_the_service_hangs() {
    let outcome = harmed("", |service, running| {
        service.signal(Signal::STOP);
        running.signal(Signal::INT);
    });
    outcome.failed(130, "interrupted");
}

#[test]
fn replies_that_break_the_protocol() {
    let cases = [
        ("IMPLEMENTS", "HTTP/1.1 400 Bad Request\r\n", "not valid RESP: HTTP/1.1 400"),
        ("IMPLEMENTS", "-ERR one\r\n-ERR two\r\n", "a reply to no request: -ERR two"),
        ("PING", "-ERR max number of clients reached\r\n", "refused a connection: ERR max"),
        ("TYPES", "-ERR unknown command\r\n", "refused TYPES: ERR unknown command"),
        ("MATRIX", ":7\r\n", "its reply to MATRIX is not itab's"),
        ("INFO", "+fine\r\n", "its INFO has no cache_hits"),
    ];
    for (command, reply, message) in cases {
        let proxy = Proxy::start(move |it| (it.words[0] == command).then(|| reply.into()));
        run(loadgen_at(&proxy.address, "--connections 1 --pipeline 1")).failed(3, message);
    }
}

#[test]
fn nonsense_is_refused_before_the_run() {
    let cases = [
        ("--connections 0", "from 1 to 60000"),
        ("--pipeline 1.5", "whole number"),
        ("--rate -5", "whole number"),
        ("--rate NaN", "whole number"),
        ("--duration 0s", "longer than 0s"),
        ("--duration 10", "unit"),
        ("--duration 9years", "at most 24h"),
        ("--positive 1.5", "from 0 to 1"),
        ("--pairs 11M", "from 1 to 10000000"),
        ("--server nowhere", "a host and a port"),
        ("--mix get", "\"get\" is not"),
        ("--mix itab=0", "weight"),
        ("--mix itab,itab", "twice"),
        ("--mix itab --batch 4", "--batch needs"),
        ("--skew 2", "--keys zipf"),
        ("--connections 2 --threads 3", "cannot exceed"),
        ("--keys cold --warmup 1s", "each pair once"),
        ("--keys stampede --threads 2", "one thread"),
        ("--connections 5000 --pipeline 5000", "at most 4M"),
        ("--sweep 1ms --reloads 3", "cannot be used with"),
        ("--generated", "--server"),
        ("--html no/such/folder/page.html", "cannot write no/such/folder/page.html"),
    ];
    for (arguments, message) in cases {
        assert_eq!(run(loadgen(arguments)).failed(2, message).stdout, "");
    }
}

#[test]
fn a_workload_that_the_service_cannot_supply() {
    run(loadgen_at(&Service::start().address, "--pairs 1M")).failed(2, "too few");
    run(loadgen_at(&Service::on_file("package m\n").address, "")).failed(2, "holds no pair");
}

#[test]
fn a_low_open_file_limit_is_raised_or_named() {
    let with_limit = |limit: &str| {
        let load = "--connections 300 --pipeline 1 --pairs 500 --duration 100ms --timeout 60s";
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("ulimit {limit} 100 && exec \"$0\" {load}"), PROGRAM]);
        run(shell)
    };
    with_limit("-Sn").passed();
    with_limit("-n").failed(2, "the hard limit is 100");
}

#[test]
fn two_reports_to_one_file_are_refused_and_leave_none() {
    let folder = TempDir::new().unwrap();
    let mut command = loadgen("--html a --plot ./a");
    command.current_dir(&folder);
    run(command).failed(2, "of their own");
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_killed_generator_leaves_no_folder_and_no_service() {
    let folder = TempDir::new().unwrap();
    let modified = || folder.path().metadata().unwrap().modified().unwrap();
    std::fs::File::open(&folder).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    let mut command = loadgen("--pairs 500 --rate 10 --duration 150s");
    let running = Running::start(command.env("TMPDIR", folder.path()));
    wait_until(|| {
        modified() > std::time::UNIX_EPOCH && folder.path().read_dir().unwrap().count() == 0
    });
    running.signal(Signal::KILL);
    // The service shares the generator's standard error, which ends only when both are gone.
    assert_eq!(running.finish().status, None);
}

#[test]
fn a_password_that_the_service_does_not_need() {
    let service = Service::start();
    let mut command = loadgen_at(&service.address, "--pairs 500 --duration 100ms");
    command.env("ITAB_PASSWORD", "spare");
    run(command).passed();
}

#[test]
fn a_wrong_answer_outranks_an_unwritable_report() {
    for (lie, status) in [(None, 2), (Some(":2\r\n"), 1)] {
        let folder = TempDir::new().unwrap();
        let page = folder.path().join("page");
        let proxy = Proxy::start(move |exchange| {
            let _ = std::fs::create_dir(&page);
            lie.filter(|_| exchange.is_load()).map(String::from)
        });
        let mut command = loadgen_at(&proxy.address, "--connections 1 --duration 1ms --html page");
        command.current_dir(&folder);
        run(command).failed(status, "cannot write page");
    }
}
