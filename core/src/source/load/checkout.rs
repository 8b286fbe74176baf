//! Where version control starts.

use std::path::Path;

use crate::source::fs::FileSystem;

/// What marks the root of a checkout, for each system that Go knows.
const VERSION_CONTROL: [&str; 6] = [".git", ".hg", ".svn", ".bzr", ".fslckout", "_FOSSIL_"];

/// The nearest folder from `dir` up that is under version control.
pub(super) fn root<'a>(dir: &'a Path, fs: &dyn FileSystem) -> Option<&'a Path> {
    dir.ancestors().find(|dir| VERSION_CONTROL.iter().any(|it| fs.metadata(&dir.join(it)).is_ok()))
}
