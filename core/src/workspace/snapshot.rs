//! One version of a project, which never changes.

use std::sync::Arc;

use super::build::Build;
use crate::itab::Universe;
use crate::source::Program;

/// Answers questions about one version of the source, from any number of threads. A clone shares
/// its itab table.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub(super) primary: Build,
}

impl From<Program> for Snapshot {
    fn from(program: Program) -> Snapshot {
        Snapshot::from(Arc::new(program))
    }
}

impl From<Arc<Program>> for Snapshot {
    fn from(program: Arc<Program>) -> Snapshot {
        Snapshot { primary: Build::new(program, None) }
    }
}

impl Snapshot {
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
        self.primary.bytes()
    }

    /// The same source, with nothing cached.
    #[must_use]
    pub fn emptied(&self) -> Snapshot {
        Snapshot { primary: self.primary.emptied() }
    }

    /// The same source, with an empty table that calls `on_due` instead of growing, as in
    /// [`Universe::with_deferred_growth`]. So do those of the snapshots that follow from it.
    #[must_use]
    pub fn with_deferred_growth(&self, on_due: impl Fn() + Send + Sync + 'static) -> Snapshot {
        Snapshot { primary: Build::new(self.program().clone(), Some(Arc::new(on_due))) }
    }

    /// Whether the two have one itab table, so that every type id of one holds in the other.
    pub fn shares_table_with(&self, other: &Snapshot) -> bool {
        self.primary.shares_caches_with(&other.primary)
    }
}
