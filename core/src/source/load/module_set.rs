//! Main modules whose imports are found in one way, and the packages to read of them.

use std::sync::Arc;

use super::config::Config;
use super::constraint::Tags;
use super::crawl::{Crawler, PackageGraph, Reach};
use super::environment::Environment;
use super::error::LoadError;
use super::files::Files;
use super::finder::Finder;
use super::package_folder::PackagePool;
use super::project::Project;
use super::roots::{self, Roots};
use super::settings::Settings;
use crate::source::input::Sources;
use crate::types::IdSpace;

/// Which packages a load starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Extent {
    /// Those of the patterns and of [`Config::also`], with all that they import.
    Patterns,
    /// Only those of [`Config::also`], with what their declarations depend on.
    Named,
}

#[derive(Debug)]
pub(super) struct ModuleSet {
    pub graph: PackageGraph,
    pub project: Arc<Project>,
    pub extent: Extent,
    roots: Roots,
    tidied: bool,
}

impl ModuleSet {
    /// `None` if only named packages are wanted, and one of them does not exist.
    pub fn new(
        finder: Finder,
        settings: &Settings,
        config: &Config,
        extent: Extent,
        ids: Arc<IdSpace>,
    ) -> Result<Option<ModuleSet>, LoadError> {
        let Some(roots) = find_roots(&finder, config, extent)? else { return Ok(None) };
        let project = Arc::new(Project::new(&finder, Environment::new(&finder, settings, config)));
        let graph = PackageGraph::new(finder, ids);
        Ok(Some(ModuleSet { graph, project, extent, roots, tidied: false }))
    }

    /// Whether the versions in use, or the problems with them, follow from what the files import.
    pub fn depends_on_imports(&self) -> bool {
        self.tidied || !self.graph.finder.diagnostics().is_empty()
    }

    pub fn read(
        &mut self,
        config: &Config,
        tags: &Tags,
        files: &mut Files,
        pool: &mut PackagePool,
    ) -> Result<Sources, LoadError> {
        let mut crawler = Crawler { graph: &mut self.graph, tags, files, pool };
        let reach = if self.extent == Extent::Named { Reach::Declarations } else { Reach::Build };
        let requests = self.roots.requests(&mut crawler, config.tests);
        let mut sources = crawler.crawl(&requests, reach);
        if crawler.graph.finder.tidy() {
            self.tidied = true;
            self.graph.clear();
            self.roots = find_roots(&self.graph.finder, config, self.extent)?.unwrap_or_default();
            return self.read(config, tags, files, pool);
        }
        self.roots.check_matched(&mut crawler, &sources)?;
        sources.diagnostics.extend(self.graph.finder.diagnostics());
        sources.diagnostics.extend_from_slice(&self.roots.diagnostics);
        Ok(sources)
    }
}

fn find_roots(
    finder: &Finder,
    config: &Config,
    extent: Extent,
) -> Result<Option<Roots>, LoadError> {
    let mut roots = match extent {
        Extent::Patterns => Roots::matching(finder, config)?,
        Extent::Named => roots::check_patterns(finder, config).map(|()| Roots::default())?,
    };
    Ok((roots.add_named(finder, config) || extent == Extent::Patterns).then_some(roots))
}
