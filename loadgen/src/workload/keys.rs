//! The order in which pairs are asked.

use clap::ValueEnum;
use serde::Serialize;

/// How pairs are picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Keys {
    /// At random, all equally often
    Uniform,
    /// At random, a few far more often than the rest
    Zipf,
    /// Each once, so that every request misses and the table grows
    Cold,
    /// Each once on every connection at the same moment, so that the misses race
    Stampede,
}

impl Keys {
    pub fn asks_each_pair_once(self) -> bool {
        matches!(self, Keys::Cold | Keys::Stampede)
    }
}
