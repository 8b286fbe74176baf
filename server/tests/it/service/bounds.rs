//! What one client can make the service hold, and for how long.

use std::io::Write;
use std::thread;
use std::time::Duration;

use super::harness::{Ask, Endpoint, Module, Wire, eventually, request};

const SHORT_STALL: Duration = Duration::from_millis(300);

/// Sends 64 KiB echoes and reads nothing. Returns whether the service hung up before 128 MiB.
fn flood(wire: &mut Wire) -> bool {
    let echo = request(&["ECHO", &"x".repeat(64 << 10)]);
    (0..2048).any(|_| wire.0.write_all(&echo).is_err())
}

#[test]
fn oversized_requests_are_refused_at_the_header() {
    let served = Module::new().serve(|_| {});
    let mut bystander = served.client();
    for (header, why) in [
        ("*65537\r\n".to_owned(), "more than 65536 arguments"),
        ("*2\r\n$4\r\nECHO\r\n$33554432\r\n".to_owned(), "request longer than 33554432 bytes"),
        ("x".repeat(64 << 10), "inline command longer than 65536 bytes"),
    ] {
        let replies = served.wire().send("PING\n").send(header).rest();
        assert_eq!(replies, format!("+PONG\r\n-ERR Protocol error: {why}\r\n"));
    }
    assert_eq!(bystander.figure("protocol_errors"), 3);
}

#[test]
fn the_largest_batch_is_answered() {
    let served = Module::new().serve(|_| {});
    let batch = [&["MIMPLEMENTS", "Pipe"][..], &["Closer", "Reader"].repeat(32_767)].concat();
    let expected = format!("*65534\r\n{}", ":1\r\n:0\r\n".repeat(32_767));
    assert!(served.wire().send(request(&batch)).take(expected.len()) == expected);
}

#[test]
fn expressions_past_the_limits_are_errors() {
    let served = Module::new().serve(|_| {});
    let mut client = served.client();
    for opening in ["*", "[]", "(", "func()", "Box["] {
        for depth in [5_000, 1_000_000] {
            assert!(
                client.fails_with(&format!("IMPLEMENTS {}int any", opening.repeat(depth)), "ERR")
            );
        }
    }
    assert_eq!(client.ask(&format!("IMPLEMENTS {}int any", "[]".repeat(50))), 1);
}

#[test]
fn a_transaction_is_limited_in_commands_and_in_bytes() {
    let served = Module::new().serve(|options| {
        options.limits.transaction_commands = 3;
        options.limits.transaction_bytes = 1000;
    });
    let mut client = served.client();
    for (line, fitting) in [("PING".to_owned(), 3), (format!("ECHO {}", "x".repeat(400)), 2)] {
        client.ask("MULTI");
        (0..fitting).for_each(|_| assert_eq!(client.ask(&line), "QUEUED"));
        assert!(client.fails_with(&line, "ERR a transaction holds at most 3 commands"));
        assert_eq!(client.ask("PING"), "QUEUED");
        assert!(client.fails_with("EXEC", "EXECABORT"));
    }
}

#[test]
fn a_transaction_is_limited_in_time() {
    let module = Module::new().with_grid(100);
    let served = module.serve(|options| options.limits.transaction_time = Duration::from_millis(1));
    let listings = String::from_iter((0..3000).map(|n| format!("MATRIX --folder=/{n}\n")));
    let mut wire = served.wire();
    wire.send(format!("MULTI\n{listings}EXEC\nPING\n")).take(5 + 9 * 3000);
    assert_eq!(wire.reply() + &wire.reply(), "-ERR the transaction ran for over 1ms\r\n+PONG\r\n");
}

#[test]
fn a_reply_larger_than_a_clients_buffer_is_an_error() {
    let module = Module::new().with_grid(200);
    let served = module.serve(|options| options.limits.client_buffer_bytes = 100 << 10);
    let mut client = served.client();
    assert!(client.fails_with("MATRIX", "ERR the reply would be longer than 102400 bytes"));
    client.ask("MULTI");
    (0..50).for_each(|_| assert_eq!(client.ask("IMPLEMENTERS I0"), "QUEUED"));
    assert!(client.fails_with("EXEC", "ERR the reply would be longer"));
    assert_eq!(client.ask("PING"), "PONG");
}

/// This is how redis-py sends a pipeline: as a transaction, and all of it before reading.
#[test]
fn a_million_commands_written_before_any_reading_complete() {
    const COUNT: usize = 1_000_000;
    let served = Module::new().serve(|_| {});
    let commands = request(&["IMPLEMENTS", "Pipe", "Closer"]).repeat(COUNT);
    let answers = ":1\r\n".repeat(COUNT);
    let expected = format!("+OK\r\n{}*{COUNT}\r\n{answers}", "+QUEUED\r\n".repeat(COUNT));
    let mut wire = served.wire();
    assert!(wire.send("MULTI\n").send(&commands).send("EXEC\n").take(expected.len()) == expected);
    assert!(wire.send(&commands).take(answers.len()) == answers);
    eventually(|| served.client().figure("client_buffer_bytes") == 0);
}

