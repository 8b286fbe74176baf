//! Server CPU time for each answer, under `valkey-benchmark`, with Valkey holding every answer
//! precomputed. Each server has one core, and the client another.

use std::fmt::Write;
use std::net::TcpListener;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use super::{Running, Server, exchange, median};
use crate::Result;
use crate::row::Row;

/// So many types by so many interfaces make 100,000 pairs, of which half implement.
const SIDE: usize = 316;
const PACKAGE: &str = "example.com/bench/services";
const CONNECTIONS: &str = "50";
const ROUNDS: usize = 3;

/// `valkey-benchmark` replaces this with twelve digits, which makes each name 40 bytes.
const RANDOM: &str = "__rand_int__";

struct Load {
    work: &'static str,
    pipeline: usize,
    batch: usize,
    requests: usize,
    target: f64,
}

const LOADS: [Load; 4] = [
    Load { work: "pipeline 1", pipeline: 1, batch: 1, requests: 100_000, target: 1.2 },
    Load { work: "pipeline 16", pipeline: 16, batch: 1, requests: 800_000, target: 1.8 },
    Load { work: "pipeline 128", pipeline: 128, batch: 1, requests: 1_920_000, target: 4.5 },
    Load { work: "batches of 256", pipeline: 1, batch: 256, requests: 15_000, target: 2.0 },
];

pub fn throughput() -> Result {
    let folder = tempfile::tempdir()?;
    write_module(folder.path())?;
    let itab = Server::itab(pinned(0, env!("CARGO_BIN_EXE_itab")), folder.path())?;
    let valkey = start_valkey(folder.path())?;
    fill_and_compare(&itab, &valkey)?;
    for load in &LOADS {
        let (ty, interface) = (name('T', RANDOM), name('I', RANDOM));
        let command = |verb: &str| {
            [vec![verb.into(), ty.clone()], vec![interface.clone(); load.batch]].concat()
        };
        let get = vec!["GET".into(), format!("{ty}{interface}")];
        let runs = match load.batch {
            1 => vec![
                (&itab, command("IMPLEMENTS")),
                (&valkey, command("SISMEMBER")),
                (&valkey, get),
            ],
            _ => vec![(&itab, command("MIMPLEMENTS")), (&valkey, command("SMISMEMBER"))],
        };
        let mut costs = vec![Vec::new(); runs.len()];
        for _ in 0..ROUNDS {
            for ((server, command), costs) in runs.iter().zip(&mut costs) {
                costs.push(cost(server, load, command)?);
            }
        }
        let costs = Vec::from_iter(costs.into_iter().map(median));
        let best =
            (1..runs.len()).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).ok_or("no peer")?;
        let row = Row {
            work: &format!("service, {}", load.work),
            peer: &format!("Valkey {}", runs[best].1[0]),
            theirs: costs[best],
            ours: costs[0],
            unit: "ns of server CPU an answer",
            target: load.target,
        };
        println!("{row}");
    }
    Ok(())
}

fn name(kind: char, number: impl std::fmt::Display) -> String {
    format!("{PACKAGE}.{kind}{number:012}")
}

fn implements(ty: usize, interface: usize) -> bool {
    ty % 2 == interface % 2
}

fn write_module(folder: &Path) -> Result {
    let mut source = String::from("package services\n");
    for n in 0..SIDE {
        let methods = ["Close()", "Open()", ["Read()", "Write()"][n % 2]];
        writeln!(source, "type I{n:012} interface{{ {} }}\ntype T{n:012} int", methods.join("; "))?;
        methods.iter().try_for_each(|method| writeln!(source, "func (T{n:012}) {method} {{}}"))?;
    }
    fs::write(folder.join("go.mod"), format!("module {PACKAGE}\n\ngo 1.22\n"))?;
    Ok(fs::write(folder.join("services.go"), source)?)
}

fn pinned(core: usize, program: &str) -> Command {
    let mut command = Command::new("taskset");
    command.args(["-c", &core.to_string(), program]);
    command
}

fn start_valkey(folder: &Path) -> Result<Server> {
    let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
    let mut command = pinned(0, "valkey-server");
    command.args(["--bind", "127.0.0.1", "--port", &port.to_string(), "--save", ""]);
    command.current_dir(folder).stdout(Stdio::null());
    let server = Server { process: Running(command.spawn()?), port };
    for _ in 0..500 {
        if server.connect().is_ok() {
            return Ok(server);
        }
        thread::sleep(Duration::from_millis(20));
    }
    Err("valkey-server did not start".into())
}

/// Gives Valkey every answer, and checks that both servers say the same of every pair.
fn fill_and_compare(itab: &Server, valkey: &Server) -> Result {
    let (mut ours, mut theirs) = (itab.connect()?, valkey.connect()?);
    for ty in 0..SIDE {
        let about = |verb: &str, interface| vec![verb.into(), name('T', ty), name('I', interface)];
        let set = |interface| {
            let key = name('T', ty) + &name('I', interface);
            vec!["SET".into(), key, u8::from(implements(ty, interface)).to_string()]
        };
        let members = (0..SIDE).filter(|&interface| implements(ty, interface));
        let writes = members.map(|interface| about("SADD", interface)).chain((0..SIDE).map(set));
        exchange(&mut theirs, &Vec::from_iter(writes))?;
        let row = |verb| Vec::from_iter((0..SIDE).map(|interface| about(verb, interface)));
        if exchange(&mut ours, &row("IMPLEMENTS"))? != exchange(&mut theirs, &row("SISMEMBER"))? {
            Err(format!("the servers disagree about {}", name('T', ty)))?;
        }
    }
    Ok(())
}

/// Nanoseconds of the server's CPU time for each answer.
fn cost(server: &Server, load: &Load, command: &[String]) -> Result<f64> {
    let mut client = pinned(1, "valkey-benchmark");
    client.args(["-q", "-h", "127.0.0.1", "-c", CONNECTIONS]);
    let port = server.port.into();
    for (flag, value) in [("-p", port), ("-r", SIDE), ("-P", load.pipeline), ("-n", load.requests)]
    {
        client.args([flag, &value.to_string()]);
    }
    let before = cpu_time(server)?;
    let output = client.args(command).output()?;
    if !output.status.success() {
        Err(format!("valkey-benchmark failed: {}", String::from_utf8_lossy(&output.stderr)))?;
    }
    Ok((cpu_time(server)? - before) / (load.requests * load.batch) as f64)
}

/// In nanoseconds, over all threads, the kernel's share included.
fn cpu_time(server: &Server) -> Result<f64> {
    let mut total = 0.0;
    for thread in fs::read_dir(format!("/proc/{}/task", server.process.0.id()))? {
        let statistics = fs::read_to_string(thread?.path().join("schedstat"))?;
        total += statistics.split(' ').next().unwrap_or_default().parse::<f64>()?;
    }
    Ok(total)
}
