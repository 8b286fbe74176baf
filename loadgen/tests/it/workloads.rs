//! What reaches the service is what was asked for.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::proxy::{Exchange, Proxy};
use crate::support::service::Service;
use crate::support::{loadgen, loadgen_at, run};

/// One pipeline of 2000 requests, however slow the machine.
const ONE_PIPELINE: &str = "--connections 1 --pipeline 2000 --rate 20k --duration 100ms";

fn load_of(arguments: &str) -> Vec<Exchange> {
    let proxy = Proxy::faithful();
    run(loadgen_at(&proxy.address, arguments)).passed();
    proxy.take_load()
}

fn frequencies<K: Ord>(load: &[Exchange], key: impl Fn(&Exchange) -> K) -> BTreeMap<K, usize> {
    let mut counts = BTreeMap::new();
    load.iter().for_each(|exchange| *counts.entry(key(exchange)).or_default() += 1);
    counts
}

fn words(exchange: &Exchange) -> Vec<String> {
    exchange.words.clone()
}

#[test]
fn uniform_keys_cover_the_pairs_with_the_share_asked() {
    let load = load_of(&format!("{ONE_PIPELINE} --pairs 50 --positive 0.2"));
    let counts = frequencies(&load, |exchange| (exchange.reply.clone(), words(exchange)));
    assert_eq!(counts.len(), 50);
    assert_eq!(counts.keys().filter(|(reply, _)| reply == ":1\r\n").count(), 10);
    assert!(counts.values().all(|count| (15..=70).contains(count)), "{counts:?}");
}

#[test]
fn zipf_keys_follow_the_law() {
    let load = load_of(&format!("{ONE_PIPELINE} --pairs 100 --keys zipf --skew 1"));
    let mut counts: Vec<_> = frequencies(&load, words).into_values().collect();
    counts.sort_by(|a, b| b.cmp(a));
    // The 100th harmonic number is 5.19, so rank 1 expects 386 and rank 2 half of that.
    assert!((330..440).contains(&counts[0]) && (150..240).contains(&counts[1]), "{counts:?}");
}

#[test]
fn the_seed_decides_the_requests() {
    let requests = |seed: u64| -> Vec<_> {
        load_of(&format!("{ONE_PIPELINE} --pairs 500 --seed {seed}")).iter().map(words).collect()
    };
    let first = requests(7);
    assert_eq!(first, requests(7));
    assert_ne!(first, requests(8));
}

#[test]
fn the_mix_and_the_batch_size_hold() {
    let load = load_of(&format!("{ONE_PIPELINE} --pairs 500 --mix implements=3,switch --batch 5"));
    let counts = frequencies(&load, |exchange| (exchange.words[0].clone(), exchange.words.len()));
    assert_eq!(counts.len(), 2);
    assert!((1420..1580).contains(&counts[&("IMPLEMENTS".into(), 3)]), "{counts:?}");
    assert!((420..580).contains(&counts[&("SWITCH".into(), 7)]), "{counts:?}");
}

#[test]
fn cold_keys_ask_each_pair_once() {
    for pace in ["", "--rate 5000 --pipeline 3 --duration 60s"] {
        let load = load_of(&format!("--keys cold --pairs 500 --connections 7 --threads 3 {pace}"));
        assert_eq!((load.len(), frequencies(&load, words).len()), (500, 500));
    }
}

#[test]
fn a_stampede_asks_each_pair_on_every_connection_in_step() {
    let load = load_of("--keys stampede --pairs 40 --connections 6 --pipeline 1 --duration 60s");
    assert_eq!((load.len(), frequencies(&load, words).len()), (240, 40));
    for round in load.chunks(6) {
        assert_eq!(frequencies(round, words).len(), 1);
        assert_eq!(round.iter().map(|it| it.connection).collect::<BTreeSet<_>>().len(), 6);
    }
}

#[test]
fn paced_load_is_spread_over_the_connections() {
    let load = load_of("--pairs 500 --connections 20 --rate 200 --duration 1s");
    assert_eq!(frequencies(&load, |exchange| exchange.connection).len(), 20);
}

#[test]
fn defaults_yield_to_a_small_service() {
    let service = Service::on_file(
        "package m\ntype Empty interface{}\ntype Number interface{ ~int }\ntype Box[T any] []T\n\
         type Closer interface{ Close() }\ntype A int\ntype B int\nfunc (*B) Close() {}\n",
    );
    let outcome = run(loadgen_at(&service.address, "--duration 100ms")).passed();
    assert_eq!(outcome.count("load/types"), 2);
    assert_eq!(outcome.count("load/pairs"), 4 * outcome.count("load/interfaces"));
    let halves = run(loadgen_at(&service.address, "--duration 100ms --positive 0.5")).passed();
    assert_eq!(halves.count("load/pairs"), 2);
}

#[test]
#[ignore = "slow without --release"]
fn a_cold_start_grows_the_table_past_a_million_pairs() {
    let outcome = run(loadgen("--json --keys cold")).passed();
    assert_eq!(outcome.count("cache/slots_before"), 512);
    assert_eq!((outcome.count("requests"), outcome.count("cache/misses")), (1_100_000, 1_100_000));
    assert!(outcome.count("cache/entries") > 1_000_000, "{}", outcome.stdout);
}
