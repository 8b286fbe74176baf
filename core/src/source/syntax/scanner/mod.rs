//! Splits Go text into tokens, one at a time, and jumps over what need not be split.

mod conflict;
mod hints;
mod skip;
mod token;
mod word;

pub(crate) use conflict::Marker;
pub use hints::Holds;
pub(super) use hints::{CodeCursor, scan};
use skip::Fault;
pub(crate) use skip::strings;
pub(super) use skip::unconfined_conflict;
pub(super) use token::{Kind, Word};

use super::{Pos, SyntaxError, SyntaxErrorKind, TokenError};

/// What may precede the dot of a qualified name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Qualifiers {
    /// Identifiers, as in Go source.
    Names,
    /// Import paths, bare or quoted.
    Paths,
}

/// A cursor on one token. Copy it to look ahead, or to come back.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    text: &'a str,
    qualifiers: Qualifiers,
    /// No import path starts before this offset, so no run of text is searched twice.
    pathless_until: usize,
    pub kind: Kind,
    pub pos: Pos,
    /// Why the token is [`Kind::Invalid`].
    fault: TokenError,
    start: usize,
    end: usize,
    /// The line that `end` is on, and the offset where that line starts.
    line: u32,
    line_start: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, qualifiers: Qualifiers) -> Self {
        let mut scanner = Scanner {
            text,
            qualifiers,
            pathless_until: 0,
            kind: Kind::Semicolon,
            pos: Pos::default(),
            fault: TokenError::Number,
            start: 0,
            end: 0,
            line: 1,
            line_start: 0,
        };
        scanner.advance();
        scanner
    }

    /// Whether the text is a client's type, whose qualifiers are import paths.
    pub fn reads_paths(&self) -> bool {
        self.qualifiers == Qualifiers::Paths
    }

    #[inline]
    pub fn word(&self) -> Word<'a> {
        Word { text: &self.text[self.start..self.end], pos: self.pos }
    }

    pub fn text(&self) -> &'a str {
        self.text
    }

    pub fn offset(&self) -> usize {
        self.start
    }

    /// The text from this token to the end of `last`.
    pub fn word_through(&self, last: Self) -> Word<'a> {
        Word { text: &self.text[self.start..last.end], pos: self.pos }
    }

    /// Whether an `=` touches this token.
    #[inline]
    pub fn precedes_equals(&self) -> bool {
        self.text.as_bytes().get(self.end) == Some(&b'=')
    }

    /// Takes into a client's name the `@Func#2` that makes it that of a local type.
    #[inline]
    pub fn extend_over_function(&mut self) {
        if self.reads_paths()
            && let Some(rest) = self.text[self.end..].strip_prefix('@')
        {
            let ends = |c| !word::is_letter_or_digit(c) && c != '.' && c != '#';
            self.end += 1 + rest.find(ends).unwrap_or(rest.len());
        }
    }

    /// All the text before this token.
    pub fn before(&self) -> &'a str {
        &self.text[..self.start]
    }

    /// The tokens from `first` up to this one, on one line and without comments.
    pub fn spelling_since(&self, mut first: Self) -> String {
        let mut spelling = String::new();
        while first.start < self.start {
            let (kind, end, text) = (first.kind, first.end, first.word().text);
            first.advance();
            let closes = |kind| matches!(kind, Kind::CloseParen | Kind::CloseBracket);
            match kind {
                Kind::Comma if closes(first.kind) => continue,
                Kind::Semicolon => spelling.push(';'),
                _ => spelling.push_str(text),
            }
            let opens = matches!(kind, Kind::OpenParen | Kind::OpenBracket);
            if end < first.start && first.start < self.start && !opens {
                spelling.push(' ');
            }
        }
        spelling
    }

    pub fn is_first_on_line(&self) -> bool {
        self.before().bytes().rfind(|byte| !b" \t".contains(byte)).is_none_or(|byte| byte == b'\n')
    }

    /// The kind of the next token.
    pub fn peek(mut self) -> Kind {
        self.advance();
        self.kind
    }

    /// The error for finding this token.
    #[cold]
    pub fn unexpected(&self, expected: &'static str) -> SyntaxError {
        let text = self.word().text;
        let text = &text[..text.floor_char_boundary(40)];
        let found = match self.kind {
            Kind::Invalid => return SyntaxError { pos: self.pos, kind: self.fault.into() },
            Kind::Name => format!("name {}", text.escape_debug()),
            Kind::Number | Kind::Rune | Kind::String => "literal".into(),
            _ if text.starts_with(word::is_letter) => format!("keyword {text}"),
            _ if !text.is_empty() => text.into(),
            _ if self.end < self.text.len() => "newline".into(),
            _ if self.qualifiers == Qualifiers::Paths => "end of input".into(),
            _ => "end of file".into(),
        };
        let kind = SyntaxErrorKind::Unexpected { found: found.into(), expected };
        SyntaxError { pos: self.pos, kind }
    }

    /// Moves to the next token.
    ///
    /// Most tokens are a word or a single byte, after at most one space. Those take few branches.
    pub fn advance(&mut self) {
        let bytes = self.text.as_bytes();
        let start = self.end + usize::from(bytes.get(self.end) == Some(&b' '));
        match bytes.get(start).and_then(|&byte| token::FIRST_BYTES[usize::from(byte)]) {
            Some(Kind::Name) if self.qualifiers == Qualifiers::Names => self.word_token(start),
            Some(Kind::Name) | None => self.advance_over_space(),
            Some(kind) => self.set(kind, start, start + 1),
        }
    }

    #[inline(never)]
    fn advance_over_space(&mut self) {
        let bytes = self.text.as_bytes();
        let mut at = self.end;
        let ends_with_line = self.kind.implies_semicolon();
        loop {
            while let Some(b' ' | b'\t' | b'\r') = bytes.get(at) {
                at += 1;
            }
            match bytes[at..] {
                [] | [b'\n', ..] if ends_with_line => return self.set(Kind::Semicolon, at, at),
                [] => return self.set(Kind::End, at, at),
                [b'\n', ..] => {
                    at += 1;
                    self.line += 1;
                    self.line_start = at;
                }
                [b'/', b'/', ..] => {
                    if !ends_with_line
                        && let Some((lines, line_start)) = skip::comment_lines(bytes, at)
                    {
                        self.line += lines;
                        self.line_start = line_start;
                        at = line_start;
                    } else {
                        at = skip::line_comment(bytes, at);
                    }
                }
                [b'/', b'*', ..] => match self.block_comment(at) {
                    Some(end) => at = end,
                    None => return,
                },
                _ => return self.token(at),
            }
        }
    }

    /// The end of the comment, unless it yields a token: a semicolon, or a fault.
    fn block_comment(&mut self, start: usize) -> Option<usize> {
        let end = skip::block_comment(self.text.as_bytes(), start);
        let end = end.map_err(|fault| self.fail(start, fault)).ok()?;
        if self.kind.implies_semicolon() && self.text[start..end].contains('\n') {
            self.set(Kind::Semicolon, start, start);
            return None;
        }
        self.count_lines(start, end);
        Some(end)
    }

    #[inline(always)]
    fn token(&mut self, start: usize) {
        if self.qualifiers == Qualifiers::Paths
            && let Some(end) = self.path_end(start)
        {
            return self.set(Kind::Name, start, end);
        }
        let bytes = self.text.as_bytes();
        match token::FIRST_BYTES[usize::from(bytes[start])] {
            Some(Kind::Name) => self.word_token(start),
            Some(kind) => self.set(kind, start, start + 1),
            None => self.longer_token(start),
        }
    }

    #[inline(always)]
    fn word_token(&mut self, start: usize) {
        let end = word::identifier_end(self.text, start);
        self.set(Kind::of_word(&self.text.as_bytes()[start..end]), start, end);
    }

    #[inline(never)]
    fn longer_token(&mut self, start: usize) {
        let bytes = self.text.as_bytes();
        match bytes[start..] {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
                self.set(Kind::Number, start, word::number_end(bytes, start));
            }
            [b'"', ..] => self.literal(Kind::String, start, skip::quoted::<b'"'>(bytes, start)),
            [b'\'', ..] => self.literal(Kind::Rune, start, skip::quoted::<b'\''>(bytes, start)),
            [b'`', ..] => self.literal(Kind::String, start, skip::raw_string(bytes, start)),
            [b'<', ..] if let Err(fault) = skip::check_conflict(bytes, start) => {
                self.fail(start, fault);
            }
            _ => match Kind::of_punctuation(&bytes[start..]) {
                Some((kind, length)) => self.set(kind, start, start + length),
                None => self.unusual_token(start),
            },
        }
    }

    #[cold]
    fn unusual_token(&mut self, start: usize) {
        let c = self.text[start..].chars().next().unwrap_or_default();
        if word::is_letter(c) {
            return self.set(Kind::Name, start, word::identifier_end(self.text, start));
        }
        let error = match c {
            '\u{feff}' => TokenError::ByteOrderMark,
            _ => TokenError::Character(c),
        };
        self.fail(start, Fault { error, start, end: start + c.len_utf8() });
    }

    /// The end of the import path at `start`, if a dot and a name follow one.
    #[inline(never)]
    fn path_end(&mut self, start: usize) -> Option<usize> {
        let rest = &self.text[start..];
        if rest.starts_with('"') {
            let end = skip::quoted::<b'"'>(self.text.as_bytes(), start).ok()?;
            let after = &self.text[end..];
            return (after.starts_with('.') && !after.starts_with("..")).then_some(end);
        }
        if start < self.pathless_until
            || !rest.starts_with(|c: char| c == '_' || c.is_alphanumeric())
        {
            return None;
        }
        let run = word::path_run(rest);
        self.pathless_until = start + run.len();
        word::import_path(run).map(|path| start + path.len())
    }

    #[inline(always)]
    fn set(&mut self, kind: Kind, start: usize, end: usize) {
        self.kind = kind;
        self.pos = Pos { line: self.line, column: (start - self.line_start) as u32 + 1 };
        (self.start, self.end) = (start, end);
    }

    fn literal(&mut self, kind: Kind, start: usize, end: Result<usize, Fault>) {
        match end {
            Ok(end) => {
                self.set(kind, start, end);
                if self.text.as_bytes()[start] == b'`' {
                    self.count_lines(start, end);
                }
            }
            Err(fault) => self.fail(start, fault),
        }
    }

    /// Makes the fault the current token. Lines have been counted up to `counted`.
    #[cold]
    fn fail(&mut self, counted: usize, fault: Fault) {
        self.count_lines(counted, fault.start);
        self.set(Kind::Invalid, fault.start, fault.end);
        self.count_lines(fault.start, fault.end);
        self.fault = fault.error;
    }

    #[inline]
    fn count_lines(&mut self, from: usize, to: usize) {
        let passed = &self.text.as_bytes()[from..to];
        if let Some(last) = memchr::memrchr(b'\n', passed) {
            self.line += memchr::memchr_iter(b'\n', passed).count() as u32;
            self.line_start = from + last + 1;
        }
    }

    /// Gives up on the rest of the text.
    pub fn jump_to_end(&mut self) {
        self.count_lines(self.end, self.text.len());
        self.set(Kind::End, self.text.len(), self.text.len());
    }

    /// Moves from a `{` to its `}`, or to a fault on the way.
    pub fn jump_to_closing_brace(&mut self) {
        self.jump::<b'{', b'}'>(Kind::CloseBrace);
    }

    /// Moves from a `[` to its `]`, or to a fault on the way.
    pub fn jump_to_closing_bracket(&mut self) {
        self.jump::<b'[', b']'>(Kind::CloseBracket);
    }

    fn jump<const OPEN: u8, const CLOSE: u8>(&mut self, close: Kind) {
        match skip::balanced::<OPEN, CLOSE>(self.text.as_bytes(), self.start) {
            Ok(end) => {
                self.count_lines(self.start, end);
                self.set(close, end - 1, end);
            }
            Err(fault) => self.fail(self.start, fault),
        }
    }

    /// Moves from a number to the last of the integers that are listed from there, and gives how many
    /// it passed.
    pub fn jump_over_integers(&mut self) -> u32 {
        let (count, next) = skip::listed_integers(self.text.as_bytes(), self.start);
        if count > 0 {
            self.count_lines(self.start, next);
            self.token(next);
        }
        count
    }

    /// Moves from the first token of a key or an element in a composite literal to the `,`, `:`
    /// or `}` after it, or to a fault on the way.
    pub fn jump_over_element(&mut self) {
        self.line = self.pos.line;
        self.line_start = self.start + 1 - self.pos.column as usize;
        match skip::element(self.text.as_bytes(), self.start) {
            Ok(end) => {
                self.count_lines(self.start, end);
                self.set(Kind::Comma, end, end);
                self.advance();
            }
            Err(fault) => self.fail(self.start, fault),
        }
    }
}
