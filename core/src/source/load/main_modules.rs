//! The user's own modules: the one of the nearest `go.mod`, or those of a `go.work`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::error::{LoadError, NotFound, conflicting_replacements};
use super::folders::Folders;
use super::mod_file::{ModFile, Replace, Source};
use super::module_cache::ModuleCache;
use super::paths::{FolderAlias, clean_join};
use super::settings::Settings;
use super::version::{GoVersion, Module};
use crate::source::fs::FileSystem;

/// The main modules. There are none outside any module.
#[derive(Debug, Default)]
pub(super) struct MainModules {
    pub work: Option<ModFile>,
    pub modules: Vec<MainModule>,
}

#[derive(Debug)]
pub(super) struct MainModule {
    /// Free of links.
    pub dir: PathBuf,
    pub file: ModFile,
}

/// The main modules that Go would use in `dir`, or `None` in GOPATH mode.
pub(super) fn find(
    settings: &Settings,
    dir: &Path,
    fs: &dyn FileSystem,
) -> Result<Option<MainModules>, LoadError> {
    let mode = settings.get("GO111MODULE");
    if mode == "off" {
        return Ok(None);
    }
    let dir = &settings.shell_path(dir, fs);
    let work_file = match settings.get("GOWORK") {
        "off" => None,
        "" | "auto" => {
            // A workspace around GOROOT does not take in the standard library.
            let goroot = settings.goroot.as_ref().filter(|goroot| dir.starts_with(goroot));
            let root = nearest(dir, "go.work", fs);
            let root = root.filter(|root| goroot.is_none_or(|goroot| root.starts_with(goroot)));
            root.map(|root| root.join("go.work"))
        }
        path => Some(clean_join(dir, path)),
    };
    if let Some(path) = work_file {
        return MainModules::of_workspace(path, fs).map(Some);
    }
    // Go disregards a go.mod that lies directly in the system's temporary folder.
    let root = nearest(dir, "go.mod", fs).filter(|root| *root != std::env::temp_dir());
    let Some(root) = root.map(|root| FolderAlias::of(root, fs)) else {
        return Ok((mode != "auto").then(MainModules::default));
    };
    let other = settings.flag("modfile").filter(|path| !path.is_empty());
    let path = other.map_or(root.real.join("go.mod"), |path| clean_join(dir, path));
    let file = ModFile::read(&path, &root.written, fs)?;
    MainModules::of_module(root, file).map(Some)
}

/// Whether a `go.mod` lies on the way from just under `root` down to `dir`.
pub(super) fn in_nested_module(root: &Path, dir: &Path, folders: &Folders) -> bool {
    let mut between =
        dir.ancestors().take_while(|dir| dir.as_os_str().len() > root.as_os_str().len());
    between.any(|dir| folders.list(dir).is_ok_and(|listing| listing.has_go_mod))
}

/// The nearest folder at or above `dir` that has the file `name`.
pub(super) fn nearest<'a>(dir: &'a Path, name: &str, fs: &dyn FileSystem) -> Option<&'a Path> {
    dir.ancestors().find(|folder| fs.is_file(&folder.join(name)))
}

impl MainModule {
    fn new(dir: FolderAlias, file: ModFile) -> Result<MainModule, LoadError> {
        if file.module.is_empty() {
            let message = "no module directive; add one, such as `module example.com/m`".into();
            return Err(file.error(1, message));
        }
        Ok(MainModule { dir: dir.real, file })
    }
}

impl MainModules {
    /// The modules that the `go.work` at `path` lists.
    pub fn of_workspace(path: PathBuf, fs: &dyn FileSystem) -> Result<MainModules, LoadError> {
        let root = FolderAlias::of(path.parent().unwrap_or(&path), fs);
        let real = |path: PathBuf| root.to_real(&path).unwrap_or(path);
        let work = ModFile::read(&real(path), &root.written, fs)?;
        let modules = work.uses.iter().map(|(_, dir)| {
            let file = ModFile::read(&real(dir.join("go.mod")), dir, fs)?;
            MainModule::new(FolderAlias::of(dir, fs), file)
        });
        let mains = MainModules { modules: modules.collect::<Result<_, _>>()?, work: Some(work) };
        mains.check_uses()?;
        mains.check_replacements().map(|()| mains)
    }

    /// The module in `dir` on its own.
    pub fn of_module(dir: FolderAlias, file: ModFile) -> Result<MainModules, LoadError> {
        let mains = MainModules { work: None, modules: vec![MainModule::new(dir, file)?] };
        mains.check_replacements().map(|()| mains)
    }

