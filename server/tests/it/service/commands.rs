//! What each command replies.

use std::net::Shutdown;
use std::thread;
use std::time::Duration;

use itab_core::query::Question;
use serde_json::{Value, json};

use super::harness::{Ask, Endpoint, Module, Served, request};

fn served() -> Served {
    Module::new().serve(|_| {})
}

#[track_caller]
fn check(served: &Served, conversation: &[(&str, Value)]) {
    let mut client = served.client();
    for (line, reply) in conversation {
        assert_eq!(client.ask(line), *reply, "{line}");
    }
}

#[test]
fn lookups_answer_for_any_spelling() {
    check(
        &served(),
        &[
            ("IMPLEMENTS *example.com/m.File example.com/m.Reader", json!(1)),
            ("implements m.File Reader", json!(0)),
            ("Implements struct{*File} interface{Close()error}", json!(1)),
            ("IMPLEMENTS Box[int] interface{Get()int}", json!(1)),
            ("IMPLEMENTS Box[int] interface{Get()bool}", json!(0)),
            ("MIMPLEMENTS Pipe Reader Closer any", json!([0, 1, 1])),
            ("ITAB *File ReadCloser", json!(["Close", "Read"])),
            ("ITAB Pipe any", json!([])),
            ("ITAB Pipe Reader", Value::Null),
        ],
    );
}

#[test]
fn errors_have_codes_and_leave_the_connection_usable() {
    let served = served();
    let mut client = served.client();
    for _first_and_remembered in 0..2 {
        let typo = client.ask("IMPLEMENTS m.Fiel Reader");
        assert!(typo.as_str().unwrap().starts_with("-NOTYPE no type named m.Fiel; did you mean"));
        assert!(client.fails_with("IMPLEMENTS Reader File", "ERR example.com/m.File is not an"));
        assert!(client.fails_with("ITAB Reader File", "ERR example.com/m.File is not an"));
        assert!(client.fails_with("IMPLEMENTS Box any", "ERR example.com/m.Box"));
        assert!(client.fails_with("IMPLEMENTS map[ any", "ERR"));
        assert!(client.fails_with("IMPLEMENTS File", "ERR wrong number of arguments"));
        assert!(client.fails_with("MIMPLEMENTS Nope any", "NOTYPE"));
        assert!(client.fails_with("DESCRIBE Nope", "NOTYPE"));
        assert_eq!(client.ask("GET key"), "-ERR unknown command 'GET'");

        let batch = client.ask("MIMPLEMENTS Pipe Closer Nope File Reader");
        let brief = batch.as_array().unwrap().iter().map(|it| it.get("code").unwrap_or(it).clone());
        assert_eq!(Value::from_iter(brief), json!([1, "NOTYPE", "ERR", 0]));
    }
    let mut wire = served.wire();
    assert_eq!(wire.send(b"IMPLEMENTS \xff any\n").reply(), "-ERR a type must be UTF-8\r\n");
}

#[test]
fn assertions_and_switches_follow_go() {
    let served = served();
    let panic = |text: &str| json!(format!("-PANIC interface conversion: {text}"));
    check(
        &served,
        &[
            ("ASSERT any *File Reader", json!("OK")),
            ("ASSERT Closer Pipe Pipe", json!("OK")),
            (
                "ASSERT any Pipe ReadCloser",
                panic("m.Pipe is not m.ReadCloser: missing method Read"),
            ),
            ("ASSERT any int string", panic("interface {} is int, not string")),
            ("ASSERT Closer Pipe *File", panic("m.Closer is m.Pipe, not *m.File")),
            ("ASSERT Closer nil Pipe", panic("m.Closer is nil, not m.Pipe")),
            ("ASSERT any nil Closer", panic("interface is nil, not m.Closer")),
            ("SWITCH Pipe int Reader Closer Pipe", json!(2)),
            ("SWITCH nil any nil", json!(1)),
            ("SWITCH int nil Closer", json!(-1)),
            ("SWITCH int", json!(-1)),
        ],
    );
    let mut client = served.client();
    assert!(client.fails_with("ASSERT Reader Pipe Closer", "ERR"));
    assert!(client.fails_with("ASSERT int int int", "ERR"));
    assert!(client.fails_with("SWITCH Closer any", "ERR"));
    assert!(client.fails_with("SWITCH int int Nope", "NOTYPE"));
}

