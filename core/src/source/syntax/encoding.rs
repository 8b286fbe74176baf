//! Turns a file's bytes into text.

use std::borrow::Cow;

use super::{MAX_FILE_BYTES, Pos, SyntaxError, SyntaxErrorKind};

const START: Pos = Pos { line: 1, column: 1 };

/// The text without its byte order mark, if there is any to read, and what is wrong with it.
///
/// Bytes that are not UTF-8 become `?`, so a Latin-1 comment costs no declaration.
pub(super) fn decode(bytes: &[u8]) -> (Option<Cow<'_, str>>, Vec<SyntaxError>) {
    if let Err(error) = check_length(bytes).and_then(|()| check_narrow(bytes)) {
        return (None, vec![error]);
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let error_at = |offset, kind| SyntaxError { pos: pos_after(&bytes[..offset]), kind };
    let mut errors = Vec::new();
    errors.extend(memchr::memchr(0, bytes).map(|offset| error_at(offset, SyntaxErrorKind::Nul)));
    let text = str::from_utf8(bytes).map(Cow::Borrowed).unwrap_or_else(|error| {
        errors.push(error_at(error.valid_up_to(), SyntaxErrorKind::InvalidUtf8));
        let chunks = bytes.utf8_chunks();
        chunks.flat_map(|chunk| [chunk.valid(), &"???"[..chunk.invalid().len()]]).collect()
    });
    (Some(text), errors)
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

fn pos_after(before: &[u8]) -> Pos {
    let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
    let newlines = memchr::memchr_iter(b'\n', before).count();
    Pos { line: newlines as u32 + 1, column: (before.len() - line_start) as u32 + 1 }
}