#[test]
fn large_replies_wait_for_a_slow_reader_instead_of_piling_up() {
    let served = Module::new().with_grid(200).serve(|_| {});
    let (mut observer, mut wire) = (served.client(), served.wire());
    let one = wire.send("IMPLEMENTERS I0\n").reply();
    wire.send("IMPLEMENTERS I0\n".repeat(10_000));
    assert!(one.len() * 10_000 > 40 << 20);
    eventually(|| observer.figure("client_buffer_bytes") > 1 << 20);
    for _ in 0..100 {
        assert!(observer.figure("client_buffer_bytes") < 4 << 20);
        assert!(wire.take(one.len() * 100) == one.repeat(100));
    }
}

#[test]
fn a_client_that_stalls_inside_a_request_is_cut_off_and_an_idle_one_is_not() {
    let served = Module::new().serve(|options| options.limits.stall = SHORT_STALL);
    let (mut idle, mut typing) = (served.client(), served.client());
    typing.ask("MULTI");
    typing.ask("PING");
    let replies = served.wire().send("PING\n*2\r\n$4\r\nEC").rest();
    assert_eq!(replies, "+PONG\r\n-ERR timed out waiting for the client\r\n");

    let hoard = [&b"MULTI\n"[..], &request(&["ECHO", &"x".repeat(1 << 20)])].concat();
    assert!(served.wire().send(hoard).rest().ends_with("timed out waiting for the client\r\n"));
    assert_eq!(idle.figure("stalled_clients"), 2);
    assert_eq!(typing.ask("EXEC")[0], "PONG");
}

#[test]
fn progress_puts_off_the_stall() {
    let served = Module::new().serve(|options| options.limits.stall = Duration::from_secs(2));
    let mut wire = served.wire();
    wire.send("ECHO ");
    for _ in 0..50 {
        thread::sleep(Duration::from_millis(50));
        wire.send("x");
    }
    assert!(wire.send("\n").reply().starts_with("$50\r\n"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_client_that_reads_slowly_is_not_cut_off() {
    let served = Module::new().serve(|options| options.limits.stall = Duration::from_secs(3));
    let mut wire = served.wire();
    wire.send(request(&["ECHO", &"x".repeat(16 << 20)])).take(11);
    for _ in 0..80 {
        thread::sleep(Duration::from_millis(50));
        wire.take(16 << 10);
    }
    assert_eq!(served.client().figure("stalled_clients"), 0);
}

#[test]
fn a_client_that_never_reads_is_held_to_its_buffer_and_then_cut_off() {
    let served = Module::new().serve(|options| {
        options.limits.stall = SHORT_STALL;
        options.limits.client_buffer_bytes = 4 << 20;
    });
    let mut observer = served.client();
    thread::scope(|scope| {
        let flooder = scope.spawn(|| flood(&mut served.wire()));
        eventually(|| {
            assert!(observer.figure("client_buffer_bytes") < 9 << 20);
            flooder.is_finished()
        });
        assert!(flooder.join().unwrap());
    });
    assert_eq!(observer.figure("stalled_clients"), 1);
    eventually(|| observer.figure("client_buffer_bytes") == 0);
}

#[test]
fn all_clients_buffers_together_are_limited() {
    let served = Module::new().serve(|options| options.limits.total_buffer_bytes = 3 << 20);
    let mut observer = served.client();
    let large = request(&["ECHO", &"x".repeat(2 << 20)]);
    let (most, last) = large.split_at(large.len() - 1);
    let mut first = served.wire();
    first.send(most);
    eventually(|| observer.figure("client_buffer_bytes") == most.len());

    let mut second = served.wire();
    let _ = second.0.write_all(most);
    eventually(|| observer.figure("overflowed_clients") == 1);
    eventually(|| observer.figure("client_buffer_bytes") == most.len());
    assert_eq!(first.send(last).take(10), "$2097152\r\n");
}

#[test]
fn a_client_past_the_limit_is_told_so_until_there_is_room() {
    let served = Module::new().serve(|options| options.max_clients = 2);
    let (mut first, second) = (served.client(), served.client());
    assert_eq!(served.wire().rest(), "-ERR max number of clients reached\r\n");
    drop(second);
    eventually(|| first.figure("connected_clients") == 1);
    assert_eq!(served.client().figure("rejected_connections"), 1);
}
