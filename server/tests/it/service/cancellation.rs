//! Slow work: for clients that have gone, past its time, and across reloads.

use std::net::Shutdown;
use std::time::Duration;

use itab::client::Client;
use socket2::SockRef;

use super::harness::{Ask, Endpoint, Module, Served, Wire, eventually};

/// Its `MATRIX` has 4.5 million rows, which no test waits for.
fn vast(adjust: impl FnOnce(&mut itab::service::Options)) -> Served {
    Module::new().with_grid(4000).serve(|options| {
        (options.limits.client_buffer_bytes, options.limits.total_buffer_bytes) =
            (1 << 30, 1 << 32);
        options.limits.drain = Duration::ZERO;
        adjust(options);
    })
}

fn reset(wire: Wire) {
    SockRef::from(&wire.0).set_linger(Some(Duration::ZERO)).unwrap();
}

fn asking(served: &Served, requests: &str) -> Wire {
    let mut wire = served.wire();
    wire.send(requests);
    wire
}

/// A transaction that is under way: `first`, many listings with short replies, and `last`.
fn running(served: &Served, first: &str, listings: usize, last: &str) -> Wire {
    let middle = (0..listings).map(|n| format!("IMPLEMENTERS interface{{Nobody{n}()}}\n"));
    let mut wire =
        asking(served, &format!("MULTI\n{first}\n{}{last}\nEXEC\n", String::from_iter(middle)));
    wire.take(5 + 9 * (listings + 2));
    wire
}

fn endless(served: &Served) -> Wire {
    let listings =
        String::from_iter((0..5000).map(|n| format!("NEAR I0 --folder=/{n} --only=nothing\n")));
    let mut wire = asking(served, &format!("MULTI\n{listings}MATRIX\nEXEC\n"));
    wire.take(5 + 9 * 5001);
    wire
}

fn holds_nothing(observer: &mut Client) -> bool {
    ["client_buffer_bytes", "listing_bytes", "old_sources"].map(|it| observer.figure(it)) == [0; 3]
}

#[test]
fn listings_of_clients_that_reset_are_cancelled_whether_queued_or_running() {
    let served = vast(|_| {});
    let mut observer = served.client();
    let mut wires = Vec::from_iter((0..100).map(|_| asking(&served, "MATRIX\n")));
    eventually(|| {
        observer.figure("background_turns") == 100 && observer.figure("listing_bytes") > 0
    });
    // Unread requests must not hide the reset.
    wires.iter_mut().step_by(2).for_each(|wire| _ = wire.send("PING\n"));
    wires.into_iter().for_each(reset);
    eventually(|| observer.figure("connected_clients") == 1);
    assert_eq!(observer.figure("cancelled_requests"), 100);
    assert!(holds_nothing(&mut observer));
    assert!(observer.ask("IMPLEMENTERS Closer")["items"].is_array());
}

#[test]
fn clients_that_closed_in_silence_hold_up_nobody() {
    let served = vast(|_| {});
    let mut observer = served.client();
    let wires = Vec::from_iter((0..100).map(|_| asking(&served, "MATRIX\n")));
    eventually(|| observer.figure("background_turns") == 100);
    drop(wires);
    assert!(observer.ask("IMPLEMENTERS Closer")["items"].is_array());
    assert!(observer.figure("connected_clients") > 90);
}

