//! The comments that address `itab`.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::scanner::{CodeCursor, Kind, Qualifiers, Scanner};
use super::text::nesting;

static FINDERS: LazyLock<[(DirectiveKind, Finder<'static>); 2]> = LazyLock::new(|| {
    [
        (DirectiveKind::SumType, Finder::new("//sumtype:decl")),
        (DirectiveKind::Ignore, Finder::new("//itab:ignore")),
    ]
});

/// Which comment a [`Directive`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DirectiveKind {
    /// `//sumtype:decl`
    SumType,
    /// `//itab:ignore`
    Ignore,
}

/// A line comment that addresses a tool.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Directive {
    /// Which it is.
    pub kind: DirectiveKind,
    /// The rest of the comment, trimmed.
    pub argument: Box<str>,
    /// Its line, from 1.
    pub line: u32,
    /// The line that it is about: its own if code precedes it there, else the next that has code.
    /// Above a group of types, that is the line of the last, as for gochecksumtype.
    pub subject_line: u32,
}

/// The directives of a file, in order.
pub(super) fn find(text: &str) -> Vec<Directive> {
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    for (kind, finder) in &*FINDERS {
        found.extend(finder.find_iter(bytes).map(|at| (at, at + finder.needle().len(), *kind)));
    }
    found.sort_unstable_by_key(|it| it.0);
    let (mut code, mut directives) = (CodeCursor::new(text, 0), Vec::new());
    let (mut counted, mut line, mut next_code) = (0, 1, 0);
    // Where the search for line comments goes on, and the last that it found.
    let (mut searched, mut comment) = (0, 0..0);
    for (at, end, kind) in found {
        if !comment.contains(&at) {
            let from =
                memchr::memrchr(b'\n', &bytes[searched..at]).map_or(searched, |it| searched + it);
            let mut marks = (from..=at).filter(|&it| bytes[it..].starts_with(b"//"));
            searched = at;
            let Some(start) = marks.find(|&it| code.is_code(it)) else { continue };
            comment = start..memchr::memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |it| at + it);
        } else if directives.last().is_some_and(|it: &Directive| it.kind == kind)
            && counted == comment.start
        {
            continue;
        }
        // Other tools' comments, such as `//nolint`, also want to be on the line of a finding.
        let start = comment.start;
        if at != start && kind != DirectiveKind::Ignore
            || bytes.get(end).is_some_and(|it| !it.is_ascii_whitespace())
        {
            continue;
        }
        line += memchr::memchr_iter(b'\n', &bytes[counted..start]).count() as u32;
        counted = start;
        let stands_alone =
            text[..start].trim_end_matches([' ', '\t']).ends_with('\n') || start == 0;
        if stands_alone && next_code <= line {
            next_code = line - 1 + subject_line_of(&text[start..]);
        }
        let argument = text[end..comment.end].trim().into();
        let subject_line = if stands_alone { next_code } else { line };
        directives.push(Directive { kind, argument, line, subject_line });
    }
    directives
}

/// The line of the first token of `text`, or of the last name that a group of types declares there.
fn subject_line_of(text: &str) -> u32 {
    let mut token = Scanner::new(text, Qualifiers::Names);
    let mut line = token.pos.line;
    if token.kind != Kind::Type || token.peek() != Kind::OpenParen {
        return line;
    }
    let mut depth = 0;
    // No group holds another, and one that is left open ends there.
    while !matches!(token.peek(), Kind::End | Kind::Type) {
        token.advance();
        depth += nesting(token.kind);
        if depth == 0 {
            break;
        }
        let mut next = token;
        next.advance();
        if depth == 1
            && matches!((token.kind, next.kind), (Kind::OpenParen | Kind::Semicolon, Kind::Name))
        {
            line = next.pos.line;
        }
    }
    line
}
