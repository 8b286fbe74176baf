//! What the loader hands to the resolver: packages of parsed files, with their imports found.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;

use super::syntax::ParsedFile;
use super::{Diagnostic, Project};
use crate::types::{Origin, Target};

/// Every package of a program. Their order is free, and import cycles are the resolver's to find.
#[derive(Debug, Default)]
pub(crate) struct Sources {
    pub target: Target,
    pub project: Project,
    pub packages: Vec<SourcePackage>,
    /// Problems and notes that belong to no package in `packages`.
    pub diagnostics: Vec<Diagnostic>,
}

/// One package. Its name is that of its files' package clauses.
#[derive(Debug)]
pub(crate) struct SourcePackage {
    /// Its import path, as `go list` prints it.
    pub path: String,
    pub origin: Origin,
    /// The resolver reports their syntax errors, and ignores the files of `unsafe`.
    pub files: Vec<SourceFile>,
    /// What each import path means here, keyed as the files write it. `"C"` and `"unsafe"` need
    /// no entry; any other path without one is reported as not found.
    pub imports: HashMap<String, Import>,
    /// Any of these that is no mere note, such as a file that could not be opened, marks the
    /// package as incomplete.
    pub diagnostics: Vec<Diagnostic>,
}

/// A file of a package.
#[derive(Clone, Debug)]
pub(crate) struct SourceFile {
    /// Its absolute path.
    pub path: PathBuf,
    pub parsed: Arc<ParsedFile>,
}

/// Where an import path leads.
#[derive(Clone, Debug)]
pub(crate) enum Import {
    /// To this index of [`Sources::packages`].
    Package(usize),
    /// Nowhere. The resolver reports this message, which should name the path and the remedy,
    /// at the import declaration.
    Missing(String),
    /// To a package that was not read, since no declaration here mentions it.
    Unread,
}
