//! What a lookup can say.

use crate::types::{Doubt, NotInterface, Outcome};

/// Whether a type implements an interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Verdict {
    /// It does not.
    No = 0,
    /// It does.
    Yes = 1,
    /// It cannot be known. [`Reader::getitab`](super::Reader::getitab) says why.
    Unknown = 2,
}

/// Why a type and an interface have no itab.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoItab {
    /// The type lacks the method at this index of
    /// [`Interface::methods`](crate::types::Interface::methods), which is the one that Go names.
    #[error("the type lacks a method of the interface")]
    Missing(u32),
    /// The type fails a constraint's type terms, or `comparable`.
    #[error("the type is not in the interface's type set")]
    NotInTypeSet,
    /// The answer cannot be known.
    #[error("it cannot be known whether the type implements the interface")]
    Unknown(Doubt),
    /// What was given as the interface is none.
    #[error(transparent)]
    NotInterface(#[from] NotInterface),
}

impl NoItab {
    /// The failure in `outcome`, if it is one.
    pub(super) fn check(outcome: Outcome) -> Result<(), NoItab> {
        match outcome {
            Outcome::Satisfied => Ok(()),
            Outcome::Missing(index) => Err(NoItab::Missing(index)),
            Outcome::NotInTypeSet => Err(NoItab::NotInTypeSet),
            Outcome::Unknown(doubt) => Err(NoItab::Unknown(doubt)),
        }
    }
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
