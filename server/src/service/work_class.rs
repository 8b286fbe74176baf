//! Where a command may run.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Kinds of work, cheapest first. Each has threads of its own, so a queue in one holds up no
/// other. Cheaper work may also run on the threads of a slower class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum WorkClass {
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

impl WorkClass {
    /// The class that so much input needs, whatever it asks.
    pub(super) fn for_size(items: usize, bytes: usize) -> WorkClass {
        if items > 2048 || bytes > 256 << 10 { WorkClass::Bulk } else { WorkClass::Inline }
    }
}

/// Bounds the background threads. Clients wait for one in order of arrival.
///
/// A client that has closed its sending side may have gone, or may be waiting for its replies, and
/// only sending one tells which. So such clients queue apart, for one thread of each class.
pub(super) struct WorkQueues {
    short: [Arc<Semaphore>; 2],
    bulk: [Arc<Semaphore>; 2],
    listing: [Arc<Semaphore>; 2],
}

impl WorkQueues {
    pub(super) fn new(workers: usize) -> WorkQueues {
        let threads = |count| [count, 1].map(|count| Arc::new(Semaphore::new(count)));
        let long = (workers / 4).max(2);
        WorkQueues { short: threads(workers.max(4)), bulk: threads(long), listing: threads(long) }
    }

    pub(super) async fn enter(
        &self,
        class: WorkClass,
        half_closed: bool,
    ) -> Option<OwnedSemaphorePermit> {
        let queues = match class {
            WorkClass::Inline | WorkClass::Short => &self.short,
            WorkClass::Bulk => &self.bulk,
            WorkClass::Listing => &self.listing,
        };
        queues[usize::from(half_closed)].clone().acquire_owned().await.ok()
    }
}
