//! What a load learns from `go` and from the file system before it reads any Go file. It holds
//! until one of those answers changes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;

use super::changes::{Changes, Staleness};
use super::config::Config;
use super::driver::Driver;
use super::driver_packages::DriverPackages;
use super::error::LoadError;
use super::files::Files;
use super::finder::Finder;
use super::folders::{Folders, is_go_file};
use super::main_modules::{self, MainModules};
use super::overlay::Overlay;
use super::probes::Probes;
use super::toolchain::Toolchain;
use crate::source::fs::FileSystem;

#[derive(Debug)]
pub(super) struct Setup {
    pub toolchain: Toolchain,
    pub folders: Folders,
    /// The working folder.
    dir: PathBuf,
    probes: Arc<Probes>,
    overlay: Overlay,
    /// The packages, if a driver gave them.
    pub driver: Option<Arc<DriverPackages>>,
    /// The Go installation and the module cache, which nobody edits.
    pub fixed: Vec<PathBuf>,
    /// The same trees, whole and free of links, in which no modules are sought.
    pub foreign: Vec<PathBuf>,
}

impl Setup {
    /// Also gives the finder of the working folder's modules.
    pub fn new(config: &Config, fs: Arc<dyn FileSystem>) -> Result<(Setup, Finder), LoadError> {
        let probes = Arc::new(Probes::new(fs.clone()));
        let dir = config.folder(&*probes)?;
        let toolchain = Toolchain::ask(config, &dir, &*probes)?;
        let shell_dir = toolchain.settings.shell_path(&dir, &*fs);
        let overlay = Overlay::read(config, &toolchain.settings, &shell_dir, (&*fs, &*probes))?;
        probes.switch_to(overlay.over(fs));
        let (folders, (fixed, foreign, driver)) =
            (Folders::new(probes.clone()), Default::default());
        let mut setup = Setup { toolchain, folders, dir, probes, overlay, driver, fixed, foreign };

        setup.ask_driver(config)?;
        let mains = setup.main_modules()?;
        if let Some(mains) = &mains {
            setup.toolchain.upgrade_for(mains, config, &setup.dir, &*setup.probes)?;
        }
        let finder = setup.finder_of(mains);
        let cache = PathBuf::from(setup.toolchain.settings.get("GOMODCACHE"));
        let fixed = finder.standard.iter().cloned().chain([cache]);
        setup.fixed = fixed.filter(|it| it.is_absolute() && !setup.dir.starts_with(it)).collect();
        setup.foreign = setup.foreign_trees();
        Ok((setup, finder))
    }

    fn foreign_trees(&self) -> Vec<PathBuf> {
        let settings = &self.toolchain.settings;
        let trees = settings.goroot.iter().cloned().chain([settings.get("GOMODCACHE").into()]);
        trees.filter_map(|tree| self.view().canonicalize(&tree).ok()).collect()
    }

    fn ask_driver(&mut self, config: &Config) -> Result<(), LoadError> {
        let view = self.view();
        let Some(driver) = Driver::find(config, &self.dir, &*self.probes) else { return Ok(()) };
        // Listed first, so that a file that comes while the driver runs is noticed.
        self.folders.walk(&driver.project, false, |path| !Path::new(path).ends_with("vendor"));
        let Some(response) = driver.ask(config, &self.toolchain.settings, &self.overlay, &*view)?
        else {
            return Ok(());
        };
        if !response.arch.is_empty() {
            self.toolchain.settings.use_architecture(&response.arch);
        }
        let roots_are_own = config.patterns.is_empty();
        let packages =
            DriverPackages::new(response, &driver, roots_are_own, &self.foreign_trees(), &*view);
        packages.build_files().for_each(|file| drop(self.probes.read(&file)));
        if packages.standard.is_some() {
            self.toolchain.notes.clear();
        }
        self.driver = Some(packages.into());
        Ok(())
    }

    fn main_modules(&self) -> Result<Option<MainModules>, LoadError> {
        match self.driver {
            Some(_) => Ok(None),
            None => main_modules::find(&self.toolchain.settings, &self.dir, &*self.probes),
        }
    }

    /// A finder of the working folder's modules that has found nothing yet.
    pub fn finder(&self) -> Result<Finder, LoadError> {
        Ok(self.finder_of(self.main_modules()?))
    }

    fn finder_of(&self, mains: Option<MainModules>) -> Finder {
        let finder =
            Finder::new(&self.toolchain.settings, mains, self.dir.clone(), self.folders.clone());
        self.driver.iter().cloned().fold(finder, Finder::with_driver)
    }

    /// The file system as it looks through the overlay.
    pub fn view(&self) -> Arc<dyn FileSystem> {
        self.probes.fs()
    }

    /// Lays the overlay on `fs` from now on. A refresh shows what that changes.
    pub fn switch_to(&self, fs: Arc<dyn FileSystem>) {
        self.probes.switch_to(self.overlay.over(fs));
    }

    /// The files of the overlay and of the build system.
    pub fn inputs(&self) -> impl Iterator<Item = PathBuf> {
        self.overlay.inputs().cloned().chain(self.driver.iter().flat_map(|it| it.build_files()))
    }

    fn is_editable(&self, path: &Path) -> bool {
        !self.fixed.iter().any(|root| path.starts_with(root))
    }

    /// Brings the folders and `files` up to date, unless the setup itself is stale.
    pub fn refresh(&self, changes: &Changes, files: &mut Files) -> Staleness {
        let (mut dirs, paths) = match changes {
            Changes::Everything => return Staleness::Settings,
            _ if self.probes.have_changed(|path| self.is_editable(path)) => {
                return Staleness::Settings;
            }
            Changes::Editable => (self.folders.known(|dir| self.is_editable(dir)), None),
            Changes::Paths(paths) => {
                // A folder that was never listed can still hold some that were.
                let may_be_folder = |path: &PathBuf| {
                    self.folders.is_known(path) || !path.file_name().is_some_and(is_go_file)
                };
                // A path in a new tree shows in the folder that the tree was put in.
                let around = |path: &PathBuf| {
                    path.ancestors()
                        .skip(1)
                        .find(|dir| self.folders.is_known(dir))
                        .map(PathBuf::from)
                };
                let mut dirs: Vec<_> = paths.iter().filter_map(around).collect();
                if paths.iter().any(may_be_folder) {
                    dirs.extend(
                        self.folders.known(|dir| dir.ancestors().any(|it| paths.contains(it))),
                    );
                }
                (dirs, Some(paths))
            }
        };
        let replaced: HashSet<_> = self.overlay.affected_by(paths).map(PathBuf::as_path).collect();
        dirs.extend(replaced.iter().filter_map(|it| Some(it.parent()?.into())));
        dirs.sort_unstable();
        dirs.dedup();
        let listings = dirs.iter().map(|dir| self.folders.refresh(dir)).max().unwrap_or_default();
        let is_wanted = |file: &Path| {
            paths.is_none_or(|all| file.ancestors().any(|it| all.contains(it)))
                || replaced.contains(file)
        };
        match listings.max(files.refresh(dirs.iter().map(PathBuf::as_path), is_wanted)) {
            // Only the driver knows which files make up a package, and where imports lead.
            stale if stale >= Staleness::Files && self.driver.is_some() => Staleness::Settings,
            stale => stale,
        }
    }
}
