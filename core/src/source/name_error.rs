//! Why a client's text denotes no type.

use super::Diagnostic;

/// Why [`Program::resolve`](super::Program::resolve) found no type.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NameError {
    /// The text is no type expression, or denotes a type that Go does not allow.
    #[error("{0}")]
    Invalid(String),
    /// Nothing has this name. [`Program::suggest`](super::Program::suggest) finds similar ones.
    #[error("no type named {name}")]
    Unknown {
        /// The name as it was written, with its qualifier but without quotes.
        name: String,
    },
    /// Several types fit a short name.
    #[error("{name} is ambiguous: it could be {}", shorten(candidates))]
    Ambiguous {
        /// The name as it was written.
        name: String,
        /// The full name of each, the user's own first and others' internal ones last.
        candidates: Vec<String>,
    },
    /// What the name denotes depends on source that could not be read.
    #[error("{name} cannot be known: {}", cause.message)]
    Unreadable {
        /// The name as it was written.
        name: String,
        /// What could not be read.
        cause: Box<Diagnostic>,
    },
}

fn shorten(candidates: &[String]) -> String {
    const SHOWN: usize = 50;
    match candidates.split_at_checked(SHOWN) {
        Some((shown, rest)) if !rest.is_empty() => {
            format!("{} or {} more", shown.join(", "), rest.len())
        }
        _ => candidates.join(", "),
    }
}
