//! One client's slow work does not hold up another's lookups.
//!
//! Each test runs one request thread, and judges by the order of events rather than by the clock.

use std::io::ErrorKind;
use std::time::Duration;

use super::harness::{Ask, Endpoint, Module, Served, Wire, eventually, request};

fn one_thread(grid: usize) -> Served {
    Module::new().with_grid(grid).serve(|options| {
        options.threads = 1.try_into().ok();
        options.limits.drain = Duration::ZERO;
    })
}

fn has_bytes(wire: &Wire) -> bool {
    wire.0.set_nonblocking(true).unwrap();
    !wire.0.peek(&mut [0]).is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
}

/// Has several clients queue `commands` and send `EXEC`, and asks from another meanwhile.
fn lookups_overtake(served: &Served, commands: &[Vec<u8>]) {
    let mut other = served.client();
    let mut slow = Vec::from_iter((0..4).map(|_| served.wire()));
    for wire in &mut slow {
        wire.send("MULTI\n").send(commands.concat()).take(5 + 9 * commands.len());
    }
    slow.iter_mut().for_each(|wire| _ = wire.send("EXEC\n"));
    eventually(|| other.figure("background_turns") >= 4);
    assert_eq!(other.ask("IMPLEMENTS Pipe Closer"), 1);
    assert_eq!(other.ask("IMPLEMENTS struct{Pipe} Closer"), 1);
    assert_eq!(other.ask("CHECK Pipe Closer")["implements"], true);
    assert!(!slow.iter().all(has_bytes));
}

#[test]
fn slow_listings_do_not_hold_up_lookups() {
    lookups_overtake(&one_thread(700), &vec![request(&["MATRIX"]); 2]);
}

#[test]
fn costly_expressions_do_not_hold_up_lookups() {
    let fields = String::from_iter((0..1000).map(|n| format!("T{n};")));
    let costly = |n| request(&["IMPLEMENTS", &format!("struct{{{fields}X{n} int}}"), "I0"]);
    lookups_overtake(&one_thread(1000), &Vec::from_iter((0..100).map(costly)));
}

#[test]
fn endless_transactions_share_their_threads() {
    let served = one_thread(100);
    let listings = String::from_iter((0..30_000).map(|n| format!("MATRIX --folder=/{n}\n")));
    let mut endless = [(); 2].map(|()| served.wire());
    for wire in &mut endless {
        wire.send(format!("MULTI\n{listings}EXEC\n")).take(5 + 9 * 30_000);
    }
    let mut other = served.client();
    eventually(|| other.figure("background_turns") >= 2);
    assert!(other.ask("IMPLEMENTERS Closer")["items"].is_array());
    assert!(!endless.iter().any(has_bytes));
}

#[test]
fn a_type_with_a_huge_name_is_parsed_once_and_never_spelt_on_the_request_thread() {
    let served = one_thread(1);
    let mut client = served.client();
    let huge = ["struct{A,B*".repeat(8), "int".into(), "}".repeat(8)].concat();
    assert_eq!(client.ask("IMPLEMENTS Pipe any"), 1);
    assert_eq!(client.ask(&format!("IMPLEMENTS {huge} any")), 1);
    let [offloads, parsed] = ["background_turns", "names_parsed"].map(|name| client.figure(name));
    assert!(client.fails_with(&format!("IMPLEMENTS Pipe {huge}"), "ERR struct{A *struct{"));
    assert!(client.fails_with(&format!("ASSERT any {huge} Pipe"), "PANIC"));
    assert_eq!(client.ask(&format!("MIMPLEMENTS Pipe any {huge}"))[1]["code"], "ERR");
    assert_eq!(client.figure("background_turns"), offloads + 3);
    assert_eq!(client.figure("names_parsed"), parsed);
}

#[test]
fn only_what_is_slow_leaves_the_request_thread() {
    let served = one_thread(1);
    let mut client = served.client();
    for (line, offloads) in [
        ("IMPLEMENTS *m.File example.com/m.Reader", 0),
        ("MIMPLEMENTS Pipe Closer ReadCloser", 0),
        ("IMPLEMENTS Box[Pipe] any", 1),
        ("IMPLEMENTS Fiel any", 1),
        ("IMPLEMENTERS Closer", 1),
    ] {
        let before = client.figure("background_turns");
        assert_eq!(client.ask(line), client.ask(line));
        assert_eq!(client.figure("background_turns") - before, offloads, "{line}");
    }
}

#[test]
fn a_long_pipeline_shares_its_thread() {
    const COUNT: usize = 1_000_000;
    let served = one_thread(1);
    let (mut other, mut greedy) = (served.client(), served.wire());
    std::thread::scope(|scope| {
        scope.spawn(|| greedy.send("IMPLEMENTS Pipe Closer\n".repeat(COUNT)).take(4 * COUNT));
        let mut seen = std::collections::BTreeSet::new();
        eventually(|| {
            seen.extend((0..20).map(|_| other.figure("cache_hits")));
            seen.last() == Some(&(COUNT - 1))
        });
        assert!(seen.len() > 4, "it was answered only at {seen:?}");
    });
}
