//! How long each command takes as a whole process: reading source, and asking a running service.
//!
//! Times are medians of the wall clock. The service is warm, but each question is new to it, since
//! it is asked from a folder of its own. Arguments select programs by name.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const RUNS: usize = 3;
/// How many pairs `check -` gets.
const BATCH: usize = 10_000;

/// Go source, and what to ask about it.
struct Program {
    name: &'static str,
    folder: String,
    /// The arguments that choose its packages.
    patterns: &'static [&'static str],
    env: Vec<(&'static str, String)>,
    /// A type and an interface that it implements, by their full names.
    full: [&'static str; 2],
    /// The same by their short names.
    short: [&'static str; 2],
}

/// A process that is killed when this is dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn main() -> Result {
    let names: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let selected = |name: &str| names.is_empty() || names.iter().any(|wanted| wanted == name);
    println!("program\tcommand\treading source, ms\twith --server, ms");
    if selected("sample") {
        Program::sample().time_commands()?;
    }
    if selected("aws-sdk-go") {
        Program::aws_sdk()?.time_commands()?;
    }
    Ok(())
}

impl Program {
    fn sample() -> Program {
        Program {
            name: "sample",
            folder: concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/sample").into(),
            // Without these, every module of this checkout would be read.
            patterns: &["-p", "./...", "-p", "std"],
            env: Vec::new(),
            full: ["*example.com/shop/store.Memory", "example.com/shop/store.Store"],
            short: ["*store.Memory", "store.Store"],
        }
    }

    fn aws_sdk() -> Result<Program> {
        let gopath = std::env::var("CORPUS_GOPATH").map_err(|_| "CORPUS_GOPATH must be set")?;
        Ok(Program {
            name: "aws-sdk-go",
            folder: format!("{gopath}/src/github.com/aws/aws-sdk-go"),
            patterns: &["-p", "./..."],
            env: vec![("GO111MODULE", "off".into()), ("GOPATH", gopath)],
            full: [
                "*github.com/aws/aws-sdk-go/service/s3.S3",
                "github.com/aws/aws-sdk-go/service/s3/s3iface.S3API",
            ],
            short: ["*s3.S3", "s3iface.S3API"],
        })
    }

    fn time_commands(&self) -> Result {
        let scratch = tempfile::tempdir()?;
        let (baseline, pairs) = (scratch.path().join("itab.tsv"), scratch.path().join("pairs.tsv"));
        let matrix = String::from_utf8(self.local(&["matrix"]).output()?.stdout)?;
        fs::write(&baseline, &matrix)?;
        let swapped = matrix.lines().filter_map(|line| line.split_once('\t'));
        let swapped = swapped.map(|(interface, ty)| format!("{ty}\t{interface}\n"));
        fs::write(&pairs, swapped.cycle().take(BATCH).collect::<String>())?;

        let (_service, address) = self.serve()?;
        let [ty, interface] = self.full;
        let commands: [(&str, &[&str]); 13] = [
            ("check", &["check", ty, interface]),
            ("check, short names", &["check", self.short[0], self.short[1]]),
            ("check -", &["check", "-"]),
            ("check - --json", &["check", "-", "--json"]),
            ("methods", &["methods", ty]),
            ("describe", &["describe", ty]),
            ("implementers", &["implementers", interface]),
            ("interfaces", &["interfaces", ty]),
            ("near", &["near", interface]),
            ("lost", &["lost", "struct{}", ty]),
            ("types", &["types"]),
            ("matrix", &["matrix"]),
            ("diff", &["diff", baseline.to_str().ok_or("the temporary folder is not UTF-8")?]),
        ];
        for (label, arguments) in commands {
            let local = median_ms(|| self.local(arguments), &pairs)?;
            let remote = median_ms(|| remote(arguments, &address), &pairs)?;
            println!("{}\t{label}\t{local:.1}\t{remote:.1}", self.name);
        }
        Ok(())
    }

    fn local(&self, arguments: &[&str]) -> Command {
        let mut command = itab(arguments);
        command.args(["-C", &self.folder]).args(self.patterns).envs(self.env.iter().cloned());
        command
    }

    fn serve(&self) -> Result<(Running, String)> {
        let mut command = self.local(&["serve", "--listen", "127.0.0.1:0", "--log-level", "warn"]);
        let mut service = Running(command.stdout(Stdio::piped()).spawn()?);
        let mut line = String::new();
        BufReader::new(service.0.stdout.take().ok_or("no output")?).read_line(&mut line)?;
        let (_, address) = line.trim().rsplit_once(' ').ok_or("itab serve did not start")?;
        Ok((service, address.into()))
    }
}

fn itab(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_itab"));
    command.args(arguments).env_remove("ITAB_PASSWORD");
    command
}

fn remote(arguments: &[&str], address: &str) -> Command {
    let mut command = itab(arguments);
    command.args(["--server", address]);
    command
}

fn median_ms(command: impl Fn() -> Command, input: &Path) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..RUNS {
        let (folder, mut command) = (tempfile::tempdir()?, command());
        command.current_dir(folder.path()).stdin(File::open(input)?).stdout(Stdio::null());
        let start = Instant::now();
        let output = command.output()?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            Err(format!("{command:?}: {}: {said}", output.status))?;
        }
    }
    times.sort_by(f64::total_cmp);
    Ok(times[RUNS / 2])
}
