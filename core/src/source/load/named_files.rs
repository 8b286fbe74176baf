//! Files as patterns, which make up one package of their own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::LoadError;
use super::finder::Finder;
use super::location::{FileList, Location};
use super::paths::clean_join;
use crate::source::input::is_test_file;
use crate::types::Origin;

/// The import path that Go gives such a package.
const PATH: &str = "command-line-arguments";

/// The package of `patterns`, if any of them is a Go file.
pub(super) fn package(finder: &Finder, patterns: &[String]) -> Result<Option<Location>, LoadError> {
    let path = |pattern: &String| clean_join(&finder.shell_dir, pattern);
    let is_go_file = |it: &&String| it.ends_with(".go") && finder.folders.fs().is_file(&path(it));
    let Some(first) = patterns.iter().find(is_go_file).map(path) else { return Ok(None) };
    let written_dir = first.parent().unwrap_or(Path::new(""));
    let dir = finder.real_folder(written_dir);
    let mut files = Vec::<(PathBuf, bool)>::new();
    for pattern in patterns {
        let file = path(pattern);
        let fault = match file.file_name() {
            Some(name) if is_go_file(&pattern) && file.parent() == Some(written_dir) => {
                files.push((dir.join(name), is_test_file(&file)));
                continue;
            }
            _ if is_go_file(&pattern) => "named files must all be in one folder",
            _ if pattern.ends_with(".go") => "there is no such file",
            _ => "files and packages cannot be named together",
        };
        return Err(LoadError::Pattern { pattern: pattern.clone(), reason: fault.into() });
    }
    files.sort_unstable();
    files.dedup();
    let listed = Some(Arc::new(FileList { files, ..FileList::default() }));
    Ok(Some(Location { listed, ..Location::new(PATH, dir, Origin::Own) }))
}
