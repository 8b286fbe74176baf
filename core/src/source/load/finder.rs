//! Maps import paths to folders and back, in whichever mode Go is in.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::driver_packages::DriverPackages;
use super::error::NotFound;
use super::folders::Folders;
use super::gopath::Gopath;
use super::location::Location;
use super::main_modules::{MainModule, MainModules};
use super::module_group::ModuleGroup;
use super::modules::Modules;
use super::paths::{FolderAlias, clean_join, join_path, relative_path, strip_path};
use super::pattern::{is_relative, looks_standard};
use super::settings::Settings;
use crate::source::Diagnostic;
use crate::types::Origin;

#[derive(Debug)]
pub(super) enum Mode {
    Modules(Box<Modules>),
    Gopath(Gopath),
    /// Modules other than the working folder's, which no pattern is matched against.
    Group(ModuleGroup),
    /// A build system has matched the patterns, and followed the imports.
    Driver(Arc<DriverPackages>),
}

impl Mode {
    /// Each way of selecting modules that it has.
    pub fn modules(&self) -> &[Modules] {
        match self {
            Mode::Modules(modules) => std::slice::from_ref(modules),
            Mode::Group(group) => &group.members,
            Mode::Gopath(_) | Mode::Driver(_) => &[],
        }
    }

    pub fn main_modules(&self) -> impl Iterator<Item = &MainModule> {
        self.modules().iter().flat_map(|it| &it.mains.modules)
    }
}

#[derive(Debug)]
pub(super) struct Finder {
    /// The working folder.
    pub dir: PathBuf,
    /// The same as the shell names it, which is where Go starts relative paths.
    pub shell_dir: PathBuf,
    /// Other names of folders, which go through links.
    pub aliases: Vec<FolderAlias>,
    /// `GOROOT/src`, free of links.
    pub standard: Option<PathBuf>,
    pub cgo: bool,
    pub mode: Mode,
    pub folders: Folders,
}

impl Finder {
    pub fn new(
        settings: &Settings,
        mains: Option<MainModules>,
        dir: PathBuf,
        folders: Folders,
    ) -> Finder {
        let fs = folders.fs.clone();
        let shell_dir = settings.shell_path(&dir, &*fs);
        let named = settings.named_folders.iter().filter(|dir| dir.is_absolute());
        let mut aliases: Vec<_> = named.map(|dir| FolderAlias::of(dir, &*fs)).collect();
        let (dir, mode) = match mains {
            Some(mains) => {
                let modules = Modules::new(mains, settings, fs.clone());
                aliases.extend_from_slice(&modules.aliases);
                (modules.real_folder(shell_dir.clone()), Mode::Modules(Box::new(modules)))
            }
            // A project that is linked into GOPATH is named by the way the shell came to it.
            None => {
                let gopath = Gopath::new(settings.get("GOPATH"), &shell_dir, &*fs);
                (shell_dir.clone(), Mode::Gopath(gopath))
            }
        };
        aliases.retain(|alias| alias.written != alias.real);
        let standard =
            settings.goroot.as_ref().and_then(|root| fs.canonicalize(&root.join("src")).ok());
        Finder { dir, shell_dir, aliases, standard, cgo: settings.cgo(), mode, folders }
    }

    /// The same, for the packages of a driver.
    pub fn with_driver(self, packages: Arc<DriverPackages>) -> Finder {
        let standard = packages.standard.clone().or(self.standard);
        Finder { standard, mode: Mode::Driver(packages), ..self }
    }

    /// A standard package, with the files that a driver has chosen of it, if one has.
    pub fn as_driver_has(&self, location: Location) -> Location {
        let Mode::Driver(packages) = &self.mode else { return location };
        packages.import(&location.path, None).and_then(Result::ok).unwrap_or(location)
    }

    /// Whether a file that imports `"C"` counts where it is listed. A driver has decided that.
    pub fn cgo_of_lists(&self) -> bool {
        self.cgo || matches!(self.mode, Mode::Driver(_))
    }

    /// The finder of other modules of the repository, as if from the folder of the first.
    pub fn for_other(&self, mode: Mode) -> Finder {
        let governing = mode.modules().iter().find_map(|it| it.mains.governing_file());
        let dir = governing.map_or(&self.dir, |file| &file.dir).clone();
        Finder {
            shell_dir: dir.clone(),
            dir,
            aliases: Vec::new(),
            standard: self.standard.clone(),
            cgo: self.cgo,
            mode,
            folders: self.folders.clone(),
        }
    }

