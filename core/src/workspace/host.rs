//! Keeps a project loaded while its files change.

use std::sync::Arc;

use super::{Needs, Snapshot};
use crate::source::fs::FileSystem;
use crate::source::{Changes, Config, LoadError, Loader, Program, Progress, Staleness, Watch};

/// A Go project that changes. It keeps each file's parse and each package's declarations, so an
/// update costs about as much as what changed.
#[derive(Debug)]
pub struct Workspace {
    loader: Loader,
    /// What the last load gave, unless it failed.
    program: Option<Arc<Program>>,
}

impl Workspace {
    /// A workspace that has read nothing yet.
    pub fn new(config: Config) -> Workspace {
        Workspace { loader: Loader::new(config), program: None }
    }

    /// A workspace that reads from `fs` in place of the disk.
    pub fn with_file_system(config: Config, fs: Arc<dyn FileSystem>) -> Workspace {
        Workspace { loader: Loader::with_file_system(config, fs), program: None }
    }

    /// A counter that another thread can read during a load.
    pub fn progress(&self) -> Progress {
        self.loader.progress()
    }

    /// What to watch so as to know when the last load is out of date. This lists folders anew.
    pub fn watch(&self) -> Watch {
        self.loader.watch()
    }

    /// The project as it is now, with nothing cached.
    pub fn load(&mut self) -> Result<Snapshot, LoadError> {
        self.loader.refresh(&Changes::Everything);
        self.relink().map(Snapshot::from)
    }

    /// As much of the project as `needs` asks for, and the packages that it names.
    pub fn load_for(&mut self, needs: &Needs<'_>) -> Result<Snapshot, LoadError> {
        self.loader.config_mut().also = needs.import_paths();
        // Only the patterns say whose test files count.
        if needs.may_be_met_by_named_packages()
            && !self.loader.config_mut().tests
            && let Some(named) = self.loader.load_named()?.map(Snapshot::from)
            && needs.are_met_by(&named)
        {
            return Ok(named);
        }
        self.load()
    }

    /// The project after `changes`, or `None` if they change no answer. The new snapshot takes
    /// over each cache of `earlier` that is still right.
    pub fn update(
        &mut self,
        earlier: &Snapshot,
        changes: &Changes,
    ) -> Result<Option<Snapshot>, LoadError> {
        let program = match (self.loader.refresh(changes), &mut self.program) {
            (Staleness::Current, Some(_)) => return Ok(None),
            (Staleness::Positions, Some(program)) => {
                *program = Arc::new(self.loader.reposition(program));
                program.clone()
            }
            _ => self.relink()?,
        };
        Ok(Some(Snapshot { primary: earlier.primary.succeeded_by(program) }))
    }

    fn relink(&mut self) -> Result<Arc<Program>, LoadError> {
        let earlier = self.program.take();
        let program = Arc::new(self.loader.load_primary(earlier.as_deref())?);
        self.loader.forget_unused();
        Ok(self.program.insert(program).clone())
    }
}
