//! Reads programs, and keeps what a later load can use again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;

use super::changes::{Changes, Staleness};
use super::config::Config;
use super::constraint::Tags;
use super::crawl::Reach;
use super::error::LoadError;
use super::files::{Choice, FileFacts, Files, Progress};
use super::location::Location;
use super::module_set::{Extent, ModuleSet, Shared};
use super::module_sets::ModuleSets;
use super::setup::Setup;
use super::watch::{Scope, Watch};
use super::workers::with_workers;
use crate::source::Program;
use crate::source::fs::{Disk, FileSystem};
use crate::source::input::{SourceFile, Sources};
use crate::source::resolve::LinkCache;
use crate::types::{Origin, PackageId};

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
    shared: Shared,
    fs: Arc<dyn FileSystem>,
    links: LinkCache,
    /// How many ids the first load with these `links` needed.
    first_ids: Option<usize>,
    setup: Option<Setup>,
    modules: ModuleSets,
    /// The folders of the modules that have turned out to need a set of their own.
    apart: HashSet<PathBuf>,
    /// Those of the first build.
    tags: Tags,
    scope: Scope,
    /// Whether `fs` has been exchanged since the last refresh.
    switched: bool,
}

impl Loader {
    /// A loader that has read nothing yet.
    pub fn new(config: Config) -> Loader {
        Loader::with_file_system(config, Arc::new(Disk))
    }

    /// A loader that reads from `fs` in place of the disk. The `go` command, which gives the
    /// settings, still runs from the disk.
    pub fn with_file_system(config: Config, fs: Arc<dyn FileSystem>) -> Loader {
        let (pool, links, first_ids, setup, modules, apart, tags, scope) = Default::default();
        let files = Files::new(fs.clone(), config.declarations_only);
        let shared = Shared { config, files, pool };
        Loader { shared, fs, links, first_ids, setup, modules, apart, tags, scope, switched: false }
    }

    /// Reads the packages that the patterns match, those of [`Config::also`], and all that they
    /// import, as they are on disk now.
    pub fn load(&mut self) -> Result<Program, LoadError> {
        self.refresh(&Changes::Everything);
        let program = with_workers(|| {
            let sources = self.read(Extent::Patterns, true)?.unwrap_or_default();
            Ok::<_, LoadError>(self.link(sources, &[], None))
        })?;
        self.forget_unused();
        Ok(program)
    }

    /// The import path and the files of each package that [`Loader::load`] would read.
    pub fn list(&mut self) -> Result<BTreeMap<String, Vec<PathBuf>>, LoadError> {
        self.refresh(&Changes::Everything);
        let sources = self.read(Extent::Patterns, true)?.unwrap_or_default();
        self.forget_unused();
        let packages = sources.packages().map(|package| {
            (package.path.clone(), package.files.iter().map(|it| it.path.to_path_buf()).collect())
        });
        Ok(packages.collect())
    }

    /// A counter that another thread can read while this loader works.
    pub fn progress(&self) -> Progress {
        self.shared.files.progress()
    }

    /// What to watch so as to know when the last load is out of date: all that it read, and the
    /// rest of the user's modules. Call it after every load, failed ones too.
    pub fn watch(&self) -> Watch {
        with_workers(|| self.scope.list_roots());
        self.scope.watch(&*self.fs)
    }

    /// The watch on just what has been read, unless that is as it was at the last call.
    pub(crate) fn new_watch(&mut self) -> Option<Watch> {
        self.scope.new_watch(&*self.fs)
    }

    pub(crate) fn config(&self) -> &Config {
        &self.shared.config
    }

    pub(crate) fn config_mut(&mut self) -> &mut Config {
        &mut self.shared.config
    }

    pub(crate) fn file_system(&self) -> Arc<dyn FileSystem> {
        self.fs.clone()
    }

    /// Whether the packages of the last load came from a driver.
    pub(crate) fn has_driver(&self) -> bool {
        self.setup.as_ref().is_some_and(|setup| setup.driver.is_some())
    }

    /// Reads from `fs` from now on, and gives back the file system that it replaces. The two may
    /// differ only where [`Changes::Editable`] looks, which the next refresh does at least.
    pub(crate) fn switch_to(&mut self, fs: Arc<dyn FileSystem>) -> Arc<dyn FileSystem> {
        if let Some(setup) = &self.setup {
            setup.switch_to(fs.clone());
            self.shared.files.use_file_system(setup.view());
            self.modules.project = self.modules.project.with_file_system(setup.view()).into();
        }
        self.switched = true;
        std::mem::replace(&mut self.fs, fs)
    }

