//! The figures tell what happened, and whose doing it was.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::sleep;
use std::time::Duration;

use rustix::process::Signal;

use crate::support::proxy::Proxy;
use crate::support::service::Service;
use crate::support::{Running, loadgen_at, run};

const FREEZE: Duration = Duration::from_millis(500);
const PACED: &str = "--pairs 500 --connections 4 --rate 1000 --duration 3s";

fn freeze(signal: impl Fn(Signal)) {
    signal(Signal::STOP);
    sleep(FREEZE);
    signal(Signal::CONT);
}

#[test]
fn a_service_frozen_for_500_ms_shows_in_p99() {
    let service = Service::start();
    let running = Running::start(&mut loadgen_at(&service.address, PACED));
    service.wait_for_load();
    freeze(|signal| service.signal(signal));
    let outcome = running.finish().passed();

    // A generator that waited for replies would have had 4 slow requests of 3000, below p99.
    assert!(outcome.figure("latency_us/p99") > 400_000.0, "{}", outcome.stdout);
    assert!(outcome.figure("service_time_us/p99") > 200_000.0, "{}", outcome.stdout);
    assert_eq!(outcome.count("requests") + outcome.count("unsent"), 3000);
}

#[test]
fn a_frozen_generator_blames_itself() {
    let service = Service::start();
    let running = Running::start(&mut loadgen_at(&service.address, PACED));
    service.wait_for_load();
    freeze(|signal| running.signal(signal));
    let outcome = running.finish().passed();

    assert!(outcome.figure("lag_us/p99") > 400_000.0, "{}", outcome.stdout);
    assert!(outcome.figure("latency_us/p99") >= outcome.figure("lag_us/p99"));
    assert_eq!(outcome.report["generator"]["was_limit"], true);
}

#[test]
fn the_request_count_equals_the_services_own() {
    for load in ["--pipeline 7", "--rate 3000 --threads 3", "--keys stampede", "--warmup 100ms"] {
        let service = Service::start();
        let arguments = format!("--pairs 500 --connections 5 --duration 300ms {load}");
        let outcome = run(loadgen_at(&service.address, &arguments)).passed();

        let measured = outcome.count("requests");
        assert!(measured > 0);
        assert_eq!(measured + outcome.count("warmup_requests"), service.lookups(), "{load}");
        assert_eq!(measured, outcome.count("cache/hits") + outcome.count("cache/misses"), "{load}");
        assert_eq!(measured, outcome.count("answers"));
    }
}

#[test]
fn a_stall_in_the_warm_up_is_not_measured() {
    let stall = Duration::from_secs(3);
    let proxy = Proxy::start(move |exchange| {
        if exchange.is_load() && exchange.number == 0 {
            sleep(stall);
        }
        None
    });
    let arguments = "--pairs 500 --connections 1 --rate 100 --warmup 200ms --duration 200ms";
    let outcome = run(loadgen_at(&proxy.address, arguments)).passed();

    assert!(outcome.figure("latency_us/max") < stall.as_micros() as f64, "{}", outcome.stdout);
    let sent = outcome.count("warmup_requests") + outcome.count("requests");
    assert_eq!(sent, proxy.take_load().len() as u64);
}

#[test]
fn an_impossible_rate_ends_and_accounts_for_every_request() {
    let service = Service::start();
    let arguments = "--pairs 500 --connections 3 --threads 2 --rate 1000M --duration 200ms";
    let outcome = run(loadgen_at(&service.address, arguments)).passed();

    assert_eq!(outcome.count("requests") + outcome.count("unsent"), 200_000_000);
    assert!(outcome.figure("achieved_rate") < outcome.figure("offered_rate") / 10.0);
    assert!(outcome.figure("latency_us/p50") > 1e6, "unsent requests were left out");
    assert!(outcome.stdout.contains("the true figures are higher"));
}

#[test]
fn sending_goes_on_while_the_service_reads_nothing() {
    let service = Service::start();
    let arguments = "--pairs 500 --connections 1 --batch 4096 --rate 40 --duration 2s";
    let running = Running::start(&mut loadgen_at(&service.address, arguments));
    service.wait_for_load();
    service.signal(Signal::STOP);
    sleep(2 * FREEZE);
    service.signal(Signal::CONT);
    let outcome = running.finish().passed();

    assert_eq!(outcome.count("requests") + outcome.count("unsent"), 80);
    assert_eq!(outcome.count("answers"), outcome.count("requests") * 4096);
    assert!(outcome.figure("latency_us/max") > 900_000.0, "{}", outcome.stdout);
}

#[test]
fn the_shortest_run_still_asks_something() {
    let service = Service::start();
    let outcome = run(loadgen_at(&service.address, "--pairs 500 --duration 1ns")).passed();
    assert!(outcome.count("requests") > 0);
}

#[test]
fn a_deep_pipeline_achieves_no_more_than_was_offered() {
    let service = Service::start();
    let arguments = "--pairs 500 --rate 10 --pipeline 1000 --duration 200ms";
    let outcome = run(loadgen_at(&service.address, arguments)).passed();
    assert!(outcome.figure("achieved_rate") <= 10.0, "{}", outcome.stdout);
}

#[test]
fn figures_that_cover_part_of_a_run_say_so() {
    let infos = AtomicUsize::new(0);
    let proxy = Proxy::start(move |exchange| {
        (exchange.words[0] == "INFO" && infos.fetch_add(1, Relaxed) > 0).then(|| "-ERR\r\n".into())
    });
    let arguments = "--pairs 500 --connections 1 --keys cold --rate 100 --duration 100ms";
    let partial = run(loadgen_at(&proxy.address, arguments)).passed().stdout;

    let service = Service::start();
    let whole = run(loadgen_at(&service.address, "--pairs 500 --keys cold")).passed().stdout;
    for note in ["stopped answering INFO", "before the last pair"] {
        assert!(partial.contains(note) && !whole.contains(note), "{partial}{whole}");
    }
}
