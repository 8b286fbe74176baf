//! The library beside its peers, each measured in turn in one run. It needs Linux and Go.
//!
//! Arguments select sections by name.

mod contest;
mod go;
mod row;
#[path = "../support/mod.rs"]
mod support;
mod table;
mod values;

use support::process::measure_if_asked;
use support::{Result, is_selected};

type Section = (&'static str, fn() -> Result);

const SECTIONS: &[Section] = &[
    ("hits", table::hits),
    ("threads", table::threads),
    ("misses", table::misses),
    ("runtime", values::without_sites),
    ("calls", values::calls),
    ("assertions", values::at_a_site),
];

fn main() -> Result {
    if measure_if_asked()? {
        return Ok(());
    }
    println!("{}", row::HEADER);
    SECTIONS.iter().filter(|(name, _)| is_selected(name)).try_for_each(|(_, run)| run())
}
