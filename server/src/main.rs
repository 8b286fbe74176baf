//! The `itab` program.

use std::process::ExitCode;

/// Loading makes millions of small allocations on several threads.
#[global_allocator]
static ALLOCATOR: itab::service::Allocator = itab::service::Allocator;

fn main() -> ExitCode {
    itab::cli::main()
}
