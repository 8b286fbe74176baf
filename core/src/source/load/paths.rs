//! Joins and splits file paths and import paths.

use std::path::{Path, PathBuf};

use crate::source::fs::FileSystem;

/// `base` joined with `relative`, with `.` and `..` resolved by their spelling, as Go does.
pub(crate) fn clean_join(base: &Path, relative: impl AsRef<Path>) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in base.join(relative).components() {
        match component {
            std::path::Component::ParentDir => drop(clean.pop()),
            other => clean.push(other),
        }
    }
    clean
}

/// `path`, free of links as far as it exists.
pub(super) fn real_path(path: &Path, fs: &dyn FileSystem) -> PathBuf {
    let mut above = path.ancestors();
    let real = above
        .find_map(|it| Some(clean_join(&fs.canonicalize(it).ok()?, path.strip_prefix(it).ok()?)));
    real.unwrap_or_else(|| path.into())
}

/// The folder at the slash-separated `relative` under `root`, which may be empty.
pub(super) fn subfolder(root: &Path, relative: &str) -> PathBuf {
    if relative.is_empty() { root.to_owned() } else { root.join(relative) }
}

/// The slash-separated way from `root` down to `dir`.
pub(super) fn relative_path(root: &Path, dir: &Path) -> Option<String> {
    let names: Option<Vec<&str>> =
        dir.strip_prefix(root).ok()?.iter().map(|n| n.to_str()).collect();
    Some(names?.join("/"))
}

/// Joins two parts of an import path, either of which may be empty.
pub(super) fn join_path(prefix: &str, rest: &str) -> String {
    let slash = if prefix.is_empty() || rest.is_empty() { "" } else { "/" };
    [prefix, slash, rest].concat()
}

/// What follows the whole elements `prefix` in the import path `path`.
pub(super) fn strip_path<'a>(path: &'a str, prefix: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(prefix)?;
    if rest.is_empty() || prefix.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// `path`, and then each shorter import path that it starts with.
pub(super) fn prefixes(path: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::successors(Some(path), |path| Some(path.rsplit_once('/')?.0))
}

/// A folder as the user or a file names it, and where that leads once links are followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct FolderAlias {
    pub written: PathBuf,
    pub real: PathBuf,
}

impl FolderAlias {
    /// What does not exist leads to itself.
    pub fn of(written: &Path, fs: &dyn FileSystem) -> FolderAlias {
        let real = fs.canonicalize(written).unwrap_or_else(|_| written.into());
        FolderAlias { written: written.into(), real }
    }

    /// Where `path` leads, if it is at or under the written folder.
    pub fn to_real(&self, path: &Path) -> Option<PathBuf> {
        Some(clean_join(&self.real, path.strip_prefix(&self.written).ok()?))
    }

    /// How `path` may be written, if it is at or under the real folder.
    pub fn to_written(&self, path: &Path) -> Option<PathBuf> {
        Some(clean_join(&self.written, path.strip_prefix(&self.real).ok()?))
    }
}
