//! The user's own modules: the one of the nearest `go.mod`, or those of a `go.work`.

use std::path::{Path, PathBuf};

use super::error::LoadError;
use super::mod_file::{ModFile, Replace, Source};
use super::paths::clean_join;
use super::settings::Settings;
use super::version::Module;
use crate::source::fs::FileSystem;

/// The main modules. There are none outside any module.
#[derive(Debug, Default)]
pub(super) struct MainModules {
    pub work: Option<ModFile>,
    pub modules: Vec<MainModule>,
}

#[derive(Debug)]
pub(super) struct MainModule {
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
    let work_file = match settings.get("GOWORK") {
        "off" => None,
        "" | "auto" => nearest(dir, "go.work", fs).map(|root| root.join("go.work")),
        path => Some(clean_join(dir, path)),
    };
    if let Some(path) = work_file {
        let work = ModFile::read(&path, path.parent().unwrap_or(dir), fs)?;
        let modules = work.uses.iter().map(|root| MainModule::read(root, &root.join("go.mod"), fs));
        return Ok(Some(MainModules {
            modules: modules.collect::<Result<_, _>>()?,
            work: Some(work),
        }));
    }
    // Go disregards a go.mod that lies directly in the system's temporary folder.
    let Some(root) = nearest(dir, "go.mod", fs).filter(|root| *root != std::env::temp_dir()) else {
        return Ok((mode != "auto").then(MainModules::default));
    };
    let path = settings.flag("modfile").map_or(root.join("go.mod"), |path| clean_join(dir, path));
    Ok(Some(MainModules { work: None, modules: vec![MainModule::read(root, &path, fs)?] }))
}

/// The nearest folder at or above `dir` that has the file `name`.
pub(super) fn nearest<'a>(dir: &'a Path, name: &str, fs: &dyn FileSystem) -> Option<&'a Path> {
    dir.ancestors().find(|folder| fs.is_file(&folder.join(name)))
}

impl MainModule {
    fn read(dir: &Path, path: &Path, fs: &dyn FileSystem) -> Result<MainModule, LoadError> {
        let file = ModFile::read(path, dir, fs)?;
        if file.module.is_empty() {
            let message = "no module directive; add one, such as `module example.com/m`".into();
            return Err(LoadError::ModFile { path: path.into(), line: 1, message });
        }
        Ok(MainModule { dir: fs.canonicalize(dir).unwrap_or_else(|_| dir.into()), file })
    }
}

impl MainModules {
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

    /// Where `module` comes from once replacements apply. One for its very version wins.
    pub fn source_of(&self, module: &Module) -> Source {
        let replacement = self.files().find_map(|file| {
            let of_path =
                || file.replaces.iter().rev().filter(|replace| replace.path == module.path);
            let exact = |replace: &&Replace| replace.version.as_ref() == Some(&module.version);
            of_path().find(exact).or_else(|| of_path().find(|replace| replace.version.is_none()))
        });
        replacement.map_or_else(|| Source::Cache(module.clone()), |replace| replace.with.clone())
    }
}
