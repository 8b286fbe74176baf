//! One version of a project, which never changes.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::body_caches::BodyCaches;
use super::build::{Build, GrowthDue};
use super::build_kind::{BuildKind, Content};
use super::plan::Loaded;
use crate::itab::Universe;
use crate::source::{Program, SourceFile};
use crate::types::{PackageId, Types};

/// For each package that is the user's own in some build, the first such build.
pub(super) type Owners = HashMap<PackageId, usize>;

/// Answers questions about one version of the source, from any number of threads. A clone shares
/// its itab table.
#[derive(Clone, Debug)]
pub struct Snapshot {
    primary: Build,
    secondary: Arc<[Build]>,
    pub(super) owners: Arc<OnceLock<Owners>>,
    pub(super) in_bodies: Arc<BodyCaches>,
    with_all_tests: Arc<OnceLock<Vec<Types>>>,
}

impl From<Program> for Snapshot {
    fn from(program: Program) -> Snapshot {
        Snapshot::from(Arc::new(program))
    }
}

impl From<Arc<Program>> for Snapshot {
    fn from(program: Arc<Program>) -> Snapshot {
        Snapshot::new(&[Loaded::alone(program)], None)
    }
}

impl Snapshot {
    /// There is at least one build. Only the primary one has a table that grows.
    pub(super) fn new(builds: &[Loaded], growth_due: Option<GrowthDue>) -> Snapshot {
        let numbered = builds.iter().enumerate().skip(1);
        Snapshot {
            primary: Build::new(builds[0].clone(), 0, growth_due),
            secondary: numbered.map(|(number, it)| Build::new(it.clone(), number, None)).collect(),
            owners: Arc::default(),
            in_bodies: BodyCaches::new(builds.len()).into(),
            with_all_tests: Arc::default(),
        }
    }

    /// The snapshot of `builds`, with each cache of this one that is still right.
    pub(super) fn succeeded_by(&self, builds: &[Loaded]) -> Snapshot {
        let fresh = Snapshot::new(builds, self.primary.growth_due());
        let Some(primary) = self.primary.succeeded_by(&builds[0]) else { return fresh };
        // What is cached about a secondary build also depends on the others.
        let pairs = self.secondary.iter().zip(&builds[1..]);
        let kept = pairs.map(|(old, new)| old.succeeded_by(new));
        let kept = kept.collect::<Option<_>>().filter(|_| self.secondary.len() + 1 == builds.len());
        Snapshot { primary, secondary: kept.unwrap_or(fresh.secondary), ..fresh }
    }

    /// Every build, the primary one first. Each comes after its parent.
    pub fn builds(&self) -> impl Iterator<Item = &Build> {
        [&self.primary].into_iter().chain(&*self.secondary)
    }

    pub(crate) fn build(&self, number: usize) -> Option<&Build> {
        number.checked_sub(1).map_or(Some(&self.primary), |at| self.secondary.get(at))
    }

    pub(crate) fn parent(&self, build: &Build) -> Option<&Build> {
        self.build(build.loaded().parent?)
    }

    /// The first build of each set of modules.
    pub(crate) fn firsts(&self) -> impl Iterator<Item = &Build> {
        self.builds().take_while(|build| build.kind().is_first())
    }

    /// The earlier builds whose indexes have each type of `build` that is not changed there.
    pub(crate) fn related(&self, build: &Build) -> impl Iterator<Item = &Build> {
        let ancestors = std::iter::successors(self.parent(build), |it| self.parent(it));
        self.firsts().take(build.number()).chain(ancestors.filter(|it| !it.kind().is_first()))
    }

    /// Whether patterns chose the source, which is then shown as one build.
    pub(crate) fn is_by_patterns(&self) -> bool {
        self.primary.kind().by_patterns
    }

    /// The build with the most names: the primary one, with all modules and most tests.
    pub(crate) fn widest(&self) -> &Build {
        let tests = BuildKind::default().with(Content::SharedTests);
        let tested = self.builds().find(|build| *build.kind() == tests);
        tested.or(self.firsts().last()).unwrap_or(&self.primary)
    }

    /// Programs that Go never builds: for each platform with isolated tests, all tests together.
    pub(crate) fn with_all_tests(&self) -> &[Types] {
        self.with_all_tests.get_or_init(|| {
            let isolated =
                self.builds().filter(|it| matches!(it.kind().content, Content::IsolatedTests(_)));
            let isolated = Vec::from_iter(isolated);
            let groups = isolated.chunk_by(|a, b| a.loaded().parent == b.loaded().parent);
            let together = groups.filter_map(|group| {
                let shared = group[0].kind().with(Content::SharedTests);
                let base =
                    self.builds().find(|it| *it.kind() == shared).or(self.parent(group[0]))?;
                let base = base.program().declarations();
                let tested = group.iter().map(|it| it.program()).flat_map(|program| {
                    let packages = program.sources().packages().filter(|it| {
                        it.files.iter().any(SourceFile::is_test) || base.of_package(it.id).is_none()
                    });
                    packages.map(|it| (it.id, &**program.declarations()))
                });
                Some(Types::new(base.with_packages(tested).into()))
            });
            together.collect()
        })
    }

    fn with_growth(&self, growth_due: Option<GrowthDue>) -> Snapshot {
        Snapshot::new(&Vec::from_iter(self.builds().map(|it| it.loaded().clone())), growth_due)
    }

    /// The build of the working folder's module on this machine.
    pub fn primary(&self) -> &Build {
        &self.primary
    }

    /// The source of the primary build.
    pub fn program(&self) -> &Arc<Program> {
        self.primary.program()
    }

    /// The types and the itab table of the primary build.
    #[inline]
    pub fn universe(&self) -> &Universe {
        self.primary.universe()
    }

    /// The memory that questions have added to the source's.
    pub fn bytes(&self) -> usize {
        let together = self.with_all_tests.get().into_iter().flatten().map(Types::bytes);
        self.builds().map(Build::bytes).chain(together).sum::<usize>() + self.in_bodies.bytes()
    }

    /// The same source, with nothing cached.
    #[must_use]
    pub fn emptied(&self) -> Snapshot {
        self.with_growth(self.primary.growth_due())
    }

    /// The same source, with an empty table that calls `on_due` instead of growing, as in
    /// [`Universe::with_deferred_growth`]. So do those of the snapshots that follow from it.
    #[must_use]
    pub fn with_deferred_growth(&self, on_due: impl Fn() + Send + Sync + 'static) -> Snapshot {
        self.with_growth(Some(Arc::new(on_due)))
    }

    /// Whether the two are of one load or update, whatever each has cached.
    pub fn has_source_of(&self, other: &Snapshot) -> bool {
        Arc::ptr_eq(self.program(), other.program())
    }

    /// Whether the two have one itab table, so that every type id of one holds in the other.
    pub fn shares_table_with(&self, other: &Snapshot) -> bool {
        // With patterns, an isolated test takes over the names of its package.
        let count = |it: &Snapshot| if it.is_by_patterns() { it.secondary.len() + 1 } else { 1 };
        let mut pairs = self.builds().zip(other.builds()).take(count(self));
        count(self) == count(other) && pairs.all(|(ours, theirs)| ours.shares_caches_with(theirs))
    }
}
