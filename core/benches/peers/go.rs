//! The Go program that measures the real runtime.

use std::process::Command;

use crate::support::Result;
use crate::support::process::output;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/peers/go-getitab");

/// Builds it, which is quick after the first time.
pub fn build() -> Result {
    output(Command::new(format!("{FOLDER}/run.sh")).arg("build")).map(drop)
}

pub fn command() -> Command {
    Command::new(format!("{FOLDER}/getitab"))
}