#[test]
fn questions_are_maps_in_either_protocol() {
    let served = served();
    let (mut client, mut wire) = (served.client(), served.wire());
    for _first_and_remembered in 0..2 {
        let check = client.ask("CHECK File Closer");
        assert_eq!(check["implements"], false);
        assert_eq!(check["problems"][0]["reason"], "pointer-receiver");
        let flat = wire.send("CHECK File Closer\n").reply();
        assert!(flat.starts_with('*') && flat.contains("implements\r\n:0\r\n"), "{flat}");

        let listing = client.ask("IMPLEMENTERS Reader");
        let types = listing["items"].as_array().unwrap().iter().map(|item| item["type"].clone());
        assert_eq!(
            Value::from_iter(types),
            json!(["*example.com/m.File", "example.com/m.ReadCloser"])
        );
        assert_eq!(listing["incomplete"], false);
    }
    assert_eq!(client.figure("replies_reused"), 3);
    assert_eq!(client.ask("DESCRIBE Pipe")["kind"], "struct");
    for line in
        ["INTERFACES Pipe", "NEAR ReadCloser", "LOST Pipe *File", "METHODS Pipe", "TYPES", "MATRIX"]
    {
        assert!(client.ask(line)["items"].is_array(), "{line}");
    }
}

#[test]
fn info_counts_hits_and_misses_across_generations() {
    let served = served();
    let mut client = served.client();
    let figures = ["cache_hits", "cache_misses", "cache_entries", "cache_slots", "generation"];
    for line in ["IMPLEMENTS Pipe Closer", "MIMPLEMENTS Pipe Closer Reader", "ITAB Pipe Reader"] {
        client.ask(line);
    }
    assert_eq!(figures.map(|name| client.figure(name)), [2, 2, 2, 512, 1]);
    assert_eq!(client.figure("names_parsed"), 3);
    assert_eq!(client.ask("RELOAD"), "OK");
    assert_eq!(figures.map(|name| client.figure(name)), [2, 2, 0, 512, 2]);

    let cache = client.ask("INFO cache");
    assert!(
        cache.as_str().is_some_and(|text| text.contains("cache_bytes") && !text.contains("uptime"))
    );
}

#[test]
fn preload_makes_the_first_lookup_a_hit() {
    let served = Module::new().serve(|options| options.preload = true);
    let mut client = served.client();
    for _before_and_after_reload in 0..2 {
        assert_eq!(client.ask("MIMPLEMENTS *File Reader Closer ReadCloser"), json!([1, 1, 1]));
        assert_eq!(client.ask("RELOAD"), "OK");
    }
    assert_eq!([client.figure("cache_hits"), client.figure("cache_misses")], [6, 0]);
}

#[test]
fn clients_get_the_greetings_that_they_expect() {
    let served = served();
    let hello = served.client().ask("HELLO 3 AUTH default anything SETNAME me");
    assert_eq!((&hello["server"], &hello["proto"]), (&json!("itab"), &json!(3)));
    let mut wire = served.wire();
    for (line, start) in [
        ("HELLO", "*14\r\n"),
        ("HELLO 4", "-NOPROTO"),
        ("ITAB Pipe Reader", "$-1\r\n"),
        ("hello 3", "%7\r\n"),
        ("ITAB Pipe Reader", "_\r\n"),
        ("CLIENT SETINFO LIB-NAME x", "+OK"),
        ("CLIENT KILL", "-ERR"),
        ("COMMAND DOCS", "%"),
        ("COMMAND GETKEYS", "-ERR"),
        ("UNWATCH", "+OK"),
        ("SELECT 0", "+OK"),
        ("SELECT 1", "-ERR"),
        ("AUTH x", "-ERR"),
        ("\r\n\nPING", "+PONG\r\n"),
        ("PING hi", "$2\r\nhi\r\n"),
        ("ECHO \"\\x00\\r\\n\"", "$3\r\n\0\r\n\r\n"),
    ] {
        let reply = wire.send(format!("{line}\r\n")).reply();
        assert!(reply.starts_with(start), "{line}: {reply}");
    }
    assert_eq!(wire.send("QUIT\nPING\n").rest(), "+OK\r\n");
}

fn name_of<Q: Question>() -> &'static str {
    Q::NAME
}

