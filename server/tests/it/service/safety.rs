//! Passwords, HTTP, and clients' text.

use std::io::Write;
use std::net::TcpStream;
use std::time::Duration;

use itab::client::{Client, ClientError};
use itab::service::{Options, Password, ServeError, Service};

use super::harness::{Ask, Endpoint, Module, Process, Served, Wire, options, request};

const SECRET: &str = "correct-horse";

fn guarded() -> Served {
    Module::new().serve(|options| options.password = Password::new(SECRET))
}

/// The refusal comes before any socket is made.
#[test]
fn an_address_beyond_loopback_needs_a_password() {
    let (module, open) = (Module::new(), "0.0.0.0:0".parse().unwrap());
    for options in
        [Options { listen: open, ..options() }, Options { metrics: Some(open), ..options() }]
    {
        let started = Service::start(options, module.config());
        assert!(matches!(started, Err(ServeError::NeedsPassword(address)) if address == open));
    }
    assert!(Options::default().listen.ip().is_loopback());
    assert!(Password::new("").is_none());
}

#[test]
fn nothing_is_answered_before_the_password() {
    let served = guarded();
    let mut wire = served.wire();
    for line in ["PING", "IMPLEMENTS Pipe Closer", "INFO", "RELOAD", "MULTI", "HELLO 3", "NOPE"] {
        assert!(wire.send(format!("{line}\n")).reply().starts_with("-NOAUTH"), "{line}");
    }
    for guess in ["correct", &SECRET.repeat(2), "''", &format!("other {SECRET}")] {
        assert!(wire.send(format!("AUTH {guess}\n")).reply().starts_with("-WRONGPASS"), "{guess}");
    }
    assert!(wire.send("PING\n").reply().starts_with("-NOAUTH"));

    let large = request(&["ECHO", &"x".repeat(100_000)]);
    let both = [format!("AUTH {SECRET}\n").as_bytes(), &large].concat();
    assert_eq!(wire.send(both).take(14), "+OK\r\n$100000\r\n");
}

#[test]
fn the_client_logs_in_with_hello() {
    let served = guarded();
    let connect = |password: Option<&str>| {
        Client::connect_with_password(served.address(), password.map(str::as_bytes))
    };
    assert!(matches!(connect(None), Err(ClientError::Reply { code, .. }) if code == "NOAUTH"));
    assert!(
        matches!(connect(Some("x")), Err(ClientError::Reply { code, .. }) if code == "WRONGPASS")
    );
    assert_eq!(connect(Some(SECRET)).unwrap().figure("auth_failures"), 1);
}

#[test]
fn a_client_without_the_password_gets_little_room_and_little_time() {
    let served = guarded();
    assert!(served.wire().send("*11\r\n").rest().contains("more than 10 arguments"));
    assert!(
        served.wire().send("*2\r\n$4\r\nAUTH\r\n$4096\r\n").rest().contains("longer than 4096")
    );
    assert_eq!(served.wire().send("AUTH x\n".repeat(99)).rest().matches("WRONGPASS").count(), 32);
    assert_eq!(served.wire().send("PING\n".repeat(99)).rest().matches("NOAUTH").count(), 32);

    let served = Module::new().serve(|options| {
        options.password = Password::new(SECRET);
        options.limits.stall = Duration::from_millis(200);
    });
    assert_eq!(served.wire().rest(), "-ERR timed out waiting for the client\r\n");
}

#[test]
fn http_closes_the_connection_before_its_body_runs() {
    let served = Module::new().serve(|_| {});
    for head in [
        "POST / HTTP/1.1\r\nHost: localhost",
        "GET /x HTTP/1.0",
        "PING / HTTP/1.1",
        "post /",
        "host:localhost",
    ] {
        assert_eq!(served.wire().send(format!("{head}\r\n\r\nRELOAD\r\nPING\r\n")).rest(), "");
    }
    assert_eq!(served.client().figure("reloads"), 0);
}

#[test]
fn a_clients_text_forges_no_reply_and_no_log_line_and_the_password_is_never_shown() {
    let module = Module::new();
    let process = Process::start(Process::command(&module.path("")).env("ITAB_PASSWORD", SECRET));
    let forged = "x\r\n+FORGED\r\n\x1b[2J";
    let mut wire = process.wire();
    wire.send(request(&["AUTH", forged])).reply();
    wire.send(request(&["AUTH", SECRET])).reply();
    for arguments in [
        &[forged][..],
        &["AUHT", SECRET],
        &["CLIENT", forged],
        &["IMPLEMENTS", forged, "any"],
        &["IMPLEMENTS", &format!("`{forged}`.T"), "any"],
        &["ASSERT", "any", &format!("struct{{A int `{forged}`}}"), "int"],
        &["IMPLEMENTERS", "any", forged],
    ] {
        let reply = wire.send(request(arguments)).reply();
        assert!(reply.starts_with('-') && !reply.trim_end().contains(char::is_control), "{reply}");
        assert!(!reply.contains(SECRET));
        assert_eq!(wire.send("PING\n").reply(), "+PONG\r\n");
    }
    assert!(!wire.send("INFO\n").reply().contains(SECRET));
    assert_eq!(wire.send("*1\r\n\n+FORGED\r\n").rest().lines().count(), 1);

    let log = process.log();
    assert!(log.contains("closed a connection: Protocol error"), "{log}");
    assert!(!log.contains("FORGED") && !log.contains(SECRET), "{log}");
    assert!(log.lines().all(|line| line.starts_with("20")), "{log}");
    assert!(!format!("{:?}", Password::new(SECRET)).contains(SECRET));
}

#[test]
fn metrics_are_served_for_prometheus() {
    let served = Module::new().serve(|options| options.metrics = Some(options.listen));
    served.client().ask("MIMPLEMENTS Pipe Closer Closer Closer");
    let connect = || TcpStream::connect(served.service.metrics_address().unwrap()).unwrap();
    let get =
        |path: &str| Wire(connect()).send(format!("GET {path} HTTP/1.1\r\nHost: x\r\n\r\n")).rest();
    let mut stalled = connect();
    stalled.write_all(b"GET /met").unwrap();

    let page = get("/metrics");
    assert!(page.starts_with("HTTP/1.1 200") && page.ends_with("# EOF\n"), "{page}");
    for line in
        ["# TYPE itab_cache_hits counter", "itab_cache_hits_total 2", "itab_cache_entries 1"]
    {
        assert!(page.lines().any(|found| found == line), "{line} is not in {page}");
    }
    assert!(get("/other").starts_with("HTTP/1.1 404"));
}
