//! The sweep finds where a service gives way.

use std::thread::sleep;
use std::time::Duration;

use crate::support::proxy::{Exchange, Proxy};
use crate::support::{loadgen_at, run};

const ONE_CONNECTION: &str = "--pairs 500 --connections 1 --warmup 0s";

/// A service that answers at most one request in `pause`.
fn slow(pause: Duration) -> Proxy {
    Proxy::start(move |exchange: &Exchange| {
        if exchange.is_load() {
            sleep(pause);
        }
        None
    })
}

#[test]
fn it_brackets_the_highest_rate_that_holds() {
    let proxy = slow(Duration::from_millis(5));
    let arguments = format!("{ONE_CONNECTION} --sweep 500ms --rate 200 --duration 200ms");
    let outcome = run(loadgen_at(&proxy.address, &arguments)).passed();

    // At 200 a second, no more than 140 requests are answered within 200 + 500 ms.
    let best = outcome.count("sweep/highest_rate");
    assert!((100..=720).contains(&best), "{}", outcome.stdout);
    assert_eq!(outcome.count("offered_rate"), best);
    assert!(outcome.figure("latency_us/p99") <= 500_000.0);
    let steps = outcome.report["sweep"]["steps"].as_array().unwrap();
    let above = steps.iter().filter(|step| step["offered_rate"].as_u64() > Some(best));
    assert!(above.clone().all(|step| step["holds"] == false));
    let nearest = above.filter_map(|step| step["offered_rate"].as_u64()).min().unwrap();
    assert!(nearest - best <= best / 15, "{}", outcome.stdout);
}

#[test]
fn it_fails_when_no_rate_holds() {
    let proxy = slow(Duration::from_millis(2));
    let arguments = format!("{ONE_CONNECTION} --sweep 1ms --rate 400 --duration 100ms");
    let outcome =
        run(loadgen_at(&proxy.address, &arguments)).failed(1, "no rate held a p99 of 1 ms");
    assert_eq!(outcome.count("sweep/steps/2/offered_rate"), 100);
}

#[test]
fn it_stops_at_a_wrong_answer() {
    let proxy = Proxy::start(|it| (it.is_load() && it.number == 30).then(|| ":2\r\n".into()));
    let arguments = format!("{ONE_CONNECTION} --sweep 30s --rate 200 --duration 100ms");
    let outcome = run(loadgen_at(&proxy.address, &arguments)).failed(1, "wrong answer (1 in all)");
    assert_eq!(outcome.report["sweep"]["steps"].as_array().unwrap().len(), 2);
}

#[test]
fn a_step_that_overloads_the_service_is_no_hang() {
    // The one step queues 3.2 s of replies.
    let proxy = slow(Duration::from_millis(200));
    let arguments =
        format!("{ONE_CONNECTION} --sweep 1ms --rate 160 --duration 100ms --timeout 2s");
    let outcome = run(loadgen_at(&proxy.address, &arguments)).failed(1, "no rate held");
    assert_eq!(outcome.count("unanswered"), 0);
}

#[test]
fn silence_in_a_step_is_a_hang() {
    let proxy = Proxy::start(|it| it.is_load().then(String::new));
    let arguments =
        format!("{ONE_CONNECTION} --sweep 1ms --rate 100 --duration 100ms --timeout 2s");
    run(loadgen_at(&proxy.address, &arguments)).failed(3, "hangs");
}

#[test]
fn a_sweep_that_is_cut_short_does_not_blame_the_latency() {
    let proxy = Proxy::start(|it| it.is_load().then(|| ":2\r\n".into()));
    let arguments = format!("{ONE_CONNECTION} --sweep 30s --rate 100 --duration 100ms");
    let outcome = run(loadgen_at(&proxy.address, &arguments)).failed(1, "wrong answer");
    assert!(!outcome.stderr.contains("no rate held"), "{}", outcome.stderr);
}
