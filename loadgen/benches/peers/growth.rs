//! The slowest requests while the table grows to a million pairs, beside Go's longest stall.
//!
//! Go's figure is thread CPU time inside one call. Ours is wall time over TCP from when a request
//! was due, so it also holds the generator's lag and whatever else the machine did.
//! Unpipelined, the generator needs most of a core for this rate, so on two cores the tail is the
//! scheduler's even when nothing grows. Sent ten at a time, the same pairs leave cores to spare.

use std::process::Command;

use crate::row::Row;
use crate::{LOADGEN, Result, figures, medians, output};

const GO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../core/peers/go-getitab");
const PEER: &str = "Go's longest stall";

pub fn run(pipeline: usize) -> Result {
    output(Command::new(format!("{GO}/run.sh")), "build")?;
    let [stall, slowest, p999] = medians(|| {
        let stall = go_stall_ms()?;
        let arguments = format!("--keys cold --pairs 1M --rate 100k --pipeline {pipeline}");
        let paths = ["/latency_us/max", "/latency_us/p999"];
        let [slowest, p999] = figures(Command::new(LOADGEN), &arguments, paths)?;
        Ok([stall, slowest / 1e3, p999 / 1e3])
    })?;
    for (figure, ours, target) in [("slowest request", slowest, 5.0), ("p99.9", p999, 20.0)] {
        let work = &format!("{figure}, growing to 1M pairs, pipeline {pipeline}");
        println!("{}", Row { work, peer: PEER, theirs: stall, ours, unit: "ms", target });
    }
    Ok(())
}

fn go_stall_ms() -> Result<f64> {
    let row = output(Command::new(format!("{GO}/getitab")), "-case pause -pairs 1000000")?;
    Ok(row.trim_end().rsplit('\t').next().unwrap_or_default().parse::<f64>()? / 1e6)
}