#[test]
fn a_client_that_half_closes_during_slow_work_gets_every_reply() {
    let served = Module::new().with_grid(300).serve(|_| {});
    let batch = String::from_iter((0..3000).map(|n| format!(" [{n}]int")));
    let script = format!(
        "MATRIX\nMULTI\nPING\nMATRIX\nPING\nEXEC\nSWITCH Pipe{batch} any\nMIMPLEMENTS Pipe{batch}\n"
    );
    let expected = asking(&served, &format!("{script}QUIT\n")).rest();
    // Each is interrupted in another of the slow requests.
    for skipped in ["MATRIX", "MULTI", "SWITCH", "MIMPLEMENTS"] {
        let mut observer = served.client();
        assert_eq!(observer.ask("RELOAD"), "OK");
        let (head, tail) = script.split_at(script.find(skipped).unwrap());
        let head = asking(&served, &format!("{head}QUIT\n")).rest();
        let before = observer.figure("background_turns");
        let mut wire = asking(&served, &format!("{tail}QUIT\n"));
        eventually(|| observer.figure("background_turns") > before);
        wire.0.shutdown(Shutdown::Write).unwrap();
        assert!(
            head.strip_suffix("+OK\r\n").unwrap().to_owned() + &wire.rest() == expected,
            "{skipped}"
        );
    }
}

#[test]
fn transactions_of_clients_that_reset_stop_and_free_their_source() {
    let served = vast(|_| {});
    let mut observer = served.client();
    let wires = Vec::from_iter((0..16).map(|_| endless(&served)));
    eventually(|| observer.ask("RELOAD") == "OK" && observer.figure("old_sources") > 0);
    wires.into_iter().for_each(reset);
    eventually(|| observer.figure("connected_clients") == 1);
    assert!(holds_nothing(&mut observer));
}

#[test]
fn transactions_hold_two_old_sources_at_most_and_each_sees_one_version() {
    /// Enough to keep a transaction running through several reloads.
    const LISTINGS: usize = if cfg!(debug_assertions) { 20_000 } else { 200_000 };
    let served = Module::new().serve(|options| options.limits.drain = Duration::ZERO);
    let mut observer = served.client();
    let (mut wires, mut most) = (Vec::new(), 0);
    for version in 1..=8 {
        served
            .module
            .write("v.go", &format!("package m\ntype V interface{{ Version{version}x() }}\n"));
        assert_eq!(observer.ask("RELOAD"), "OK");
        most = most.max(observer.figure("old_sources"));
        let before = observer.figure("background_turns");
        wires.push(running(&served, "METHODS V", LISTINGS, "METHODS V"));
        eventually(|| observer.figure("background_turns") > before + 2);
    }
    assert!((1..=2).contains(&most), "{most} old sources");
    for mut wire in wires {
        let replies = wire.send("QUIT\n").rest();
        let versions = Vec::from_iter(replies.split("\nVersion").skip(1).map(|rest| &rest[..2]));
        assert!(
            replies.starts_with(&format!("*{}\r\n", LISTINGS + 2))
                && matches!(versions[..], [a, .., b] if a == b),
            "{versions:?}"
        );
        assert_eq!(replies.matches("items").count(), LISTINGS + 2);
    }
    eventually(|| holds_nothing(&mut observer));
}

#[test]
fn the_time_limit_of_a_transaction_counts_waiting_and_stops_a_listing() {
    let served = vast(|options| options.limits.transaction_time = Duration::from_millis(200));
    let mut observer = served.client();
    let outcome = |command: &str| {
        let mut wire = asking(&served, &format!("MULTI\n{command}\nEXEC\n"));
        wire.take(5 + 9);
        wire.reply()
    };
    assert_eq!(outcome("MATRIX"), "-ERR the transaction ran for over 200ms\r\n");

    let before = observer.figure("background_turns");
    let _occupying = [(); 2].map(|()| asking(&served, "MATRIX\n"));
    eventually(|| observer.figure("background_turns") == before + 2);
    assert_eq!(outcome("IMPLEMENTERS Closer"), "-ERR the transaction ran for over 200ms\r\n");
}

#[test]
fn running_listings_count_against_the_limit_on_all_buffers() {
    let served = vast(|options| options.limits.total_buffer_bytes = 4 << 20);
    let mut observer = served.client();
    assert_eq!(asking(&served, "MATRIX\n").rest(), "-ERR clients' buffers are full\r\n");
    eventually(|| holds_nothing(&mut observer));
    assert_eq!(observer.figure("overflowed_clients"), 1);
}
