//! How long a running server takes to list the implementers of `io.Reader`, in a module that
//! imports the whole standard library. The clock stops at the last byte of the reply.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{Running, Server, exchange, median};
use crate::Result;
use crate::row::Row;

const WARM_UP: usize = 5;
const MEASURED: usize = 51;

/// Fewer than this means that a server has not seen the standard library.
const FEWEST_IMPLEMENTERS: usize = 100;

pub fn implementers() -> Result {
    let folder = tempfile::tempdir()?;
    let root = folder.path().canonicalize()?;
    write_module(&root)?;
    let theirs = time_gopls(&root)?;

    let itab = Server::itab(Command::new(env!("CARGO_BIN_EXE_itab")), &root)?;
    let mut stream = itab.connect()?;
    // The service keeps its replies. A new folder for positions makes each question a new one.
    for (work, renamed) in [("IMPLEMENTERS io.Reader", 0), ("the same, with no kept reply", 1)] {
        let ours = warm_median(|round| {
            let folder = format!("--folder={}", root.join((renamed * round).to_string()).display());
            let request = [vec!["IMPLEMENTERS".into(), "io.Reader".into(), folder]];
            let start = Instant::now();
            let reply = exchange(&mut stream, &request)?;
            Ok((start.elapsed(), String::from_utf8(reply)?.matches("\ntype\r").count()))
        })?;
        println!("{}", Row { work, peer: "gopls, warm", theirs, ours, unit: "µs", target: 100.0 });
    }
    Ok(())
}

/// `ask` gives the time that it took, and how many implementers it got.
fn warm_median(mut ask: impl FnMut(usize) -> Result<(Duration, usize)>) -> Result<f64> {
    let mut times = Vec::new();
    for round in 0..WARM_UP + MEASURED {
        let (time, found) = ask(round)?;
        if found < FEWEST_IMPLEMENTERS {
            Err(format!("only {found} implementers were found"))?;
        }
        times.push(time.as_secs_f64() * 1e6);
    }
    Ok(median(times.split_off(WARM_UP)))
}

fn write_module(root: &Path) -> Result {
    let template = "{{if .GoFiles}}{{.ImportPath}}{{end}}";
    let listed = Command::new("go").args(["list", "-f", template, "std"]).output()?;
    let paths = String::from_utf8(listed.stdout)?;
    let public =
        paths.lines().filter(|path| !path.contains("internal") && !path.contains("vendor/"));
    let imports = String::from_iter(public.map(|path| format!("import _ {path:?}\n")));
    fs::write(root.join("go.mod"), "module example.com/bench\n\ngo 1.22\n")?;
    fs::write(root.join("imports.go"), format!("package bench\n{imports}"))?;
    Ok(fs::write(root.join("ask.go"), "package bench\nimport \"io\"\nvar _ io.Reader\n")?)
}

fn time_gopls(root: &Path) -> Result<f64> {
    let (mut gopls, uri) =
        (LanguageServer::start(root, None)?, format!("file://{}", root.display()));
    let place = json!({
        "textDocument": {"uri": format!("{uri}/ask.go")},
        "position": {"line": 2, "character": 10},
    });
    warm_median(|_| {
        let (time, found) = gopls.call("textDocument/implementation", place.clone())?;
        Ok((time, found.as_array().map_or(0, Vec::len)))
    })
}

pub(super) struct LanguageServer {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    calls: u64,
    _process: Running,
}

impl LanguageServer {
    /// Runs gopls on `root`, with its own files in `cache` or else in the usual place.
    pub(super) fn start(root: &Path, cache: Option<&Path>) -> Result<LanguageServer> {
        let mut command = Command::new("gopls");
        command.current_dir(root).env("GOPROXY", "off").env("GOTOOLCHAIN", "local");
        let (process, input, output) =
            Running::piped(command.envs(cache.map(|it| ("GOPLSCACHE", it))))?;
        let mut gopls = LanguageServer { input, output, calls: 0, _process: process };
        let uri = format!("file://{}", root.display());
        gopls.call("initialize", json!({"rootUri": uri, "capabilities": {}}))?;
        gopls.send(json!({"jsonrpc": "2.0", "method": "initialized", "params": {}}))?;
        Ok(gopls)
    }

    pub(super) fn send(&mut self, message: Value) -> Result {
        let body = message.to_string();
        let framed = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        Ok(self.input.write_all(framed.as_bytes())?)
    }

    pub(super) fn call(&mut self, method: &str, params: Value) -> Result<(Duration, Value)> {
        self.calls += 1;
        let start = Instant::now();
        self.send(json!({"jsonrpc": "2.0", "id": self.calls, "method": method, "params": params}))?;
        loop {
            let body = self.receive()?;
            let time = start.elapsed();
            let mut message: Value = serde_json::from_slice(&body)?;
            if message["id"] == self.calls && message["method"].is_null() {
                return Ok((time, message["result"].take()));
            }
        }
    }

    fn receive(&mut self) -> Result<Vec<u8>> {
        let mut header = String::new();
        while self.output.read_line(&mut header)? > "\r\n".len() {}
        let length = header.lines().find_map(|line| line.strip_prefix("Content-Length: "));
        let mut body = vec![0; length.ok_or("gopls stopped")?.parse()?];
        self.output.read_exact(&mut body)?;
        Ok(body)
    }
}
