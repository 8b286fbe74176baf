//! Main modules whose imports are found in one way, and the packages to read of them.

use std::sync::Arc;

use super::config::Config;
use super::constraint::Tags;
use super::crawl::{Crawler, PackageGraph, Reach, Request};
use super::error::LoadError;
use super::files::Files;
use super::finder::Finder;
use super::package_folder::PackagePool;
use super::roots::{self, Roots};
use crate::source::input::Sources;
use crate::types::{IdSpace, Origin};

/// Which packages a load starts from, besides those of [`Config::also`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    /// Those of the patterns.
    Patterns,
    /// Those of the working folder's modules, and the standard library.
    Repository,
    /// Those of other modules of the repository.
    OtherModules,
    /// None. Only what their declarations depend on is read.
    Named,
}

/// What the module sets of a loader share.
#[derive(Debug)]
pub(super) struct Shared {
    pub config: Config,
    pub files: Files,
    pub pool: PackagePool,
}

#[derive(Debug)]
pub(super) struct ModuleSet {
    pub graph: PackageGraph,
    pub extent: Extent,
    pub roots: Roots,
    tidied: bool,
}

impl ModuleSet {
    /// `None` if only named packages are wanted, and one of them does not exist.
    pub fn new(
        finder: Finder,
        config: &Config,
        extent: Extent,
        ids: Arc<IdSpace>,
    ) -> Result<Option<ModuleSet>, LoadError> {
        let Some(roots) = find_roots(&finder, config, extent)? else { return Ok(None) };
        Ok(Some(ModuleSet { roots, ..ModuleSet::empty(finder, extent, ids) }))
    }

    /// A set that starts from no package.
    pub fn empty(finder: Finder, extent: Extent, ids: Arc<IdSpace>) -> ModuleSet {
        let graph = PackageGraph::new(finder, ids);
        ModuleSet { graph, extent, roots: Roots::default(), tidied: false }
    }

    /// Whether the versions in use, or the problems with them, follow from what the files import.
    pub fn depends_on_imports(&self) -> bool {
        self.tidied || !self.graph.finder.diagnostics().is_empty()
    }

    pub fn crawler<'a>(&'a mut self, shared: &'a mut Shared, tags: &'a Tags) -> Crawler<'a> {
        Crawler { graph: &mut self.graph, tags, files: &mut shared.files, pool: &mut shared.pool }
    }

    /// The first build of these modules. Without `tests`, no root's tests are read.
    pub fn read(
        &mut self,
        shared: &mut Shared,
        tags: &Tags,
        tests: bool,
    ) -> Result<Sources, LoadError> {
        let reach = match self.extent {
            Extent::Patterns | Extent::Repository => Reach::Build,
            Extent::OtherModules => Reach::OwnImports,
            Extent::Named => Reach::Declarations,
        };
        let Shared { config, files, pool } = shared;
        let mut crawler = Crawler { graph: &mut self.graph, tags, files, pool };
        let mut requests = self.roots.requests(&mut crawler, config.tests);
        requests.iter_mut().for_each(|request| request.tests &= tests);
        let mut sources = crawler.crawl(&requests, reach);
        if crawler.graph.finder.tidy() {
            self.tidied = true;
            self.graph.clear();
            self.roots = find_roots(&self.graph.finder, config, self.extent)?.unwrap_or_default();
            return self.read(shared, tags, tests);
        }
        self.roots.check_matched(&mut crawler, &sources)?;
        let requested = requests.iter().map(|request| request.id);
        sources
            .matched
            .extend(requested.filter(|&id| self.roots.is_matched(self.graph.location(id))));
        sources.diagnostics.extend(self.graph.finder.diagnostics());
        sources.diagnostics.extend_from_slice(&self.roots.diagnostics);
        Ok(sources)
    }

    /// A further build, which reads little but the user's own packages and the named ones.
    pub fn read_own(
        &mut self,
        shared: &mut Shared,
        tags: &Tags,
        tests: bool,
        reach: Reach,
    ) -> Sources {
        let Shared { files, pool, .. } = shared;
        let mut crawler = Crawler { graph: &mut self.graph, tags, files, pool };
        let requests = self.roots.own_or_named().map(|location| {
            Request::new(
                crawler.graph.add(location.clone()),
                tests && location.origin == Origin::Own,
            )
        });
        let requests: Vec<_> = requests.collect();
        crawler.crawl(
            &requests,
            if self.extent == Extent::Named { Reach::Declarations } else { reach },
        )
    }
}

fn find_roots(
    finder: &Finder,
    config: &Config,
    extent: Extent,
) -> Result<Option<Roots>, LoadError> {
    let mut roots = match extent {
        Extent::Patterns => Roots::matching(finder, config)?,
        Extent::Repository => Roots::of_modules(finder, true)?,
        Extent::OtherModules => Roots::of_modules(finder, false)?,
        Extent::Named => roots::check_patterns(finder, config).map(|()| Roots::default())?,
    };
    Ok((roots.add_named(finder, config) || extent != Extent::Named).then_some(roots))
}
