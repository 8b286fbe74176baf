//! Decides which builds a project has, and loads them.

use std::sync::Arc;

use foldhash::HashMap;

use super::build_kind::{BuildKind, Content};
use super::test_builds;
use super::variations::Planner;
use crate::source::{Extent, LoadError, Loader, Program, SourceFile, Sources, Variation};
use crate::types::{Origin, PackageId};

/// A build without its caches.
#[derive(Clone, Debug)]
pub(super) struct Loaded {
    pub kind: Arc<BuildKind>,
    /// The place of the earlier build that it is most like. The primary one has none.
    pub parent: Option<usize>,
    pub program: Arc<Program>,
}

impl Loaded {
    /// The only build of a snapshot.
    pub fn alone(program: Arc<Program>) -> Loaded {
        Loaded { kind: BuildKind::of_patterns().into(), parent: None, program }
    }
}

/// The builds of one load, the primary one first. `None` if a named package does not exist.
/// The platforms and tags of `also` are tried whatever the files are.
pub(super) fn load(
    loader: &mut Loader,
    extent: Extent,
    earlier: &[Loaded],
    also: &[BuildKind],
) -> Result<Option<Vec<Loaded>>, LoadError> {
    let Some(sources) = loader.read(extent, false)? else { return Ok(None) };
    let earlier = earlier.iter().map(|it| (&*it.kind, &*it.program)).collect();
    let mut builds = Builds { loader, earlier, loaded: Vec::new() };
    match builds.loader.config().patterns.is_empty() {
        true => builds.add_repository(sources, also)?,
        false => builds.add_patterns(sources, extent)?,
    }
    Ok(Some(builds.loaded))
}

struct Builds<'a> {
    loader: &'a mut Loader,
    earlier: HashMap<&'a BuildKind, &'a Program>,
    loaded: Vec<Loaded>,
}

/// A build that was just added, for those that follow from it.
#[derive(Clone, Copy)]
struct Base {
    set: usize,
    index: usize,
}

