//! The short answer of a lookup.

use crate::types::NoItab;

/// Whether a type implements an interface: a [`Truth`](crate::types::Truth) in one byte, without
/// the reason for a doubt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// It does not.
    No,
    /// It does.
    Yes,
    /// It cannot be known. [`Reader::getitab`](super::Reader::getitab) says why.
    Unknown,
}

impl Verdict {
    pub(super) fn of<T>(answer: &Result<T, NoItab>) -> Verdict {
        match answer {
            Ok(_) => Verdict::Yes,
            Err(NoItab::Unknown(_)) => Verdict::Unknown,
            Err(_) => Verdict::No,
        }
    }
}
