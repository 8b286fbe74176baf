//! Finds the ends of identifiers, numbers and import paths.

use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};
use wide::u8x16;

pub fn is_letter(c: char) -> bool {
    match c.is_ascii() {
        true => c.is_ascii_alphabetic() || c == '_',
        false => c.general_category_group() == GeneralCategoryGroup::Letter,
    }
}

pub fn is_letter_or_digit(c: char) -> bool {
    is_letter(c)
        || c.is_ascii_digit()
        || !c.is_ascii() && c.general_category() == GeneralCategory::DecimalNumber
}

/// Where the letters and digits from `at` on end.
#[inline(always)]
pub fn identifier_end(text: &str, mut at: usize) -> usize {
    while let Some(lanes) = text.as_bytes()[at..].first_chunk() {
        let length = ascii_word_length(u8x16::from_array(*lanes));
        at += length;
        match lanes.get(length) {
            Some(byte) if byte.is_ascii() => return at,
            Some(_) => break,
            None => {}
        }
    }
    unicode_identifier_end(text, at)
}

#[inline(always)]
fn ascii_word_length(lanes: u8x16) -> usize {
    let within = |lanes: u8x16, low, high| {
        lanes.max(u8x16::splat(low)).min(u8x16::splat(high)).simd_eq(lanes)
    };
    let letters = within(lanes | u8x16::splat(b'a' - b'A'), b'a', b'z');
    let word = letters | within(lanes, b'0', b'9') | lanes.simd_eq(u8x16::splat(b'_'));
    word.to_bitmask().trailing_ones() as usize
}

#[cold]
fn unicode_identifier_end(text: &str, at: usize) -> usize {
    text[at..].find(|c| !is_letter_or_digit(c)).map_or(text.len(), |length| at + length)
}

/// Where the number at `start` ends, well-formed or not.
pub fn number_end(text: &[u8], start: usize) -> usize {
    let hex = matches!(text[start..], [b'0', b'x' | b'X', ..]);
    let exponent = if hex { b'p' } else { b'e' };
    let continues = |at: usize| match text[at] {
        b'+' | b'-' => text[at - 1].to_ascii_lowercase() == exponent,
        byte => byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.',
    };
    (start + 1..text.len()).find(|&at| !continues(at)).unwrap_or(text.len())
}

/// The longest run of characters that could be an import path and a name.
pub fn path_run(text: &str) -> &str {
    let ends = |&(at, c): &(usize, char)| {
        !(is_letter_or_digit(c) || "-+~/.".contains(c))
            || ["..", "//"].iter().any(|pair| text[at..].starts_with(pair))
    };
    &text[..text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)]
}

/// The import path in a [`path_run`]: all before the last dot that a letter follows.
pub fn import_path(run: &str) -> Option<&str> {
    let (dot, _) =
        run.rmatch_indices('.').find(|(dot, _)| run[dot + 1..].starts_with(is_letter))?;
    let path = &run[..dot];
    // A leading digit starts a number, unless it starts a host name such as `9fans.net`.
    let is_host = || path.split('/').next().is_some_and(|first| first.contains('.'));
    (path.starts_with(is_letter) || is_host()).then_some(path)
}
