//! Lists folders, each once for a load, and walks trees of them.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;
use rayon::prelude::*;

use super::error::NotFound;
use super::paths::join_path;
use crate::source::fs::{FileKind, FileSystem};

/// What matters in a folder, in order of name.
#[derive(Debug, Default)]
pub(super) struct Listing {
    /// Without names that start with `.` or `_`.
    pub go_files: Vec<OsString>,
    /// Those of `go_files` that are symbolic links.
    pub links: Vec<OsString>,
    /// Those that wildcards enter: no links, and no [skipped](is_skipped) names.
    folders: Vec<String>,
    pub has_go_mod: bool,
}

/// Whether wildcards pass over folders of this name.
pub(super) fn is_skipped(name: &OsStr) -> bool {
    is_hidden(name) || name == "testdata"
}

fn is_hidden(name: &OsStr) -> bool {
    matches!(name.as_encoded_bytes().first(), Some(b'.' | b'_'))
}

/// Whether Go would consider a file of this name as source.
pub(super) fn is_go_file(name: &OsStr) -> bool {
    name.as_encoded_bytes().ends_with(b".go") && !is_hidden(name)
}

impl Listing {
    fn read(dir: &Path, fs: &dyn FileSystem) -> std::io::Result<Listing> {
        let mut listing = Listing::default();
        fs.read_dir(dir, &mut |name, kind| {
            let is_link = kind == FileKind::Symlink;
            // A dangling link counts as a file, so that it is reported. A pipe would block.
            let is_file = || {
                let target = || fs.metadata(&dir.join(&name));
                kind == FileKind::File
                    || is_link && target().map_or(true, |to| to.kind == FileKind::File)
            };
            if kind == FileKind::Folder {
                if !is_skipped(&name) {
                    listing.folders.extend(name.into_string());
                }
            } else if is_go_file(&name) && is_file() {
                listing.links.extend(is_link.then(|| name.clone()));
                listing.go_files.push(name);
            } else if name == "go.mod" {
                listing.has_go_mod = is_file();
            }
        })?;
        listing.go_files.sort_unstable();
        listing.folders.sort_unstable();
        Ok(listing)
    }
}

/// A folder that a walk came to.
#[derive(Debug)]
pub(super) struct Visit {
    pub dir: PathBuf,
    /// The way to it from the walk's root, with slashes.
    pub relative: String,
    pub listing: Result<Arc<Listing>, ErrorKind>,
}

impl Visit {
    /// Whether this is the root of a module other than the one being walked.
    pub fn is_nested_module(&self) -> bool {
        !self.relative.is_empty() && self.listing.as_ref().is_ok_and(|listing| listing.has_go_mod)
    }
}

/// The folders that one load has looked at.
#[derive(Debug)]
pub(super) struct Folders {
    fs: Arc<dyn FileSystem>,
    listings: DashMap<OsString, Result<Arc<Listing>, ErrorKind>, foldhash::fast::RandomState>,
}

impl Folders {
    pub fn new(fs: Arc<dyn FileSystem>) -> Folders {
        Folders { fs, listings: DashMap::default() }
    }

    pub fn fs(&self) -> &dyn FileSystem {
        &*self.fs
    }

    pub fn list(&self, dir: &Path) -> Result<Arc<Listing>, ErrorKind> {
        if let Some(known) = self.listings.get(dir.as_os_str()) {
            return known.clone();
        }
        let listing = Listing::read(dir, self.fs()).map(Arc::new).map_err(|error| error.kind());
        self.listings.entry(dir.into()).or_insert(listing).clone()
    }

    /// The folders that were asked for and had no Go files, if they were there at all.
    pub fn without_packages(&self) -> Vec<PathBuf> {
        let empty =
            self.listings.iter().filter(|it| !it.as_ref().is_ok_and(|it| !it.go_files.is_empty()));
        empty.map(|it| it.key().into()).collect()
    }

    /// Succeeds if `dir` has Go files, whatever their build constraints.
    pub fn require_package(&self, dir: &Path) -> Result<(), NotFound> {
        match self.list(dir) {
            Ok(listing) if listing.go_files.is_empty() => Err(NotFound::NoGoFiles(dir.into())),
            Ok(_) => Ok(()),
            Err(kind) => Err(NotFound::listing(dir, kind)),
        }
    }

    pub fn has_package(&self, dir: &Path) -> bool {
        self.list(dir).is_ok_and(|listing| !listing.go_files.is_empty())
    }

    /// Visits `root` and, a level at a time, the folders under it whose relative path `enter`
    /// accepts. With `one_module`, the root of a nested module is visited but not entered.
    pub fn walk(&self, root: &Path, one_module: bool, enter: impl Fn(&str) -> bool) -> Vec<Visit> {
        let mut visits = Vec::new();
        let mut level = vec![(root.to_owned(), String::new())];
        while !level.is_empty() {
            let done = visits.len();
            let listed = std::mem::take(&mut level).into_par_iter();
            visits.par_extend(listed.map(|(dir, relative)| Visit {
                listing: self.list(&dir),
                dir,
                relative,
            }));
            for visit in
                visits[done..].iter().filter(|visit| !(one_module && visit.is_nested_module()))
            {
                let names = visit.listing.iter().flat_map(|listing| &listing.folders);
                let below =
                    names.map(|name| (visit.dir.join(name), join_path(&visit.relative, name)));
                level.extend(below.filter(|(_, relative)| enter(relative)));
            }
        }
        visits
    }
}