#[test]
fn questions_take_each_optional_argument_as_command_describes_it() {
    let module = Module::new();
    module.write("wrapper.go", "package m\ntype Wrapper struct{ Closer }\n");
    let served = module.serve(|_| {});
    let mut client = served.client();
    let docs = client.ask("COMMAND DOCS");
    let words = |argument: &Value| {
        let value = match (argument["type"].as_str(), argument["name"].as_str()) {
            (Some("pure-token"), _) => None,
            (_, Some("value")) => Some("1"),
            (_, Some("pattern")) => Some("work"),
            (_, Some("wrapper")) => Some("Wrapper"),
            _ => Some("Closer"),
        };
        Vec::from_iter(argument["token"].as_str().into_iter().chain(value)).join(" ")
    };
    for name in ["implementers", "interfaces", "near", "lost", "assertions", "audit", "types"] {
        let arguments = docs[name]["arguments"].as_array().unwrap().iter();
        let (optional, required): (Vec<_>, Vec<_>) =
            arguments.partition(|it| it["flags"][0] == "optional");
        for argument in optional {
            let all = required.iter().copied().chain([argument]).map(words);
            let line = format!("{name} {}", Vec::from_iter(all).join(" "));
            let reply = client.ask(&line);
            assert!(reply["items"].is_array(), "{line}: {reply}");
        }
    }
}

#[test]
fn command_describes_every_command_and_only_those() {
    let served = served();
    let mut client = served.client();
    let (names, docs) = (client.ask("COMMAND LIST"), client.ask("COMMAND DOCS"));
    let names = Vec::from_iter(names.as_array().unwrap().iter().map(|it| it.as_str().unwrap()));
    assert_eq!(client.ask("COMMAND COUNT"), names.len());
    assert_eq!(client.ask("COMMAND").as_array().unwrap().len(), names.len());
    assert!(itab_core::each_question!(name_of).iter().all(|name| names.contains(name)));
    for name in names {
        let arguments = docs[name]["arguments"].as_array().unwrap();
        let required = arguments.iter().filter(|it| it["flags"][0] != "optional").count();
        let arity = client.ask(&format!("COMMAND INFO {name}"))[0][1].as_i64().unwrap();
        assert_eq!(arity.unsigned_abs() as usize, required + 1, "{name}");
        let with = |count| served.wire().send(format!("{name}{}\n", " x".repeat(count))).reply();
        assert!(
            !with(required).starts_with("-ERR wrong number")
                && !with(required).starts_with("-ERR unknown command"),
            "{name}"
        );
        assert!(required == 0 || with(required - 1).starts_with("-ERR wrong number"), "{name}");
    }
    assert_eq!(
        client.ask("COMMAND INFO get ITAB"),
        json!([null, ["itab", 3, [], 0, 0, 0, [], [], [], []]])
    );
    let only = json!({"name": "pattern", "type": "string", "token": "ONLY", "flags": ["optional", "multiple", "multiple_token"]});
    assert!(
        client.ask("COMMAND DOCS get near")["near"]["arguments"]
            .as_array()
            .unwrap()
            .contains(&only)
    );
}

#[test]
fn reset_forgets_the_transaction_the_protocol_and_the_password() {
    let served = Module::new().serve(|options| {
        options.password = itab::service::Password::new("secret");
        options.limits.stall = Duration::from_secs(2);
    });
    let mut wire = served.wire();
    wire.send("HELLO 3 AUTH default secret\n").reply();
    // The time to authenticate starts afresh.
    thread::sleep(Duration::from_millis(2100));
    for (line, start) in [
        ("MULTI", "+OK"),
        ("RESET", "+RESET\r\n"),
        ("PING", "-NOAUTH"),
        ("AUTH secret", "+OK"),
        ("EXEC", "-ERR EXEC without MULTI"),
        ("ITAB Pipe Reader", "$-1\r\n"),
    ] {
        let reply = wire.send(format!("{line}\r\n")).reply();
        assert!(reply.starts_with(start), "{line}: {reply}");
    }
}

