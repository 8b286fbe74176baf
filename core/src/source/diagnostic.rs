//! Reports on source that could not be read.

use std::fmt;
use std::path::{Path, PathBuf};

/// Something that is wrong with the source, or worth saying about how it was read.
///
/// It displays as `file:line:column: message`, without the parts that it lacks.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Diagnostic {
    /// The file or folder that it is about.
    pub path: Option<PathBuf>,
    /// The line, from 1; 0 if it is about no line.
    pub line: u32,
    /// The column in bytes, from 1; 0 if it is about no column.
    pub column: u32,
    /// What is wrong, and the remedy if there is one.
    pub message: String,
    /// The import path of the package that it is about.
    pub package: Option<String>,
    /// Whether types or methods may be missing from listings because of it.
    pub incomplete: bool,
}

impl Diagnostic {
    /// A problem that makes listings incomplete.
    pub fn problem(message: impl Into<String>) -> Diagnostic {
        Diagnostic { incomplete: true, ..Diagnostic::note(message) }
    }

    /// A remark that changes no answer.
    pub fn note(message: impl Into<String>) -> Diagnostic {
        let message = message.into();
        Diagnostic { path: None, line: 0, column: 0, message, package: None, incomplete: false }
    }

    /// The same, about a file or folder.
    #[must_use]
    pub fn in_file(self, path: impl Into<PathBuf>) -> Diagnostic {
        Diagnostic { path: Some(path.into()), ..self }
    }

    /// The same, about a place in its file.
    #[must_use]
    pub fn at(self, line: u32, column: u32) -> Diagnostic {
        Diagnostic { line, column, ..self }
    }

    /// The same, about the package with this import path.
    #[must_use]
    pub fn in_package(self, path: impl Into<String>) -> Diagnostic {
        Diagnostic { package: Some(path.into()), ..self }
    }
}

/// `path` as people in `folder` want to see it: relative if it is inside, else as it is.
pub(crate) fn seen_from<'a>(folder: &Path, path: &'a Path) -> &'a Path {
    path.strip_prefix(folder).ok().filter(|rest| *rest != Path::new("")).unwrap_or(path)
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(f, "{}:", path.display())?;
            for number in [self.line, self.column].into_iter().take_while(|&number| number > 0) {
                write!(f, "{number}:")?;
            }
            f.write_str(" ")?;
        }
        f.write_str(&self.message)
    }
}
