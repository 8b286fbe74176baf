//! The `itab` program.

use std::process::ExitCode;

fn main() -> ExitCode {
    itab::cli::main()
}
