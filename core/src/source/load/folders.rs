//! Lists folders, each once until it changes, and walks trees of them.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use dashmap::DashMap;
use rayon::prelude::*;

use super::changes::Staleness;
use super::error::NotFound;
use super::paths::join_path;
use crate::source::fs::{FileKind, FileStamp, FileSystem};

/// What matters in a folder, in order of name.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Listing {
    /// Without names that start with `.` or `_`.
    pub go_files: Vec<OsString>,
    /// Those of `go_files` that are symbolic links.
    pub links: Vec<OsString>,
    /// Those that wildcards enter: no links, and no [skipped](is_skipped) names.
    pub folders: Vec<String>,
    pub has_go_mod: bool,
    pub has_go_work: bool,
    pub has_gitignore: bool,
}

/// Whether wildcards pass over folders of this name.
pub(super) fn is_skipped(name: &OsStr) -> bool {
    is_hidden(name) || name == "testdata"
}

fn is_hidden(name: &OsStr) -> bool {
    matches!(name.as_encoded_bytes().first(), Some(b'.' | b'_'))
}

/// Whether Go would consider a file of this name as source.
pub(crate) fn is_go_file(name: &OsStr) -> bool {
    name.as_encoded_bytes().ends_with(b".go") && !is_hidden(name)
}

impl Listing {
    /// Whether the folder can be a package, a module or a workspace.
    fn matters(&self) -> [bool; 3] {
        [!self.go_files.is_empty(), self.has_go_mod, self.has_go_work]
    }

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
            } else if name == "go.work" {
                listing.has_go_work = is_file();
            } else if name == ".gitignore" {
                listing.has_gitignore = kind == FileKind::File;
            }
        })?;
        listing.go_files.sort_unstable();
        listing.links.sort_unstable();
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

#[derive(Debug)]
struct Known {
    listing: Result<Arc<Listing>, ErrorKind>,
    /// Taken when the folder is first checked for changes, which most loads never do.
    stamp: Option<FileStamp>,
    /// Whether a message says why it is no package, which is another if it comes or goes.
    is_blamed: bool,
}

/// The folders that have been looked at. Clones share them.
#[derive(Clone, Debug)]
pub(super) struct Folders {
    pub fs: Arc<dyn FileSystem>,
    listings: Arc<DashMap<OsString, Known, foldhash::fast::RandomState>>,
    revision: Arc<AtomicU64>,
}

impl Folders {
    pub fn new(fs: Arc<dyn FileSystem>) -> Folders {
        Folders { fs, listings: Arc::default(), revision: Arc::default() }
    }

    /// A number that changes with the known folders and their links, and that no others have had.
    pub fn revision(&self) -> u64 {
        self.revision.load(Relaxed)
    }

    fn revise(&self) {
        static LATEST: AtomicU64 = AtomicU64::new(0);
        self.revision.store(LATEST.fetch_add(1, Relaxed) + 1, Relaxed);
    }

    pub fn fs(&self) -> &dyn FileSystem {
        &*self.fs
    }

    pub fn list(&self, dir: &Path) -> Result<Arc<Listing>, ErrorKind> {
        if let Some(known) = self.listings.get(dir.as_os_str()) {
            return known.listing.clone();
        }
        let listing = Listing::read(dir, self.fs()).map(Arc::new).map_err(|error| error.kind());
        let known = Known { listing, stamp: None, is_blamed: false };
        let known = self.listings.entry(dir.into()).or_insert(known);
        self.revise();
        known.listing.clone()
    }

    /// The known folders that `is_wanted`.
    pub fn known(&self, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let wanted = self.listings.iter().filter(|it| is_wanted(Path::new(it.key())));
        wanted.map(|it| it.key().into()).collect()
    }

    pub fn is_known(&self, dir: &Path) -> bool {
        self.listings.contains_key(dir.as_os_str())
    }

    /// Whether a message says why `dir` is no package.
    pub fn is_blamed(&self, dir: &Path) -> bool {
        self.listings.get(dir.as_os_str()).is_some_and(|it| it.is_blamed)
    }

