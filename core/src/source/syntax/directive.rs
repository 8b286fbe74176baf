//! The comments that address `itab`.

use std::ops::{Range, RangeInclusive};
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::scanner::{CodeCursor, Kind, Qualifiers, Scanner};
use super::text::nesting;

const IGNORE: &str = "//itab:ignore";

static FINDERS: LazyLock<[(DirectiveKind, Finder<'static>); 2]> = LazyLock::new(|| {
    [
        (DirectiveKind::SumType, Finder::new("//sumtype:decl")),
        (DirectiveKind::Ignore, Finder::new(IGNORE)),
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
    /// The rest of the comment up to any further `//`, trimmed.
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
    let (mut searched, mut comment) = (0, Comment::default());
    for (at, end, kind) in found {
        if !comment.bytes.contains(&at) {
            let Some(around) =
                Comment::around(text, std::mem::replace(&mut searched, at)..=at, &mut code)
            else {
                continue;
            };
            comment = around;
        }
        // Other tools' comments, such as `//nolint`, want the line of a finding too. A comment that
        // stands alone may be prose, or code that is commented out.
        let may_follow = !comment.stands_alone || text[comment.bytes.clone()].starts_with(IGNORE);
        let start = comment.bytes.start;
        if at != start && !(kind == DirectiveKind::Ignore && may_follow)
            || bytes.get(end).is_some_and(|it| !it.is_ascii_whitespace())
        {
            continue;
        }
        line += memchr::memchr_iter(b'\n', &bytes[counted..start]).count() as u32;
        counted = start;
        if comment.stands_alone && next_code <= line {
            next_code = line - 1 + subject_line_of(&text[start..]);
        }
        let rest = text[end..comment.bytes.end].split("//").next().unwrap_or_default();
        let subject_line = if comment.stands_alone { next_code } else { line };
        directives.push(Directive { kind, argument: rest.trim().into(), line, subject_line });
    }
    directives
}

/// A line comment.
#[derive(Default)]
struct Comment {
    bytes: Range<usize>,
    /// Whether no code precedes it on its line.
    stands_alone: bool,
}

impl Comment {
    /// The one that starts in `range` and holds its end.
    fn around(
        text: &str,
        range: RangeInclusive<usize>,
        code: &mut CodeCursor<'_>,
    ) -> Option<Comment> {
        let (bytes, (from, at)) = (text.as_bytes(), range.into_inner());
        let from = from + memchr::memrchr(b'\n', &bytes[from..at]).unwrap_or(0);
        let start = (from..=at).find(|&it| bytes[it..].starts_with(b"//") && code.is_code(it))?;
        let end = memchr::memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |it| at + it);
        let before = text[..start].trim_end_matches([' ', '\t']);
        Some(Comment { bytes: start..end, stands_alone: start == 0 || before.ends_with('\n') })
    }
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
