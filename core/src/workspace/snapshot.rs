//! One version of a project, which never changes.

use std::sync::Arc;

use super::build::{Build, GrowthDue};
use super::plan::Loaded;
use crate::itab::Universe;
use crate::source::Program;

/// Answers questions about one version of the source, from any number of threads. A clone shares
/// its itab table.
#[derive(Clone, Debug)]
pub struct Snapshot {
    primary: Build,
    secondary: Arc<[Build]>,
}

impl From<Program> for Snapshot {
    fn from(program: Program) -> Snapshot {
        Snapshot::from(Arc::new(program))
    }
}

impl From<Arc<Program>> for Snapshot {
    fn from(program: Arc<Program>) -> Snapshot {
        Snapshot::new(&[Loaded { kind: Arc::default(), parent: None, program }], None)
    }
}

impl Snapshot {
    /// There is at least one build. Only the primary one has a table that grows.
    pub(super) fn new(builds: &[Loaded], growth_due: Option<GrowthDue>) -> Snapshot {
        let secondary = builds[1..].iter().map(|it| Build::new(it.clone(), None)).collect();
        Snapshot { primary: Build::new(builds[0].clone(), growth_due), secondary }
    }

    /// The snapshot of `builds`, with each cache of this one that is still right.
    pub(super) fn succeeded_by(&self, builds: &[Loaded]) -> Snapshot {
        let fresh = Snapshot::new(builds, self.primary.growth_due());
        let Some(primary) = self.primary.succeeded_by(&builds[0]) else { return fresh };
        // What is cached about a secondary build also depends on the others.
        let pairs = self.secondary.iter().zip(&builds[1..]);
        let kept =
            pairs.map(|(old, new)| old.succeeded_by(new).filter(|_| *old.kind() == *new.kind));
        let kept = kept.collect::<Option<_>>().filter(|_| self.secondary.len() + 1 == builds.len());
        Snapshot { primary, secondary: kept.unwrap_or(fresh.secondary) }
    }

    /// Every build, the primary one first. Each comes after its parent.
    pub fn builds(&self) -> impl Iterator<Item = &Build> {
        [&self.primary].into_iter().chain(&*self.secondary)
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
        self.builds().map(Build::bytes).sum()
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

    /// Whether the two have one itab table, so that every type id of one holds in the other.
    pub fn shares_table_with(&self, other: &Snapshot) -> bool {
        self.primary.shares_caches_with(&other.primary)
    }
}
