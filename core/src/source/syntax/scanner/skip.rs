//! Finds the ends of comments, literals and bracketed text without making tokens.
//!
//! Every function takes the offset where something starts and gives the offset just after it.

use std::ops::Range;

use wide::u8x16;

use super::conflict::{self, Marker};
use crate::source::syntax::TokenError;

/// Text that is no token, and the range to blame and pass over.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub error: TokenError,
    pub start: usize,
    pub end: usize,
}

const LANES: usize = 16;
const BLOCK: usize = 2 * LANES;

/// The offset of the first of `needles` from `at` on, or the length of the text.
///
/// `memchr` stops at three needles, and its call costs more than the short hops made here.
#[inline(always)]
pub fn find<const N: usize>(text: &[u8], mut at: usize, needles: [u8; N]) -> usize {
    let matches = |lanes: &[u8; LANES]| {
        let lanes = u8x16::from_array(*lanes);
        let either = |found, &needle| found | lanes.simd_eq(u8x16::splat(needle));
        needles.iter().fold(u8x16::splat(0), either).to_bitmask()
    };
    while let Some(block) = text.get(at..at + BLOCK) {
        let (halves, _) = block.as_chunks();
        let found = matches(&halves[0]) | matches(&halves[1]) << LANES;
        if found != 0 {
            return at + found.trailing_zeros() as usize;
        }
        at += BLOCK;
    }
    (at..text.len()).find(|&at| needles.contains(&text[at])).unwrap_or(text.len())
}

/// Passes over a string or rune that `QUOTE` opens and closes on one line.
#[inline(always)]
pub fn quoted<const QUOTE: u8>(text: &[u8], start: usize) -> Result<usize, Fault> {
    let mut at = start + 1;
    loop {
        at = find(text, at, [QUOTE, b'\n']);
        if text.get(at) != Some(&QUOTE) {
            let what = if QUOTE == b'"' { "string" } else { "rune literal" };
            return Err(Fault { error: TokenError::Unterminated(what), start, end: at });
        }
        // Tables of data are all escapes, so only those before a quote are looked at.
        let backslashes = text[..at].iter().rev().take_while(|&&byte| byte == b'\\').count();
        at += 1;
        if backslashes % 2 == 0 {
            return Ok(at);
        }
    }
}

pub fn raw_string(text: &[u8], start: usize) -> Result<usize, Fault> {
    let fault = Fault { error: TokenError::Unterminated("raw string"), start, end: text.len() };
    memchr::memchr(b'`', &text[start + 1..]).map(|length| start + length + 2).ok_or(fault)
}

/// Stops at the newline, which may imply a semicolon.
#[inline(always)]
pub fn line_comment(text: &[u8], start: usize) -> usize {
    find(text, start, [b'\n'])
}

/// Passes over the comment line at `at`, and those after it that are indented by at most a tab.
/// Gives how many it passed and where the next line starts. It may stop early near the end.
///
/// Documentation is most of the text outside bodies, and this takes no branch for a line of it.
#[inline(always)]
pub fn comment_lines(text: &[u8], mut at: usize) -> Option<(u32, usize)> {
    let mut lines = 0;
    let mut line_start = 0;
    while let Some(window) = text.get(at..at + 2 * BLOCK) {
        let (window, _) = window.as_chunks::<LANES>();
        let mask = |byte| {
            let found = |lanes| u8x16::from_array(lanes).simd_eq(u8x16::splat(byte)).to_bitmask();
            window.iter().rfold(0, |mask, &lanes| mask << LANES | u64::from(found(lanes)))
        };
        // The last three bytes are only there to be looked ahead to.
        const STRIDE: usize = 2 * BLOCK - 3;
        let (newlines, slashes) = (mask(b'\n') & ((1 << STRIDE) - 1), mask(b'/'));
        let comments = slashes & slashes >> 1;
        let last = newlines & !((comments | mask(b'\t') & comments >> 1) >> 1);
        if last != 0 {
            lines += (newlines & (last ^ (last - 1))).count_ones();
            line_start = at + last.trailing_zeros() as usize + 1;
            return Some((lines, line_start));
        }
        lines += newlines.count_ones();
        if newlines != 0 {
            line_start = at + newlines.ilog2() as usize + 1;
        }
        at += STRIDE;
    }
    (lines > 0).then_some((lines, line_start))
}

pub fn block_comment(text: &[u8], start: usize) -> Result<usize, Fault> {
    let fault = Fault { error: TokenError::UnterminatedComment, start, end: text.len() };
    let inside = &text[start + 2..];
    let slash = memchr::memchr_iter(b'/', inside).find(|&slash| inside[..slash].ends_with(b"*"));
    slash.map(|slash| start + slash + 3).ok_or(fault)
}

