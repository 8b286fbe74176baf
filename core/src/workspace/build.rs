//! One build of a snapshot: a program, and what questions have worked out about it.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::build_kind::BuildKind;
use super::index::Index;
use super::plan::Loaded;
use crate::itab::Universe;
use crate::source::Program;

/// Called when a table should grow. See [`Universe::with_deferred_growth`].
pub(super) type GrowthDue = Arc<dyn Fn() + Send + Sync>;

/// All that is derived from one set of declarations. It holds no line or column.
#[derive(Default)]
struct Caches {
    universe: OnceLock<Universe>,
    index: OnceLock<Index>,
}

/// What one `go list` sees: some modules, a platform, tags, and perhaps tests.
#[derive(Clone)]
pub struct Build {
    loaded: Loaded,
    caches: Arc<Caches>,
    growth_due: Option<GrowthDue>,
}

impl fmt::Debug for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Build").field("kind", self.kind()).finish_non_exhaustive()
    }
}

impl Build {
    pub(super) fn new(loaded: Loaded, growth_due: Option<GrowthDue>) -> Build {
        Build { loaded, caches: Arc::default(), growth_due }
    }

    /// `loaded` with this build's caches, if the two declare the same.
    pub(super) fn succeeded_by(&self, loaded: &Loaded) -> Option<Build> {
        let is_same = Arc::ptr_eq(self.program().declarations(), loaded.program.declarations());
        is_same.then(|| Build { loaded: loaded.clone(), ..self.clone() })
    }

    pub(super) fn loaded(&self) -> &Loaded {
        &self.loaded
    }

    pub(super) fn growth_due(&self) -> Option<GrowthDue> {
        self.growth_due.clone()
    }

    pub(crate) fn kind(&self) -> &BuildKind {
        &self.loaded.kind
    }

    pub(super) fn shares_caches_with(&self, other: &Build) -> bool {
        Arc::ptr_eq(&self.caches, &other.caches)
    }

    /// The source.
    pub fn program(&self) -> &Arc<Program> {
        &self.loaded.program
    }

    /// The types and the itab table.
    #[inline]
    pub fn universe(&self) -> &Universe {
        self.caches.universe.get_or_init(|| {
            let declarations = self.program().declarations().clone();
            match self.growth_due.clone() {
                Some(due) => Universe::with_deferred_growth(declarations, move || due()),
                None => Universe::new(declarations),
            }
        })
    }

    pub(crate) fn index(&self) -> &Index {
        self.caches.index.get_or_init(|| Index::new(self.universe()))
    }

    pub(super) fn bytes(&self) -> usize {
        let Caches { universe, index } = &*self.caches;
        universe.get().map_or(0, Universe::bytes) + index.get().map_or(0, Index::bytes)
    }
}
