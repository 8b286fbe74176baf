//! The cache's limit, and the memory of the whole process.

use std::ops::Range;

use itab::client::Client;
use itab::service::{Options, ServeError, Service};
use serde_json::Value;

use super::harness::{Ask, Endpoint, Module, Process, eventually, options};

const MIB: usize = 1 << 20;

/// Asks about a row of the grid, and checks each answer.
fn ask_row(client: &mut Client, ty: usize, side: usize) {
    let interfaces = String::from_iter((0..side).map(|n| format!(" I{n}")));
    let expected = Value::from_iter((0..side).map(|n| u8::from(n % 7 == ty % 7)));
    assert_eq!(client.ask(&format!("MIMPLEMENTS T{ty}{interfaces}")), expected);
}

/// Asks about types that nobody has spelt before, and checks each answer.
fn ask_expressions(client: &mut Client, numbers: Range<usize>) {
    let embedded = |n: usize| if n.is_multiple_of(3) { "Pipe" } else { "File" };
    let tag = "x".repeat(2000);
    for n in numbers.clone() {
        client.send(&[
            "IMPLEMENTS",
            &format!("struct{{{}; F{n} [{n}]int `{n}{tag}`}}", embedded(n)),
            "Closer",
        ]);
    }
    numbers.for_each(|n| assert_eq!(client.receive().unwrap(), u8::from(n.is_multiple_of(3))));
}

#[test]
fn the_table_grows_by_itself_and_ends_up_holding_every_pair() {
    let served = Module::new().with_grid(100).serve(|_| {});
    let mut client = served.client();
    // A batch then meets known and new names in turn.
    (0..100).step_by(3).for_each(|n| _ = client.ask(&format!("IMPLEMENTS T0 I{n}")));
    eventually(|| {
        (0..100).for_each(|ty| ask_row(&mut client, ty, 100));
        client.figure("cache_entries") == 10_000
    });
    eventually(|| client.figure("cache_growths") == 5);
    assert_eq!([client.figure("cache_slots"), client.figure("generation")], [16_384, 1]);
}

#[test]
fn endless_pairs_stay_within_the_smallest_limit_without_thrashing() {
    let served = Module::new().with_grid(500).serve(|options| options.max_memory = MIB);
    let mut client = served.client();
    for ty in 0..500 {
        ask_row(&mut client, ty, 500);
        assert!(client.figure("used_memory") <= MIB);
    }
    let resets = client.figure("cache_resets");
    assert!((1..=50).contains(&resets), "{resets} resets for 250,000 pairs");
}

#[test]
fn one_request_or_transaction_cannot_outgrow_the_limit() {
    let served = Module::new().serve(|options| options.max_memory = MIB);
    let mut client = served.client();
    let interfaces = (0..4000).map(|n| format!(" interface{{M{n}()}} Closer"));
    let batch = client.ask(&format!("MIMPLEMENTS struct{{Pipe}}{}", String::from_iter(interfaces)));
    assert_eq!(batch, Value::from([0, 1].repeat(4000)));
    let resets = client.figure("cache_resets");
    assert!(resets >= 2);

    let cases = String::from_iter((0..8000).map(|n| format!(" interface{{N{n}()}}")));
    assert_eq!(client.ask(&format!("SWITCH struct{{Pipe}}{cases} Closer any")), 8000);
    assert!(client.fails_with(&format!("SWITCH Pipe Closer{cases} Fiel"), "NOTYPE"));
    assert!(client.figure("used_memory") <= MIB);
    let resets = client.figure("cache_resets");

    client.send(&["MULTI"]);
    (0..8000).for_each(|n| client.send(&["IMPLEMENTS", &format!("[{n}]Pipe"), "any"]));
    (0..8001).for_each(|_| assert!(client.receive().is_ok()));
    assert_eq!(client.ask("EXEC"), Value::from(vec![1; 8000]));
    assert!(client.figure("cache_resets") >= resets + 2 && client.figure("used_memory") <= MIB);
}

