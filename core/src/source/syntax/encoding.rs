//! Turns a file's bytes into text.

use std::borrow::Cow;

use super::{MAX_FILE_BYTES, Pos, SyntaxError, SyntaxErrorKind};

const START: Pos = Pos { line: 1, column: 1 };

/// The text without its byte order mark, if there is any to read, and what is wrong with it.
///
/// Bytes that are not UTF-8 become `?`, so a Latin-1 comment costs no declaration. The text
/// ends before a line with erased bytes, since they may have opened a comment or a body.
pub(super) fn decode(bytes: &[u8]) -> (Option<Cow<'_, str>>, Vec<SyntaxError>) {
    if let Err(error) = check_length(bytes).and_then(|()| check_narrow(bytes)) {
        return (None, vec![error]);
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let error_at = |offset, kind| SyntaxError { pos: pos_after(&bytes[..offset]), kind };
    let mut errors = Vec::new();
    let nul = memchr::memchr(0, bytes);
    let utf8 = simdutf8::compat::from_utf8(bytes);
    if (nul.is_some() || utf8.is_err())
        && let Some(offset) = erasure(bytes)
    {
        let line_start = memchr::memrchr(b'\n', &bytes[..offset]).map_or(0, |newline| newline + 1);
        let errors = vec![error_at(offset, SyntaxErrorKind::Erased)];
        return (Some(replace_invalid(&bytes[..line_start])), errors);
    }
    errors.extend(nul.map(|offset| error_at(offset, SyntaxErrorKind::Nul)));
    let text = utf8.map(Cow::Borrowed).unwrap_or_else(|error| {
        errors.push(error_at(error.valid_up_to(), SyntaxErrorKind::InvalidUtf8));
        replace_invalid(bytes)
    });
    (Some(text), errors)
}

fn replace_invalid(bytes: &[u8]) -> Cow<'_, str> {
    bytes.utf8_chunks().flat_map(|chunk| [chunk.valid(), &"???"[..chunk.invalid().len()]]).collect()
}

/// Where text starts to be lost: a crash leaves zeros, and blank flash memory reads as `0xff`.
/// One NUL with text after it is a stray character instead.
fn erasure(bytes: &[u8]) -> Option<usize> {
    let mut nuls = memchr::memchr_iter(0, bytes);
    let zeros = nuls.next().filter(|first| first + 1 == bytes.len() || nuls.next().is_some());
    zeros.into_iter().chain(memchr::memmem::find(bytes, b"\xff\xff")).min()
}

pub(super) fn check_length(bytes: &[u8]) -> Result<(), SyntaxError> {
    match bytes.len() {
        ..=MAX_FILE_BYTES => Ok(()),
        _ => Err(SyntaxError { pos: START, kind: SyntaxErrorKind::TooLong }),
    }
}

/// Go files start with ASCII, which wide encodings pad with zeros, or with a byte order mark.
fn check_narrow(bytes: &[u8]) -> Result<(), SyntaxError> {
    match bytes {
        [0xff, 0xfe, ..]
        | [0xfe, 0xff, ..]
        | [1..=0xff, 0, _, 0, ..]
        | [0, 1..=0xff, 0, 1..=0xff, ..]
        | [0, 0, 0, 1..=0xff, ..]
        | [0, 0, 0xfe, 0xff, ..] => {
            Err(SyntaxError { pos: START, kind: SyntaxErrorKind::WideEncoding })
        }
        _ => Ok(()),
    }
}

pub(super) fn pos_after(before: &[u8]) -> Pos {
    let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
    let newlines = memchr::memchr_iter(b'\n', before).count();
    Pos { line: newlines as u32 + 1, column: (before.len() - line_start) as u32 + 1 }
}