/// Fails if a merge conflict starts here. The fault covers both sides, as neither is the truth.
#[inline]
pub fn check_conflict(text: &[u8], start: usize) -> Result<(), Fault> {
    let (before, rest) = text.split_at(start);
    let starts_line = || before.last().is_none_or(|&byte| byte == b'\n');
    if Marker::starting(rest) != Some(Marker::Open) || !starts_line() {
        return Ok(());
    }
    let end =
        conflict::closing_marker(rest).map_or(text.len(), |at| line_comment(text, start + at));
    Err(Fault { error: TokenError::MergeConflict, start, end })
}

/// The offset of a marker whose conflict may change the meaning of the text outside it.
///
/// That is one whose start is missing or lies in a comment or string, one with a side that leaves
/// a comment or string open, and one that may import `"C"`, which decides whether a file is built.
#[cold]
pub fn unconfined_conflict(text: &[u8]) -> Option<usize> {
    let mut open = Vec::new();
    let mut at = 0;
    loop {
        let start = find(text, at, *b"\n\"'`/");
        if *text.get(start)? != b'\n' {
            at = opaque(text, start).unwrap_or_else(|fault| fault.end);
            let passed = &text[start..at];
            if !open.is_empty()
                && (passed == b"\"C\"" || conflict::markers(passed).next().is_some())
            {
                return open.pop();
            }
            continue;
        }
        at = start + 1;
        match Marker::starting(&text[at..]) {
            None => continue,
            Some(Marker::Open) => open.push(at),
            Some(_) if open.is_empty() => return Some(at),
            Some(Marker::Divider) => {}
            Some(Marker::Close) => _ = open.pop(),
        }
        at = line_comment(text, at);
    }
}

/// Where each string literal is, with its quotes.
pub fn strings(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    let passed = std::iter::from_fn(move || {
        let start = Some(find(text, at, *b"\"'`/")).filter(|&start| start < text.len())?;
        at = opaque(text, start).unwrap_or_else(|fault| fault.end);
        Some(start..at)
    });
    passed.filter(|passed| matches!(text[passed.start], b'"' | b'`'))
}

/// Passes over the byte at `at`, and over all of the comment or literal that it opens.
#[inline(always)]
pub fn opaque(text: &[u8], at: usize) -> Result<usize, Fault> {
    match text[at..] {
        [b'"', ..] => quoted::<b'"'>(text, at),
        [b'/', b'/', ..] => Ok(line_comment(text, at)),
        [b'/', b'*', ..] => block_comment(text, at),
        [b'\'', ..] => quoted::<b'\''>(text, at),
        [b'`', ..] => raw_string(text, at),
        _ => check_conflict(text, at).map(|()| at + 1),
    }
}

/// Passes over the `OPEN` at `start` and everything up to its `CLOSE`.
pub fn balanced<const OPEN: u8, const CLOSE: u8>(
    text: &[u8],
    start: usize,
) -> Result<usize, Fault> {
    let mut depth = 1_usize;
    let mut at = start + 1;
    while depth > 0 {
        at = find(text, at, [OPEN, CLOSE, b'"', b'\'', b'`', b'/', b'<']);
        let unclosed = Fault { error: TokenError::Unclosed(OPEN.into()), start, end: start + 1 };
        let byte = *text.get(at).ok_or(unclosed)?;
        if byte == OPEN || byte == CLOSE {
            depth = if byte == OPEN { depth + 1 } else { depth - 1 };
            at += 1;
        } else {
            at = opaque(text, at)?;
        }
    }
    Ok(at)
}

/// Passes over integers that a comma and a further integer follow, as in a table of data. Gives how
/// many, and where the next one starts.
pub fn listed_integers(text: &[u8], mut at: usize) -> (u32, usize) {
    let mut count = 0;
    loop {
        let digits = text[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let [b',', rest @ ..] = &text[at + digits..] else { return (count, at) };
        let next @ [b'0'..=b'9', ..] = rest.trim_ascii_start() else { return (count, at) };
        (count, at) = (count + 1, text.len() - next.len());
    }
}

/// Stops at the `,`, `:` or `}` that ends a key or an element of a composite literal, or at
/// the end of the text.
pub fn element(text: &[u8], mut at: usize) -> Result<usize, Fault> {
    loop {
        at = find(text, at, *b",:}{([\"'`/<");
        at = match text.get(at) {
            None | Some(b',' | b':' | b'}') => return Ok(at),
            Some(b'{') => balanced::<b'{', b'}'>(text, at),
            Some(b'(') => balanced::<b'(', b')'>(text, at),
            Some(b'[') => balanced::<b'[', b']'>(text, at),
            Some(_) => opaque(text, at),
        }?;
    }
}
