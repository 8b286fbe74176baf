//! Which files and folders a loaded program depends on and the user may edit.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::LoadError;
use super::finder::{Finder, Mode};
use super::folders::{Folders, is_go_file, is_skipped};
use super::mod_file::{Ignores, Source};
use crate::source::fs::{Disk, FileSystem};
use crate::source::input::Sources;
use crate::types::Origin;

/// What to watch for changes: the user's own modules, and folders that replace other modules.
/// The standard library and the module cache are left out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Watch {
    /// For a watcher that covers whole trees.
    pub roots: Vec<PathBuf>,
    /// For a watcher that covers one folder at a time: those under `roots` that matter, and a
    /// few outside them, such as the one with `go.work`.
    pub folders: BTreeSet<PathBuf>,
    /// Paths whose meaning can change with no event in `folders`: links, the roots as they are
    /// spelt, and places where a package, module or workspace may yet appear. Poll these.
    pub landmarks: BTreeSet<PathBuf>,
    files: BTreeSet<PathBuf>,
}

impl Watch {
    /// Whether a change to the file or folder at `path` on disk may change what a load gives.
    pub fn concerns(&self, path: &Path) -> bool {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return false };
        if self.files.contains(path) || self.folders.contains(path) {
            return true;
        }
        let is_manifest = ["go.mod", "go.sum", "go.work", "modules.txt"].iter().any(|m| name == *m);
        let is_new_folder = || {
            !is_skipped(name)
                && self.roots.iter().any(|root| path.starts_with(root))
                && Disk.is_dir(path)
        };
        self.folders.contains(parent) && (is_go_file(name) || is_manifest || is_new_folder())
    }
}

/// What a load leaves behind to work out a [`Watch`] from.
#[derive(Debug, Default)]
pub(super) struct Scope {
    roots: Vec<(PathBuf, Ignores)>,
    one_module: bool,
    /// The folders of the packages that were read or looked for, except standard ones.
    packages: Vec<PathBuf>,
    landmarks: BTreeSet<PathBuf>,
    files: BTreeSet<PathBuf>,
}

impl Scope {
    pub fn new(finder: &Finder, sources: &Sources) -> Scope {
        let editable = sources.packages().filter(|package| package.origin != Origin::Standard);
        let packages = editable.filter_map(|package| package.files.first()?.path.parent());
        let mut scope =
            Scope { packages: packages.map(Path::to_owned).collect(), ..Scope::default() };
        let manifests = |dir: &Path| ["go.mod", "go.work"].map(|name| dir.join(name));
        scope.landmarks.extend(finder.dir.ancestors().flat_map(manifests));
        let Mode::Modules(modules) = &finder.mode else {
            scope.roots.push((finder.dir.clone(), Ignores::default()));
            return scope;
        };
        let mains = &modules.mains;
        scope.one_module = true;
        scope.roots.extend(mains.modules.iter().map(|m| (m.dir.clone(), m.file.ignores.clone())));
        for replace in mains.files().flat_map(|file| &file.replaces) {
            if let Source::Folder(dir) = &replace.with {
                scope.landmarks.insert(dir.clone());
                let real = finder.folders.fs().canonicalize(dir);
                scope.roots.extend(real.map(|dir| (dir, Ignores::default())));
            }
        }
        let vendor = modules.vendor.as_ref().map(|vendor| &vendor.dir);
        scope.packages.extend(finder.folders.without_packages());
        scope.packages.retain(|dir| {
            scope.roots.iter().map(|(root, _)| root).chain(vendor).any(|root| dir.starts_with(root))
        });
        scope.files.extend(mains.files().map(|file| file.path.clone()));
        scope.files.extend(vendor.map(|dir| dir.join("modules.txt")));
        scope.files.insert(finder.dir.join("go.mod"));
        scope
    }

    /// Adds the file that made a load fail, so that its repair is noticed.
    pub fn add_culprit(&mut self, error: &LoadError) {
        if let LoadError::Io { path, .. } | LoadError::ModFile { path, .. } = error {
            self.files.insert(path.clone());
        }
    }

    /// `start` is the configured folder, before links are followed.
    pub fn watch(&self, start: &Path, fs: Arc<dyn FileSystem>) -> Watch {
        let lister = Folders::new(fs);
        let mut folders: BTreeSet<PathBuf> = self.packages.iter().cloned().collect();
        folders.extend(self.files.iter().filter_map(|file| Some(file.parent()?.to_owned())));
        for (root, ignores) in &self.roots {
            let enter = |rest: &str| !rest.starts_with("vendor/") && !ignores.cover(rest);
            folders.extend(lister.walk(root, self.one_module, enter).into_iter().map(|at| at.dir));
        }
        let (folders, missing): (BTreeSet<_>, _) =
            folders.into_iter().partition(|dir| lister.list(dir).is_ok());
        let roots: BTreeSet<&PathBuf> = self.roots.iter().map(|(root, _)| root).collect();
        let mut landmarks = &(&self.landmarks | &self.files) | &missing;
        landmarks.extend(roots.iter().copied().cloned().chain([start.to_owned()]));
        for (dir, listing) in folders.iter().flat_map(|dir| Some((dir, lister.list(dir).ok()?))) {
            landmarks.extend(listing.links.iter().map(|name| dir.join(name)));
        }
        let roots = roots.into_iter().cloned().collect();
        Watch { roots, folders, landmarks, files: self.files.clone() }
    }
}
