//! The values of number, rune and string literals.

use std::borrow::Cow;
use std::str::Chars;

use super::{NumberKind, TokenError};

/// Checks a number, and gives it in lower case, without `_` or the final `i`.
pub(super) fn number(text: &str) -> Result<(NumberKind, Cow<'_, str>), TokenError> {
    let is_plain = match text.as_bytes() {
        [b'0', b'x', digits @ ..] if !digits.is_empty() => {
            digits.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
        }
        [b'0', _, ..] => false,
        digits => digits.iter().all(u8::is_ascii_digit),
    };
    if is_plain {
        return Ok((NumberKind::Int, text.into()));
    }
    let lower = text.to_ascii_lowercase();
    let imaginary = text.ends_with('i');
    let real = &lower[..lower.len() - usize::from(imaginary)];
    let kind = real_kind(real).ok_or(TokenError::Number)?;
    let plain = real.replace('_', "");
    let old_octal = plain.starts_with('0') && plain.bytes().all(|byte| byte.is_ascii_digit());
    match imaginary {
        true => Ok((NumberKind::Imaginary, plain.into())),
        false if old_octal && plain.contains(['8', '9']) => Err(TokenError::Number),
        false => Ok((kind, plain.into())),
    }
}

fn real_kind(text: &str) -> Option<NumberKind> {
    let after_prefix = || text[2..].strip_prefix('_').filter(|rest| !rest.starts_with('.'));
    let (radix, rest) = match text.as_bytes() {
        [b'0', b'x', ..] => (16, after_prefix().unwrap_or(&text[2..])),
        [b'0', b'o', ..] => (8, after_prefix().unwrap_or(&text[2..])),
        [b'0', b'b', ..] => (2, after_prefix().unwrap_or(&text[2..])),
        _ => (10, text),
    };
    if are_digits(rest, radix) {
        return Some(NumberKind::Int);
    }
    let (mantissa, exponent) = match radix {
        16 => rest.split_once('p')?,
        10 => rest.split_once('e').unwrap_or((rest, "0")),
        _ => return None,
    };
    let valid_mantissa = match mantissa.split_once('.').unwrap_or((mantissa, "")) {
        (digits, "") | ("", digits) => are_digits(digits, radix),
        (whole, fraction) => are_digits(whole, radix) && are_digits(fraction, radix),
    };
    let exponent = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
    (valid_mantissa && are_digits(exponent, 10)).then_some(NumberKind::Float)
}

/// Whether this is one or more digits, with single underscores between them.
fn are_digits(text: &str, radix: u32) -> bool {
    text.split('_').all(|group| !group.is_empty() && group.chars().all(|c| c.is_digit(radix)))
}

/// The value of a rune literal, given with its quotes.
pub(super) fn rune(text: &str) -> Result<u32, TokenError> {
    let mut chars = text[1..text.len() - 1].chars();
    let value = match next_unit(&mut chars, '\'').ok_or(TokenError::RuneLength)?? {
        Unit::Byte(byte) => byte.into(),
        Unit::Char(c) => c.into(),
    };
    chars.next().map_or(Ok(value), |_| Err(TokenError::RuneLength))
}

/// The value of a string literal, given with its quotes.
pub(super) fn string(text: &str) -> Result<Cow<'_, [u8]>, TokenError> {
    if let Some(plain) = verbatim(text) {
        return Ok(plain.as_bytes().into());
    }
    let inner = &text[1..text.len() - 1];
    if text.starts_with('`') {
        return Ok(inner.bytes().filter(|&byte| byte != b'\r').collect());
    }
    let mut value = Vec::with_capacity(inner.len());
    let mut chars = inner.chars();
    while let Some(unit) = next_unit(&mut chars, '"') {
        match unit? {
            Unit::Byte(byte) => value.push(byte),
            Unit::Char(c) => value.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    Ok(value.into())
}

/// Like [`string`], for tags and paths. A byte that is not UTF-8 becomes a private-use
/// character of its own, so that tags which differ only in such bytes still differ.
pub(super) fn string_as_text(text: &str) -> Result<Cow<'_, str>, TokenError> {
    if let Some(plain) = verbatim(text) {
        return Ok(plain.into());
    }
    let stand_in = |&byte: &u8| char::from_u32(0x10_ff00 + u32::from(byte));
    let mut value = String::new();
    for chunk in string(text)?.utf8_chunks() {
        value.push_str(chunk.valid());
        value.extend(chunk.invalid().iter().filter_map(stand_in));
    }
    Ok(value.into())
}

/// What is between the quotes, if that is the value.
fn verbatim(text: &str) -> Option<&str> {
    let special = if text.starts_with('`') { b'\r' } else { b'\\' };
    memchr::memchr(special, text.as_bytes()).is_none().then(|| &text[1..text.len() - 1])
}

/// One character or escape sequence of a literal.
enum Unit {
    Byte(u8),
    Char(char),
}

#[inline(always)]
fn next_unit(chars: &mut Chars<'_>, quote: char) -> Option<Result<Unit, TokenError>> {
    Some(match chars.next()? {
        '\\' => escape(chars, quote).ok_or(TokenError::Escape),
        c => Ok(Unit::Char(c)),
    })
}

#[inline(always)]
fn escape(chars: &mut Chars<'_>, quote: char) -> Option<Unit> {
    let letter = chars.next()?;
    Some(match letter {
        '0'..='7' => Unit::Byte(digits::<2, 8>(chars, letter.to_digit(8)?)?.try_into().ok()?),
        'x' => Unit::Byte(digits::<2, 16>(chars, 0)?.try_into().ok()?),
        'u' => Unit::Char(char::from_u32(digits::<4, 16>(chars, 0)?)?),
        'U' => Unit::Char(char::from_u32(digits::<8, 16>(chars, 0)?)?),
        _ if letter == quote => Unit::Char(quote),
        _ => Unit::Byte(b"\x07\x08\x0c\n\r\t\x0b\\"["abfnrtv\\".find(letter)?]),
    })
}

#[inline(always)]
fn digits<const COUNT: usize, const RADIX: u32>(chars: &mut Chars<'_>, first: u32) -> Option<u32> {
    let (digits, rest) = chars.as_str().split_at_checked(COUNT)?;
    *chars = rest.chars();
    let mut digits = digits.bytes().map(|digit| char::from(digit).to_digit(RADIX));
    digits.try_fold(first, |value, digit| Some(value * RADIX + digit?))
}