    /// Forgets whatever `changes` have made stale, and says how much that is.
    pub(crate) fn refresh(&mut self, changes: &Changes) -> Staleness {
        let switched = std::mem::take(&mut self.switched);
        let changes =
            if switched && *changes != Changes::Everything { &Changes::Editable } else { changes };
        let mut staleness = match &self.setup {
            Some(setup) => setup.refresh(changes, &mut self.shared.files),
            None => Staleness::Settings,
        };
        let ids = self.links.ids().len();
        if switched {
            // Programs must read from the new file system, and keep their ids to be compared.
            staleness = staleness.max(Staleness::Declarations);
        } else if staleness >= Staleness::Declarations
            && self.first_ids.is_some_and(|it| ids > 2 * it + SPARE_IDS)
        {
            (self.shared.pool, self.links, self.first_ids) = Default::default();
            staleness = staleness.max(Staleness::Packages);
        }
        if matches!(staleness, Staleness::Declarations | Staleness::Files)
            && self.modules.sets.iter().any(ModuleSet::depends_on_imports)
        {
            staleness = Staleness::Packages;
        }
        if staleness >= Staleness::Packages {
            self.modules = ModuleSets::default();
        }
        if staleness == Staleness::Settings {
            self.setup = None;
            self.apart.clear();
            self.shared.files.suspect_all();
        }
        staleness
    }

    /// `program`, with the positions that its files have now.
    pub(crate) fn reposition(&self, program: &Program) -> Program {
        program.with_positions(self.shared.files.moved())
    }

    /// Frees what no load has used since the last call.
    pub(crate) fn forget_unused(&mut self) {
        self.shared.files.forget_unused();
        self.links.forget_unused();
        self.modules.sets.iter_mut().for_each(|modules| modules.graph.forget_unused());
        self.first_ids.get_or_insert(self.links.ids().len());
    }

    /// Takes each module out of its group for which an import has led elsewhere than it would
    /// alone. Says whether there was any, so that the builds must be read again.
    pub(crate) fn regroup(&mut self) -> bool {
        let known = self.apart.len();
        self.apart.extend(self.modules.sets.iter().flat_map(|set| set.graph.misfits()));
        if self.apart.len() > known {
            self.modules = ModuleSets::default();
        }
        self.apart.len() > known
    }

    /// Links a build. See [`Program::link`].
    pub(crate) fn link(
        &mut self,
        sources: Sources,
        inherited: &[&Program],
        earlier: Option<&Program>,
    ) -> Program {
        let project = self.modules.project.clone();
        let program = Program::link(sources, project, &mut self.links, inherited, earlier);
        self.reposition(&program)
    }

    /// The first build of the working folder's modules, from what was known at the last
    /// [`Loader::refresh`]. Without `tests`, the configuration's are left out.
    pub(crate) fn read(
        &mut self,
        extent: Extent,
        tests: bool,
    ) -> Result<Option<Sources>, LoadError> {
        with_workers(|| self.try_read(extent, tests)).inspect_err(|error| {
            self.scope.add_culprit(error);
            // What made it fail may not be among the things that a refresh looks at.
            (self.setup, self.modules) = Default::default();
        })
    }

    fn try_read(&mut self, extent: Extent, tests: bool) -> Result<Option<Sources>, LoadError> {
        let (config, ids) = (&self.shared.config, self.links.ids());
        let (mut setup, finder) = match self.setup.take() {
            Some(setup) => (setup, None),
            None => Setup::new(config, self.fs.clone()).map(|(setup, it)| (setup, Some(it)))?,
        };
        if self.modules.sets.first().is_none_or(|modules| modules.extent != extent) {
            let finder = finder.map_or_else(|| setup.finder(), Ok)?;
            self.modules = ModuleSets::new(finder, &setup, config, extent, &self.apart, ids)?;
        }
        let target = setup.toolchain.settings.target(&*self.fs)?;
        self.tags = setup.toolchain.tags(config)?;
        self.shared.files.use_file_system(setup.view());
        let setup = self.setup.insert(setup);
        let Some(modules) = self.modules.sets.first_mut() else { return Ok(None) };
        let mut sources = modules.read(&mut self.shared, &self.tags, tests)?;
        sources.target = target;
        sources.diagnostics.extend_from_slice(&setup.toolchain.notes);
        sources.diagnostics.extend_from_slice(&self.modules.problems);
        self.scope.follow(&modules.graph.finder, &setup.fixed, setup.inputs());
        Ok(Some(sources))
    }
}

