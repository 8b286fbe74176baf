//! Finds packages in module mode: in the main modules, then in `vendor` or the dependencies.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foldhash::HashSet;

use super::dependencies::Dependencies;
use super::error::NotFound;
use super::folders::Folders;
use super::location::Location;
use super::main_modules::{MainModule, MainModules, in_nested_module};
use super::mod_file::Source;
use super::module_cache::ModuleCache;
use super::paths::{FolderAlias, join_path, relative_path, strip_path, subfolder};
use super::selection::Selector;
use super::settings::Settings;
use super::vendor::Vendor;
use crate::source::Diagnostic;
use crate::source::fs::FileSystem;
use crate::types::Origin;

#[derive(Debug)]
pub(super) struct Modules {
    pub mains: MainModules,
    pub vendor: Option<Vendor>,
    /// The folders that `go.work` and the main modules' files name.
    pub aliases: Vec<FolderAlias>,
    /// The folders of the user's modules, which stay the user's where they replace a dependency.
    pub own_folders: Arc<HashSet<PathBuf>>,
    cache: ModuleCache,
    fs: Arc<dyn FileSystem>,
    /// Worked out when a package is first sought outside the main modules and `vendor`.
    dependencies: OnceLock<Dependencies>,
}

impl Modules {
    pub fn new(mains: MainModules, settings: &Settings, fs: Arc<dyn FileSystem>) -> Modules {
        let cache = settings.module_cache.clone();
        let (vendor, aliases) = (Vendor::find(&mains, settings, &*fs), mains.folders(&cache, &*fs));
        let (own_folders, dependencies) = Default::default();
        Modules { mains, vendor, aliases, own_folders, cache, fs, dependencies }
    }

    pub fn import(&self, path: &str, folders: &Folders) -> Result<Location, NotFound> {
        let mut not_own = None;
        for main in &self.mains.modules {
            let Some(rest) = strip_path(path, &main.file.module) else { continue };
            let dir = subfolder(&main.dir, rest);
            if !in_nested_module(&main.dir, &dir, folders) {
                match folders.require_package(&dir) {
                    Ok(()) => return Ok(Location::new(path, dir, Origin::Own)),
                    Err(error) => not_own = Some(error),
                }
            }
        }
        let found = match &self.vendor {
            _ if self.mains.modules.is_empty() => Err(NotFound::NoModule),
            Some(vendor) => Some(vendor.dir.join(path))
                .filter(|dir| vendor.admits(path) && folders.has_package(dir))
                .ok_or_else(|| vendor.not_found())
                .and_then(|dir| vendor.require_current().map(|()| (dir, Origin::Dependency))),
            None => {
                self.dependencies().find(path, self.selector(), folders).map(|(module, dir)| {
                    let is_own =
                        module.root(self.selector()).is_ok_and(|it| self.own_folders.contains(it));
                    (dir, if is_own { Origin::Own } else { Origin::Dependency })
                })
            }
        };
        match found {
            Ok((dir, origin)) => Ok(Location::new(path, dir, origin)),
            Err(error @ (NotFound::NotRequired(_) | NotFound::NotVendored(_))) => {
                Err(not_own.unwrap_or(error))
            }
            Err(error) => Err(error),
        }
    }

