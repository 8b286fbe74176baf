//! The positions and folders in a client's operand.

use std::ops::Range;
use std::path::Path;

/// The file, line and column of `FILE:LINE[:COLUMN]`. No type expression has that form.
pub(crate) fn split_position(text: &str) -> Option<(&Path, u32, Option<u32>)> {
    fn last_number(text: &str) -> Option<(&str, u32)> {
        text.rsplit_once(':').and_then(|(rest, number)| Some((rest, number.parse().ok()?)))
    }
    let (rest, last) = last_number(text)?;
    Some(match last_number(rest) {
        Some((path, line)) => (Path::new(path), line, Some(last)),
        None => (Path::new(rest), last, None),
    })
}

/// The bytes of the first name whose qualifier is a folder, such as `./store.Memory`.
pub(crate) fn relative_name(text: &str) -> Option<Range<usize>> {
    // Few operands have one, and a batch has many operands.
    text.contains("./").then_some(())?;
    let in_path = |it: char| it.is_alphanumeric() || "./_-~+".contains(it);
    let mut start = 0;
    text.split_inclusive(|it| !in_path(it)).find_map(|piece| {
        let (word, at) = (piece.trim_end_matches(|it| !in_path(it)), start);
        start += piece.len();
        (word.starts_with("./") || word.starts_with("../")).then_some(at..at + word.len())
    })
}

/// `TYPE` and `METHOD`, if `text` could be `TYPE.METHOD` or `(TYPE).METHOD`.
pub(crate) fn split_method(text: &str) -> Option<(&str, &str)> {
    let (ty, method) = text.trim().rsplit_once('.')?;
    let ty = ty.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(ty);
    let is_name = method.chars().all(|it| it.is_alphanumeric() || it == '_');
    (is_name && !method.is_empty()).then_some((ty, method))
}

/// Whether what an operand means is given relative to the asker's folder.
pub fn names_a_place(text: &str) -> bool {
    split_position(text.trim()).is_some() || relative_name(text).is_some()
}
