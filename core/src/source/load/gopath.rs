//! Finds packages in GOPATH mode.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use dashmap::DashMap;
use foldhash::fast::RandomState;

use super::error::NotFound;
use super::folders::Folders;
use super::location::Location;
use super::mod_file::ModFile;
use super::paths::{clean_join, join_path, relative_path};
use crate::source::fs::FileSystem;
use crate::types::Origin;

#[derive(Debug)]
pub(super) struct Gopath {
    /// The `src` folder of each entry.
    pub roots: Vec<PathBuf>,
    /// What lies under this folder is the user's own code.
    pub own: PathBuf,
    /// The `vendor` folders at and above each folder, the nearest first. Each of its imports asks.
    vendors: DashMap<OsString, Vec<PathBuf>, RandomState>,
}

impl Gopath {
    pub fn new(gopath: &str, dir: &Path, fs: &dyn FileSystem) -> Gopath {
        let entries = std::env::split_paths(gopath).filter(|entry| entry.is_absolute());
        let roots = entries.map(|entry| clean_join(&entry, "src")).map(|root| {
            if dir.starts_with(&root) { root } else { fs.canonicalize(&root).unwrap_or(root) }
        });
        Gopath { roots: roots.collect(), own: dir.into(), vendors: DashMap::default() }
    }

    /// Makes the repository at `root` the user's own, as far as it is in one entry of GOPATH.
    pub fn own_all_of(&mut self, root: &Path) {
        let entry = self.roots.iter().find(|it| self.own.starts_with(it) && it.starts_with(root));
        self.own = entry.map_or(root, PathBuf::as_path).into();
    }

    pub fn import(
        &self,
        path: &str,
        from: Option<&Location>,
        folders: &Folders,
    ) -> Result<Location, NotFound> {
        let found =
            self.find(path, folders).or_else(|| self.without_major_version(path, from?, folders));
        let found = found.ok_or(NotFound::NotInGopath)?;
        folders.require_package(&found.dir).map(|()| found)
    }

    /// The package in the nearest `vendor` folder at or above `from`.
    pub fn vendored(&self, path: &str, from: &Location, folders: &Folders) -> Option<Location> {
        let find = || {
            let vendors = self.ancestors(&from.dir).map(|dir| dir.join("vendor"));
            vendors.filter(|vendor| folders.list(vendor).is_ok()).collect()
        };
        let known = self.vendors.get(from.dir.as_os_str());
        let vendors = known.unwrap_or_else(|| {
            self.vendors.entry(from.dir.clone().into()).or_insert_with(find).downgrade()
        });
        let mut candidates = vendors.iter().map(|vendor| vendor.join(path));
        candidates.find(|dir| folders.has_package(dir)).map(|dir| self.locate(&dir))
    }

    pub fn relative_import(
        &self,
        path: &str,
        from: &Location,
        folders: &Folders,
    ) -> Result<Location, NotFound> {
        if !from.path.starts_with("_/") && from.listed.is_none() {
            return Err(NotFound::Relative);
        }
        let dir = clean_join(&from.dir, path);
        folders.require_package(&dir).map(|()| self.locate(&dir))
    }

    /// Outside GOPATH, and in `testdata`, a package is named by its folder.
    pub fn locate(&self, dir: &Path) -> Location {
        let path = self.roots.iter().find_map(|root| relative_path(root, dir));
        let path =
            path.filter(|path| !path.is_empty() && !path.split('/').any(|e| e == "testdata"));
        self.location(path.unwrap_or_else(|| path_of_folder(dir)), dir.into())
    }

    pub fn location(&self, path: String, dir: PathBuf) -> Location {
        let own = dir.strip_prefix(&self.own).is_ok_and(|rest| !rest.iter().any(|e| e == "vendor"));
        Location::new(path, dir, if own { Origin::Own } else { Origin::Dependency })
    }

    /// The first entry that has the folder wins, with or without Go files.
    fn find(&self, path: &str, folders: &Folders) -> Option<Location> {
        let dir =
            self.roots.iter().map(|root| root.join(path)).find(|dir| folders.list(dir).is_ok())?;
        Some(self.location(path.into(), dir))
    }

    /// In code that has a `go.mod`, `a/v2/b` means the folder `a/b` if `a` is the module `a/v2`.
    fn without_major_version(
        &self,
        path: &str,
        from: &Location,
        folders: &Folders,
    ) -> Option<Location> {
        self.ancestors(&from.dir)
            .find(|dir| folders.list(dir).is_ok_and(|list| list.has_go_mod))?;
        path.rmatch_indices("/v").find_map(|(at, _)| {
            let (major, rest) = path[at + 2..].split_once('/').unwrap_or((&path[at + 2..], ""));
            major.parse::<u32>().ok().filter(|&major| major >= 2)?;
            let root = self.find(&path[..at], folders)?;
            let module = ModFile::read_leniently(&root.dir.join("go.mod"), folders.fs())?.module;
            (module == path[..at + 2 + major.len()])
                .then(|| self.find(&join_path(&root.path, rest), folders))?
        })
    }

    /// `dir` and the folders above it, up to the `src` that it is in.
    fn ancestors<'a>(&'a self, dir: &'a Path) -> impl Iterator<Item = &'a Path> {
        let depth = self.roots.iter().find_map(|root| dir.strip_prefix(root).ok());
        dir.ancestors().take(depth.map_or(0, |below| below.iter().count() + 1))
    }
}

/// The import path that Go makes up for a folder, with `_` for what an import path cannot have.
fn path_of_folder(dir: &Path) -> String {
    let is_refused = |c: char| {
        c.is_whitespace() || c.is_control() || "!\"#$%&'()*,:;<=>?[\\]^`{|}\u{fffd}".contains(c)
    };
    format!("_{}", dir.to_string_lossy().replace(is_refused, "_"))
}
