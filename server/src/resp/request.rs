//! Reads requests: arrays of bulk strings, and inline commands.
//!
//! Invariant: the outcome depends on the bytes alone, never on how they were split, and each byte
//! is looked at no more than twice however slowly it arrives.

use std::ops::Range;

use super::{ProtocolError, inline};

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
    pub fn arguments(
        &self,
        first: usize,
    ) -> impl ExactSizeIterator<Item = &'a [u8]> + Clone + use<'a> {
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

/// A whole `IMPLEMENTS` request in the form that clients send, with operands of under 100 bytes.
/// Recognising that takes a fraction of the work of [`RequestParser::parse`], which reads it alike.
pub(crate) struct ShortRequest<'a> {
    pub(crate) operands: [&'a [u8]; 2],
    pub(crate) rest: &'a [u8],
}

impl<'a> ShortRequest<'a> {
    const HEAD: [u8; 21] = *b"*3\r\n$10\r\nimplements\r\n";
    /// The bit that tells a letter's case, where the head has letters.
    const CASE: [u8; 21] = *b"\0\0\0\0\0\0\0\0\0          \0\0";
    const LONGEST: usize = Self::HEAD.len() + 2 * "$99\r\n\r\n".len() + 2 * 99;

    /// Whether every such request is within `limits`.
    #[inline]
    pub(crate) fn is_within(limits: &RequestLimits) -> bool {
        limits.arguments >= 3 && limits.request_bytes >= Self::LONGEST
    }

    #[inline(always)]
    pub(crate) fn at(input: &'a [u8]) -> Option<ShortRequest<'a>> {
        let (head, rest) = input.split_first_chunk::<21>()?;
        let ends = |bytes: &[u8; 21]| {
            Some((
                u128::from_le_bytes(*bytes.first_chunk()?),
                u64::from_le_bytes(*bytes.last_chunk()?),
            ))
        };
        let (found, case) = (ends(head)?, ends(&Self::CASE)?);
        if (found.0 | case.0, found.1 | case.1) != ends(&Self::HEAD)? {
            return None;
        }
        let (ty, rest) = short_argument(rest)?;
        let (interface, rest) = short_argument(rest)?;
        Some(ShortRequest { operands: [ty, interface], rest })
    }
}

#[inline(always)]
fn short_argument(input: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, body) = match input {
        [b'$', a @ b'0'..=b'9', b @ b'0'..=b'9', b'\r', b'\n', body @ ..] => {
            ((a - b'0') * 10 + (b - b'0'), body)
        }
        [b'$', a @ b'0'..=b'9', b'\r', b'\n', body @ ..] => (a - b'0', body),
        _ => return None,
    };
    let (argument, rest) = body.split_at_checked(length.into())?;
    Some((argument, rest.strip_prefix(b"\r\n")?))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::resp::encode_request;

    #[test]
    fn a_short_request_is_read_as_the_parser_reads_it() {
        let (mut random, mut parser) = (fastrand::Rng::with_seed(4822), RequestParser::default());
        let limits =
            RequestLimits { arguments: 3, line_bytes: 1, request_bytes: ShortRequest::LONGEST };
        for round in 0..20_000 {
            let [ty, interface] =
                [(); 2].map(|()| "\r\n$1".repeat(25)[..random.usize(..100)].to_owned());
            let mut input = Vec::new();
            encode_request(&mut input, &[["IMPLEMENTS", "imPlements"][round % 2], &ty, &interface]);
            assert!(ShortRequest::at(&input).is_some());
            let at = random.usize(..input.len());
            match round % 3 {
                0 => input.truncate(at),
                1 => input[at] ^= 1 << random.u8(..8),
                _ => input.extend(b"*3"),
            }
            if let Some(ShortRequest { operands, rest }) = ShortRequest::at(&input) {
                let request =
                    parser.parse(&input, &mut Progress::default(), &limits).unwrap().unwrap();
                assert!(request.argument(0).eq_ignore_ascii_case(b"implements"));
                assert!(request.arguments(1).eq(operands));
                assert_eq!(request.wire_length(), input.len() - rest.len());
            }
        }
    }
}
