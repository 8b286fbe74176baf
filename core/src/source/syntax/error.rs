//! What can be wrong with Go text.

use super::{MAX_ERRORS, MAX_FILE_BYTES, MAX_NESTING, Pos};

/// Text that is not Go, and where it is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{kind}")]
pub struct SyntaxError {
    /// Where the fault was noticed.
    pub pos: Pos,
    pub kind: SyntaxErrorKind,
}

impl SyntaxError {
    /// Whether text was passed over, so that the file may declare more than was found.
    pub fn may_hide_declarations(&self) -> bool {
        use SyntaxErrorKind::{InvalidUtf8, LateImport, Nul, ValueCount};
        !matches!(self.kind, InvalidUtf8 | Nul | LateImport | ValueCount { .. })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SyntaxErrorKind {
    /// A token that the grammar does not allow here.
    #[error("syntax error: unexpected {found}, expected {expected}")]
    Unexpected {
        found: Box<str>,
        /// What could have come instead.
        expected: &'static str,
    },
    #[error(transparent)]
    Token(#[from] TokenError),
    /// Some parameters have names and others have none.
    #[error("syntax error: mixed named and unnamed parameters")]
    MixedParameters,
    /// `...` on a result, or on a parameter that is not the last.
    #[error("syntax error: only the final parameter can have ...")]
    MisplacedEllipsis,
    /// A receiver is not one parameter of the form `T`, `*T` or `*T[A, B]`.
    #[error("syntax error: a method needs one receiver, of type T or *T")]
    InvalidReceiver,
    #[error("syntax error: only names can stand before :=")]
    NotName,
    /// An import follows another kind of declaration.
    #[error("syntax error: imports must come before other declarations")]
    LateImport,
    /// A declaration has more names than values, or fewer.
    #[error("the number of values ({values}) is not the number of names ({names})")]
    ValueCount { names: usize, values: usize },
    /// The file is in UTF-16 or UTF-32.
    #[error("the file is encoded in UTF-16 or UTF-32; save it as UTF-8")]
    WideEncoding,
    /// A byte is not part of any UTF-8 character.
    #[error("invalid UTF-8; save the file as UTF-8")]
    InvalidUtf8,
    /// Lines end in a carriage return alone, which to Go is mere space.
    #[error("lines end in CR alone; save the file with LF or CRLF")]
    NoLineFeeds,
    #[error("invalid NUL character")]
    Nul,
    /// Zeros, or bytes of all ones, stand where text was.
    #[error("the file is damaged: NUL or 0xFF bytes replace its text here; restore it")]
    Erased,
    /// See [`MAX_NESTING`].
    #[error("a type or expression is nested more than {MAX_NESTING} levels deep")]
    TooDeep,
    /// See [`MAX_FILE_BYTES`].
    #[error("the text is longer than {} MiB", MAX_FILE_BYTES >> 20)]
    TooLong,
    /// See [`MAX_ERRORS`].
    #[error("more than {MAX_ERRORS} errors; the rest of the file was not read")]
    TooManyErrors,
}

/// Why some text is no token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TokenError {
    /// A character that Go allows only in strings and comments.
    #[error("syntax error: invalid character {0:?} (U+{code:04X})", code = u32::from(*.0))]
    Character(char),
    /// A byte order mark anywhere but at the start.
    #[error("syntax error: byte order mark in the middle of the file")]
    ByteOrderMark,
    /// A string, or a rune, has no closing quote.
    #[error("syntax error: this {0} has no closing quote")]
    Unterminated(&'static str),
    /// A `/*` has no `*/`.
    #[error("syntax error: this comment has no closing */")]
    UnterminatedComment,
    /// A bracket has no partner.
    #[error("syntax error: this {0} is never closed")]
    Unclosed(char),
    #[error("syntax error: invalid number")]
    Number,
    #[error("syntax error: invalid escape sequence")]
    Escape,
    /// A rune literal with no character, or several.
    #[error("syntax error: a rune literal needs exactly one character")]
    RuneLength,
    /// A line that a merge tool wrote, such as `<<<<<<<`.
    #[error("unresolved merge conflict")]
    MergeConflict,
}
