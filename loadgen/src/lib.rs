//! A load generator for the itab service that checks every answer.
//!
//! This is the `itab-loadgen` program as a library. [`run`] sends load over many connections, and
//! reports throughput, latency, and any answer that was wrong:
//!
//! ```no_run
//! use clap::Parser;
//! use itab_loadgen::Options;
//!
//! let arguments = ["itab-loadgen", "--server", "127.0.0.1:4822", "--rate", "50k"];
//! let status = itab_loadgen::run(&Options::parse_from(arguments));
//! ```
//!
//! Without `--server`, it starts the running program again to be the service, so that program
//! must pass its own arguments to [`run`].
//!
//! [`GeneratedSource`] makes a Go module of any size, with a [`Catalog`] of the right answers:
//!
//! ```
//! let source = itab_loadgen::GeneratedSource::new(1, 500, 500);
//! assert!(source.catalog.positives() >= 500 && source.catalog.negatives() >= 500);
//! let folder = tempfile::tempdir()?;
//! source.write(folder.path())?;
//! # Ok::<(), std::io::Error>(())
//! ```

mod built_in;
mod catalog;
mod control;
mod driver;
mod failure;
mod findings;
mod format;
mod interrupt;
mod options;
mod output;
mod random;
mod report;
mod session;
mod source;
mod sweep;
mod workload;

use std::process::ExitCode;

pub use catalog::{Catalog, Interface};
use failure::Failure;
pub use options::Options;
pub use source::GeneratedSource;

/// Does what `options` ask, prints the outcome, and returns the exit status.
pub fn run(options: &Options) -> ExitCode {
    ExitCode::from(dispatch(options).unwrap_or_else(|failure| {
        output::print_error(&failure);
        failure.status()
    }))
}

fn dispatch(options: &Options) -> Result<u8, Failure> {
    options.validate().map_err(Failure::Usage)?;
    if let Some(folder) = &options.serve {
        return built_in::serve_until_input_ends(folder).map(|()| 0);
    }
    if let Some(folder) = &options.write_source {
        return output::write_source(&options.generate_source(), folder).map(|()| 0);
    }
    output::check_writable(options)?;
    let report = session::run(options, &interrupt::Interrupt::install()?);
    let published = output::publish(&report, options);
    report.problems().iter().for_each(output::print_error);
    match published {
        // What went wrong in the run outranks a report that could not be written.
        Err(failure) if report.status != 0 => output::print_error(&failure),
        published => published?,
    }
    Ok(report.status)
}
