//! What to load.

use std::path::PathBuf;
use std::time::Duration;

use super::error::LoadError;
use crate::source::fs::FileSystem;

/// Which source to read. By default a [`Workspace`](crate::workspace::Workspace) reads the whole
/// repository in all its builds, and a [`Loader`](super::Loader) one build of `./...` and `std`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Config {
    /// The folder to work in, as with `go -C`. Empty means the current one.
    pub dir: PathBuf,
    /// A compiled program on disk, for a workspace to read in place of any source.
    pub binary: Option<PathBuf>,
    /// Package patterns, as for `go list`. With any, there is one build.
    pub patterns: Vec<String>,
    /// Build tags. If there are any, they replace a `-tags` in `GOFLAGS`.
    pub tags: Vec<String>,
    /// Whether to read the `_test.go` files of the matched packages. The standard library's are
    /// read only if a pattern asks for it.
    pub tests: bool,
    /// Whether to leave out the tests of the repository.
    pub no_tests: bool,
    /// If there are any, the only platforms to read the repository for, as `GOOS[/GOARCH]`.
    pub platforms: Vec<String>,
    /// Whether to save the small part of a load that it takes to note which function bodies hold
    /// an assertion or a type. [`Program::bodies`](crate::source::Program::bodies) then fails.
    pub declarations_only: bool,
    /// A JSON file that replaces, adds and deletes files, as with `go build -overlay`. It takes
    /// the place of one in `GOFLAGS`.
    pub overlay: Option<PathBuf>,
    /// Import paths, or `std`, to load besides the patterns. Those that name no package are passed over.
    pub also: Vec<String>,
    /// Environment variables, such as `GOOS`, that override those of this process.
    pub env: Vec<(String, String)>,
    /// How long `go`, `git` or a packages driver may take before it is killed.
    /// `None` means 15 seconds.
    pub go_timeout: Option<Duration>,
}

impl Config {
    /// The value of an environment variable; empty if it is not set, which is the same to Go.
    pub(crate) fn var(&self, name: &str) -> String {
        match self.env.iter().rfind(|(key, _)| key == name) {
            Some((_, value)) => value.clone(),
            None => std::env::var(name).unwrap_or_default(),
        }
    }

    /// The working folder, absolute and free of links.
    pub(super) fn folder(&self, fs: &dyn FileSystem) -> Result<PathBuf, LoadError> {
        let path = if self.dir.as_os_str().is_empty() { ".".into() } else { self.dir.clone() };
        match fs.canonicalize(&path) {
            Ok(dir) if fs.is_dir(&dir) => Ok(dir),
            Ok(_) => Err(LoadError::Io { path, source: std::io::ErrorKind::NotADirectory.into() }),
            Err(source) => Err(LoadError::Io { path, source }),
        }
    }
}