    /// Lists `dir` again, if it is known and may have changed.
    pub fn refresh(&self, dir: &Path) -> Staleness {
        let Some(mut known) = self.listings.get_mut(dir.as_os_str()) else {
            return Staleness::Current;
        };
        let now = SystemTime::now();
        let stamp = self.fs.stamp(dir).filter(|stamp| stamp.is_settled(now));
        // What a link leads to can change with no change to its folder.
        let has_links = known.listing.as_ref().is_ok_and(|it| !it.links.is_empty());
        if std::mem::replace(&mut known.stamp, stamp) == stamp && stamp.is_some() && !has_links {
            return Staleness::Current;
        }
        let new = Listing::read(dir, self.fs()).map(Arc::new).map_err(|error| error.kind());
        if new == known.listing {
            return Staleness::Current;
        }
        let old = std::mem::replace(&mut known.listing, new.clone());
        let is_blamed = known.is_blamed;
        drop(known);
        let is_fault = |it: &Result<_, _>| matches!(it, Err(kind) if *kind != ErrorKind::NotFound);
        let faults = is_fault(&old) || is_fault(&new);
        let came_or_went = old.is_ok() != new.is_ok();
        let (old, new) = (old.unwrap_or_default(), new.unwrap_or_default());
        if came_or_went || old.folders != new.folders || old.links != new.links {
            self.revise();
        }
        let only_in = |a: &Listing, b: &Listing| -> Vec<PathBuf> {
            let names = a.folders.iter().filter(|name| b.folders.binary_search(name).is_err());
            names.map(|name| dir.join(name)).collect()
        };
        let removed = only_in(&old, &new).iter().map(|dir| self.forget(dir)).fold(false, bool::max);
        let added = only_in(&new, &old).iter().map(|dir| self.discover(dir)).fold(false, bool::max);
        let has_other_role =
            old.matters() != new.matters() || old.has_gitignore != new.has_gitignore;
        if faults || removed || added || is_blamed && came_or_went || has_other_role {
            Staleness::Packages
        } else if old.go_files != new.go_files {
            Staleness::Files
        } else {
            Staleness::Current
        }
    }

    /// Forgets a tree that is gone, and says whether it had a package or a module.
    fn forget(&self, root: &Path) -> bool {
        let (mut pending, mut mattered) = (vec![root.to_owned()], false);
        while let Some(dir) = pending.pop() {
            if let Some((_, Known { listing: Ok(listing), is_blamed, .. })) =
                self.listings.remove(dir.as_os_str())
            {
                mattered |= is_blamed || listing.matters().contains(&true);
                pending.extend(listing.folders.iter().map(|name| dir.join(name)));
            }
        }
        mattered
    }

    /// Lists a tree that is new, and says whether it has a package or a module.
    fn discover(&self, root: &Path) -> bool {
        let (mut pending, mut matters) = (vec![root.to_owned()], false);
        while let Some(dir) = pending.pop() {
            matters |= self.listings.remove(dir.as_os_str()).is_some_and(|(_, it)| it.is_blamed);
            let listing = self.list(&dir).unwrap_or_default();
            matters |= listing.matters().contains(&true);
            pending.extend(listing.folders.iter().map(|name| dir.join(name)));
        }
        matters
    }

    /// Succeeds if `dir` has Go files, whatever their build constraints.
    pub fn require_package(&self, dir: &Path) -> Result<(), NotFound> {
        let why = match self.list(dir) {
            Ok(listing) if listing.go_files.is_empty() => NotFound::NoGoFiles(dir.into()),
            Ok(_) => return Ok(()),
            Err(kind) => NotFound::listing(dir, kind),
        };
        self.listings.get_mut(dir.as_os_str()).into_iter().for_each(|mut it| it.is_blamed = true);
        Err(why)
    }

    /// The nearest folder at or above `dir` that has a `go.mod`.
    pub fn module_around<'a>(&self, dir: &'a Path) -> Option<&'a Path> {
        dir.ancestors().find(|dir| self.list(dir).is_ok_and(|listing| listing.has_go_mod))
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
