//! What can be asked.

use std::path::PathBuf;

/// A question about named types or type expressions, which are given as text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ask {
    /// Does the type implement the interface, and if not, why not?
    Check {
        /// The type.
        ty: String,
        /// The interface.
        interface: String,
    },
    /// How is the type laid out in memory?
    Describe(String),
    /// Which named types are there?
    Types {
        /// Whether to add generic types and constraints, which have no layout.
        generic: bool,
    },
    /// Which types implement the interface?
    Implementers(String),
    /// Which interfaces does the type implement?
    Interfaces(String),
    /// Which types almost implement the interface?
    Near(String),
    /// Which interfaces does the inner type implement that its wrapper does not?
    Lost {
        /// The type that should stand in for the other.
        wrapper: String,
        /// The type that it wraps.
        inner: String,
    },
    /// Which methods does the type have?
    Methods(String),
    /// Which types implement which interfaces?
    Matrix,
    /// How does the matrix differ from this text of an earlier one?
    Diff(String),
}

/// Narrows a listing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    /// If there are any, keep only types of the packages that match one of these patterns.
    pub only: Vec<String>,
    /// Leave out the types of generated files.
    pub no_generated: bool,
}

/// A question, and how its answer should be narrowed and worded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Question {
    /// What is asked.
    pub ask: Ask,
    /// Which rows of a listing to keep.
    pub filter: Filter,
    /// The folder that positions and relative patterns start from, if not the one that the
    /// source was loaded from. It is never read.
    pub folder: Option<PathBuf>,
}

impl From<Ask> for Question {
    fn from(ask: Ask) -> Question {
        Question { ask, filter: Filter::default(), folder: None }
    }
}
