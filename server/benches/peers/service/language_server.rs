//! Speaks to gopls, for the benchmarks and for the test that compares with it.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::Result;
use super::running::Running;

/// Writes a module that imports every public package.
pub(super) fn import_all_of_std(root: &Path) -> Result {
    let template = "{{if .GoFiles}}{{.ImportPath}}{{end}}";
    let listed = Command::new("go").args(["list", "-f", template, "std"]).output()?;
    let paths = String::from_utf8(listed.stdout)?;
    let public =
        paths.lines().filter(|path| !path.contains("internal") && !path.contains("vendor/"));
    let imports = String::from_iter(public.map(|path| format!("import _ {path:?}\n")));
    fs::write(root.join("go.mod"), "module example.com/bench\n\ngo 1.22\n")?;
    Ok(fs::write(root.join("imports.go"), format!("package bench\n{imports}"))?)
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
