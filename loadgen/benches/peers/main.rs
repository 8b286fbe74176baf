//! The generator beside `valkey-benchmark`, and the service's growth beside Go's, each measured in
//! turn in one run. It needs Linux, two cores, Go and Valkey.
//!
//! Arguments select sections by name.

mod generator;
mod growth;
#[path = "../../../core/benches/peers/row.rs"]
mod row;

use std::error::Error;
use std::process::Command;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;
type Section = (&'static str, fn() -> Result);

const SECTIONS: [Section; 3] = [
    ("generator", generator::run),
    ("growth", || growth::run(1)),
    ("growth-pipelined", || growth::run(10)),
];
const LOADGEN: &str = env!("CARGO_BIN_EXE_itab-loadgen");
const ROUNDS: usize = 3;

fn main() -> Result {
    let names: Vec<String> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    println!("{}", row::HEADER);
    let selected = |(name, _): &&Section| names.is_empty() || names.iter().any(|it| it == name);
    SECTIONS.iter().filter(selected).try_for_each(|(_, run)| run())
}

/// The median of each figure over a few rounds.
fn medians<const N: usize>(mut round: impl FnMut() -> Result<[f64; N]>) -> Result<[f64; N]> {
    let mut rounds = (0..ROUNDS).map(|_| round()).collect::<Result<Vec<_>>>()?;
    Ok(std::array::from_fn(|figure| {
        rounds.sort_by(|a, b| a[figure].total_cmp(&b[figure]));
        rounds[ROUNDS / 2][figure]
    }))
}

/// What `command` prints with `arguments`, which are split at spaces, if it succeeds.
fn output(mut command: Command, arguments: &str) -> Result<String> {
    let output = command.args(arguments.split(' ')).output();
    match output.map_err(|error| format!("cannot run {command:?}: {error}"))? {
        output if output.status.success() => Ok(String::from_utf8(output.stdout)?),
        output => Err(format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr)).into()),
    }
}

/// The figures at `paths` in the report of a run with `arguments`.
fn figures<const N: usize>(
    loadgen: Command,
    arguments: &str,
    paths: [&str; N],
) -> Result<[f64; N]> {
    let report: serde_json::Value =
        serde_json::from_str(&output(loadgen, &format!("--json {arguments}"))?)?;
    let found: Vec<f64> = paths.iter().filter_map(|path| report.pointer(path)?.as_f64()).collect();
    found.try_into().map_err(|_| format!("not all of {paths:?} are in {report}").into())
}
