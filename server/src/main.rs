//! The `itab` program.

use std::process::ExitCode;

/// Loading makes millions of small allocations on several threads, and this allocator also takes
/// memory in huge pages, which spares most page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    itab::cli::main()
}
