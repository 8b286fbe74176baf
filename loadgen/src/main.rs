//! The `itab-loadgen` program.

use std::process::ExitCode;

use clap::Parser;

/// The built-in service is this program, and must allocate as `itab serve` does.
#[global_allocator]
static ALLOCATOR: itab::service::Allocator = itab::service::Allocator;

fn main() -> ExitCode {
    itab_loadgen::run(&itab_loadgen::Options::parse())
}
