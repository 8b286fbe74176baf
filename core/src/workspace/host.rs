//! Keeps a project loaded while its files change.

use std::sync::Arc;

use super::binary_file::BinaryFile;
use super::build_kind::BuildKind;
use super::plan::{self, Loaded};
use super::variations::Platform;
use super::{Needs, Snapshot};
use crate::source::fs::{Disk, FileSystem};
use crate::source::{
    Changes, Config, Extent, LoadError, Loader, Progress, Staleness, Watch, with_workers,
};

/// A Go project that changes. It keeps each file's parse and each package's declarations, so an
/// update costs about as much as what changed.
#[derive(Debug)]
pub struct Workspace {
    loader: Loader,
    /// What the last load gave; nothing if it failed.
    builds: Vec<Loaded>,
    /// The builds of the snapshot that a load is to be compared with, which it tries too.
    compared: Vec<BuildKind>,
    /// What is read in place of source.
    binary: Option<BinaryFile>,
}

impl Workspace {
    /// A workspace that has read nothing yet.
    pub fn new(config: Config) -> Workspace {
        Workspace::with_file_system(config, Arc::new(Disk))
    }

    /// A workspace that keeps no more of each file than an answer with these `needs` looks at.
    pub fn for_one_answer(config: Config, needs: &Needs<'_>) -> Workspace {
        Workspace::new(Config { declarations_only: needs.are_declarations_enough(), ..config })
    }

    /// A workspace that reads from `fs` in place of the disk.
    pub fn with_file_system(mut config: Config, fs: Arc<dyn FileSystem>) -> Workspace {
        if let Some(Platform { os, arch }) = config.platforms.first().map(|it| Platform::parse(it))
        {
            config.env.push(("GOOS".into(), os));
            config.env.extend(arch.map(|arch| ("GOARCH".into(), arch)));
        }
        // The repository's tests are read by default, and by their own rules.
        config.tests &= !config.patterns.is_empty();
        let binary = config.binary.as_ref().map(|path| BinaryFile::new(config.dir.join(path)));
        let loader = Loader::with_file_system(config, fs);
        Workspace { loader, binary, builds: Vec::new(), compared: Vec::new() }
    }

    /// A counter that another thread can read during a load.
    pub fn progress(&self) -> Progress {
        self.loader.progress()
    }

    /// What to watch so as to know when the snapshots are out of date, or `None` if the last that
    /// this gave still holds. Call it after every load and update, whatever they gave.
    pub fn new_watch(&mut self) -> Option<Watch> {
        self.binary.as_mut().map_or_else(|| self.loader.new_watch(), BinaryFile::new_watch)
    }

    /// The project as it is now, with nothing cached.
    pub fn load(&mut self) -> Result<Snapshot, LoadError> {
        if let Some(binary) = &mut self.binary {
            return Ok(Snapshot::new(&[binary.load()?], None));
        }
        self.loader.refresh(&Changes::Everything);
        self.relink(self.whole())?;
        Ok(Snapshot::new(&self.builds, None))
    }

    /// As much of the project as `needs` asks for, and the packages that it names.
    pub fn load_for(&mut self, needs: &Needs<'_>) -> Result<Snapshot, LoadError> {
        if self.binary.is_some() {
            return self.load();
        }
        self.loader.config_mut().also = needs.import_paths();
        // Only the patterns say whose test files count.
        let config = self.loader.config();
        if needs.may_be_met_by_named_packages() && !config.tests && !config.also.is_empty() {
            self.loader.refresh(&Changes::Everything);
            self.relink(Extent::Named)?;
            // The next update starts afresh, since this is only a part of the project.
            let builds = std::mem::take(&mut self.builds);
            let named = (!builds.is_empty()).then(|| Snapshot::new(&builds, None));
            if let Some(named) = named.filter(|named| needs.are_met_by(named)) {
                return Ok(named);
            }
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
        if let Some(binary) = &mut self.binary {
            return Ok(binary.reload()?.map(|loaded| earlier.succeeded_by(&[loaded])));
        }
        match self.loader.refresh(changes) {
            _ if self.builds.is_empty() => self.relink(self.whole())?,
            Staleness::Current => return Ok(None),
            Staleness::Positions => {
                for Loaded { program, .. } in &mut self.builds {
                    *program = Arc::new(self.loader.reposition(program));
                }
            }
            _ => self.relink(self.whole())?,
        }
        Ok(Some(earlier.succeeded_by(&self.builds)))
    }

    pub(super) fn loader(&self) -> &Loader {
        &self.loader
    }

    /// The project as `fs` shows it, which differs only where the user can edit.
    pub(super) fn load_from(
        &mut self,
        fs: Arc<dyn FileSystem>,
        earlier: &Snapshot,
    ) -> Result<Snapshot, LoadError> {
        let own = self.loader.switch_to(fs);
        self.compared = earlier.builds().map(|it| it.kind().clone()).collect();
        let loaded = self.update(earlier, &Changes::Editable);
        self.compared.clear();
        self.loader.switch_to(own);
        Ok(loaded?.unwrap_or_else(|| earlier.clone()))
    }

    fn whole(&self) -> Extent {
        if self.loader.config().patterns.is_empty() { Extent::Repository } else { Extent::Patterns }
    }

    fn relink(&mut self, extent: Extent) -> Result<(), LoadError> {
        let earlier = std::mem::take(&mut self.builds);
        self.builds =
            with_workers(|| plan::load(&mut self.loader, extent, &earlier, &self.compared))?
                .unwrap_or_default();
        if self.loader.regroup() {
            self.builds = earlier;
            return self.relink(extent);
        }
        self.loader.forget_unused();
        Ok(())
    }
}
