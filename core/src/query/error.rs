//! Why a question has no answer.

use super::{BudgetError, Cause};
use crate::source::{BodyError, NameError};

/// Why a question has no answer. Its text may quote the asker's.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum QueryError {
    /// Nothing has this name.
    #[error("no type named {name}{}", did_you_mean(suggestions))]
    NoType {
        /// The name as it was written.
        name: String,
        /// Similar names, nearest first.
        suggestions: Vec<String>,
    },
    /// Several types fit a short name.
    #[error(transparent)]
    Ambiguous(NameError),
    /// The qualifier of this name is a folder that has no loaded package.
    #[error("no type named {0}: no package that was loaded is in that folder")]
    NoFolder(String),
    /// A position stands for no type.
    #[error("{position}: {error}")]
    Position {
        /// The position as it was written.
        position: String,
        /// Why not.
        error: BodyError,
    },
    /// Each of these types exists, but no build has them all.
    #[error("no build has both {}", .0.join(" and "))]
    NoCommonBuild(Vec<String>),
    /// A generic type was named where only an instance will do.
    #[error("{0} is generic: give it type arguments")]
    Generic(String),
    /// A type was given in the place of an interface.
    #[error("{name} is not an interface{}", if *swapped { "; the arguments seem to be swapped: the type comes first, then the interface" } else { "" })]
    NotInterface {
        /// Its full name.
        name: String,
        /// Whether the type that came with it is an interface.
        swapped: bool,
    },
    /// The answer depends on something unreadable.
    #[error("{0}")]
    Unknown(Cause),
    /// The answer is too long, or no longer wanted.
    #[error(transparent)]
    Budget(#[from] BudgetError),
    /// A line of a baseline is not a pair.
    #[error(
        "line {line} of the baseline is not INTERFACE<TAB>TYPE as `itab matrix` prints it: {text:?}"
    )]
    Baseline {
        /// Its number, from 1.
        line: usize,
        /// How it starts.
        text: String,
    },
    /// The question is malformed in some other way.
    #[error("{0}")]
    Invalid(String),
}

fn did_you_mean(suggestions: &[String]) -> String {
    match suggestions {
        [] => String::new(),
        [only] => format!("; did you mean {only}?"),
        [first @ .., last] => format!("; did you mean {} or {last}?", first.join(", ")),
    }
}
