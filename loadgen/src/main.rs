//! The `itab-loadgen` program.

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    itab_loadgen::run(&itab_loadgen::Options::parse())
}
