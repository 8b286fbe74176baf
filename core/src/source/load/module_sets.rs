//! Divides the repository into the sets of modules that are read together.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;

use super::config::Config;
use super::error::LoadError;
use super::finder::{Finder, Mode};
use super::module_group;
use super::module_set::{Extent, ModuleSet};
use super::modules::Modules;
use super::project::Project;
use super::repository::{Coverage, Repository};
use super::setup::Setup;
use crate::source::Diagnostic;
use crate::types::IdSpace;

#[derive(Debug, Default)]
pub(super) struct ModuleSets {
    /// The working folder's comes first, and has no other modules. There are none if only named
    /// packages are wanted, and one of them does not exist.
    pub sets: Vec<ModuleSet>,
    pub project: Arc<Project>,
    /// Why some modules of the repository are in no set.
    pub problems: Vec<Diagnostic>,
}

impl ModuleSets {
    /// The modules in the folders `apart` share a set with no others.
    pub fn new(
        mut primary: Finder,
        setup: &Setup,
        config: &Config,
        extent: Extent,
        apart: &HashSet<PathBuf>,
        ids: &Arc<IdSpace>,
    ) -> Result<ModuleSets, LoadError> {
        let coverage = match extent {
            Extent::Repository => Coverage::Whole,
            Extent::Named if config.patterns.is_empty() => Coverage::Replacements,
            _ => Coverage::MainModules,
        };
        let settings = &setup.toolchain.settings;
        let repository = Repository::find(&mut primary, &setup.toolchain, &setup.foreign, coverage);
        let (is_partial, fs) = (extent == Extent::Named, setup.view());
        let project =
            Arc::new(Project::new(&primary, &repository, settings, config, is_partial, fs));
        let Repository { mut others, mut problems, module_folders, .. } = repository;
        if coverage != Coverage::Whole {
            (others, problems) = Default::default();
        }

        let others = others.into_iter().filter(|it| !it.modules.is_empty()).map(|mains| {
            let mut modules = Modules::new(mains, settings, setup.folders.fs.clone());
            modules.own_folders = module_folders.clone();
            modules
        });
        // A module hides any other of its path from all later sets, so those come last.
        let shares_path = |modules: &Modules| {
            modules.mains.modules.iter().any(|it| project.namesake_at(&it.dir).is_some())
        };
        let (namesakes, others): (Vec<_>, Vec<_>) = others.partition(shares_path);
        let (groups, mut alone) =
            module_group::group(others, |dir| apart.contains(dir), &setup.folders);
        alone.extend(namesakes);
        let modes = groups.into_iter().map(Mode::Group);
        let modes = modes.chain(alone.into_iter().map(|it| Mode::Modules(Box::new(it))));
        let others: Vec<_> = modes.map(|mode| primary.for_other(mode)).collect();

        let mut sets = Vec::new();
        // With no Go, a root that is in no module has nothing of its own to load.
        let is_bare = primary.standard.is_none() && primary.mode.main_modules().next().is_none();
        match is_bare && !others.is_empty() {
            true => sets.push(ModuleSet::empty(primary, extent, ids.clone())),
            false => sets.extend(ModuleSet::new(primary, config, extent, ids.clone())?),
        }
        for finder in others {
            sets.extend(ModuleSet::new(finder, config, Extent::OtherModules, ids.clone())?);
        }
        // A named package that one module lacks is not missing if another has it.
        let named: HashSet<_> = sets.iter().flat_map(|set| set.roots.named()).cloned().collect();
        for set in &mut sets {
            set.roots
                .diagnostics
                .retain(|it| it.package.as_ref().is_none_or(|it| !named.contains(it)));
        }
        Ok(ModuleSets { sets, project, problems })
    }
}
