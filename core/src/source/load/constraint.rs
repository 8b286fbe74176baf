//! Decides which files belong to a build: by name, by `//go:build` and by `// +build`.

use std::sync::Arc;

use foldhash::HashSet;

use super::platforms::Platforms;

use crate::source::syntax::Marker;

/// How deeply the parentheses of a `//go:build` line may nest.
const MAX_NESTING: u32 = 100;

/// The build tags that hold.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Tags {
    holding: HashSet<String>,
    platforms: Arc<Platforms>,
}

/// What the comments at the top of a file say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Header {
    Included,
    Excluded,
    Malformed { line: u32, fault: Fault },
}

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

impl Tags {
    /// The tags of a target, with those that they imply, and `more`.
    pub fn new(
        os: &str,
        arch: &str,
        cgo: bool,
        more: impl IntoIterator<Item = String>,
        platforms: Arc<Platforms>,
    ) -> Tags {
        let mut tags: HashSet<String> = more.into_iter().collect();
        let implied = [
            (os, true),
            (arch, true),
            ("gc", true),
            ("cgo", cgo),
            ("unix", platforms.is_unix(os)),
            ("linux", os == "android"),
            ("solaris", os == "illumos"),
            ("darwin", os == "ios"),
        ];
        tags.extend(implied.into_iter().filter(|(_, holds)| *holds).map(|(tag, _)| tag.to_owned()));
        Tags { holding: tags, platforms }
    }

    pub fn has(&self, tag: &str) -> bool {
        self.holding.contains(if tag == "boringcrypto" { "goexperiment.boringcrypto" } else { tag })
    }

    /// Whether the `_GOOS`, `_GOARCH` or `_GOOS_GOARCH` that a file name may end in holds.
    pub fn allow_name(&self, name: &str) -> bool {
        let stem = name.split('.').next().unwrap_or(name);
        let stem = stem.strip_suffix("_test").unwrap_or(stem);
        let Some((_, suffixes)) = stem.split_once('_') else { return true };
        let mut suffixes = suffixes.rsplit('_');
        let last = suffixes.next().unwrap_or_default();
        let system_holds = |name: &str| !self.platforms.is_system(name) || self.has(name);
        if self.platforms.is_architecture(last) {
            self.has(last) && suffixes.next().is_none_or(system_holds)
        } else {
            system_holds(last)
        }
    }

    /// Judges a file by its first bytes. `None` if they are not `whole` and end too soon.
    pub fn judge(&self, text: &[u8], whole: bool) -> Option<Header> {
        let mut scan = HeaderScan::default();
        let mut rest = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        for number in 1.. {
            let end = memchr::memchr(b'\n', rest);
            if end.is_none() && !whole {
                return None;
            }
            let line = rest[..end.unwrap_or(rest.len())].trim_ascii();
            if let Err(fault) = scan.line(self, line, end.is_some()) {
                return Some(Header::Malformed { line: number, fault });
            }
            if let Some(header) = scan.damage(line, number) {
                return Some(header);
            }
            match end {
                Some(end) if !scan.reaches_code(line) => rest = &rest[end + 1..],
                _ => break,
            }
        }
        let holds = scan.go_build.unwrap_or(!scan.plus_build_fails);
        Some(match scan.conflict_in_comment {
            _ if holds => Header::Included,
            Some(line) => Header::Malformed { line, fault: Fault::Conflict },
            None => Header::Excluded,
        })
    }

    /// `// +build a,!b c` means `a && !b || c`.
    fn plus_build_holds(&self, options: &str) -> bool {
        let literal_holds = |literal: &str| match literal.strip_prefix('!') {
            Some(tag) if tag.is_empty() || tag.starts_with('!') => false,
            Some(tag) => !self.has(tag),
            None => self.has(literal),
        };
        options.split_whitespace().any(|option| option.split(',').all(literal_holds))
    }
}

#[derive(Default)]
struct HeaderScan {
    go_build: Option<bool>,
    /// A `+build` line counts only once a blank line follows it, before any block comment.
    unconfirmed_failure: bool,
    plus_build_fails: bool,
    past_line_comments: bool,
    in_block_comment: bool,
    /// The line of a conflict that started in a block comment, and has not ended.
    conflict_in_comment: Option<u32>,
}

impl HeaderScan {
    fn line(&mut self, tags: &Tags, line: &[u8], terminated: bool) -> Result<(), Fault> {
        let Some(comment) = line.strip_prefix(b"//").filter(|_| !self.in_block_comment) else {
            self.past_line_comments |= !line.is_empty() || !terminated;
            self.plus_build_fails |= self.unconfirmed_failure && !self.past_line_comments;
            return Ok(());
        };
        if let Some(expression) = directive(comment, b"go:build") {
            if self.go_build.is_some() {
                return Err(Fault::Repeated);
            }
            self.go_build = Some(Expression { tags, rest: &expression }.evaluate()?);
        } else if let Some(options) = directive(comment.trim_ascii_start(), b"+build") {
            self.unconfirmed_failure |= !tags.plus_build_holds(&options);
        }
        Ok(())
    }

    /// The verdict, if this line is damaged. Only an earlier `//go:build` line can still exclude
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
            Some(_) => return Some(Header::Malformed { line: number, fault: Fault::Conflict }),
        };
        let is_excluded = self.go_build == Some(false) && self.conflict_in_comment.is_none();
        Some(if is_excluded { Header::Excluded } else { Header::Malformed { line: number, fault } })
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

/// Evaluates a `//go:build` expression as it reads it.
struct Expression<'a> {
    tags: &'a Tags,
    rest: &'a str,
}

impl Expression<'_> {
    fn evaluate(mut self) -> Result<bool, Fault> {
        let holds = self.any(0)?;
        if self.rest.trim().is_empty() { Ok(holds) } else { Err(Fault::Syntax) }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn any(&mut self, depth: u32) -> Result<bool, Fault> {
        let mut holds = self.all(depth)?;
        while self.eat("||") {
            holds |= self.all(depth)?;
        }
        Ok(holds)
    }

    fn all(&mut self, depth: u32) -> Result<bool, Fault> {
        let mut holds = self.operand(depth)?;
        while self.eat("&&") {
            holds &= self.operand(depth)?;
        }
        Ok(holds)
    }

    fn operand(&mut self, depth: u32) -> Result<bool, Fault> {
        let negated = self.eat("!");
        if self.eat("(") {
            if depth == MAX_NESTING {
                return Err(Fault::TooDeep);
            }
            let holds = self.any(depth + 1)?;
            return if self.eat(")") { Ok(holds != negated) } else { Err(Fault::Syntax) };
        }
        let end = self.rest.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '.');
        let (tag, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        if tag.is_empty() { Err(Fault::Syntax) } else { Ok(self.tags.has(tag) != negated) }
    }
}
