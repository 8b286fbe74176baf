//! Why a load, or the search for one package, failed.

use std::io;
use std::path::{Path, PathBuf};

/// The source cannot be read at all. Lesser faults are a program's
/// [`diagnostics`](crate::source::Program::diagnostics).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The working folder, a `go.mod` or a `go.work` cannot be opened.
    #[error("cannot read {}: {source}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// What was given as a compiled program cannot be read as one.
    #[error("cannot read {}: {source}", path.display())]
    Binary {
        /// The file.
        path: PathBuf,
        /// Why not.
        source: crate::binary::BinaryError,
    },
    /// A `go.mod` or `go.work` is malformed, or contradicts another.
    #[error("{}:{line}: {message}", path.display())]
    ModFile {
        /// The file.
        path: PathBuf,
        /// The line, from 1.
        line: u32,
        /// What is wrong there.
        message: String,
    },
    /// The `go` command refused its settings, or could not be run.
    #[error("`go {command}` failed: {message}")]
    Go {
        /// Its subcommand.
        command: &'static str,
        /// What it said.
        message: String,
    },
    /// The file of `-overlay` is malformed.
    #[error("malformed overlay {}: {message}", path.display())]
    Overlay {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        message: String,
    },
    /// The program of `GOPACKAGESDRIVER` failed, or could not be run.
    #[error("the packages driver {} failed: {message}", program.display())]
    Driver {
        /// The program.
        program: PathBuf,
        /// What it said.
        message: String,
    },
    /// `GOOS` names no system that Go knows.
    #[error("unsupported GOOS {0:?}")]
    System(String),
    /// `GOARCH` names nothing that the Go compiler builds for.
    #[error("unsupported GOARCH {0:?}")]
    Architecture(String),
    /// A pattern matches no package.
    #[error("pattern {pattern} matches no package: {reason}")]
    Pattern {
        /// The pattern, as given.
        pattern: String,
        /// Why not.
        reason: String,
    },
    /// There are no patterns, no module and no standard library.
    #[error("nothing to load: {} is in no Go module, and `go` is not on PATH", .0.display())]
    Nothing(PathBuf),
}

/// Why an import path or a folder leads to no package. Each text ends with the remedy, if any.
#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum NotFound {
    #[error("the import path is malformed")]
    Malformed,
    #[error("relative imports work only outside modules and GOPATH")]
    Relative,
    #[error("the standard library is not available; install Go, and put `go` on PATH")]
    NoGo,
    #[error("it is not in the standard library ({})", .0.display())]
    NotStandard(PathBuf),
    #[error("it is in neither GOROOT nor GOPATH")]
    NotInGopath,
    #[error("there is no go.mod in this folder or above it; run `go mod init`")]
    NoModule,
    #[error("no required module provides it; run `go get {0}`")]
    NotRequired(String),
    #[error("module {0} is not downloaded; run `go mod download`")]
    NotDownloaded(String),
    #[error("module {} is replaced by {}, which does not exist", .0, .1.display())]
    NoReplacement(String, PathBuf),
    #[error("it is not vendored; run `go {0} vendor`")]
    NotVendored(&'static str),
    #[error("the vendor folder is out of date; run `go {0} vendor`")]
    StaleVendor(&'static str),
    #[error("{}", conflicting_replacements(.0))]
    ConflictingReplacements(String),
    #[error("it is ambiguous: both {0} and {1} provide it")]
    Ambiguous(String, String),
    #[error("cannot read {}: {}", .0.display(), .1)]
    Unreadable(PathBuf, io::ErrorKind),
    #[error("there is no folder {}", .0.display())]
    NoFolder(PathBuf),
    #[error("there are no Go files in {}", .0.display())]
    NoGoFiles(PathBuf),
    #[error("build constraints exclude all Go files in {}", .0.display())]
    Excluded(PathBuf),
    #[error("there are only test files in {}", .0.display())]
    OnlyTests(PathBuf),
    #[error("{} is outside the main module and its dependencies", .0.display())]
    OutsideModule(PathBuf),
    #[error("{} is outside the modules that go.work lists; run `go work use`", .0.display())]
    OutsideWorkspace(PathBuf),
    #[error("it names a file that is no Go file")]
    File,
    #[error("the packages driver does not list it; add it to the build files")]
    NotListed,
    #[error("{0}")]
    ByDriver(String),
    #[error("no folder that fits it has Go files for this target")]
    NoMatch,
}

/// What is said when main modules replace `module` with different things.
pub(super) fn conflicting_replacements(module: &str) -> String {
    format!("the workspace's modules replace {module} differently; add a replace line to go.work")
}

impl NotFound {
    /// The failure to list `dir`.
    pub fn listing(dir: &Path, kind: io::ErrorKind) -> NotFound {
        match kind {
            io::ErrorKind::NotFound => NotFound::NoFolder(dir.into()),
            _ => NotFound::Unreadable(dir.into(), kind),
        }
    }
}
