//! Why a question has no answer.

use std::fmt;

/// The class of an error, which starts its text on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorCode {
    /// A name is unknown or ambiguous.
    NoType,
    /// The answer cannot be known.
    Unknown,
    /// The question is malformed.
    Err,
}

impl ErrorCode {
    /// The code as the wire spells it.
    pub const fn as_str(self) -> &'static str {
        match self {
            ErrorCode::NoType => "NOTYPE",
            ErrorCode::Unknown => "UNKNOWN",
            ErrorCode::Err => "ERR",
        }
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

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
    /// Several types fit a short name. The text lists them.
    #[error("{0}")]
    Ambiguous(String),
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
    /// The answer depends on something unreadable, which the text names.
    #[error("{0}")]
    Unknown(String),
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

impl QueryError {
    /// The class of the error.
    pub fn code(&self) -> ErrorCode {
        match self {
            QueryError::NoType { .. } | QueryError::Ambiguous(_) => ErrorCode::NoType,
            QueryError::Unknown(_) => ErrorCode::Unknown,
            _ => ErrorCode::Err,
        }
    }
}

fn did_you_mean(suggestions: &[String]) -> String {
    match suggestions {
        [] => String::new(),
        [only] => format!("; did you mean {only}?"),
        [first @ .., last] => format!("; did you mean {} or {last}?", first.join(", ")),
    }
}