    /// The package that `path` means in the package `from`, or on the command line.
    pub fn import(&self, path: &str, from: Option<&Location>) -> Result<Location, NotFound> {
        // The rest of the standard library has its own `vendor` folder, whatever else is listed.
        if let Mode::Driver(packages) = &self.mode
            && from.is_none_or(|from| from.listed.is_some())
            && let Some(found) = packages.import(path, from)
        {
            return found;
        }
        if is_relative(path) {
            return match (&self.mode, from) {
                (Mode::Gopath(gopath), Some(from)) => {
                    gopath.relative_import(path, from, &self.folders)
                }
                _ => Err(NotFound::Relative),
            };
        }
        if path.split('/').any(|element| matches!(element, "" | "." | "..")) || path.contains('\\')
        {
            return Err(NotFound::Malformed);
        }
        let vendored = match (&self.mode, from) {
            (_, Some(from)) if from.origin == Origin::Standard => {
                self.vendored_in_standard(path, from)
            }
            (Mode::Gopath(gopath), Some(from)) => gopath.vendored(path, from, &self.folders),
            _ => None,
        };
        if let Some(found) = vendored.or_else(|| self.in_standard(path)) {
            return Ok(found);
        }
        let found = match &self.mode {
            Mode::Modules(modules) => modules.import(path, &self.folders),
            Mode::Gopath(gopath) => gopath.import(path, from, &self.folders),
            Mode::Group(group) => group.import(path, from, &self.folders),
            Mode::Driver(_) => Err(NotFound::NotListed),
        };
        found.map_err(|error| self.blame_standard(path, error))
    }

    /// The package in the folder `dir`.
    pub fn locate(&self, dir: &Path) -> Result<Location, NotFound> {
        if let Some(path) = self.standard.as_ref().and_then(|root| relative_path(root, dir)) {
            return Ok(Location::new(path, dir, Origin::Standard));
        }
        match &self.mode {
            Mode::Modules(modules) => modules.locate(dir, &self.folders),
            Mode::Gopath(gopath) => Ok(gopath.locate(dir)),
            Mode::Group(_) | Mode::Driver(_) => Err(NotFound::OutsideModule(dir.into())),
        }
    }

    /// The folder that a pattern names. Links are kept if they lie within a module.
    pub fn real_folder(&self, written: &Path) -> PathBuf {
        let dir = clean_join(&self.shell_dir, written);
        match &self.mode {
            Mode::Modules(modules) => modules.real_folder(dir),
            _ => dir,
        }
    }

    /// Takes the versions that tidying would, if the packages found so far show that `go.mod` is
    /// untidy. Says whether it did, so that they must be found again.
    pub fn tidy(&self) -> bool {
        matches!(&self.mode, Mode::Modules(modules) if modules.tidy())
    }

    /// What is wrong with the module setup, as far as it was looked into.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.mode.modules().iter().flat_map(Modules::diagnostics).collect()
    }

    fn in_standard(&self, path: &str) -> Option<Location> {
        let dir = self.standard.as_ref().filter(|_| looks_standard(path))?.join(path);
        self.folders
            .has_package(&dir)
            .then(|| self.as_driver_has(Location::new(path, dir, Origin::Standard)))
    }

    fn vendored_in_standard(&self, path: &str, from: &Location) -> Option<Location> {
        if looks_standard(path) {
            return None;
        }
        let vendor = if strip_path(&from.path, "cmd").is_some() { "cmd/vendor" } else { "vendor" };
        self.in_standard(&join_path(vendor, path))
    }

    /// A path without a domain that nothing provides was most likely meant to be standard.
    fn blame_standard(&self, path: &str, error: NotFound) -> NotFound {
        use NotFound::{NoModule, NotInGopath, NotRequired, NotVendored};
        match (&error, &self.standard) {
            _ if !looks_standard(path) => error,
            (NoModule | NotInGopath | NotRequired(_) | NotVendored(_), None) => NotFound::NoGo,
            (NoModule | NotRequired(_) | NotVendored(_), Some(root)) => {
                NotFound::NotStandard(root.clone())
            }
            _ => error,
        }
    }
}
