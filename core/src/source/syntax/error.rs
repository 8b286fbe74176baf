//! What can be wrong with Go text.

use super::ast::Pos;

/// Text that is not Go, and where it is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{kind}")]
pub struct SyntaxError {
    /// Where the fault was noticed.
    pub pos: Pos,
    /// What it is.
    pub kind: SyntaxErrorKind,
}

/// The kinds of [`SyntaxError`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SyntaxErrorKind {
    /// A token that the grammar does not allow here.
    #[error("syntax error: unexpected {found}, expected {expected}")]
    Unexpected {
        /// A description of the token.
        found: Box<str>,
        /// What could have come instead.
        expected: &'static str,
    },
}
