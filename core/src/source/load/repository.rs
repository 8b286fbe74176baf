//! The repository: where its root is, and which modules and workspaces it has.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;

use super::checkout;
use super::error::LoadError;
use super::finder::{Finder, Mode};
use super::folders::Folders;
use super::main_modules::{self, MainModules};
use super::mod_file::ModFile;
use super::module_walk::{Manifest, ModuleWalk};
use super::paths::FolderAlias;
use super::toolchain::Toolchain;
use crate::source::Diagnostic;

/// How much of the repository a load takes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Coverage {
    /// Only what Go sees from the working folder.
    MainModules,
    /// That, knowing which of the folders that replace modules are the user's own.
    Replacements,
    Whole,
}

#[derive(Debug, Default)]
pub(super) struct Repository {
    pub root: PathBuf,
    /// Its workspaces, and its modules that are in none, except those of the working folder.
    pub others: Vec<MainModules>,
    /// Why some modules cannot be read.
    pub problems: Vec<Diagnostic>,
    /// The folder of each of the user's modules.
    pub module_folders: Arc<HashSet<PathBuf>>,
}

impl Repository {
    /// The repository around the working folder, whose finder learns what is the user's own.
    /// Nothing in the `foreign` trees is.
    pub fn find(
        primary: &mut Finder,
        toolchain: &Toolchain,
        foreign: &[PathBuf],
        coverage: Coverage,
    ) -> Repository {
        let folders = primary.folders.clone();
        let walk = ModuleWalk { folders: &folders, foreign, towards: None };
        let mut repository = Repository { root: root(primary, &walk), ..Repository::default() };
        match &mut primary.mode {
            _ if coverage == Coverage::MainModules => {}
            Mode::Group(_) | Mode::Driver(_) => {}
            Mode::Gopath(gopath) => gopath.own_all_of(&repository.root),
            Mode::Modules(modules) => {
                let named: Vec<_> = modules.aliases.iter().map(|it| it.real.clone()).collect();
                let towards = (coverage == Coverage::Replacements).then_some(&*named);
                let manifests = ModuleWalk { towards, ..walk }.run(&repository.root);
                repository.add(manifests, &modules.mains, toolchain, &folders);
                modules.own_folders = repository.module_folders.clone();
            }
        }
        repository
    }

    fn add(
        &mut self,
        manifests: Vec<Manifest>,
        primary: &MainModules,
        toolchain: &Toolchain,
        folders: &Folders,
    ) {
        let fs = folders.fs();
        let above = self.root.parent().and_then(|it| main_modules::nearest(it, "go.work", fs));
        let (mut workspaces, mut modules) =
            (Vec::from_iter(above.map(|it| it.join("go.work"))), Vec::new());
        for manifest in manifests {
            match manifest {
                Manifest::Workspace(path) => workspaces.push(path),
                Manifest::Module(dir, file) => modules.push((dir, *file)),
            }
        }
        let is_sought = matches!(toolchain.settings.get("GOWORK"), "" | "auto");
        workspaces
            .retain(|path| is_sought && primary.work.as_ref().is_none_or(|it| it.path != *path));

        let checked = |mains: MainModules| toolchain.check_directives(&mains, fs).map(|()| mains);
        for path in workspaces {
            self.record(MainModules::of_workspace(path, fs).and_then(checked));
        }
        let listed = self.others.iter().chain([primary]).flat_map(|it| &it.modules);
        let mut own: HashSet<_> = listed.map(|main| main.dir.clone()).collect();
        for (dir, file) in modules {
            if own.contains(&dir) || file.as_ref().is_ok_and(ModFile::is_blank) {
                continue;
            }
            let alias = FolderAlias { written: dir.clone(), real: dir.clone() };
            let mains = file.and_then(|file| MainModules::of_module(alias, file)).and_then(checked);
            if mains.is_ok() || has_go_files(&dir, folders) {
                self.record(mains);
                own.insert(dir);
            }
        }
        self.module_folders = own.into();
    }

    fn record(&mut self, read: Result<MainModules, LoadError>) {
        match read {
            Ok(mains) => self.others.push(mains),
            Err(LoadError::ModFile { path, line, message }) => {
                self.problems.push(Diagnostic::problem(message).in_file(path).at(line, 0));
            }
            Err(error) => self.problems.push(Diagnostic::problem(error.to_string())),
        }
    }
}

/// The nearest checkout, else the folder of the governing `go.work` or `go.mod`, else the working
/// folder. A checkout that the working folder's module is no part of does not count.
fn root(primary: &Finder, walk: &ModuleWalk<'_>) -> PathBuf {
    if let Mode::Driver(packages) = &primary.mode {
        return packages.repository.clone();
    }
    let fs = walk.folders.fs();
    let checkout = checkout::root(&primary.dir, fs);
    let Mode::Modules(modules) = &primary.mode else {
        return checkout.unwrap_or(&primary.dir).into();
    };
    let real = |dir: &Path| FolderAlias::of(dir, fs).real;
    let governing = modules.mains.governing_file().map(|file| real(&file.dir));
    let is_in = |checkout: &PathBuf| {
        let Some(governing) = governing.as_ref().filter(|it| !checkout.starts_with(it)) else {
            return true;
        };
        let towards = Some(std::slice::from_ref(governing));
        // A workspace may be kept elsewhere.
        !governing.starts_with(checkout)
            || ModuleWalk { towards, ..*walk }.run(checkout).iter().any(|it| match it {
                Manifest::Module(dir, _) => dir == governing,
                Manifest::Workspace(path) => path.parent() == Some(governing),
            })
    };
    checkout.map(real).filter(is_in).or(governing).unwrap_or_else(|| primary.dir.clone())
}

fn has_go_files(module: &Path, folders: &Folders) -> bool {
    let visits = folders.walk(module, true, |_| true);
    visits.iter().any(|visit| !visit.is_nested_module() && folders.has_package(&visit.dir))
}
