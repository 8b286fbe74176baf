//! The quoting of inline commands, as Redis clients know it.

use super::ProtocolError;

/// Appends the word at the start of `line` to `out`, and returns what follows it.
///
/// A quote opens only at the start of a word, so Go's `*"net/http".Server` needs no escaping.
pub(super) fn word<'a>(line: &'a [u8], out: &mut Vec<u8>) -> Result<&'a [u8], ProtocolError> {
    if let [quote @ (b'"' | b'\''), rest @ ..] = line {
        return quoted(*quote, rest, out);
    }
    let length = line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len());
    out.extend_from_slice(&line[..length]);
    Ok(&line[length..])
}

fn quoted<'a>(quote: u8, mut rest: &'a [u8], out: &mut Vec<u8>) -> Result<&'a [u8], ProtocolError> {
    loop {
        let (byte, after) = match (quote, rest) {
            (_, [byte, after @ ..]) if *byte == quote => {
                let ends_word = after.first().is_none_or(u8::is_ascii_whitespace);
                return if ends_word { Ok(after) } else { Err(ProtocolError::UnbalancedQuotes) };
            }
            (b'"', [b'\\', letter, after @ ..]) => unescape(*letter, after),
            (b'\'', [b'\\', b'\'', after @ ..]) => (b'\'', after),
            (_, [byte, after @ ..]) => (*byte, after),
            (_, []) => return Err(ProtocolError::UnbalancedQuotes),
        };
        out.push(byte);
        rest = after;
    }
}

fn unescape(letter: u8, after: &[u8]) -> (u8, &[u8]) {
    let hex = |index: usize| char::from(*after.get(index)?).to_digit(16);
    match (letter, hex(0), hex(1)) {
        (b'x', Some(high), Some(low)) => ((high * 16 + low) as u8, &after[2..]),
        (b'n', ..) => (b'\n', after),
        (b'r', ..) => (b'\r', after),
        (b't', ..) => (b'\t', after),
        (b'b', ..) => (0x08, after),
        (b'a', ..) => (0x07, after),
        _ => (letter, after),
    }
}
