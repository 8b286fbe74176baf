//! `itab mcp`, driven line by line. The official client has its test in `clients`.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::service::harness::{GO_MOD, Module, eventually};

struct Session {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Session {
    fn start(module: &Module, arguments: &[&str]) -> Session {
        let mut command = Command::new(env!("CARGO_BIN_EXE_itab"));
        command.arg("mcp").args(arguments).current_dir(module.path("")).envs(module.config().env);
        command.env("PATH", module.path("bin")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut session = Session { output: BufReader::new(child.stdout.take().unwrap()), child };
        let client = json!({"name": "test", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        assert_eq!(session.request("initialize", hello)["result"]["serverInfo"]["name"], "itab");
        session.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        session
    }

    fn send(&mut self, message: Value) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    /// Any line that is not this request's reply fails the test.
    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        let reply: Value = serde_json::from_str(&line).unwrap();
        assert_eq!(reply["id"], 1);
        reply
    }

    /// The text and the structured content, or the text of an error.
    fn call(&mut self, name: &str, arguments: Value) -> Result<(String, Value), String> {
        let mut reply = self.request("tools/call", json!({"name": name, "arguments": arguments}));
        let result = &mut reply["result"];
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true {
            Err(text)
        } else {
            Ok((text, result["structuredContent"].take()))
        }
    }

    fn implementers(&mut self, interface: &str) -> Result<String, String> {
        self.call("implementers", json!({"interface": interface})).map(|reply| reply.0)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn each_call_sees_the_save_before_it() {
    let module = Module::new();
    let mut session = Session::start(&module, &[]);
    for round in 0..30 {
        let file = format!("p{}/new.go", round / 3);
        module.write(&file, &format!("package p\ntype T{round} struct{{ error }}\n"));
        let text = session.implementers("error").unwrap();
        assert!(text.contains(&format!("p.T{round}\t{file}:2:6\t")), "{text}");
    }
    drop(session.child.stdin.take());
    eventually(|| session.child.try_wait().unwrap().is_some_and(|status| status.success()));
}

#[test]
fn a_long_answer_comes_in_pages_that_leave_out_no_row() {
    let module = Module::new().with_grid(2100);
    let mut session = Session::start(&module, &[]);
    let all = session.call("implementers", json!({"interface": "I0", "limit": 9999})).unwrap().1;
    let (mut rows, mut offset) = (Vec::new(), json!(0));
    while !offset.is_null() {
        let (text, page) =
            session.call("implementers", json!({"interface": "I0", "offset": offset})).unwrap();
        assert!(text.len() < 5500 && page.to_string().len() < 5500);
        offset = page["next_offset"].clone();
        assert_eq!(
            text.contains(&format!("Call again with `offset`: {offset}")),
            !offset.is_null()
        );
        rows.extend_from_slice(page["items"].as_array().unwrap());
    }
    assert_eq!((&json!(rows), &all["total"]), (&all["items"], &json!(599)));
}

#[test]
fn one_long_row_is_cut_too() {
    let module = Module::new();
    let listed = String::from_iter((0..400).map(|n| format!("M{n}()\n")));
    let had = String::from_iter((0..200).map(|n| format!("func (T) M{n}() {{}}\n")));
    module.write(
        "wide.go",
        &format!("package m\ntype Wide interface{{ {listed} }}\ntype T int\n{had}"),
    );
    module.write(
        "wrong.go",
        &format!("package m\ntype U int\n{}", had.replace("(T)", "(U)").replace("()", "(int)")),
    );
    let mut session = Session::start(&module, &[]);
    let pair = json!({"type": "T", "interface": "Wide"});
    for (tool, arguments) in [
        ("near", json!({"interface": "Wide"})),
        ("check", pair.clone()),
        ("stubs", pair),
        ("stubs", json!({"type": "U", "interface": "Wide"})),
    ] {
        let (text, structured) = session.call(tool, arguments).unwrap();
        assert!(text.len() < 5500 && structured.to_string().len() < 5500, "{text}");
        assert!(text.contains("Left out: "), "{text}");
    }
}

#[test]
fn short_names_work_as_operands() {
    let module = Module::new();
    let source = "package x\nfunc (Same) Close() error { return nil }\ntype Same int\n";
    module.write("a/x/x.go", &format!("{source}type Only[T any] struct{{ Same }}\n"));
    module.write("b/x/x.go", source);
    let mut session = Session::start(&module, &[]);
    let (text, listing) = session.call("implementers", json!({"interface": "Closer"})).unwrap();
    assert!(
        text.contains("\nx.Only[T]\t") && text.contains("\nexample.com/m/b/x.Same\t"),
        "{text}"
    );
    for (line, row) in text.lines().zip(listing["items"].as_array().unwrap()) {
        let [short, full] = [line.split('\t').next().unwrap(), row["type"].as_str().unwrap()];
        let pair = json!({"type": short.replace("[T]", "[int]"), "interface": "m.Closer"});
        assert_eq!(session.call("check", pair).unwrap().1["type"], full.replace("[T]", "[int]"));
    }
}

#[test]
fn an_empty_answer_says_so_and_a_remark_is_made_once() {
    let module = Module::new();
    module.write(
        "lax.go",
        "package m\ntype A int\nfunc (A) fly() {}\ntype B int\nfunc (B) fly() {}\n",
    );
    let mut session = Session::start(&module, &[]);
    assert!(session.implementers("interface{ Fly() }").unwrap().starts_with("nothing found\n"));
    let (text, near) = session.call("near", json!({"interface": "interface{ Fly() }"})).unwrap();
    assert_eq!(
        (&near["total"], text.matches("rename fly to Fly").count()),
        (&json!(2), 1),
        "{text}"
    );
}

#[test]
fn an_error_says_how_to_ask_again() {
    let module = Module::new();
    let mut session = Session::start(&module, &[]);
    for (arguments, advice) in [
        (json!({"type": "File"}), "`interface` (string, required)"),
        (json!({"type": "File", "interface": "Reader", "write": true}), "no argument `write`"),
        (json!({"type": 1, "interface": "Reader"}), "`type` is wrong"),
        (json!({"type": "Fiel", "interface": "Reader"}), "did you mean example.com/m.File?"),
        (json!({"type": "Reader", "interface": "Pipe"}), "swapped"),
        (json!({"type": "[", "interface": "Reader"}), "A type is written as"),
    ] {
        for tool in ["check", "stubs"] {
            let error = session.call(tool, arguments.clone()).unwrap_err();
            assert!(error.starts_with("Call ") && error.contains(advice), "{error}");
        }
    }
    let error = session.request("tools/call", json!({"name": "matrix"}));
    assert!(error["error"]["message"].as_str().unwrap().contains("implementers"));
}

#[test]
fn a_load_that_fails_is_an_error_until_it_is_mended() {
    let module = Module::new();
    module.write("go.mod", "module (\n");
    let mut session = Session::start(&module, &[]);
    for _ in 0..2 {
        assert!(session.implementers("Reader").unwrap_err().contains("go.mod"));
        module.write("go.mod", GO_MOD);
        assert!(session.implementers("Reader").unwrap().contains("*m.File"));
        module.write("go.mod", "module (\n");
    }
}

#[test]
fn the_handshake_does_not_wait_for_a_load_that_hangs() {
    let module = Module::new();
    let wait = "n=0; while [ -e \"$0\" ] && [ $((n += 1)) -lt 600 ]; do /bin/sleep 0.1; done";
    module.write("bin/go", &format!("#!/bin/sh\n{wait}\nexit 1\n"));
    fs::set_permissions(module.path("bin/go"), Permissions::from_mode(0o755)).unwrap();
    let mut session = Session::start(&module, &["--timeout", "1"]);
    assert!(session.request("tools/list", json!({}))["result"]["tools"].is_array());
    assert!(session.implementers("Reader").unwrap_err().contains("call again in a while"));
    fs::remove_file(module.path("bin/go")).unwrap();
    eventually(|| session.implementers("Reader").is_ok());
}