/// Further builds, once [`Loader::read`] has given the first.
impl Loader {
    /// The tags of the first build.
    pub(crate) fn tags(&self) -> &Tags {
        &self.tags
    }

    /// How many sets of main modules there are.
    pub(crate) fn module_sets(&self) -> usize {
        self.modules.sets.len()
    }

    /// The folder from which the main modules of a set were found.
    pub(crate) fn modules_dir(&self, set: usize) -> &Path {
        &self.modules.sets[set].graph.finder.dir
    }

    /// Whether a set starts from any package of the user's own.
    pub(crate) fn has_own_roots(&self, set: usize) -> bool {
        self.modules.sets[set].roots.own_or_named().any(|it| it.origin == Origin::Own)
    }

    /// Fails if Go does not know the platform.
    pub(crate) fn check_platform(&self, os: &str, arch: &str) -> Result<(), LoadError> {
        let mut settings = self.setup.iter().map(|setup| &setup.toolchain.settings);
        settings.try_for_each(|it| it.target_of(os, arch, &*self.fs).map(drop))
    }

    /// The first build of another set.
    pub(crate) fn read_modules(&mut self, set: usize) -> Result<Sources, LoadError> {
        let sources = self.modules.sets[set].read(&mut self.shared, &self.tags, false)?;
        Ok(self.for_target(&self.tags, sources))
    }

    /// The user's own packages of a set, under other tags or with their tests.
    pub(crate) fn read_own(&mut self, set: usize, tags: &Tags, tests: bool) -> Sources {
        // On another platform most imports have other files, so only those that matter are read.
        let platform = |it: &Tags| (it.variation().os.clone(), it.variation().arch.clone());
        let is_same = platform(tags) == platform(&self.tags);
        let reach = if is_same { Reach::OwnImports } else { Reach::Declarations };
        let sources = self.modules.sets[set].read_own(&mut self.shared, tags, tests, reach);
        self.for_target(tags, sources)
    }

    /// Keeps files out of their folder's package in the builds that set tags.
    pub(crate) fn set_aside<'a>(&mut self, scripts: impl Iterator<Item = &'a SourceFile>) {
        self.shared.files.scripts.extend(scripts.map(|file| file.path.clone()));
    }

    /// Programs that each consist of some files of a folder.
    pub(crate) fn read_scripts(
        &mut self,
        set: usize,
        tags: &Tags,
        scripts: &[(PackageId, Vec<SourceFile>)],
    ) -> Sources {
        let sources = self.modules.sets[set].crawler(&mut self.shared, tags).crawl_scripts(scripts);
        self.for_target(tags, sources)
    }

    /// Every file in the user's own folders among those that were read for `sources`. Of another
    /// set's folders, only those that an importer may see.
    pub(crate) fn survey(
        &mut self,
        set: usize,
        sources: &Sources,
        tests: bool,
    ) -> Vec<(PackageId, Vec<FileFacts>)> {
        let graph = &self.modules.sets[set].graph;
        let mut folders: Vec<_> =
            sources.packages().map(|it| it.id).chain(sources.absent.keys().copied()).collect();
        let is_own_folder = |at: &Location| at.origin == Origin::Own && at.listed.is_none();
        folders.retain(|&id| graph.contains(id) && is_own_folder(graph.location(id)));
        folders.sort_unstable_by_key(|&id| &graph.location(id).path);
        let dirs: Vec<_> = folders.iter().map(|&id| &*graph.location(id).dir).collect();
        let facts = self.shared.files.survey(&dirs, Choice { tags: &self.tags, tests });
        let mut surveyed: Vec<_> = folders.into_iter().zip(facts).collect();
        let mains: HashSet<_> = graph.finder.mode.main_modules().map(|it| &*it.dir).collect();
        for (id, files) in &mut surveyed {
            let module = || graph.finder.folders.module_around(&graph.location(*id).dir);
            if !mains.is_empty() && module().is_some_and(|it| !mains.contains(it)) {
                let name = sources.get(*id).map(|package| &*package.name);
                files.retain(|it| it.is_importable() && it.file.parsed.package_name() == name);
            }
        }
        surveyed
    }

    /// An architecture that only other compilers build for is laid out as the default one.
    fn for_target(&self, tags: &Tags, mut sources: Sources) -> Sources {
        let (settings, at) =
            (self.setup.as_ref().map(|it| &it.toolchain.settings), tags.variation());
        let target = settings.and_then(|it| it.target_of(&at.os, &at.arch, &*self.fs).ok());
        sources.target = target.unwrap_or_default();
        sources
    }
}
