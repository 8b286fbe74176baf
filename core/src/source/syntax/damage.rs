//! Decides how much of a damaged file can be believed.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::encoding::pos_after;
use super::scanner::unconfined_conflict;
use super::{Marker, ParsedFile, SyntaxError, SyntaxErrorKind, TokenError};

/// What is left of a conflict in a function body causes no error, and so has to be searched for.
/// Given more of the line than this, the search would stop at every `==`.
static DIVIDER: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(b"\n="));

/// Takes from `file`, which was parsed from `text`, what damage to the text leaves in doubt.
pub(super) fn assess(text: &str, mut file: ParsedFile) -> ParsedFile {
    let text = text.as_bytes();
    if file.package.is_none() && text.contains(&b'\r') && !text.contains(&b'\n') {
        file.errors = vec![SyntaxError { pos: pos_after(&[]), kind: SyntaxErrorKind::NoLineFeeds }];
    }
    let is_suspect = !file.errors.is_empty()
        || DIVIDER.find_iter(text).any(|at| Marker::starting(&text[at + 1..]).is_some());
    if is_suspect
        && file.package.is_some()
        && let Some(marker) = unconfined_conflict(text)
    {
        let kind = TokenError::MergeConflict.into();
        let errors = vec![SyntaxError { pos: pos_after(&text[..marker]), kind }];
        return ParsedFile {
            errors,
            bodies: file.bodies.map(|_| Default::default()),
            ..ParsedFile::default()
        };
    }
    // The text was cut short there, so other errors may be mere consequences.
    let is_erasure = |error: &SyntaxError| error.kind == SyntaxErrorKind::Erased;
    if file.errors.iter().any(is_erasure) {
        file.errors.retain(is_erasure);
    }
    file
}
