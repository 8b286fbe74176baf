//! Every reply is judged.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::support::proxy::Proxy;
use crate::support::service::Service;
use crate::support::{Outcome, loadgen_at, run};

const EVERY_COMMAND: &str = "--mix implements,mimplements,itab,assert,switch,check,implementers";

/// Runs 200 requests, past a proxy that alters only the first reply that `lie` has a use for.
fn with_one_lie(arguments: &str, lie: fn(&str) -> Option<String>) -> Outcome {
    let has_lied = AtomicBool::new(false);
    let proxy = Proxy::start(move |exchange| {
        lie(&exchange.reply).filter(|_| exchange.is_load() && !has_lied.swap(true, Relaxed))
    });
    let load = "--pairs 500 --connections 2 --pipeline 100 --rate 2000 --duration 100ms";
    run(loadgen_at(&proxy.address, &format!("{load} {arguments}")))
}

fn replace(reply: &str, from: &str, to: &str) -> Option<String> {
    reply.contains(from).then(|| reply.replacen(from, to, 1))
}

/// The same listing with each row twice, if it has one that is surely of a concrete type.
fn repeat_rows(reply: &str) -> Option<String> {
    let (head, rest) = reply.split_once("items\r\n*").filter(|_| reply.contains("\n*example"))?;
    let (count, rest) = rest.split_once("\r\n")?;
    let (rows, tail) = rest.split_at(rest.rfind("$10\r\nincomplete")?);
    Some(format!("{head}items\r\n*{}\r\n{rows}{rows}{tail}", count.parse::<usize>().ok()? * 2))
}

#[test]
fn a_listing_of_many_megabytes_is_judged() {
    let long = "x".repeat(2000);
    let types = (0..3000).map(|n| format!("type T{n}{long} struct{{ Closer }}\n"));
    let source =
        format!("package m\ntype Closer interface{{ Close() }}\n{}", String::from_iter(types));
    let service = Service::on_file(&source);
    let arguments = "--mix implementers --connections 1 --pipeline 2 --duration 100ms";
    assert!(run(loadgen_at(&service.address, arguments)).passed().count("answers") >= 2);
}

#[test]
fn a_service_that_lies_once_fails_the_run() {
    type Lie = fn(&str) -> Option<String>;
    let lies: [(&str, Lie); 19] = [
        ("implements", |reply| replace(reply, ":1", ":0")),
        ("implements", |reply| replace(reply, ":0", ":1")),
        ("implements", |reply| replace(reply, ":1", "+1")),
        ("mimplements", |reply| reply.strip_suffix(":0\r\n").map(|rest| format!("{rest}:1\r\n"))),
        ("mimplements", |_| Some("*0\r\n".into())),
        ("itab", |reply| replace(reply, "$-1", "*0")),
        ("itab", |reply| reply.starts_with('*').then(|| "$-1\r\n".into())),
        ("itab", |reply| replace(reply, "Close", "Clone")),
        ("assert", |reply| reply.starts_with("-PANIC").then(|| "+OK\r\n".into())),
        ("assert", |reply| replace(reply, "+OK", "-PANIC interface conversion: no")),
        ("switch", |reply| replace(reply, ":0", ":1")),
        ("switch", |reply| replace(reply, ":0", ":-1")),
        ("check", |reply| replace(reply, "implements\r\n:1", "implements\r\n:0")),
        ("check", |reply| replace(reply, "example.com", "example.org")),
        ("check", |reply| replace(reply, "problems\r\n*0", "problems\r\n*1\r\n:1")),
        ("implementers", |reply| {
            reply.contains("\n*example").then(|| "*2\r\n$5\r\nitems\r\n*0\r\n".into())
        }),
        ("implementers", |reply| replace(reply, "\n*example.com", "\n*example.org")),
        ("implementers", |reply| replace(reply, "items", "stems")),
        ("implementers", repeat_rows),
    ];
    for (command, lie) in lies {
        let named = format!("wrong answer (1 in all): {}", command.to_uppercase());
        let outcome = with_one_lie(&format!("--mix {command}"), lie).failed(1, &named);
        assert_eq!((outcome.count("wrong_answers"), outcome.count("errors")), (1, 0));
    }
}

#[test]
fn a_lie_in_the_warm_up_counts() {
    with_one_lie("--warmup 100ms", |reply| replace(reply, ":1", ":0")).failed(1, "expected yes");
}

#[test]
fn an_error_reply_fails_the_run_and_is_no_answer() {
    for (mix, pairs) in [("implements", 1), ("mimplements", 16)] {
        let lie = |reply: &str| replace(reply, ":1", "-ERR \x1b[2Jout of order");
        let outcome = with_one_lie(&format!("--mix {mix}"), lie).failed(1, "out of order");
        assert_eq!((outcome.count("wrong_answers"), outcome.count("errors")), (0, 1));
        assert_eq!(outcome.count("answers"), outcome.count("requests") * pairs - 1);
        assert!(!outcome.stderr.contains('\x1b'));
    }
}

#[test]
fn every_command_agrees_with_construction_and_with_listings() {
    let service = Service::start();
    for (flag, judge) in [("--generated", "construction"), ("", "listings")] {
        let arguments = format!("--pairs 500 --duration 300ms {EVERY_COMMAND} {flag}");
        let outcome = run(loadgen_at(&service.address, &arguments)).passed();
        assert_eq!(outcome.report["load"]["judged_by"], judge);
        assert!(outcome.count("answers") > outcome.count("requests"));
    }
}

#[test]
fn unknown_is_excused_only_by_incomplete_listings() {
    let service = Service::on_file(
        "package m\nimport \"gone.example/x\"\ntype Closer interface{ Close() }\n\
         type Murky struct{ x.Y }\ntype Lost x.Y\ntype File int\nfunc (File) Close() {}\n",
    );
    let arguments = format!("--duration 200ms {EVERY_COMMAND}");
    assert!(run(loadgen_at(&service.address, &arguments)).passed().count("unknown") > 0);

    with_one_lie("", |reply| replace(reply, ":0", "-UNKNOWN who knows")).failed(1, "who knows");
}
