//! Walks a repository for its `go.mod` and `go.work` files.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::error::LoadError;
use super::folders::Folders;
use super::git_ignore::GitIgnores;
use super::mod_file::{Ignores, ModFile};
use super::paths::relative_path;

/// What a folder of the repository has.
#[derive(Debug)]
pub(super) enum Manifest {
    /// The folder, and its `go.mod`.
    Module(PathBuf, Box<Result<ModFile, LoadError>>),
    /// The path of a `go.work`.
    Workspace(PathBuf),
}

/// A walk that stays out of what Go's patterns or git ignore.
pub(super) struct ModuleWalk<'a> {
    pub folders: &'a Folders,
    /// Trees that are no part of any repository.
    pub foreign: &'a [PathBuf],
    /// If given, the walk goes only the ways to these folders.
    pub towards: Option<&'a [PathBuf]>,
}

/// The folder of the module around a folder, and its `ignore` directives.
type Enclosing<'a> = Option<(&'a Path, &'a Ignores)>;

impl ModuleWalk<'_> {
    /// The manifests at and under `root`, in order of path.
    pub fn run(&self, root: &Path) -> Vec<Manifest> {
        if self.foreign.iter().any(|it| root.starts_with(it)) {
            return Vec::new();
        }
        self.visit(root, None, None)
    }

    fn visit(
        &self,
        dir: &Path,
        git: Option<&GitIgnores<'_>>,
        module: Enclosing<'_>,
    ) -> Vec<Manifest> {
        let (fs, listing) = (self.folders.fs(), self.folders.list(dir).unwrap_or_default());
        let file = listing.has_go_mod.then(|| ModFile::read(&dir.join("go.mod"), dir, fs));
        let module = match &file {
            Some(file) => file.as_ref().ok().map(|file| (dir, &file.ignores)),
            None => module,
        };
        let names = listing.folders.iter().filter(|name| *name != "vendor");
        let mut children: Vec<_> = names.map(|name| dir.join(name)).collect();
        children.retain(|child| self.enters(child, module));

        // Rules are compiled only where there is a folder to hold against them.
        let mut below = Vec::new();
        if !children.is_empty() {
            let outside;
            let git = match git {
                Some(git) => git,
                None => {
                    outside = GitIgnores::of_checkout(dir, fs);
                    &outside
                }
            };
            let within = listing.has_gitignore.then(|| git.within(dir, fs));
            let git = within.as_ref().unwrap_or(git);
            children.retain(|child| !git.cover(child));
            below = children.par_iter().map(|it| self.visit(it, Some(git), module)).collect();
        }
        let workspace = listing.has_go_work.then(|| Manifest::Workspace(dir.join("go.work")));
        let module = file.map(|file| Manifest::Module(dir.into(), Box::new(file)));
        workspace.into_iter().chain(module).chain(below.into_iter().flatten()).collect()
    }

    fn enters(&self, dir: &Path, module: Enclosing<'_>) -> bool {
        let is_ignored = |(root, ignores): (&Path, &Ignores)| {
            !ignores.is_empty() && relative_path(root, dir).is_some_and(|it| ignores.cover(&it))
        };
        self.towards.is_none_or(|ends| ends.iter().any(|end| end.starts_with(dir)))
            && !self.foreign.iter().any(|it| it == dir)
            && !module.is_some_and(is_ignored)
    }
}
