//! Reads a saved matrix. This is version 1 of the format, which has no header.

use super::QueryError;

/// An error quotes at most this many characters of its line.
const QUOTED: usize = 80;

/// A full name: `error`, or an import path, a dot and an identifier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct FullName<'a>(pub(super) &'a str);

impl<'a> FullName<'a> {
    fn parse(text: &'a str) -> Option<FullName<'a>> {
        // In GOPATH mode an import path is made of the names of folders, which may be anything.
        let starts_path = |c: char| !c.is_ascii() || c.is_alphanumeric() || "-._~+/@".contains(c);
        let in_identifier = |c: char| c.is_alphanumeric() || c == '_';
        let name = FullName(text);
        let (path, identifier) = (name.import_path(), name.identifier());
        let valid = path.starts_with(starts_path)
            && !path.contains(char::is_control)
            && identifier.starts_with(|c: char| !c.is_ascii_digit())
            && identifier.chars().all(in_identifier);
        (valid || text == "error").then_some(name)
    }

    pub(super) fn import_path(self) -> &'a str {
        self.0.rsplit_once('.').map_or("", |(path, _)| path)
    }

    /// The spelling that cannot be read as a short name of another package's type.
    pub(super) fn quoted(self) -> String {
        match self.import_path() {
            "" => self.0.to_owned(),
            path => {
                let path = path.replace('\\', "\\\\").replace('"', "\\\"");
                format!("\"{path}\".{}", self.identifier())
            }
        }
    }

    pub(super) fn identifier(self) -> &'a str {
        self.0.rsplit_once('.').map_or(self.0, |(_, identifier)| identifier)
    }
}

/// One pair of a baseline.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Line<'a> {
    pub(super) interface: FullName<'a>,
    pub(super) ty: FullName<'a>,
    pub(super) pointer: bool,
}

impl<'a> Line<'a> {
    /// A `#` starts a comment, unless the line is a pair only with it, as with a folder `c#`.
    fn parse_with_comment(text: &'a str) -> Option<Line<'a>> {
        let after_blank = |&at: &usize| text[..at].ends_with([' ', '\t']);
        let mut marks = text.match_indices('#').map(|(at, _)| at);
        let ends = [marks.next(), Some(text.len()), marks.find(after_blank)];
        ends.into_iter().flatten().find_map(|end| Line::parse(&text[..end]))
    }

    fn parse(text: &'a str) -> Option<Line<'a>> {
        let (interface, ty) = text.split_once('\t')?;
        let (ty, pointer) = ty.trim().strip_prefix('*').map_or((ty.trim(), false), |ty| (ty, true));
        Some(Line {
            interface: FullName::parse(interface.trim())?,
            ty: FullName::parse(ty)?,
            pointer,
        })
    }
}

/// The pairs of a baseline, in its order.
pub(super) fn parse(baseline: &str) -> Result<Vec<Line<'_>>, QueryError> {
    let lines = baseline.trim_start_matches('\u{feff}').lines().zip(1..);
    let content = lines.map(|(text, line)| (text.trim(), line));
    let content = content.filter(|(text, _)| !text.is_empty() && !text.starts_with('#'));
    let pairs = content.map(|(text, line)| {
        Line::parse_with_comment(text).ok_or_else(|| {
            let text = text.split('#').next().unwrap_or(text).trim();
            QueryError::Baseline { line, text: text.chars().take(QUOTED).collect() }
        })
    });
    pairs.collect()
}