#[test]
fn listings_and_preloads_larger_than_the_limit_still_answer() {
    let served = Module::new().with_grid(700).serve(|options| {
        (options.max_memory, options.preload) = (MIB, true);
    });
    let mut client = served.client();
    assert_eq!(client.figure("cache_entries"), 0);
    assert_eq!(client.ask("IMPLEMENTERS I0")["items"].as_array().unwrap().len(), 199);
    assert!(client.figure("used_memory") <= MIB);
}

#[test]
fn a_limit_too_small_to_work_is_refused() {
    let started = Service::start(Options { max_memory: 4096, ..options() }, Module::new().config());
    assert!(matches!(started, Err(ServeError::TooLittleMemory { .. })));
}

#[test]
fn old_generations_are_freed_while_threads_sit_idle() {
    let served = Module::new().serve(|options| options.threads = 4.try_into().ok());
    let mut clients = [(); 4].map(|()| served.client());
    clients.iter_mut().for_each(|client| assert_eq!(client.ask("IMPLEMENTS Pipe Closer"), 1));
    assert_eq!(clients[0].ask("RELOAD"), "OK");
    eventually(|| clients[0].figure("old_generations") == 0);
}

#[test]
fn endless_expressions_leave_the_process_flat() {
    let module = Module::new();
    let process = Process::start(Process::command(&module.path("")).args(["--max-memory", "2MiB"]));
    let mut client = process.client();
    let mut resident_after = |rounds: Range<usize>| {
        rounds.for_each(|round| ask_expressions(&mut client, round * 200..(round + 1) * 200));
        eventually(|| client.figure("old_generations") == 0);
        client.figure("used_memory_rss")
    };
    let (early, late) = (resident_after(0..10), resident_after(10..60));
    // Kept, those 10,000 types would take over 40 MiB.
    assert!(late < early + 12 * MIB, "from {early} to {late}");
    assert!(client.figure("cache_resets") > 15);
}

#[test]
#[cfg(target_os = "linux")]
fn the_table_may_have_huge_pages_and_the_heap_may_not() {
    let module = Module::new().with_grid(500);
    let process = Process::start(&mut Process::command(&module.path("")));
    let mut client = process.client();
    eventually(|| {
        (0..500).for_each(|ty| ask_row(&mut client, ty, 500));
        client.figure("cache_slots") >= 1 << 19
    });
    let read =
        |file| std::fs::read_to_string(format!("/proc/{}/{file}", process.child.id())).unwrap();
    let (mut size, mut advised) = (0, 0);
    for line in read("smaps").lines() {
        match Vec::from_iter(line.split_whitespace())[..] {
            ["Size:", kib, _] => size = kib.parse::<usize>().unwrap() << 10,
            ["VmFlags:", ref flags @ ..] if flags.contains(&"hg") => advised += size,
            _ => {}
        }
    }
    if std::path::Path::new("/sys/kernel/mm/transparent_hugepage").exists() {
        assert!(read("status").contains("THP_enabled:\t1"));
        assert!((2 * MIB..64 * MIB).contains(&advised), "{advised} bytes ask for huge pages");
    }
}

#[test]
#[ignore = "needs 10,000 file descriptors"]
fn ten_thousand_idle_connections_take_two_kibibytes_each_at_most() {
    const COUNT: usize = 10_000;
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    let module = Module::new();
    let process = Process::start(&mut Process::command(&module.path("")));
    let mut observer = process.client();
    observer.ask("IMPLEMENTS Pipe Closer");
    let before = observer.figure("used_memory_rss");
    let mut wires = Vec::from_iter((0..COUNT).map(|_| process.wire()));
    // Each has needed a buffer and a timer, which it must not keep.
    let padding = " ".repeat(4096);
    for group in wires.chunks_mut(20) {
        group
            .iter_mut()
            .for_each(|wire| _ = wire.send(format!("PING\nIMPLEMENTS{padding}")).take(7));
        group.iter_mut().for_each(|wire| assert_eq!(wire.send("Pipe Closer\n").take(4), ":1\r\n"));
    }
    assert_eq!(observer.figure("connected_clients"), COUNT + 1);
    let each = (observer.figure("used_memory_rss") - before) / COUNT;
    println!("{each} bytes a connection");
    assert!(each <= 2048, "{each} bytes a connection");
}
