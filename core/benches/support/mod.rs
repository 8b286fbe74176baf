//! What the benchmarks share: the workload of `peers/go-getitab`, and how it is run and timed.

pub mod cases;
pub mod lookups;
pub mod process;
pub mod timing;
pub mod values;
pub mod workload;

use std::error::Error;

pub type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// Whether the command line asks for `name`. With no name on it, it asks for everything.
pub fn is_selected(name: &str) -> bool {
    let mut names = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).peekable();
    names.peek().is_none() || names.any(|selected| selected == name)
}
