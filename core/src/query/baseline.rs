//! Reads a saved matrix. This is version 1 of the format, which has no header.

use std::str::FromStr;

use super::pair_table::{NameId, PairTableBuilder};
use super::{PairTable, QueryError};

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
            path => format!("{}.{}", quoted_path(path), self.identifier()),
        }
    }

    pub(super) fn identifier(self) -> &'a str {
        self.0.rsplit_once('.').map_or(self.0, |(_, identifier)| identifier)
    }
}

/// An import path as a Go string.
pub(super) fn quoted_path(path: &str) -> String {
    format!("\"{}\"", path.replace('\\', "\\\\").replace('"', "\\\""))
}

/// Reads a baseline a line at a time, so that its text is never held whole.
#[derive(Default)]
pub struct BaselineReader {
    table: PairTableBuilder,
    lines: usize,
}

impl BaselineReader {
    /// Takes the next line, with or without its end.
    pub fn read_line(&mut self, text: &str) -> Result<(), QueryError> {
        self.lines += 1;
        let text = if self.lines == 1 { text.trim_start_matches('\u{feff}') } else { text };
        let text = text.trim();
        // A `#` starts a comment, unless the line is a pair only with it, as with a folder `c#`.
        let after_blank = |&at: &usize| text[..at].ends_with([' ', '\t']);
        let mut marks = text.match_indices('#').map(|(at, _)| at);
        let ends = [marks.next().unwrap_or(text.len()), text.len()];
        let mut ends_tried = ends.into_iter().chain(marks.find(after_blank));
        if ends[0] == 0 || ends_tried.any(|end| self.read_pair(&text[..end]).is_some()) {
            return Ok(());
        }
        let text = text[..ends[0]].trim().chars().take(QUOTED).collect();
        Err(QueryError::Baseline { line: self.lines, text })
    }

    fn read_pair(&mut self, text: &str) -> Option<()> {
        let (interface, ty) = text.split_once('\t').filter(|_| !text.starts_with('*'))?;
        let (interface, ty) = (self.read_name(interface.trim())?, self.read_name(ty.trim())?);
        self.table.push(interface, ty);
        Some(())
    }

    fn read_name(&mut self, text: &str) -> Option<NameId> {
        self.table.id(text).or_else(|| {
            FullName::parse(text.strip_prefix('*').unwrap_or(text))?;
            Some(self.table.intern(text))
        })
    }

    /// The pairs of all the lines.
    pub fn finish(self) -> PairTable {
        self.table.finish()
    }
}

impl FromStr for PairTable {
    type Err = QueryError;

    /// Reads the text of a baseline.
    fn from_str(baseline: &str) -> Result<PairTable, QueryError> {
        let mut reader = BaselineReader::default();
        baseline.lines().try_for_each(|line| reader.read_line(line))?;
        Ok(reader.finish())
    }
}
