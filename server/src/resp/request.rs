//! Reads requests: arrays of bulk strings, and inline commands.
//!
//! Invariant: the outcome depends on the bytes alone, never on how they were split, and each byte
//! is looked at no more than twice however slowly it arrives.

use std::ops::Range;

use super::inline;

/// The most digits in a count or a length.
const MAX_DIGITS: usize = 10;

/// How large a request may be. A header that promises more is refused before its data arrives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RequestLimits {
    /// Arguments in a request, the command's name included.
    pub arguments: usize,
    /// Bytes in the line of an inline command.
    pub line_bytes: usize,
    /// Bytes in a whole request.
    pub request_bytes: usize,
}

impl Default for RequestLimits {
    fn default() -> Self {
        RequestLimits { arguments: 1 << 16, line_bytes: 64 << 10, request_bytes: 32 << 20 }
    }
}

/// Why a stream of requests cannot be read any further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ProtocolError {
    /// What follows `*` is not a number and a line ending.
    #[error("invalid argument count")]
    InvalidCount,
    /// What follows `$` is not a number and a line ending.
    #[error("invalid argument length")]
    InvalidLength,
    /// An argument starts with this byte instead of `$`.
    #[error("expected '$', got '{}'", .0.escape_ascii())]
    ExpectedBulk(u8),
    /// An argument does not end where its length says.
    #[error("expected CRLF after an argument")]
    ExpectedLineEnd,
    /// A quote in an inline command is left open, or has text right after it.
    #[error("unbalanced quotes in request")]
    UnbalancedQuotes,
    /// Past [`RequestLimits::arguments`].
    #[error("more than {0} arguments")]
    TooManyArguments(usize),
    /// Past [`RequestLimits::line_bytes`].
    #[error("inline command longer than {0} bytes")]
    LineTooLong(usize),
    /// Past [`RequestLimits::request_bytes`].
    #[error("request longer than {0} bytes")]
    RequestTooLong(usize),
}

/// How much of an incomplete request has been checked. Each connection keeps one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    checked: usize,
    arguments_left: usize,
}

/// A complete request. A blank line or an empty array is one with no arguments.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    bytes: &'a [u8],
    spans: &'a [Range<usize>],
    wire_length: usize,
}

impl<'a> Request<'a> {
    /// How many bytes of the input it took.
    #[inline]
    pub fn wire_length(&self) -> usize {
        self.wire_length
    }

    /// The number of arguments, the command's name included.
    #[inline]
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// Whether it names no command.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    /// The argument at `index`, where 0 is the command's name. Past the end it is empty.
    #[inline]
    pub fn argument(&self, index: usize) -> &'a [u8] {
        self.spans.get(index).map_or(&[], |span| &self.bytes[span.clone()])
    }

    /// The arguments from `first` on.
    #[inline]
    pub fn arguments(&self, first: usize) -> impl ExactSizeIterator<Item = &'a [u8]> + use<'a> {
        let bytes = self.bytes;
        self.spans.get(first..).unwrap_or_default().iter().map(move |span| &bytes[span.clone()])
    }
}

/// The working space for reading requests. One serves any number of connections.
#[derive(Debug, Default)]
pub struct RequestParser {
    spans: Vec<Range<usize>>,
    unquoted: Vec<u8>,
}

