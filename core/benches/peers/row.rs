//! One comparison, as a line of TSV.

use std::fmt;

pub const HEADER: &str = "work\tpeer\tpeer's figure\tours\tunit\tratio\ttarget";

/// Two costs. The ratio is the peer's over ours, so more is better.
pub struct Row<'a> {
    pub work: &'a str,
    pub peer: &'a str,
    pub theirs: f64,
    pub ours: f64,
    pub unit: &'a str,
    /// The ratio to reach.
    pub target: f64,
}

impl fmt::Display for Row<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Row { work, peer, theirs, ours, unit, target } = self;
        write!(
            f,
            "{work}\t{peer}\t{theirs:.2}\t{ours:.2}\t{unit}\t{:.2}\t{target:.2}",
            theirs / ours
        )
    }
}
