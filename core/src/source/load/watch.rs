//! Which files and folders a loaded program depends on and the user may edit.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::error::LoadError;
use super::finder::{Finder, Mode};
use super::folders::{Folders, is_go_file, is_skipped};
use super::mod_file::{Ignores, Source};
use crate::source::fs::{Disk, FileSystem};

/// What to watch for changes. The standard library and the module cache are left out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Watch {
    /// The user's own modules, and folders that replace other modules.
    pub roots: Vec<PathBuf>,
    /// The folders that were read, those on the way between them, and the one with `go.work`.
    pub folders: BTreeSet<PathBuf>,
    /// What can change with no telling event in `folders`: Go files that are links, and some
    /// folders that were looked for in vain. Name these in every [`Changes::Paths`].
    ///
    /// [`Changes::Paths`]: super::Changes::Paths
    pub unwatched: BTreeSet<PathBuf>,
    files: BTreeSet<PathBuf>,
}

impl Watch {
    /// The watch for one file.
    pub(crate) fn file(path: PathBuf) -> Watch {
        let folders = path.parent().map(Path::to_owned).into_iter().collect();
        Watch { folders, files: [path].into(), ..Watch::default() }
    }

    /// Whether a change to the file or folder at `path` on disk may change what a load gives.
    pub fn concerns(&self, path: &Path) -> bool {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return false };
        if [&self.files, &self.folders, &self.unwatched].iter().any(|paths| paths.contains(path)) {
            return true;
        }
        let is_manifest =
            ["go.mod", "go.sum", "go.work", "modules.txt", ".gitignore"].iter().any(|m| name == *m);
        let is_new_folder = || !is_skipped(name) && Disk.is_dir(path);
        self.folders.contains(parent) && (is_go_file(name) || is_manifest || is_new_folder())
    }
}

/// What loads leave behind to work out a [`Watch`] from. It outlasts a load that fails.
#[derive(Debug, Default)]
pub(super) struct Scope {
    /// Shared with the loader, so it has whatever is listed later too.
    listed: Option<Folders>,
    /// The trees that nobody edits.
    fixed: Vec<PathBuf>,
    roots: Vec<(PathBuf, Ignores)>,
    one_module: bool,
    files: BTreeSet<PathBuf>,
    /// The revision of `listed` that the last watch was made from, if it still has these `files`.
    watched: Option<u64>,
}

impl Scope {
    /// Takes in a load that succeeded, and the other files that it depends on.
    pub fn follow(
        &mut self,
        finder: &Finder,
        fixed: &[PathBuf],
        inputs: impl Iterator<Item = PathBuf>,
    ) {
        let (listed, fixed) = (Some(finder.folders.clone()), fixed.to_vec());
        let mut scope = Scope { listed, fixed, files: inputs.collect(), ..Scope::default() };
        match &finder.mode {
            Mode::Gopath(gopath) => scope.roots.push((gopath.own.clone(), Ignores::default())),
            Mode::Group(_) | Mode::Driver(_) => {}
            Mode::Modules(modules) => {
                let mains = &modules.mains;
                scope.one_module = true;
                let own = mains.modules.iter().map(|it| (it.dir.clone(), it.file.ignores.clone()));
                scope.roots.extend(own);
                for replace in mains.files().flat_map(|file| &file.replaces) {
                    if let Source::Folder(dir) = &replace.with {
                        let real = finder.folders.fs().canonicalize(dir);
                        scope.roots.extend(real.map(|dir| (dir, Ignores::default())));
                    }
                }
                scope.files.extend(mains.files().map(|file| file.path.clone()));
                scope.files.extend(modules.vendor.iter().map(|it| it.dir.join("modules.txt")));
                scope.files.insert(finder.dir.join("go.mod"));
            }
        }
        scope.watched = self.watched.filter(|_| scope.files == self.files);
        *self = scope;
    }

    /// Adds the file that made a load fail, so that its repair is noticed.
    pub fn add_culprit(&mut self, error: &LoadError) {
        if let LoadError::Io { path, .. }
        | LoadError::ModFile { path, .. }
        | LoadError::Overlay { path, .. } = error
            && self.files.insert(path.clone())
        {
            self.watched = None;
        }
    }

    /// Lists the whole of each root, whatever the patterns needed of it.
    pub fn list_roots(&self) {
        let Some(listed) = &self.listed else { return };
        for (root, ignores) in &self.roots {
            let enter = |rest: &str| !rest.starts_with("vendor/") && !ignores.cover(rest);
            listed.walk(root, self.one_module, enter);
        }
    }

    /// The watch, unless it cannot differ from the one that this last gave.
    pub fn new_watch(&mut self, fs: &dyn FileSystem) -> Option<Watch> {
        let revision = Some(self.listed.as_ref().map_or(0, Folders::revision));
        (std::mem::replace(&mut self.watched, revision) != revision).then(|| self.watch(fs))
    }

    pub fn watch(&self, fs: &dyn FileSystem) -> Watch {
        let mut watch = Watch { files: self.files.clone(), ..Watch::default() };
        let mut missing = Vec::new();
        if let Some(listed) = &self.listed {
            for dir in listed.known(|dir| !self.fixed.iter().any(|root| dir.starts_with(root))) {
                match listed.list(&dir) {
                    Ok(listing) => {
                        watch.unwatched.extend(listing.links.iter().map(|name| dir.join(name)));
                        watch.folders.insert(dir);
                    }
                    Err(_) => missing.push(dir),
                }
            }
        }
        let parents = self.files.iter().filter_map(|file| file.parent());
        watch.folders.extend(parents.filter(|dir| fs.is_dir(dir)).map(Path::to_owned));
        watch.folders.extend(folders_between(&watch.folders));
        let shows_as_new_folder = |dir: &Path| {
            dir.parent().is_some_and(|parent| watch.folders.contains(parent))
                && dir.file_name().is_some_and(|name| !is_skipped(name))
                // A link raises no event when its target comes, and may itself come unnoticed.
                && !fs.is_symlink(dir)
                && !self.listed.as_ref().is_some_and(|it| it.is_blamed(dir))
        };
        watch.unwatched.extend(missing.into_iter().filter(|dir| !shows_as_new_folder(dir)));
        let roots = BTreeSet::from_iter(self.roots.iter().map(|(root, _)| root.clone()));
        watch.roots.extend(roots);
        watch
    }
}

/// The folders on the way from one of `folders` down to another, since any of them can be renamed.
fn folders_between(folders: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
    let mut between = Vec::new();
    for dir in folders {
        let above = dir.ancestors().skip(1);
        let steps = above.clone().position(|it| folders.contains(it)).unwrap_or(0);
        between.extend(above.take(steps).map(Path::to_owned));
    }
    between
}
