//! Finds the packages that `go list -deps` would, and reads their files.
//!
//! A load asks `go` for its settings (`toolchain`), reads `go.mod` or `go.work` (`main_modules`),
//! turns patterns into packages (`search`), and follows their imports (`crawl`, `finder`).
//! Nothing is downloaded, and nothing is written.

mod config;
mod constraint;
mod crawl;
mod dependencies;
mod error;
mod files;
mod finder;
mod folders;
mod go_command;
mod gopath;
mod location;
mod main_modules;
mod mentions;
mod mod_file;
mod module_cache;
mod modules;
mod paths;
mod pattern;
mod platforms;
mod project;
mod roots;
mod search;
mod selection;
mod settings;
mod toolchain;
mod vendor;
mod version;
mod watch;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

pub use config::Config;
pub use error::LoadError;
pub use files::Progress;
pub use pattern::Pattern;
pub use project::Project;
pub use watch::Watch;

use super::fs::{Disk, FileSystem};
use super::input::Sources;
use super::{Diagnostic, Program};
use crawl::{Crawler, Reach};
use files::Files;
use finder::Finder;
use roots::Roots;
use toolchain::Toolchain;
use watch::Scope;

/// Resolving is sequential, so more readers than this add memory and little speed.
const MAX_WORKERS: usize = 8;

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
        Loader { config, files: Files::new(fs.clone()), fs, scope: Scope::default() }
    }

    /// Reads the packages that the patterns match, those of [`Config::also`], and all that they
    /// import, as they are on disk now.
    pub fn load(&mut self) -> Result<Program, LoadError> {
        let sources =
            with_workers(|| self.read()).inspect_err(|error| self.scope.add_culprit(error))?;
        Ok(Program::new(sources))
    }

    /// Reads only the packages of [`Config::also`] and what their declarations depend on. Gives
    /// `None` if there are none, or one is not the import path of a package: such a name needs
    /// [`Loader::load`].
    pub fn load_named(&mut self) -> Result<Option<Program>, LoadError> {
        if self.config.also.is_empty() {
            return Ok(None);
        }
        Ok(with_workers(|| self.read_named())?.map(Program::new))
    }

    /// The import path and the files of each package that [`Loader::load`] would read.
    pub fn list(&mut self) -> Result<BTreeMap<String, Vec<PathBuf>>, LoadError> {
        let packages = with_workers(|| self.read())?.packages.into_iter().map(|package| {
            (package.path, package.files.into_iter().map(|file| file.path).collect())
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

    fn read(&mut self) -> Result<Sources, LoadError> {
        let (mut toolchain, finder) = self.prepare()?;
        let sources = finder.with_settled_versions(|| {
            let mut roots = Roots::matching(&finder, &self.config)?;
            roots.add_named(&finder, &self.config);
            self.crawl(&mut toolchain, &finder, roots, Reach::Build)
        })?;
        self.scope = Scope::new(&finder, &sources);
        Ok(sources)
    }

    fn read_named(&mut self) -> Result<Option<Sources>, LoadError> {
        let (mut toolchain, finder) = self.prepare()?;
        finder.with_settled_versions(|| {
            roots::check_patterns(&finder, &self.config)?;
            let mut roots = Roots::default();
            if !roots.add_named(&finder, &self.config) {
                return Ok(None);
            }
            self.crawl(&mut toolchain, &finder, roots, Reach::Declarations).map(Some)
        })
    }

    fn prepare(&self) -> Result<(Toolchain, Finder), LoadError> {
        let fs = &*self.fs;
        let dir = self.config.folder(fs)?;
        let mut toolchain = Toolchain::ask(&self.config, &dir, fs)?;
        let mains = main_modules::find(&toolchain.settings, &dir, fs)?;
        if let Some(mains) = &mains {
            toolchain.upgrade_for(mains, &self.config, &dir, fs)?;
        }
        let finder = Finder::new(&toolchain.settings, mains, dir, self.fs.clone());
        Ok((toolchain, finder))
    }

    fn crawl(
        &mut self,
        toolchain: &mut Toolchain,
        finder: &Finder,
        mut roots: Roots,
        reach: Reach,
    ) -> Result<Sources, LoadError> {
        let target = toolchain.settings.target(&*self.fs)?;
        let tags = toolchain.tags(&self.config)?;
        self.files.begin(&tags);
        let mut crawler = Crawler { finder, tags: &tags, files: &mut self.files };
        roots.close_all(&mut crawler, self.config.tests);
        let crawled = crawler.crawl(roots.requests(), reach);
        self.files.end();
        roots.check_matched(&crawled)?;

        let mut diagnostics = toolchain.notes.clone();
        if toolchain.settings.flag("overlay").is_some_and(|file| !file.is_empty()) {
            diagnostics.push(Diagnostic::problem(
                "-overlay in GOFLAGS is not supported; files are read as they are on disk",
            ));
        }
        diagnostics.extend(finder.diagnostics());
        diagnostics.extend(roots.diagnostics);
        Ok(Sources { target, project: Project::new(finder), packages: crawled.link(), diagnostics })
    }
}

/// Runs `work` on threads that end with it, so that their buffers do not outlive a load.
fn with_workers<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let count = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_WORKERS);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count);
    let done = pool.build_scoped(|thread| thread.run(), |pool| pool.install(work));
    done.expect("the system can start a few threads")
}
