//! Reads replies, a token at a time, so that nesting costs neither stack nor heap.

use std::str::FromStr;

/// The longest simple string, error or header that a reply may have.
const MAX_LINE: usize = 16 << 20;

/// A scalar, or the header of an aggregate whose elements are the tokens that follow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    /// A simple string, such as `OK`.
    Status(&'a [u8]),
    /// An error: its code, a space and its message.
    Error(&'a [u8]),
    /// An integer.
    Integer(i64),
    /// A bulk string.
    Bulk(&'a [u8]),
    /// Null, in any of its three spellings.
    Null,
    /// A boolean.
    Boolean(bool),
    /// A double.
    Double(f64),
    /// The start of an array of so many elements.
    Array(usize),
    /// The start of a map of so many keys, each followed by its value.
    Map(usize),
}

impl Token<'_> {
    /// How many values follow as this token's own elements.
    #[inline]
    pub fn children(&self) -> usize {
        match *self {
            Token::Array(length) => length,
            Token::Map(entries) => entries.saturating_mul(2),
            _ => 0,
        }
    }
}

/// The bytes are not RESP.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the reply is not valid RESP")]
pub struct MalformedReply;

/// The token at the start of `input` and its length, or `None` if it is incomplete.
#[inline]
pub fn parse_token(input: &[u8]) -> Result<Option<(Token<'_>, usize)>, MalformedReply> {
    // Most numbers and lengths have one or two digits.
    let (value, used) = match *input {
        [_, ones @ b'0'..=b'9', b'\r', b'\n', ..] => (ones - b'0', 4),
        [_, tens @ b'0'..=b'9', ones @ b'0'..=b'9', b'\r', b'\n', ..] => {
            ((tens - b'0') * 10 + (ones - b'0'), 5)
        }
        _ => return any_token(input),
    };
    match input[0] {
        b':' => Ok(Some((Token::Integer(value.into()), used))),
        b'$' => bulk(input, used, value.into()),
        b'*' => Ok(Some((Token::Array(value.into()), used))),
        b'%' => Ok(Some((Token::Map(value.into()), used))),
        _ => any_token(input),
    }
}

/// The bulk string of `length` bytes that follows a header of `header` bytes.
#[inline]
fn bulk(
    input: &[u8],
    header: usize,
    length: usize,
) -> Result<Option<(Token<'_>, usize)>, MalformedReply> {
    match input[header..].split_at_checked(length) {
        Some((bytes, [b'\r', b'\n', ..])) => Ok(Some((Token::Bulk(bytes), header + length + 2))),
        None | Some((_, [] | [b'\r'])) => Ok(None),
        Some(_) => Err(MalformedReply),
    }
}

/// The length of the whole reply at the start of `input`, or `None` if it is incomplete.
///
/// This starts over on each call. For a large reply that arrives in parts, keep a [`ReplyScan`].
pub fn reply_length(input: &[u8]) -> Result<Option<usize>, MalformedReply> {
    ReplyScan::default().resume(input)
}

/// How far a reply is known to be whole tokens, so that a long one costs no more than its length.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReplyScan {
    length: usize,
    /// The values to come after the next.
    awaited: usize,
}

impl ReplyScan {
    /// Like [`reply_length`]. After `None`, call it again once `input` has grown.
    pub fn resume(&mut self, input: &[u8]) -> Result<Option<usize>, MalformedReply> {
        while let Some((token, used)) = parse_token(input.get(self.length..).unwrap_or_default())? {
            let length = self.length + used;
            let Some(awaited) = self.awaited.saturating_add(token.children()).checked_sub(1) else {
                return Ok(Some(length));
            };
            *self = ReplyScan { length, awaited };
        }
        Ok(None)
    }
}

fn any_token(input: &[u8]) -> Result<Option<(Token<'_>, usize)>, MalformedReply> {
    let Some((marker, rest)) = input.split_first() else { return Ok(None) };
    if !b"+-:$_#,*%".contains(marker) {
        return Err(MalformedReply);
    }
    let Some(end) = memchr::memchr(b'\n', rest) else {
        return if rest.len() > MAX_LINE { Err(MalformedReply) } else { Ok(None) };
    };
    let line = rest[..end].strip_suffix(b"\r").ok_or(MalformedReply)?;
    let used = end + 2;
    let token = match (marker, line) {
        (b'+', _) => Token::Status(line),
        (b'-', _) => Token::Error(line),
        (b':', _) => Token::Integer(number(line)?),
        (b',', _) => Token::Double(number(line)?),
        (b'$' | b'*', b"-1") | (b'_', b"") => Token::Null,
        (b'#', b"t" | b"f") => Token::Boolean(line == b"t"),
        (b'*', _) => Token::Array(number(line)?),
        (b'%', _) => Token::Map(number(line)?),
        (b'$', _) => return bulk(input, used, number(line)?),
        _ => return Err(MalformedReply),
    };
    Ok(Some((token, used)))
}

fn number<T: FromStr>(digits: &[u8]) -> Result<T, MalformedReply> {
    str::from_utf8(digits).ok().and_then(|text| text.parse().ok()).ok_or(MalformedReply)
}
