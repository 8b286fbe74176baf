//! Where a command may run.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Kinds of work, cheapest first. Each has threads of its own, so a queue in one holds up no
/// other. Cheaper work may ride along in a dearer lane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::service) enum Lane {
    /// Lookups, on the request threads.
    #[default]
    Inline,
    /// New type expressions, misspelt names, small transactions and questions about one type.
    Short,
    /// Large batches and large transactions.
    Bulk,
    /// Questions about the whole program.
    Listing,
}

impl Lane {
    /// The lane that so much input needs, whatever it asks.
    pub(super) fn for_size(items: usize, bytes: usize) -> Lane {
        if items > 2048 || bytes > 256 << 10 { Lane::Bulk } else { Lane::Inline }
    }
}

/// Bounds the background threads. Clients wait for one in order of arrival.
pub(in crate::service) struct Lanes {
    short: Arc<Semaphore>,
    bulk: Arc<Semaphore>,
    listing: Arc<Semaphore>,
}

impl Lanes {
    pub(in crate::service) fn new(workers: usize) -> Lanes {
        let threads = |count| Arc::new(Semaphore::new(count));
        let long = (workers / 4).max(2);
        Lanes { short: threads(workers.max(4)), bulk: threads(long), listing: threads(long) }
    }

    pub(in crate::service) async fn enter(&self, lane: Lane) -> Option<OwnedSemaphorePermit> {
        let threads = match lane {
            Lane::Inline | Lane::Short => &self.short,
            Lane::Bulk => &self.bulk,
            Lane::Listing => &self.listing,
        };
        threads.clone().acquire_owned().await.ok()
    }
}
