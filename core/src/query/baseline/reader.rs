//! Reads a saved matrix. This is version 1 of the format, which has no header.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use crate::query::full_name::FullName;
use crate::query::pair_table::{NameId, PairTableBuilder};
use crate::query::{PairTable, QueryError};

/// An error quotes at most this many characters of its line.
const QUOTED: usize = 80;

/// A saved matrix. It displays as its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Baseline {
    /// One that has been read, and takes little memory.
    Pairs(Arc<PairTable>),
    /// One that is left for whoever answers to read.
    Text(Arc<String>),
}

impl Default for Baseline {
    fn default() -> Baseline {
        Baseline::Pairs(Arc::default())
    }
}

impl Baseline {
    pub(in crate::query) fn pairs(&self) -> Result<Arc<PairTable>, QueryError> {
        match self {
            Baseline::Pairs(pairs) => Ok(pairs.clone()),
            Baseline::Text(text) => text.parse().map(Arc::new),
        }
    }
}

impl fmt::Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Baseline::Pairs(pairs) => pairs.fmt(f),
            Baseline::Text(text) => f.write_str(text),
        }
    }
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
        let mut marks = memchr::memchr_iter(b'#', text.as_bytes());
        let ends = [marks.next().unwrap_or(text.len()), text.len()];
        let mut ends_tried = ends.into_iter().chain(marks.filter(after_blank).take(1));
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
            Some(self.table.add_interned(text))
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
