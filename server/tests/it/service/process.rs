//! `itab serve` as a process: signals, the log, and descriptors.

use std::net::TcpStream;

use itab::service::{Options, Service};

use super::harness::{Ask, Endpoint, Module, Process, eventually, options, request};

#[test]
fn sigterm_finishes_the_requests_in_hand_and_exits_zero() {
    let module = Module::new().with_grid(200);
    let mut process = Process::start(&mut Process::command(&module.path("")));
    let (mut idle, mut busy, mut stalled) = (process.wire(), process.wire(), process.wire());
    let listing = busy.send("IMPLEMENTERS I0\n").reply();
    stalled.send("*1\r\n$4\r\nPI");
    let pipeline = [request(&["IMPLEMENTERS", "I0"]).repeat(4000), b"RELOAD\nPING\n".into()];
    busy.send(pipeline.concat());

    process.signal("TERM");
    assert_eq!(idle.rest(), "");
    assert!(TcpStream::connect(process.address()).is_err());
    assert!(busy.rest() == listing.repeat(4000) + "+OK\r\n+PONG\r\n");
    assert_eq!(process.exit_status().code(), Some(0));
}

#[test]
fn sighup_reloads_and_the_log_tells_how_it_went() {
    let module = Module::new();
    let process = Process::start(Process::command(&module.path("")).arg("--no-watch"));
    let mut client = process.client();
    module.write("new.go", "package m\ntype New int\n");
    process.signal("HUP");
    eventually(|| client.ask("IMPLEMENTS New any") == 1);
    eventually(|| process.log().contains("reloaded generation=2"));

    module.write("go.mod", "module (\n");
    process.signal("HUP");
    eventually(|| process.log().contains("cannot reload, so the old source stays"));
    assert_eq!(client.ask("IMPLEMENTS New any"), 1);
}

#[test]
fn an_address_in_use_is_named() {
    let served = Module::new().serve(|_| {});
    let options = Options { listen: served.address(), ..options() };
    let error = Service::start(options, served.module.config()).unwrap_err();
    assert!(error.to_string().starts_with(&format!("cannot listen on {}: ", served.address())));
}

#[test]
fn clients_cannot_take_the_descriptors_that_a_reload_needs() {
    let module = Module::new();
    let mut command = std::process::Command::new("/bin/sh");
    let script = "ulimit -n 200 && exec \"$0\" serve --listen 127.0.0.1:0 --threads 2";
    command.args(["-c", script, env!("CARGO_BIN_EXE_itab")]).current_dir(module.path(""));
    let process =
        Process::start(command.env("PATH", "").env("GOROOT", "").env("ITAB_PASSWORD", ""));
    let mut client = process.client();
    let _crowd = Vec::from_iter((1..client.figure("maxclients")).map(|_| process.wire()));
    assert_eq!(process.wire().rest(), "-ERR max number of clients reached\r\n");
    assert_eq!(client.ask("RELOAD"), "OK");
}

#[test]
#[cfg(target_os = "linux")]
fn running_out_of_descriptors_backs_off_and_recovers() {
    let module = Module::new();
    let process = Process::start(&mut Process::command(&module.path("")));
    let mut client = process.client();
    let pid = process.child.id() as i32;
    rlimit::prlimit(pid, rlimit::Resource::NOFILE, Some((50, 50)), None).unwrap();

    let mut crowd = Vec::from_iter((0..60).map(|_| process.wire()));
    eventually(|| client.figure("accept_failures") >= 5);
    assert_eq!(client.ask("IMPLEMENTS Pipe Closer"), 1);
    let mut last = crowd.pop().unwrap();
    drop(crowd);
    assert_eq!(last.send("PING\n").reply(), "+PONG\r\n");
    // Retrying without a pause would have failed many thousands of times.
    assert!(client.figure("accept_failures") < 200);
    assert!(process.log().contains("cannot accept: Too many open files"));
}
