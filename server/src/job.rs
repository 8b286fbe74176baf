//! What whoever waits for an answer shares with the thread that works it out.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use itab_core::query::Budget;

/// Dropping any clone cancels the job, since the other side then has nobody to work for.
#[derive(Clone, Default)]
pub(crate) struct JobControl {
    cancelled: Arc<AtomicBool>,
    row_bytes: Arc<AtomicUsize>,
}

impl JobControl {
    pub(crate) fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    /// What the listing that it is making holds so far.
    pub(crate) fn row_bytes(&self) -> usize {
        self.row_bytes.load(Relaxed)
    }

    /// Ties `budget` to this job.
    pub(crate) fn govern(&self, budget: Budget) -> Budget {
        budget.cancelled_by(self.cancelled.clone()).counted_in(self.row_bytes.clone())
    }
}

impl Drop for JobControl {
    fn drop(&mut self) {
        self.cancel();
    }
}
