//! Tells from its text, without parsing, whether a declaration may hold something of interest.
//!
//! A few bytes of each sign are searched for in bulk. Only where they occur is the text split into
//! code, comments and strings.
//!
//! Invariant: for valid Go, a no is certain.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use wide::u8x16;

use super::{Kind, Qualifiers, Scanner, skip, word};

/// What a function, or the initialiser of a variable, may hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Holds {
    /// An assertion or a type switch.
    pub assertions: bool,
    /// A call such as `errors.As`, which asks what an assertion does.
    pub idioms: bool,
    /// A type declaration, or a struct type that embeds.
    pub types: bool,
}

impl Holds {
    pub fn sites(self) -> bool {
        self.assertions || self.idioms
    }
}

/// Tells code from comments and literals, at offsets that never decrease.
pub struct CodeCursor<'a> {
    text: &'a [u8],
    /// An offset that is in code.
    at: usize,
}

impl<'a> CodeCursor<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        CodeCursor { text: text.as_bytes(), at }
    }

    pub fn is_code(&mut self, offset: usize) -> bool {
        while self.at < offset {
            self.at = skip::find(&self.text[..offset], self.at, *b"\"'`/");
            if self.at < offset {
                self.at = skip::opaque(self.text, self.at).unwrap_or_else(|fault| fault.end);
            }
        }
        self.at == offset
    }
}

/// What `declaration`, a part of `text`, may hold. `idioms` are the starts of the names to look for.
pub fn scan(text: &str, declaration: Range<usize>, idioms: &[&LazyLock<Finder<'static>>]) -> Holds {
    let (all, text) = (text.as_bytes(), &text[..declaration.end]);
    let (mut holds, mut code) = (Holds::default(), CodeCursor::new(text, declaration.start));
    // Nested struct types are searched with the outermost.
    let mut searched = 0;
    for_each_candidate(all, declaration.clone(), |at| match text.as_bytes()[at..] {
        [b'.', ..] if !holds.assertions && is_next(text, at + 1, b"(/") && code.is_code(at) => {
            holds.assertions = tokens_from(text, at + 1).kind == Kind::OpenParen;
        }
        _ if holds.types || !starts_word(text, at) => {}
        [b't', b'y', b'p', b'e', ..] if may_start_statement(text, at) && code.is_code(at) => {
            holds.types = matches!(tokens_from(text, at + 4).kind, Kind::Name | Kind::OpenParen);
        }
        [b's', b't', b'r', b'u', b'c', b't', ..]
            if at >= searched
                && !text[at + 6..].starts_with("{}")
                && is_next(text, at + 6, b"{/")
                && code.is_code(at) =>
        {
            let mut tokens = tokens_from(text, at + 6);
            holds.types = may_embed(&mut tokens);
            searched = at + 6 + tokens.offset();
        }
        _ => {}
    });
    let is_called =
        |at| starts_word(text, at) && is_next(text, word::identifier_end(text, at), b"([/)");
    holds.idioms = idioms.iter().any(|name| {
        let mut found = name.find_iter(&all[declaration.clone()]);
        found.any(|at| is_called(declaration.start + at))
    });
    holds
}

/// Visits each dot that no name follows, and what looks like `type` or `struct`.
#[inline(always)]
fn for_each_candidate(text: &[u8], range: Range<usize>, mut visit: impl FnMut(usize)) {
    const LANES: usize = 16;
    const BLOCK: usize = 4 * LANES;
    /// A block, and what is looked ahead to.
    type Window = [u8; BLOCK + 4];
    let candidates = |window: &Window, at: usize| {
        let lanes = |ahead: usize| u8x16::from_array(window[at + ahead..].as_chunks().0[0]);
        let is = |lanes: u8x16, byte| lanes.simd_eq(u8x16::splat(byte));
        // Space, `(` and the start of a comment all sort before the digits.
        let is_low = |lanes: u8x16| lanes.min(u8x16::splat(b'/')).simd_eq(lanes);
        let (first, second, fifth) = (lanes(0), lanes(1), lanes(4));
        let dots = is(first, b'.') & is_low(second);
        let types = is(first, b't') & is(second, b'y') & is_low(fifth);
        let structs = is(first, b's') & is(second, b't') & is(fifth, b'c');
        u64::from((dots | types | structs).to_bitmask()) << at
    };
    let mut padded: Window = [0; _];
    for start in range.clone().step_by(BLOCK) {
        let rest = &text[start..];
        let window = match rest.first_chunk() {
            Some(window) => window,
            None => {
                padded[..rest.len()].copy_from_slice(rest);
                padded[rest.len()..].fill(0);
                &padded
            }
        };
        let mut found = (0..BLOCK / LANES).fold(0, |all, it| all | candidates(window, it * LANES));
        while found != 0 {
            let at = start + found.trailing_zeros() as usize;
            if at < range.end {
                visit(at);
            }
            found &= found - 1;
        }
    }
}

fn tokens_from(text: &str, at: usize) -> Scanner<'_> {
    Scanner::new(&text[at..], Qualifiers::Names)
}

/// Whether the first byte from `at` on that is no space is one of `bytes`.
fn is_next(text: &str, at: usize, bytes: &[u8]) -> bool {
    text.as_bytes()[at..].trim_ascii_start().first().is_some_and(|next| bytes.contains(next))
}

fn starts_word(text: &str, at: usize) -> bool {
    text.as_bytes()[..at].last().is_none_or(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_')
}

fn may_start_statement(text: &str, at: usize) -> bool {
    let before = text.as_bytes()[..at].iter().rfind(|byte| !b" \t\r".contains(byte));
    before.is_some_and(|byte| b"\n{;:/".contains(byte))
}

/// Moves over the braces of a struct type, or to the first member that may be embedded.
fn may_embed(tokens: &mut Scanner<'_>) -> bool {
    let mut depth = 0_usize;
    loop {
        let kind = tokens.kind;
        match kind {
            Kind::OpenBrace => depth += 1,
            Kind::CloseBrace => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth == 0 || kind == Kind::End {
            return false;
        }
        tokens.advance();
        if !matches!(kind, Kind::OpenBrace | Kind::Semicolon) {
            continue;
        }
        if tokens.kind == Kind::Star {
            return true;
        }
        if tokens.kind == Kind::Name {
            tokens.advance();
            match tokens.kind {
                Kind::Dot | Kind::Semicolon | Kind::CloseBrace | Kind::String => return true,
                Kind::OpenBracket
                    if !matches!(tokens.peek(), Kind::CloseBracket | Kind::Number) =>
                {
                    return true;
                }
                _ => {}
            }
        }
    }
}
