//! Finds packages in module mode: in the main modules, then in `vendor` or the dependencies.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::error::NotFound;
use super::folders::Folders;
use super::location::Location;
use super::main_modules::{MainModule, MainModules};
use super::mod_file::Source;
use super::module_cache::ModuleCache;
use super::paths::{join_path, relative_path, strip_path, subfolder};
use super::selection;
use super::settings::Settings;
use super::vendor::Vendor;
use super::version::Module;
use crate::source::Diagnostic;
use crate::source::fs::FileSystem;
use crate::types::Origin;

#[derive(Debug)]
pub(super) struct Modules {
    pub mains: MainModules,
    pub vendor: Option<Vendor>,
    cache: ModuleCache,
    fs: Arc<dyn FileSystem>,
    /// Worked out when a package is first sought outside the main modules.
    build_list: OnceLock<BuildList>,
}

#[derive(Debug)]
struct BuildList {
    /// By module path.
    dependencies: BTreeMap<String, Dependency>,
    unread: Vec<Module>,
}

/// A module at its selected version.
#[derive(Debug)]
pub(super) struct Dependency {
    pub module: Module,
    /// Whether a main module names it.
    pub required: bool,
    source: Source,
    root: OnceLock<Result<PathBuf, NotFound>>,
}

impl Modules {
    pub fn new(mains: MainModules, settings: &Settings, fs: Arc<dyn FileSystem>) -> Modules {
        let vendor = Vendor::find(&mains, settings, &*fs);
        Modules { mains, vendor, cache: settings.module_cache(), fs, build_list: OnceLock::new() }
    }

    pub fn import(&self, path: &str, folders: &Folders) -> Result<Location, NotFound> {
        let mut not_own = None;
        for main in &self.mains.modules {
            let Some(rest) = strip_path(path, &main.file.module) else { continue };
            let dir = subfolder(&main.dir, rest);
            if !in_nested_module(&main.dir, &dir, folders) {
                match folders.require_package(&dir) {
                    Ok(()) => return Ok(Location { path: path.into(), dir, origin: Origin::Own }),
                    Err(error) => not_own = Some(error),
                }
            }
        }
        let found = match &self.vendor {
            _ if self.mains.modules.is_empty() => Err(NotFound::NoModule),
            Some(vendor) => Some(vendor.dir.join(path))
                .filter(|dir| vendor.admits(path) && folders.has_package(dir))
                .ok_or_else(|| vendor.not_found()),
            None => self.in_dependencies(path, folders),
        };
        match found {
            Ok(dir) => Ok(Location { path: path.into(), dir, origin: Origin::Dependency }),
            Err(error @ (NotFound::NotRequired(_) | NotFound::NotVendored(_))) => {
                Err(not_own.unwrap_or(error))
            }
            Err(error) => Err(error),
        }
    }

    /// One module's path may lie inside another's, so each prefix of `path` is a candidate.
    fn in_dependencies(&self, path: &str, folders: &Folders) -> Result<PathBuf, NotFound> {
        let dependencies = &self.build_list().dependencies;
        let ends = std::iter::once(path.len()).chain(path.rmatch_indices('/').map(|(at, _)| at));
        let mut providers = Vec::new();
        let mut absent = None;
        for dependency in ends.filter_map(|end| dependencies.get(&path[..end])) {
            match self.root_of(dependency) {
                Ok(root) => {
                    let dir = subfolder(
                        root,
                        path[dependency.module.path.len()..].trim_start_matches('/'),
                    );
                    let local = matches!(dependency.source, Source::Folder(_));
                    if folders.has_package(&dir)
                        && !(local && in_nested_module(root, &dir, folders))
                    {
                        providers.push((dependency, dir));
                    }
                }
                Err(error) => absent = absent.or(Some(error)),
            }
        }
        // With a pruned go.mod, Go looks past the required modules only if none provides it.
        let pruned = self.mains.work.is_none() && self.mains.files().all(|f| f.is_pruned());
        if pruned && providers.iter().any(|(dependency, _)| dependency.required) {
            providers.retain(|(dependency, _)| dependency.required);
        }
        match providers.as_slice() {
            [] => Err(absent.unwrap_or_else(|| NotFound::NotRequired(path.into()))),
            [(_, dir)] => Ok(dir.clone()),
            [(a, _), (b, _), ..] => {
                Err(NotFound::Ambiguous(a.module.to_string(), b.module.to_string()))
            }
        }
    }

    pub fn locate(&self, dir: &Path, folders: &Folders) -> Result<Location, NotFound> {
        let found = |path, origin| Ok(Location { path, dir: dir.into(), origin });
        let vendored = self.vendor.as_ref().and_then(|vendor| relative_path(&vendor.dir, dir));
        if let Some(path) = vendored.filter(|path| !path.is_empty()) {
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
        match self.dependencies().find_map(|d| path_in(&d.module.path, self.root_of(d).ok()?)) {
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

    /// In order of path. There are none when `vendor` stands in for them.
    pub fn dependencies(&self) -> impl Iterator<Item = &Dependency> {
        let build_list = self.vendor.is_none().then(|| self.build_list());
        build_list.into_iter().flat_map(|list| list.dependencies.values())
    }

    pub fn root_of<'a>(&self, dependency: &'a Dependency) -> Result<&'a Path, NotFound> {
        let root = dependency.root.get_or_init(|| match &dependency.source {
            Source::Folder(dir) => self
                .fs
                .canonicalize(dir)
                .map_err(|_| NotFound::NoReplacement(dependency.module.path.clone(), dir.clone())),
            Source::Cache(module) => self
                .cache
                .folder(module, &*self.fs)
                .ok_or_else(|| NotFound::NotDownloaded(module.to_string())),
        });
        root.as_deref().map_err(Clone::clone)
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let stale = self.vendor.as_ref().and_then(|vendor| vendor.stale.clone());
        let unread = self.build_list.get().and_then(|list| list.unread.first());
        let unread = unread.zip(self.mains.governing_file()).map(|(module, file)| {
            let message = format!(
                "the go.mod of {module} is missing, and could select other versions; \
                 run `go mod download`"
            );
            Diagnostic::problem(message).in_file(&file.path)
        });
        stale.into_iter().chain(unread).collect()
    }

    fn build_list(&self) -> &BuildList {
        self.build_list.get_or_init(|| {
            let selection = selection::select(&self.mains, &self.cache, &*self.fs);
            let dependencies = selection.selected.into_iter().map(|(path, module)| {
                let source = self.mains.source_of(&module);
                (path, Dependency { module, required: false, source, root: OnceLock::new() })
            });
            let mut dependencies: BTreeMap<_, _> = dependencies.collect();
            for module in self.mains.files().flat_map(|file| &file.requires) {
                if let Some(dependency) = dependencies.get_mut(&module.path) {
                    dependency.required = true;
                }
            }
            BuildList { dependencies, unread: selection.unread }
        })
    }
}

/// Whether a `go.mod` lies on the way from just under `root` down to `dir`.
fn in_nested_module(root: &Path, dir: &Path, folders: &Folders) -> bool {
    let mut between =
        dir.ancestors().take_while(|dir| dir.as_os_str().len() > root.as_os_str().len());
    between.any(|dir| folders.list(dir).is_ok_and(|listing| listing.has_go_mod))
}
