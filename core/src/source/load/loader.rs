//! Reads programs, and keeps what a later load can use again.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::changes::{Changes, Staleness};
use super::config::Config;
use super::error::LoadError;
use super::files::{Files, Progress};
use super::module_set::{Extent, ModuleSet};
use super::package_folder::PackagePool;
use super::setup::Setup;
use super::watch::{Scope, Watch};
use crate::source::fs::{Disk, FileSystem};
use crate::source::input::Sources;
use crate::source::resolve::LinkCache;
use crate::source::{Diagnostic, Program};

/// Linking is sequential, so more readers than this add memory and little speed.
const MAX_WORKERS: usize = 8;

/// Edits leave ids behind that nothing uses. Past twice the first number and this many more,
/// everything is linked afresh.
const SPARE_IDS: usize = 50_000;

/// Reads a program from disk, as often as asked. It keeps the parse of each file, so a later
/// load parses only what changed; drop the loader to free them.
///
/// ```no_run
/// use itab_core::source::{Config, Loader};
///
/// let config = Config { patterns: vec!["net/http".into()], ..Config::default() };
/// let program = Loader::new(config).load()?;
/// assert!(program.diagnostics().is_empty());
/// # Ok::<(), itab_core::source::LoadError>(())
/// ```
#[derive(Debug)]
pub struct Loader {
    config: Config,
    fs: Arc<dyn FileSystem>,
    files: Files,
    pool: PackagePool,
    links: LinkCache,
    /// How many ids the first load with these `links` needed.
    first_ids: Option<usize>,
    setup: Option<Setup>,
    modules: Option<ModuleSet>,
    scope: Scope,
}

impl Loader {
    /// A loader that has read nothing yet.
    pub fn new(config: Config) -> Loader {
        Loader::with_file_system(config, Arc::new(Disk))
    }

    /// A loader that reads from `fs` in place of the disk. The `go` command, which gives the
    /// settings, still runs from the disk.
    pub fn with_file_system(config: Config, fs: Arc<dyn FileSystem>) -> Loader {
        let (pool, links, first_ids, setup, modules, scope) = Default::default();
        let files = Files::new(fs.clone());
        Loader { config, fs, files, pool, links, first_ids, setup, modules, scope }
    }

    /// Reads the packages that the patterns match, those of [`Config::also`], and all that they
    /// import, as they are on disk now.
    pub fn load(&mut self) -> Result<Program, LoadError> {
        self.refresh(&Changes::Everything);
        let program = self.load_primary(None)?;
        self.forget_unused();
        Ok(program)
    }

    /// Reads only the packages of [`Config::also`] and what their declarations depend on. Gives
    /// `None` if there are none, or one is not the import path of a package: such a name needs
    /// [`Loader::load`].
    pub fn load_named(&mut self) -> Result<Option<Program>, LoadError> {
        if self.config.also.is_empty() {
            return Ok(None);
        }
        self.refresh(&Changes::Everything);
        Ok(self.read(Extent::Named)?.map(|sources| self.link(sources, None)))
    }

    /// The import path and the files of each package that [`Loader::load`] would read.
    pub fn list(&mut self) -> Result<BTreeMap<String, Vec<PathBuf>>, LoadError> {
        self.refresh(&Changes::Everything);
        let sources = self.read(Extent::Patterns)?.unwrap_or_default();
        self.forget_unused();
        let packages = sources.packages().map(|package| {
            (package.path.clone(), package.files.iter().map(|it| it.path.to_path_buf()).collect())
        });
        Ok(packages.collect())
    }

    /// A counter that another thread can read while this loader works.
    pub fn progress(&self) -> Progress {
        self.files.progress()
    }

    /// What to watch so as to know when the last load is out of date. This lists folders anew,
    /// so call it after every load, failed ones too.
    pub fn watch(&self) -> Watch {
        with_workers(|| self.scope.watch(&self.config.dir, self.fs.clone()))
    }

    pub(crate) fn config_mut(&mut self) -> &mut Config {
        &mut self.config
    }