    /// The file whose `go` line counts: `go.work`, or else the `go.mod`.
    pub fn governing_file(&self) -> Option<&ModFile> {
        self.files().next()
    }

    /// `go.work` first, since its replacements win, then each `go.mod`.
    pub fn files(&self) -> impl Iterator<Item = &ModFile> {
        self.work.iter().chain(self.modules.iter().map(|main| &main.file))
    }

    pub fn is_main(&self, path: &str) -> bool {
        self.modules.iter().any(|main| main.file.module == path)
    }

    pub fn excludes(&self, module: &Module) -> bool {
        self.files().any(|file| file.excludes.contains(module))
    }

    /// Where `module` comes from once replacements apply.
    pub fn source_of(&self, module: &Module) -> Result<Source, NotFound> {
        let replacement = self.replacement(&module.path, Some(&module.version))?;
        Ok(replacement.cloned().unwrap_or_else(|| Source::Cache(module.clone())))
    }

    /// What replaces a version of a module, or with `None`, all its versions.
    pub fn replacement(
        &self,
        path: &str,
        version: Option<&str>,
    ) -> Result<Option<&Source>, NotFound> {
        if version.is_none() && self.is_main(path) {
            return Ok(None);
        }
        if let Some(replace) = self.work.as_ref().and_then(|it| it.replacement(path, version)) {
            return Ok(Some(&replace.with));
        }
        // Go lets a later module's line for all versions win, but not one for this version.
        let mut found: Option<&Source> = None;
        for replace in self.modules.iter().filter_map(|it| it.file.replacement(path, version)) {
            if replace.version.is_some() && found.is_some_and(|other| *other != replace.with) {
                return Err(NotFound::ConflictingReplacements(path.into()));
            }
            found = Some(&replace.with);
        }
        Ok(found)
    }

    /// The folders of the workspace, of its modules and of their replacements.
    pub fn folders(&self, cache: &ModuleCache, fs: &dyn FileSystem) -> Vec<FolderAlias> {
        let replaces = self.files().flat_map(|file| &file.replaces);
        let replacing = replaces.filter_map(|replace| match &replace.with {
            Source::Folder(dir) => Some(dir),
            Source::Cache(_) => None,
        });
        let others: BTreeSet<_> = replacing.chain(self.work.iter().map(|it| &it.dir)).collect();
        let mains = self.modules.iter();
        let mains =
            mains.map(|it| FolderAlias { written: it.file.dir.clone(), real: it.dir.clone() });
        let alias = |dir: &PathBuf| {
            let real = cache.folder(&Source::Folder(dir.clone()), fs);
            FolderAlias { written: dir.clone(), real: real.unwrap_or_else(|| dir.clone()) }
        };
        mains.chain(others.into_iter().map(alias)).collect()
    }

    /// Go refuses a workspace that has a module twice, that is for an older release than one of
    /// them, or that replaces one outright.
    fn check_uses(&self) -> Result<(), LoadError> {
        let Some(work) = &self.work else { return Ok(()) };
        let mut seen = HashSet::default();
        for ((line, _), main) in work.uses.iter().zip(&self.modules) {
            if !seen.insert(&main.file.module) {
                let message = format!("module {} is in the workspace twice", main.file.module);
                return Err(work.error(*line, message));
            }
            // A `go` line has been a requirement since Go 1.21.
            if let Some(go) = main.file.go.filter(|&go| go >= GoVersion::language(21))
                && Some(go) > work.go
            {
                let module = &main.file.module;
                let message = format!("{module} needs go {go} in go.work; run `go work use`");
                return Err(work.error(*line, message));
            }
        }
        match work.replaces.iter().find(|it| it.version.is_none() && seen.contains(&it.path)) {
            Some(Replace { line, path, .. }) => {
                let message = format!("{path} is in the workspace; replace only a version of it");
                Err(work.error(*line, message))
            }
            None => Ok(()),
        }
    }

    /// Go refuses two replacements of one thing, unless they are in `go.mod` files that `go.work`
    /// overrules.
    fn check_replacements(&self) -> Result<(), LoadError> {
        let mut in_workspace = HashMap::default();
        for file in self.files() {
            let mut in_file = HashMap::default();
            for Replace { line, path, version, with } in &file.replaces {
                if *in_file.entry((path, version)).or_insert(with) != with {
                    let message = format!("an earlier line replaces {path} differently");
                    return Err(file.error(*line, message));
                }
                let overruled =
                    self.work.iter().flat_map(|it| &it.replaces).any(|it| it.path == *path);
                if !overruled && *in_workspace.entry((path, version)).or_insert(with) != with {
                    return Err(file.error(*line, conflicting_replacements(path)));
                }
            }
        }
        Ok(())
    }
}