impl Builds<'_> {
    fn add(
        &mut self,
        set: usize,
        kind: BuildKind,
        sources: Sources,
        parent: Option<usize>,
        inherited: &[usize],
    ) -> Base {
        let inherited: Vec<_> = inherited.iter().map(|&at| &*self.loaded[at].program).collect();
        let program = self.loader.link(sources, &inherited, self.earlier.get(&kind).copied());
        self.loaded.push(Loaded { kind: kind.into(), parent, program: program.into() });
        Base { set, index: self.loaded.len() - 1 }
    }

    /// One build. Only tests that change a type are kept out of it.
    fn add_patterns(&mut self, plain: Sources, extent: Extent) -> Result<(), LoadError> {
        let tested =
            if self.loader.config().tests { self.loader.read(extent, true)? } else { None };
        let tests = tested.map(|tested| test_builds::split(&plain, tested)).unwrap_or_default();
        let kind = BuildKind::of_patterns();
        self.add(0, kind.clone(), tests.shared.unwrap_or(plain), None, &[]);
        for (number, sources) in tests.isolated.into_iter().enumerate() {
            self.add(0, kind.with(Content::IsolatedTests(number)), sources, Some(0), &[0]);
        }
        Ok(())
    }

    fn add_repository(&mut self, primary: Sources, also: &[BuildKind]) -> Result<(), LoadError> {
        let has_own =
            self.loader.has_own_roots(0) || primary.packages().any(|it| it.origin == Origin::Own);
        // Further builds are of the user's code, which a question about `std` does not read.
        if !has_own
            && self.loader.module_sets() == 1
            && self.loader.config().platforms.is_empty()
            && also.is_empty()
        {
            self.add(0, BuildKind::default(), primary, None, &[]);
            return Ok(());
        }
        let mut planner = Planner::new(self.loader.config(), self.loader.tags());
        planner.asked().iter().try_for_each(|it| self.loader.check_platform(&it.os, &it.arch))?;
        let mut firsts = vec![self.add(0, BuildKind::default(), primary, None, &[])];
        // Each inherits from the one before, so the last has the packages of every module.
        for set in 1..self.loader.module_sets() {
            let sources = self.loader.read_modules(set)?;
            let kind = BuildKind {
                modules: Some(self.loader.modules_dir(set).into()),
                ..Default::default()
            };
            firsts.push(self.add(set, kind, sources, Some(0), &[0, set - 1]));
        }
        let (all_modules, tests) = (firsts.len() - 1, !self.loader.config().no_tests);
        for first in firsts {
            let program = self.loaded[first.index].program.clone();
            let mut plan = planner.plan(self.loader.survey(first.set, program.sources(), tests));
            for kind in also.iter().filter(|it| it.modules == self.loaded[first.index].kind.modules)
            {
                plan.entry(kind.variation(self.loader.tags().variation())).or_default();
            }
            self.loader.set_aside(plan.values().flatten().flat_map(|script| &script.1));
            let unvaried = plan.remove_entry(self.loader.tags().variation());
            let mut first_tests = None;
            for (variation, scripts) in unvaried.into_iter().chain(plan) {
                let shared =
                    self.add_variation(first, variation, &scripts, all_modules, first_tests);
                first_tests = first_tests.or(Some(shared.unwrap_or(first.index)));
            }
        }
        Ok(())
    }

    /// Adds the packages, tests and scripts of one platform and choice of tags. Gives the build
    /// with the shared tests, which `first_tests` is for the first variation.
    fn add_variation(
        &mut self,
        first: Base,
        variation: Variation,
        scripts: &[(PackageId, Vec<SourceFile>)],
        all_modules: usize,
        first_tests: Option<usize>,
    ) -> Option<usize> {
        let (set, first_tags) = (first.set, self.loader.tags());
        let kind = self.loaded[first.index].kind.varied(first_tags.variation(), &variation);
        let tags = first_tags.varied(variation);
        let plain = self.loader.read_own(set, &tags, false);
        let tested =
            (!self.loader.config().no_tests).then(|| self.loader.read_own(set, &tags, true));
        let tests = tested.map(|tested| test_builds::split(&plain, tested)).unwrap_or_default();
        let absent = plain.absent.clone();

        let base = match first_tests.is_none() || self.adds_nothing(&plain, first.index) {
            true => first.index,
            false => {
                self.add(set, kind.clone(), plain, Some(first.index), &[first.index, all_modules])
                    .index
            }
        };
        let inherited = [base, all_modules];
        let shared = tests.shared.map(|sources| {
            let parent = first_tests.filter(|&it| it != first.index).unwrap_or(base);
            match self.adds_nothing(&sources, parent) {
                true => parent,
                false => {
                    self.add(
                        set,
                        kind.with(Content::SharedTests),
                        sources,
                        Some(parent),
                        &inherited,
                    )
                    .index
                }
            }
        });
        for (number, sources) in tests.isolated.into_iter().enumerate() {
            let content = Content::IsolatedTests(number);
            let is_twin = |it: &Loaded| {
                it.kind.content == content && is_part_of(&sources, it.program.sources())
            };
            if !self.loaded.iter().any(is_twin) {
                self.add(set, kind.with(content), sources, Some(base), &inherited);
            }
        }
        if !scripts.is_empty() {
            let mut sources = self.loader.read_scripts(set, &tags, scripts);
            sources.absent.extend(absent);
            self.add(set, kind.with(Content::Scripts), sources, Some(base), &inherited);
        }
        shared
    }

    fn adds_nothing(&self, sources: &Sources, build: usize) -> bool {
        let other = self.loaded[build].program.sources();
        let is_dropped = |id| other.get(id).is_some_and(|it| it.origin == Origin::Own);
        is_part_of(sources, other) && !sources.absent.keys().copied().any(is_dropped)
    }
}

fn is_part_of(part: &Sources, whole: &Sources) -> bool {
    part.target == whole.target
        && part.packages().all(|it| whole.get(it.id).is_some_and(|same| Arc::ptr_eq(it, same)))
}