    pub fn locate(&self, dir: &Path, folders: &Folders) -> Result<Location, NotFound> {
        let found = |path: String, origin| Ok(Location::new(path, dir, origin));
        if let Some(vendor) = &self.vendor
            && let Some(path) = relative_path(&vendor.dir, dir).filter(|path| !path.is_empty())
        {
            vendor.require_current()?;
            return found(path, Origin::Dependency);
        }
        let path_in = |module: &str, root: &Path| {
            let rest = relative_path(root, dir).filter(|rest| !rest.starts_with("vendor/"))?;
            (!in_nested_module(root, dir, folders)).then(|| join_path(module, &rest))
        };
        if let Some(path) = self.mains.modules.iter().find_map(|m| path_in(&m.file.module, &m.dir))
        {
            return found(path, Origin::Own);
        }
        let selector = self.selector();
        let in_dependency = self.vendor.is_none().then(|| {
            let dependencies = self.dependencies();
            dependencies.find_map(selector, |it| path_in(&it.module.path, it.root(selector).ok()?))
        });
        match in_dependency.flatten() {
            Some(path) => found(path, Origin::Dependency),
            None if self.mains.work.is_some() => Err(NotFound::OutsideWorkspace(dir.into())),
            None if self.mains.modules.is_empty() => Err(NotFound::NoModule),
            None => Err(NotFound::OutsideModule(dir.into())),
        }
    }

    /// The innermost main module that `dir` is under.
    pub fn main_around(&self, dir: &Path) -> Option<&MainModule> {
        let around = self.mains.modules.iter().filter(|main| dir.starts_with(&main.dir));
        around.max_by_key(|main| main.dir.as_os_str().len())
    }

    /// The name that a load uses for the folder `written`. Links are followed up to the root of
    /// its module, and kept below that.
    pub fn real_folder(&self, written: PathBuf) -> PathBuf {
        let around = self.aliases.iter().filter(|alias| written.starts_with(&alias.written));
        let innermost = around.max_by_key(|alias| alias.written.as_os_str().len());
        let dir = innermost.and_then(|alias| alias.to_real(&written)).unwrap_or(written);
        if self.main_around(&dir).is_some() { dir } else { FolderAlias::of(&dir, &*self.fs).real }
    }

    /// The path and the folder of each dependency whose path is `wanted`, in order of path. There
    /// are none when `vendor` stands in for them.
    pub fn dependency_roots(
        &self,
        wanted: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = Result<(&str, &Path), NotFound>> {
        let found = self
            .vendor
            .is_none()
            .then(|| self.dependencies().matching(self.selector(), |it| wanted(&it.module.path)));
        found.into_iter().flatten().map(|it| Ok((&*it.module.path, it.root(self.selector())?)))
    }

    /// Where each module of the build comes from, the main one first. `None` for a workspace, a
    /// `vendor` folder, and versions that depend on what is imported.
    pub fn sources(&self) -> Option<Vec<(String, Source)>> {
        let ([main], None, None) = (&self.mains.modules[..], &self.mains.work, &self.vendor) else {
            return None;
        };
        let required = self.dependencies().settled(self.selector())?;
        let required =
            required.map(|it| Some((it.module.path.clone(), it.real_source(self.selector())?)));
        let main = (main.file.module.clone(), Source::Folder(main.dir.clone()));
        [Some(main)].into_iter().chain(required).collect()
    }

    /// See [`Dependencies::is_untidy`].
    pub fn is_untidy(&self) -> bool {
        self.dependencies.get().is_some_and(Dependencies::is_untidy)
    }

    /// See [`Dependencies::tidy`].
    pub fn tidy(&self) -> bool {
        self.dependencies.get().is_some_and(|dependencies| dependencies.tidy(self.selector()))
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let stale = self.vendor.as_ref().and_then(|vendor| vendor.stale.clone());
        let unread = self.dependencies.get().and_then(|it| it.unread(self.selector()));
        let unread = unread.zip(self.mains.governing_file()).map(|(module, file)| {
            let message = format!(
                "the go.mod of {module} is missing, and could select other versions; \
                 run `go mod download`"
            );
            Diagnostic::problem(message).in_file(&file.path)
        });
        stale.into_iter().chain(unread).collect()
    }

    fn dependencies(&self) -> &Dependencies {
        self.dependencies.get_or_init(|| Dependencies::new(self.selector()))
    }

    fn selector(&self) -> Selector<'_> {
        Selector { mains: &self.mains, cache: &self.cache, fs: &*self.fs }
    }
}
