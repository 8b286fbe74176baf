//! Reads the build constraint from the comments at the top of a file.

use super::constraint::{Constraint, Tags};
use crate::source::syntax::Marker;

/// How deeply the parentheses of a `//go:build` line may nest.
const MAX_NESTING: u32 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Fault {
    #[error("a second //go:build line")]
    Repeated,
    #[error("malformed //go:build line")]
    Syntax,
    #[error("the //go:build line nests more than {MAX_NESTING} deep")]
    TooDeep,
    #[error("unresolved merge conflict")]
    Conflict,
    #[error("the file is damaged: it has a NUL byte before the package clause; restore it")]
    Nul,
}

/// A fault, and its line.
type Damage = (u32, Fault);

/// What the comments at the top of a file say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Header {
    pub constraint: Constraint,
    /// What makes the file unusable in a build where the constraint holds.
    if_included: Option<Damage>,
    /// What leaves it open whether the file belongs to a build where it does not.
    if_excluded: Option<Damage>,
}

impl Header {
    /// Reads the first bytes of a file. `None` if they are not `whole` and end too soon.
    pub fn read(text: &[u8], whole: bool) -> Option<Header> {
        let mut scan = HeaderScan::default();
        let mut rest = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        for number in 1.. {
            let end = memchr::memchr(b'\n', rest);
            if end.is_none() && !whole {
                return None;
            }
            let line = rest[..end.unwrap_or(rest.len())].trim_ascii();
            if let Err(fault) = scan.line(line, end.is_some()) {
                return Some(Header::damaged(None, (number, fault)));
            }
            if let Some(header) = scan.damage(line, number) {
                return Some(header);
            }
            match end {
                Some(end) if !scan.reaches_code(line) => rest = &rest[end + 1..],
                _ => break,
            }
        }
        Some(Header {
            constraint: scan.go_build.unwrap_or(Constraint::All(scan.plus_builds)),
            if_included: None,
            if_excluded: scan.conflict_in_comment.map(|line| (line, Fault::Conflict)),
        })
    }

    fn damaged(constraint: Option<Constraint>, damage: Damage) -> Header {
        let constraint = constraint.unwrap_or(Constraint::ALWAYS);
        Header { constraint, if_included: Some(damage), if_excluded: None }
    }

    /// Whether the file belongs to a build with these tags.
    pub fn includes(&self, tags: &Tags) -> Result<bool, Damage> {
        let holds = self.constraint.holds(&|tag| tags.has(tag));
        if holds { self.if_included } else { self.if_excluded }.map_or(Ok(holds), Err)
    }
}

#[derive(Default)]
struct HeaderScan {
    go_build: Option<Constraint>,
    /// A `+build` line counts only once a blank line follows it, before any block comment.
    unconfirmed: Vec<Constraint>,
    plus_builds: Vec<Constraint>,
    past_line_comments: bool,
    in_block_comment: bool,
    /// The line of a conflict that started in a block comment, and has not ended.
    conflict_in_comment: Option<u32>,
}

impl HeaderScan {
    fn line(&mut self, line: &[u8], terminated: bool) -> Result<(), Fault> {
        let Some(comment) = line.strip_prefix(b"//").filter(|_| !self.in_block_comment) else {
            self.past_line_comments |= !line.is_empty() || !terminated;
            if !self.past_line_comments {
                self.plus_builds.append(&mut self.unconfirmed);
            }
            return Ok(());
        };
        if let Some(expression) = directive(comment, b"go:build") {
            if self.go_build.is_some() {
                return Err(Fault::Repeated);
            }
            self.go_build = Some(Expression { rest: &expression }.parse()?);
        } else if let Some(options) = directive(comment.trim_ascii_start(), b"+build") {
            self.unconfirmed.push(Constraint::of_plus_build(&options));
        }
        Ok(())
    }

    /// The header, if this line is damaged. Only an earlier `//go:build` line can still exclude
    /// the file then, as nothing after it could overrule it. Other text that is no package clause
    /// is left to the parser, which then reads nothing.
    fn damage(&mut self, line: &[u8], number: u32) -> Option<Header> {
        let is_comment =
            self.in_block_comment || line.starts_with(b"//") || line.starts_with(b"/*");
        let fault = match Marker::starting(line) {
            None if is_comment && line.contains(&0) => Fault::Nul,
            None => return None,
            Some(marker) if self.in_block_comment => {
                match marker {
                    Marker::Open => self.conflict_in_comment = Some(number),
                    Marker::Divider => {}
                    Marker::Close => self.conflict_in_comment = None,
                }
                return None;
            }
            Some(Marker::Open) => Fault::Conflict,
            // The lines above are only one side.
            Some(_) => return Some(Header::damaged(None, (number, Fault::Conflict))),
        };
        let constraint = self.go_build.take().filter(|_| self.conflict_in_comment.is_none());
        Some(Header::damaged(constraint, (number, fault)))
    }

    /// Passes over the comments of a line, and says whether anything else is on it.
    fn reaches_code(&mut self, mut line: &[u8]) -> bool {
        loop {
            if self.in_block_comment {
                let Some(end) = memchr::memmem::find(line, b"*/") else { return false };
                line = line[end + 2..].trim_ascii_start();
            }
            self.in_block_comment = line.starts_with(b"/*");
            if !self.in_block_comment {
                return !line.is_empty() && !line.starts_with(b"//");
            }
            line = &line[2..];
        }
    }
}

/// What follows the word `name` at the start of a comment.
fn directive<'a>(comment: &'a [u8], name: &[u8]) -> Option<std::borrow::Cow<'a, str>> {
    let rest = comment.strip_prefix(name)?;
    rest.first().is_none_or(u8::is_ascii_whitespace).then(|| String::from_utf8_lossy(rest))
}

/// Parses a `//go:build` expression.
struct Expression<'a> {
    rest: &'a str,
}

impl Expression<'_> {
    fn parse(mut self) -> Result<Constraint, Fault> {
        let constraint = self.any(0)?;
        if self.rest.trim().is_empty() { Ok(constraint) } else { Err(Fault::Syntax) }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn any(&mut self, depth: u32) -> Result<Constraint, Fault> {
        let mut parts = vec![self.all(depth)?];
        while self.eat("||") {
            parts.push(self.all(depth)?);
        }
        Ok(Constraint::Any(parts))
    }

    fn all(&mut self, depth: u32) -> Result<Constraint, Fault> {
        let mut parts = vec![self.operand(depth)?];
        while self.eat("&&") {
            parts.push(self.operand(depth)?);
        }
        Ok(Constraint::All(parts))
    }

    fn operand(&mut self, depth: u32) -> Result<Constraint, Fault> {
        let negated = self.eat("!");
        if self.eat("(") {
            if depth == MAX_NESTING {
                return Err(Fault::TooDeep);
            }
            let inner = self.any(depth + 1)?.negated_if(negated);
            return if self.eat(")") { Ok(inner) } else { Err(Fault::Syntax) };
        }
        let end = self.rest.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '.');
        let (tag, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        if tag.is_empty() {
            Err(Fault::Syntax)
        } else {
            Ok(Constraint::Tag(tag.into()).negated_if(negated))
        }
    }
}
