//! Where a package is.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use crate::source::Diagnostic;
use crate::types::Origin;

#[derive(Clone, Debug)]
pub(super) struct Location {
    /// Its import path, as `go list` prints it.
    pub path: String,
    pub dir: PathBuf,
    pub origin: Origin,
    /// Its files, if they are given, and not chosen from `dir` by their build constraints.
    pub listed: Option<Arc<FileList>>,
}

impl Location {
    pub fn new(path: impl Into<String>, dir: impl Into<PathBuf>, origin: Origin) -> Location {
        Location { path: path.into(), dir: dir.into(), origin, listed: None }
    }
}

/// A package as the command line or a driver gives it.
#[derive(Debug, Default)]
pub(super) struct FileList {
    /// In order, each with whether only the tests have it.
    pub files: Vec<(PathBuf, bool)>,
    /// Likewise.
    pub problems: Vec<(Diagnostic, bool)>,
    /// The package that each import leads to, where that is given.
    pub imports: HashMap<String, String>,
}

impl FileList {
    pub fn files(&self, tests: bool) -> impl Iterator<Item = &Path> {
        self.files.iter().filter(move |it| tests || !it.1).map(|it| &*it.0)
    }
}
