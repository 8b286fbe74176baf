//! Whole processes that read Go source: itab beside `go list` and `go/types`.
//!
//! CPU time includes the `go` commands that either runs. itab keeps nothing on disk; the oracle
//! has Go's build cache warm, and both have the page cache.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use wait4::Wait4;

use crate::Result;
use crate::corpus::{Corpus, variable};
use crate::row::Row;

const PEER: &str = "go/types";

/// What a run took, and a digest of what it printed. Keeping the text would swell this process,
/// whose size the kernel counts towards each child's peak.
pub struct Cost {
    pub cpu_ms: f64,
    pub peak_mb: f64,
    pub output: u64,
}

pub fn matrix() -> Result {
    let corpora = [
        ("std", Corpus::new(&["std"]), 5),
        ("cmd", Corpus::new(&["cmd"]), 3),
        ("aws-sdk-go", Corpus::aws_sdk(), 3),
    ];
    for (name, corpus, runs) in corpora {
        let [oracle, itab] =
            in_turn([corpus.oracle("matrix"), corpus.itab(&["matrix"])], "", runs)?;
        if itab.output != oracle.output {
            return Err(format!("the matrices of {name} differ").into());
        }
        let work = &format!("matrix on {name}");
        let cpu = Row {
            work,
            peer: PEER,
            theirs: oracle.cpu_ms,
            ours: itab.cpu_ms,
            unit: "CPU ms",
            target: 13.0,
        };
        let memory =
            Row { theirs: oracle.peak_mb, ours: itab.peak_mb, unit: "peak MB", target: 6.0, ..cpu };
        println!("{cpu}\n{memory}");
    }
    Ok(())
}

/// Both list the sites of every package, dependencies included. The tests compare the rows.
pub fn assertions() -> Result {
    let corpora = [("cmd", Corpus::new(&["cmd"])), ("four applications", Corpus::applications())];
    for (name, corpus) in corpora {
        let commands = [corpus.oracle("assertions"), corpus.itab(&["assertions"])];
        let [oracle, itab] = in_turn(commands, "", 3)?;
        let (work, theirs, ours) = (&format!("assertions on {name}"), oracle.cpu_ms, itab.cpu_ms);
        println!("{}", Row { work, peer: PEER, theirs, ours, unit: "CPU ms", target: 15.0 });
    }
    Ok(())
}

pub const REPOSITORIES: [&str; 4] = [
    "github.com/containerd/containerd",
    "google.golang.org/grpc",
    "golang.org/x/tools",
    "github.com/aws/aws-sdk-go",
];

pub fn print_beside_one_build(work: &str, one: &Cost, all: &Cost) {
    let peer = "itab, one build";
    let cpu = Row { work, peer, theirs: one.cpu_ms, ours: all.cpu_ms, unit: "CPU ms", target: 0.4 };
    let memory =
        Row { theirs: one.peak_mb, ours: all.peak_mb, unit: "peak MB", target: 0.5, ..cpu };
    println!("{cpu}\n{memory}");
}

/// The default listing beside that of one build.
pub fn repository() -> Result {
    for project in REPOSITORIES {
        let folder = format!("{}/src/{project}", variable("CORPUS_GOPATH"));
        let commands = [&["./...", "std"][..], &[]].map(|patterns| {
            let mut itab = Corpus::in_gopath(patterns).itab(&["implementers", "io.Closer"]);
            itab.current_dir(&folder).env_remove("GOOS").env_remove("GOARCH").stderr(Stdio::null());
            itab
        });
        let [one, all] = in_turn(commands, "", 5)?;
        print_beside_one_build(&format!("implementers in every build of {project}"), &one, &all);
    }
    Ok(())
}

/// itab reads every platform and the tests; the oracle checks the bodies of one build.
pub fn audit() -> Result {
    let folder = Path::new(&variable("CORPUS_GOPATH")).join("src/go.etcd.io/etcd");
    let mut commands = [
        Corpus::in_gopath(&["./..."]).oracle("assertions"),
        Corpus::in_gopath(&[]).itab(&["audit"]),
    ];
    for command in &mut commands {
        command.current_dir(&folder).env_remove("GOOS").env_remove("GOARCH");
    }
    let [oracle, itab] = in_turn(commands, "", 3)?;
    let (work, theirs, ours) = ("audit on etcd, all builds", oracle.cpu_ms, itab.cpu_ms);
    println!("{}", Row { work, peer: PEER, theirs, ours, unit: "CPU ms", target: 5.0 });
    Ok(())
}

pub fn check() -> Result {
    let checks: [(&[&str], _, _); 2] = [
        (&["bytes", "io"], "*bytes.Buffer", "io.Writer"),
        (&["net/http", "io"], "*net/http.Server", "io.Closer"),
    ];
    for (packages, ty, interface) in checks {
        let commands = [
            Corpus::new(packages).oracle("check"),
            Corpus::new(&[]).itab(&["check", ty, interface]),
        ];
        // itab says yes by its exit status.
        let [oracle, itab] = in_turn(commands, &format!("{ty}\t{interface}\n"), 11)?;
        if oracle.output != digest(format!("{ty}\t{interface}\tyes\n").as_bytes())? {
            return Err(format!("the oracle disagrees on {ty}").into());
        }
        let work = &format!("check {ty} {interface}");
        let (theirs, ours) = (oracle.cpu_ms, itab.cpu_ms);
        println!("{}", Row { work, peer: PEER, theirs, ours, unit: "CPU ms", target: 8.0 });
    }
    Ok(())
}

/// The median of each figure over `runs` runs of each command.
pub fn in_turn(mut commands: [Command; 2], input: &str, runs: usize) -> Result<[Cost; 2]> {
    let mut costs = [Vec::new(), Vec::new()];
    for _ in 0..runs {
        for (command, costs) in commands.iter_mut().zip(&mut costs) {
            costs.push(run(command, input)?);
        }
    }
    Ok(costs.map(|mut costs| {
        let mut median = |figure: fn(&Cost) -> f64| {
            costs.sort_by(|a, b| figure(a).total_cmp(&figure(b)));
            figure(&costs[runs / 2])
        };
        let (cpu_ms, peak_mb) = (median(|cost| cost.cpu_ms), median(|cost| cost.peak_mb));
        Cost { cpu_ms, peak_mb, output: costs.swap_remove(0).output }
    }))
}

fn run(command: &mut Command, input: &str) -> Result<Cost> {
    let (reader, mut writer) = std::io::pipe()?;
    writer.write_all(input.as_bytes())?;
    drop(writer);
    let mut child = command.stdin(reader).stdout(Stdio::piped()).spawn()?;
    let output = digest(child.stdout.take().ok_or("no standard output")?)?;
    let ended = child.wait4()?;
    // `audit` exits 1 on findings.
    let has_findings = ended.status.code() == Some(1) && command.get_args().any(|it| it == "audit");
    if !ended.status.success() && !has_findings {
        return Err(format!("{command:?}: {}", ended.status).into());
    }
    let usage = ended.rusage;
    let cpu_ms = (usage.utime + usage.stime).as_secs_f64() * 1e3;
    Ok(Cost { cpu_ms, peak_mb: usage.maxrss as f64 / 1e6, output })
}

fn digest(text: impl Read) -> Result<u64> {
    let mut hasher = DefaultHasher::new();
    for line in BufReader::new(text).lines() {
        line?.hash(&mut hasher);
    }
    Ok(hasher.finish())
}
