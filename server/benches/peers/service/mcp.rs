//! How long an agent waits to learn the implementers of one interface of a large project, from
//! `itab mcp` and from gopls: when the server starts, when it is warm, and after a save that adds
//! one. Each clock stops at the last byte of the reply, and both must name the same places.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, ChildStdout, Command};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::language_server::LanguageServer;
use super::saves::write_app;
use super::{Running, median};
use crate::Result;
use crate::row::Row;

const INTERFACE: &str = "github.com/aws/aws-sdk-go/aws/credentials.Provider";
/// It imports `session`, since itab lists no dependency that only tests import, and gopls does.
const ASKING_FILE: &str = "package app\nimport \"github.com/aws/aws-sdk-go/aws/credentials\"\n\
                           import _ \"github.com/aws/aws-sdk-go/aws/session\"\n\
                           var _ credentials.Provider\n";
const WARM_ROUNDS: usize = 21;
const SAVES: usize = 5;

/// The file and line of each row.
type Places = BTreeSet<(PathBuf, u64)>;

trait Assistant: Sized {
    fn start(root: &Path) -> Result<Self>;

    /// Hears of a save, if it has to be told.
    fn saved(&mut self, _file: &Path) -> Result {
        Ok(())
    }

    /// When the reply was whole, and its rows.
    fn implementers(&mut self, root: &Path) -> Result<(Instant, Places)>;
}

pub fn agent() -> Result {
    let folder = tempfile::tempdir()?;
    let root = folder.path().canonicalize()?.join("project");
    let edited = write_app(&root)?;
    fs::write(root.join("ask.go"), ASKING_FILE)?;
    let (theirs, their_rows) = measure::<LanguageServer>(&root, &edited)?;
    let (ours, our_rows) = measure::<Mcp>(&root, &edited)?;
    if let Some((a, b)) = our_rows.iter().zip(&their_rows).find(|(a, b)| a != b) {
        Err(format!("the rows differ: {:?}", Vec::from_iter(a.symmetric_difference(b))))?;
    }
    let rows = [
        ("the first answer over MCP", "gopls, cold", 30.0),
        ("a warm answer", "gopls, warm", 100.0),
        ("the first answer after a save", "gopls, warm", 5.0),
    ];
    for (((work, peer, target), theirs), ours) in rows.into_iter().zip(theirs).zip(ours) {
        println!("{}", Row { work, peer, theirs, ours, unit: "ms", target });
    }
    Ok(())
}

/// The three times in milliseconds, and the rows of every answer.
fn measure<A: Assistant>(root: &Path, edited: &Path) -> Result<([f64; 3], Vec<Places>)> {
    let original = fs::read_to_string(edited)?;
    // itab reads a file again for as long as its time of change is too recent to trust.
    std::thread::sleep(Duration::from_millis(100));
    let mut answers = Vec::<Places>::new();
    let mut time = |assistant: &mut A, start: Instant, added: usize| -> Result<f64> {
        let (end, rows) = assistant.implementers(root)?;
        if rows.is_empty() || answers.first().is_some_and(|it| it.len() + added != rows.len()) {
            Err(format!("an answer is empty or out of date: {rows:?}"))?;
        }
        answers.push(rows);
        Ok((end - start).as_secs_f64() * 1e3)
    };
    let start = Instant::now();
    let mut assistant = A::start(root)?;
    let first = time(&mut assistant, start, 0)?;
    let warm = (0..WARM_ROUNDS).map(|_| time(&mut assistant, Instant::now(), 0));
    let warm = median(warm.collect::<Result<_>>()?);

    let import = "\nimport saved \"github.com/aws/aws-sdk-go/aws/credentials\"\nimport ";
    let (mut text, mut after_save) = (original.replacen("\nimport ", import, 1), Vec::new());
    for round in 1..=SAVES {
        text += &format!("\ntype Saved{round} struct{{ saved.StaticProvider }}\n");
        std::thread::sleep(Duration::from_secs(1));
        fs::write(edited, &text)?;
        let start = Instant::now();
        assistant.saved(edited)?;
        after_save.push(time(&mut assistant, start, round)?);
    }
    drop(assistant);
    fs::write(edited, original)?;
    Ok(([first, warm, median(after_save)], answers))
}

impl Assistant for LanguageServer {
    fn start(root: &Path) -> Result<LanguageServer> {
        // It keeps type information on disk, which a cold one does not have.
        LanguageServer::start(root, Some(&root.with_file_name("cache")))
    }

    fn saved(&mut self, file: &Path) -> Result {
        let params = json!({"changes": [{"uri": format!("file://{}", file.display()), "type": 2}]});
        let method = "workspace/didChangeWatchedFiles";
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}))
    }

    fn implementers(&mut self, root: &Path) -> Result<(Instant, Places)> {
        let place = json!({
            "textDocument": {"uri": format!("file://{}/ask.go", root.display())},
            "position": {"line": 3, "character": 20},
        });
        let start = Instant::now();
        let (time, rows) = self.call("textDocument/implementation", place)?;
        let place = |row: &Value| {
            let path = row["uri"].as_str()?.strip_prefix("file://")?;
            Some((path.into(), row["range"]["start"]["line"].as_u64()? + 1))
        };
        Ok((start + time, rows.as_array().into_iter().flatten().filter_map(place).collect()))
    }
}

struct Mcp {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    calls: u64,
    _process: Running,
}

impl Mcp {
    fn send(&mut self, message: Value) -> Result {
        Ok(self.input.write_all(format!("{message}\n").as_bytes())?)
    }

    fn call(&mut self, method: &str, params: Value) -> Result<(Instant, Value)> {
        self.calls += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.calls, "method": method, "params": params}))?;
        let mut line = String::new();
        self.output.read_line(&mut line)?;
        Ok((Instant::now(), serde_json::from_str(&line)?))
    }
}

impl Assistant for Mcp {
    fn start(root: &Path) -> Result<Mcp> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_itab"));
        command.arg("mcp").current_dir(root);
        let (process, input, output) = Running::piped(&mut command)?;
        let mut mcp = Mcp { input, output, calls: 0, _process: process };
        let client = json!({"name": "bench", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        mcp.call("initialize", hello)?;
        mcp.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(mcp)
    }

    fn implementers(&mut self, root: &Path) -> Result<(Instant, Places)> {
        let arguments = json!({"interface": INTERFACE, "limit": 1000});
        let (end, reply) =
            self.call("tools/call", json!({"name": "implementers", "arguments": arguments}))?;
        let place = |row: &Value| {
            let (path, line) = row["position"].as_str()?.rsplit_once(':')?.0.rsplit_once(':')?;
            Some((root.join(path), line.parse().ok()?))
        };
        let rows = reply["result"]["structuredContent"]["items"].as_array();
        Ok((end, rows.ok_or_else(|| reply.to_string())?.iter().filter_map(place).collect()))
    }
}
