//! The CPU time that a request costs the generator and `valkey-benchmark`.
//!
//! Both send `IMPLEMENTS` for the same 102,400 pairs to the same service, on 50 connections, from a
//! core of their own. Each is charged for its whole process, so the generator also pays for
//! fetching the listings and for checking every answer.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::row::Row;
use crate::{LOADGEN, Result, figures, medians, output};

const NAMES: usize = 320;
const METHODS: usize = 8;

pub fn run() -> Result {
    let folder = tempfile::tempdir()?;
    write_module(folder.path())?;
    let mut service = on_core("0", LOADGEN);
    service.arg("--serve").arg(folder.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut service = service.spawn()?;
    let announcement = BufReader::new(service.stdout.take().ok_or("no pipe")?).lines().next();
    let address = announcement.ok_or("the service did not start")??.replace("listening on ", "");
    for (pipeline, requests) in [(1, 300_000), (128, 8_000_000)] {
        let [theirs, ours] =
            medians(|| Ok([valkey(&address, pipeline, requests)?, ours(&address, pipeline)?]))?;
        let work = &format!("generating load, pipeline {pipeline}");
        let (peer, unit) = ("valkey-benchmark", "CPU ns a request");
        println!("{}", Row { work, peer, theirs, ours, unit, target: 1.0 });
    }
    // Waiting closes its input, which ends it.
    service.wait()?;
    Ok(())
}

/// Names end in twelve digits, since that is what `__rand_int__` becomes.
fn write_module(folder: &Path) -> Result {
    let mut text = String::from("package bench\n");
    for number in 0..NAMES {
        let method = format!("M{}()", number % METHODS);
        text += &format!("type T{number:012} int\nfunc (T{number:012}) {method} {{}}\n");
        text += &format!("type I{number:012} interface{{ {method} }}\n");
    }
    fs::write(folder.join("bench.go"), text)?;
    Ok(fs::write(folder.join("go.mod"), "module example.com/bench\n\ngo 1.18\n")?)
}

fn valkey(address: &str, pipeline: usize, requests: usize) -> Result<f64> {
    let port = address.rsplit(':').next().unwrap_or_default();
    let arguments = format!(
        "-q -h 127.0.0.1 -p {port} -c 50 -P {pipeline} -n {requests} -r {NAMES} IMPLEMENTS \
         example.com/bench.T__rand_int__ example.com/bench.I__rand_int__"
    );
    cost(|| output(on_core("1", "valkey-benchmark"), &arguments).map(|_| requests as f64))
}

fn ours(address: &str, pipeline: usize) -> Result<f64> {
    let pairs = NAMES * NAMES;
    let arguments =
        format!("--server {address} --pipeline {pipeline} --pairs {pairs} --duration 3s");
    cost(|| figures(on_core("1", LOADGEN), &arguments, ["/requests"]).map(|[requests]| requests))
}

fn on_core(core: &str, program: &str) -> Command {
    let mut command = Command::new("taskset");
    command.args(["-c", core, program]);
    command
}

/// Nanoseconds a request, for a child process that returns how many it sent.
fn cost(child: impl FnOnce() -> Result<f64>) -> Result<f64> {
    let before = cpu_of_finished_children()?;
    let requests = child()?;
    Ok((cpu_of_finished_children()? - before) * 1e9 / requests)
}

fn cpu_of_finished_children() -> Result<f64> {
    let stat = fs::read_to_string("/proc/self/stat")?;
    let after_name = stat.rsplit(") ").next().unwrap_or_default();
    let cutime_and_cstime = after_name.split(' ').skip(13).take(2).map(str::parse::<f64>);
    let ticks: f64 = cutime_and_cstime.sum::<std::result::Result<_, _>>()?;
    Ok(ticks / rustix::param::clock_ticks_per_second() as f64)
}
