//! A load generator for the itab service that checks every answer.
//!
//! A [`Catalog`] says which pairs implement: by construction for [`GeneratedSource`], or from a
//! service's listings. A workload draws requests from it, the driver's threads send them and judge
//! the replies, and one report is rendered as text, JSON, HTML or an interval log.

mod catalog;
mod control;
mod driver;
mod failure;
mod interrupt;
mod options;
mod output;
mod report;
mod served;
mod session;
mod source;
mod sweep;
mod workload;

use std::process::ExitCode;

pub use catalog::{Catalog, Interface};
use failure::Failure;
pub use options::Options;
pub use source::GeneratedSource;

/// A generator whose output for a seed is the same on every platform.
type Random = rand::rngs::Xoshiro256PlusPlus;

/// Does what `options` ask, prints the outcome, and returns the exit status.
pub fn run(options: &Options) -> ExitCode {
    ExitCode::from(dispatch(options).unwrap_or_else(|failure| {
        output::complain(&failure);
        failure.status()
    }))
}

fn dispatch(options: &Options) -> Result<u8, Failure> {
    options.validate().map_err(Failure::Usage)?;
    if let Some(folder) = &options.serve {
        return served::serve_until_input_ends(folder).map(|()| 0);
    }
    if let Some(folder) = &options.write_source {
        return output::write_source(&options.generate_source(), folder).map(|()| 0);
    }
    output::check_writable(options)?;
    let report = session::run(options, &interrupt::Interrupt::install()?);
    let published = output::publish(&report, options);
    report.problems().iter().for_each(output::complain);
    match published {
        // What went wrong in the run outranks a report that could not be written.
        Err(failure) if report.status != 0 => output::complain(&failure),
        published => published?,
    }
    Ok(report.status)
}