#[test]
fn transactions_queue_run_and_abort() {
    let aborted = json!("-EXECABORT Transaction discarded because of previous errors.");
    let not_found = json!({"error": "no type named Qqqqqqqq", "code": "NOTYPE"});
    check(
        &served(),
        &[
            ("EXEC", json!("-ERR EXEC without MULTI")),
            ("DISCARD", json!("-ERR DISCARD without MULTI")),
            ("MULTI", json!("OK")),
            ("MULTI", json!("-ERR MULTI calls can not be nested")),
            ("IMPLEMENTS Pipe Closer", json!("QUEUED")),
            ("IMPLEMENTS Qqqqqqqq Closer", json!("QUEUED")),
            ("MIMPLEMENTS []int any error", json!("QUEUED")),
            ("IMPLEMENTERS interface{Nobody()}", json!("QUEUED")),
            ("EXEC", json!([1, not_found, [1, 0], {"items": [], "incomplete": false}])),
            ("MULTI", json!("OK")),
            ("EXEC", json!([])),
            ("MULTI", json!("OK")),
            ("RELOAD", json!("-ERR RELOAD is not allowed inside a transaction")),
            ("PING", json!("QUEUED")),
            ("EXEC", aborted.clone()),
            ("MULTI", json!("OK")),
            ("NOPE", json!("-ERR unknown command 'NOPE'")),
            ("EXEC", aborted),
            ("MULTI", json!("OK")),
            ("DISCARD", json!("OK")),
            ("PING", json!("PONG")),
        ],
    );
}

#[test]
fn requests_split_at_every_byte_get_the_same_replies() {
    let served = served();
    let script = [
        &request(&["IMPLEMENTS", "*File", "Reader"])[..],
        b"\r\nITAB Pipe 'interface{ Close() error }'\r\n",
        &request(&["MIMPLEMENTS", "Pipe", "File", "Closer"]),
        b"MULTI\nPING\nEXEC\n",
        &request(&["ECHO", "\r\n*1\r\n"]),
        b"CHECK File Closer\n*1\r\n!",
    ]
    .concat();
    let converse = |pieces: &mut dyn Iterator<Item = &[u8]>| {
        let mut wire = served.wire();
        for piece in pieces {
            wire.send(piece);
            thread::sleep(Duration::from_millis(1));
        }
        wire.rest()
    };
    let whole = converse(&mut [&script[..]].into_iter());
    assert!(whole.starts_with(":1\r\n*1\r\n$5\r\nClose\r\n*2\r\n-ERR"), "{whole}");
    assert!(whole.ends_with("-ERR Protocol error: expected '$', got '!'\r\n"), "{whole}");
    assert_eq!(converse(&mut script.chunks(1)), whole);
    for at in 1..script.len() {
        assert_eq!(converse(&mut [&script[..at], &script[at..]].into_iter()), whole, "at {at}");
    }
}

#[test]
fn replies_keep_their_order_across_threads_and_after_a_half_close() {
    let served = served();
    let (mut script, mut expected) = (String::new(), String::new());
    for n in 0..300 {
        script += &format!("IMPLEMENTS Pipe Closer\nECHO {n:03}\nIMPLEMENTS [{n}]int error\n");
        expected += &format!(":1\r\n$3\r\n{n:03}\r\n:0\r\n");
        if n % 100 == 99 {
            script += "IMPLEMENTS Pipe any\nRELOAD\n";
            expected += ":1\r\n+OK\r\n";
        }
    }
    let mut wire = served.wire();
    wire.send(script).0.shutdown(Shutdown::Write).unwrap();
    assert_eq!(wire.rest(), expected);
}

#[test]
fn lookups_are_answered_in_the_first_build_that_has_the_types() {
    let module = Module::new();
    module
        .write("m_test.go", "package m\ntype fake struct{ Pipe }\ntype local interface{ Closer }");
    let rows = json!({"incomplete": false, "notes": ["--limit left out 1 more row"], "items": [
        {"interface": "example.com/m.Closer", "type": "example.com/m.fake", "position": "files.go:3:6", "builds": ["test"]},
    ]});
    check(
        &module.serve(|_| {}),
        &[
            ("IMPLEMENTS fake Closer", json!(1)),
            ("IMPLEMENTS fake Reader", json!(0)),
            ("MIMPLEMENTS Pipe Reader local Closer", json!([0, 1, 1])),
            ("MIMPLEMENTS *fake Reader local", json!([0, 1])),
            ("ITAB *File local", json!(["Close"])),
            ("ASSERT Closer fake local", json!("OK")),
            ("SWITCH fake nil Reader local", json!(2)),
            ("INTERFACES fake LIMIT 1", rows),
        ],
    );
}