    /// Forgets whatever `changes` have made stale, and says how much that is.
    pub(crate) fn refresh(&mut self, changes: &Changes) -> Staleness {
        let mut staleness = match &self.setup {
            Some(setup) => setup.refresh(changes, &mut self.files),
            None => Staleness::Settings,
        };
        let ids = self.links.ids().len();
        if staleness >= Staleness::Files
            && self.first_ids.is_some_and(|it| ids > 2 * it + SPARE_IDS)
        {
            (self.pool, self.links, self.first_ids) = Default::default();
            staleness = staleness.max(Staleness::Packages);
        }
        if staleness == Staleness::Files && self.modules.iter().any(ModuleSet::depends_on_imports) {
            staleness = Staleness::Packages;
        }
        if staleness >= Staleness::Packages {
            self.modules = None;
        }
        if staleness == Staleness::Settings {
            self.setup = None;
            self.files.suspect_all();
        }
        staleness
    }

    /// `program`, with the positions that its files have now.
    pub(crate) fn reposition(&self, program: &Program) -> Program {
        program.with_positions(self.files.moved())
    }

    /// Like [`Loader::load`], from what was known at the last [`Loader::refresh`].
    pub(crate) fn load_primary(&mut self, earlier: Option<&Program>) -> Result<Program, LoadError> {
        let sources = self.read(Extent::Patterns)?.unwrap_or_default();
        Ok(self.link(sources, earlier))
    }

    /// Frees what no load has used since the last call.
    pub(crate) fn forget_unused(&mut self) {
        self.files.forget_unused();
        self.links.forget_unused();
        self.modules.iter_mut().for_each(|modules| modules.graph.forget_unused());
        self.first_ids.get_or_insert(self.links.ids().len());
    }

    fn link(&mut self, sources: Sources, earlier: Option<&Program>) -> Program {
        let project = self.modules.as_ref().map(|it| it.project.clone()).unwrap_or_default();
        let program = Program::link(sources, project, &mut self.links, earlier);
        self.reposition(&program)
    }

    fn read(&mut self, extent: Extent) -> Result<Option<Sources>, LoadError> {
        with_workers(|| self.try_read(extent)).inspect_err(|error| {
            self.scope.add_culprit(error);
            // What made it fail may not be among the things that a refresh looks at.
            (self.setup, self.modules) = (None, None);
        })
    }

    fn try_read(&mut self, extent: Extent) -> Result<Option<Sources>, LoadError> {
        let Loader { config, files, pool, .. } = self;
        let (mut setup, finder) = match self.setup.take() {
            Some(setup) => (setup, None),
            None => {
                Setup::new(config, self.fs.clone()).map(|(setup, finder)| (setup, Some(finder)))?
            }
        };
        let known = self.modules.take().filter(|modules| modules.extent == extent);
        let modules = match known {
            Some(modules) => Some(modules),
            None => {
                let finder = finder.map_or_else(|| setup.finder(), Ok)?;
                ModuleSet::new(
                    finder,
                    &setup.toolchain.settings,
                    config,
                    extent,
                    self.links.ids().clone(),
                )?
            }
        };
        let target = setup.toolchain.settings.target(&*self.fs)?;
        let tags = setup.toolchain.tags(config)?;
        let setup = self.setup.insert(setup);
        let Some(modules) = modules else { return Ok(None) };
        let modules = self.modules.insert(modules);
        let mut sources = modules.read(config, &tags, files, pool)?;
        sources.target = target;
        sources.diagnostics.extend_from_slice(&setup.toolchain.notes);
        if setup.toolchain.settings.flag("overlay").is_some_and(|file| !file.is_empty()) {
            sources.diagnostics.push(Diagnostic::problem(
                "-overlay in GOFLAGS is not supported; files are read as they are on disk",
            ));
        }
        self.scope = Scope::new(&modules.graph.finder, &sources);
        Ok(Some(sources))
    }
}

/// Runs `work` on threads that end with it, so that their buffers do not outlive a load.
fn with_workers<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let count = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_WORKERS);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count);
    let done = pool.build_scoped(|thread| thread.run(), |pool| pool.install(work));
    done.expect("the system can start a few threads")
}
