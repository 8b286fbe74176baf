//! What a load learns from `go` and from the file system before it reads any Go file. It holds
//! until one of those answers changes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::changes::{Changes, Staleness};
use super::config::Config;
use super::error::LoadError;
use super::files::Files;
use super::finder::Finder;
use super::folders::{Folders, is_go_file};
use super::main_modules;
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
    /// The Go installation and the module cache, which nobody edits.
    pub fixed: Vec<PathBuf>,
    /// The same trees, whole and free of links, in which no modules are sought.
    pub foreign: Vec<PathBuf>,
}

impl Setup {
    /// Also gives the finder of the working folder's modules.
    pub fn new(config: &Config, fs: Arc<dyn FileSystem>) -> Result<(Setup, Finder), LoadError> {
        let probes = Arc::new(Probes::new(fs));
        let dir = config.folder(&*probes)?;
        let mut toolchain = Toolchain::ask(config, &dir, &*probes)?;
        let mains = main_modules::find(&toolchain.settings, &dir, &*probes)?;
        if let Some(mains) = &mains {
            toolchain.upgrade_for(mains, config, &dir, &*probes)?;
        }
        let folders = Folders::new(probes.clone());
        let finder = Finder::new(&toolchain.settings, mains, dir.clone(), folders.clone());
        let cache = PathBuf::from(toolchain.settings.get("GOMODCACHE"));
        let goroot = finder.standard.as_deref().and_then(Path::parent).map(PathBuf::from);
        let foreign = goroot.into_iter().chain(probes.canonicalize(&cache)).collect();
        let fixed = finder.standard.iter().cloned().chain([cache]);
        let fixed = fixed.filter(|root| root.is_absolute() && !dir.starts_with(root)).collect();
        Ok((Setup { toolchain, folders, dir, probes, fixed, foreign }, finder))
    }

    /// A finder of the working folder's modules that has found nothing yet.
    pub fn finder(&self) -> Result<Finder, LoadError> {
        let settings = &self.toolchain.settings;
        let mains = main_modules::find(settings, &self.dir, self.folders.fs())?;
        Ok(Finder::new(settings, mains, self.dir.clone(), self.folders.clone()))
    }

    fn is_editable(&self, path: &Path) -> bool {
        !self.fixed.iter().any(|root| path.starts_with(root))
    }

    /// Brings the folders and `files` up to date, unless the setup itself is stale.
    pub fn refresh(&self, changes: &Changes, files: &mut Files) -> Staleness {
        let (dirs, paths) = match changes {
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
                dirs.sort_unstable();
                dirs.dedup();
                (dirs, Some(paths))
            }
        };
        let listings = dirs.iter().map(|dir| self.folders.refresh(dir)).max().unwrap_or_default();
        let is_wanted =
            |file: &Path| paths.is_none_or(|all| file.ancestors().any(|it| all.contains(it)));
        listings.max(files.refresh(dirs.iter().map(PathBuf::as_path), is_wanted))
    }
}