impl RequestParser {
    /// Reads the request at the start of `input`.
    ///
    /// `None` means that it is incomplete: call again with the same `progress` once `input` has
    /// grown.
    #[inline]
    pub fn parse<'a>(
        &'a mut self,
        input: &'a [u8],
        progress: &mut Progress,
        limits: &RequestLimits,
    ) -> Result<Option<Request<'a>>, ProtocolError> {
        self.spans.clear();
        let (bytes, end) = match input.first() {
            None => return Ok(None),
            Some(b'*') => (input, self.array(input, progress, limits)?),
            Some(_) => {
                let end = self.line(input, progress, limits)?;
                (&self.unquoted[..], end)
            }
        };
        Ok(end.map(|wire_length| Request { bytes, spans: &self.spans, wire_length }))
    }

    #[inline]
    fn array(
        &mut self,
        input: &[u8],
        progress: &mut Progress,
        limits: &RequestLimits,
    ) -> Result<Option<usize>, ProtocolError> {
        if progress.checked != 0 && !completes(input, progress, limits)? {
            return Ok(None);
        }
        let Some((count, checked)) = number(input, 1, ProtocolError::InvalidCount)? else {
            return Ok(None);
        };
        if count > limits.arguments {
            return Err(ProtocolError::TooManyArguments(limits.arguments));
        }
        let start = Progress { checked, arguments_left: count };
        let reached = scan(input, start, limits, |span| self.spans.push(span))?;
        let complete = reached.arguments_left == 0;
        *progress = if complete { Progress::default() } else { reached };
        Ok(complete.then_some(reached.checked))
    }

    #[cold]
    fn line(
        &mut self,
        input: &[u8],
        progress: &mut Progress,
        limits: &RequestLimits,
    ) -> Result<Option<usize>, ProtocolError> {
        let allowed = &input[..input.len().min(limits.line_bytes)];
        let unchecked = allowed.get(progress.checked..).unwrap_or_default();
        let Some(offset) = memchr::memchr(b'\n', unchecked) else {
            if allowed.len() == limits.line_bytes {
                return Err(ProtocolError::LineTooLong(limits.line_bytes));
            }
            progress.checked = allowed.len();
            return Ok(None);
        };
        let end = std::mem::take(progress).checked + offset;
        self.unquoted.clear();
        let mut rest = input[..end].trim_ascii();
        while !rest.is_empty() {
            if self.spans.len() == limits.arguments {
                return Err(ProtocolError::TooManyArguments(limits.arguments));
            }
            let start = self.unquoted.len();
            rest = inline::word(rest, &mut self.unquoted)?.trim_ascii_start();
            self.spans.push(start..self.unquoted.len());
        }
        Ok(Some(end + 1))
    }
}

/// Checks only the bytes that are new, and says whether the request is now whole.
#[cold]
fn completes(
    input: &[u8],
    progress: &mut Progress,
    limits: &RequestLimits,
) -> Result<bool, ProtocolError> {
    *progress = scan(input, *progress, limits, drop)?;
    Ok(progress.arguments_left == 0)
}

/// Passes over as many whole arguments as there are.
#[inline(always)]
fn scan(
    input: &[u8],
    mut at: Progress,
    limits: &RequestLimits,
    mut found: impl FnMut(Range<usize>),
) -> Result<Progress, ProtocolError> {
    while at.arguments_left > 0 {
        match input.get(at.checked) {
            Some(b'$') => {}
            Some(&other) => return Err(ProtocolError::ExpectedBulk(other)),
            None => break,
        }
        let header = number(input, at.checked + 1, ProtocolError::InvalidLength)?;
        let Some((length, start)) = header else { break };
        if length.saturating_add(start + 2) > limits.request_bytes {
            return Err(ProtocolError::RequestTooLong(limits.request_bytes));
        }
        let end = start + length;
        match input.get(end..end + 2) {
            Some(b"\r\n") => found(start..end),
            Some(_) => return Err(ProtocolError::ExpectedLineEnd),
            None => break,
        }
        at = Progress { checked: end + 2, arguments_left: at.arguments_left - 1 };
    }
    Ok(at)
}

/// The number at `start`, and where the next line begins.
#[inline(always)]
fn number(
    input: &[u8],
    start: usize,
    invalid: ProtocolError,
) -> Result<Option<(usize, usize)>, ProtocolError> {
    let digit = |byte: u8| usize::from(byte - b'0');
    // Nearly every count and length has one or two digits.
    match input.get(start..start + 4) {
        Some(&[a @ b'0'..=b'9', b'\r', b'\n', _]) => return Ok(Some((digit(a), start + 3))),
        Some(&[a @ b'0'..=b'9', b @ b'0'..=b'9', b'\r', b'\n']) => {
            return Ok(Some((digit(a) * 10 + digit(b), start + 4)));
        }
        _ => {}
    }
    long_number(input, start, invalid)
}

#[inline(never)]
fn long_number(
    input: &[u8],
    start: usize,
    invalid: ProtocolError,
) -> Result<Option<(usize, usize)>, ProtocolError> {
    let rest = input.get(start..).unwrap_or_default();
    let count = rest.iter().take(MAX_DIGITS).take_while(|byte| byte.is_ascii_digit()).count();
    let (digits, after) = rest.split_at(count);
    let append =
        |sum: usize, byte: &u8| sum.saturating_mul(10).saturating_add((byte - b'0').into());
    match after {
        [] => Ok(None),
        [b'\r'] if count > 0 => Ok(None),
        [b'\r', b'\n', ..] if count > 0 => {
            Ok(Some((digits.iter().fold(0, append), start + count + 2)))
        }
        _ => Err(invalid),
    }
}
