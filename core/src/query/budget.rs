//! Bounds on the memory and the time of one answer.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// Why an answer was given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BudgetError {
    /// Its rows passed this many bytes.
    #[error("the reply would be longer than {0} bytes")]
    TooLong(usize),
    /// The flag of [`Budget::cancelled_by`] was set.
    #[error("the question was cancelled")]
    Cancelled,
}

/// What one answer may cost. The default is no limit.
///
/// Rows are counted as they are made, by about their length as JSON, so an answer that is too long is
/// refused before it takes much more memory than the limit.
#[derive(Debug, Default)]
pub struct Budget {
    max_bytes: Option<usize>,
    spent: AtomicUsize,
    total: Option<Arc<AtomicUsize>>,
    flag: Option<Arc<AtomicBool>>,
    /// A loop that saw the flag has stopped early, whatever becomes of the flag.
    cancelled: AtomicBool,
}

impl Budget {
    /// A budget for this many bytes of rows.
    pub fn new(max_bytes: usize) -> Budget {
        let mut budget = Budget::default();
        budget.max_bytes = Some(max_bytes);
        budget
    }

    /// The same, given up soon after another thread sets `flag`.
    #[must_use]
    pub fn cancelled_by(mut self, flag: Arc<AtomicBool>) -> Budget {
        self.flag = Some(flag);
        self
    }

    /// The same, with its bytes added to `total` until it is dropped.
    #[must_use]
    pub fn counted_in(mut self, total: Arc<AtomicUsize>) -> Budget {
        self.total = Some(total);
        self
    }

    /// The bytes of rows so far. A budget with no limit does not count them.
    pub fn spent(&self) -> usize {
        self.spent.load(Relaxed)
    }

    /// Fails once the work should stop, and from then on.
    pub(super) fn check(&self) -> Result<(), BudgetError> {
        if self.flag.as_ref().is_some_and(|flag| flag.load(Relaxed)) {
            self.cancelled.store(true, Relaxed);
        }
        match self.max_bytes {
            Some(limit) if self.spent() > limit => Err(BudgetError::TooLong(limit)),
            _ if self.cancelled.load(Relaxed) => Err(BudgetError::Cancelled),
            _ => Ok(()),
        }
    }

    /// Counts more rows, up to the one that passes the limit. Without a limit none is measured.
    pub(super) fn spend(&self, lengths: impl Iterator<Item = usize>) -> Result<(), BudgetError> {
        if let Some(limit) = self.max_bytes {
            let (left, mut bytes) = (limit.saturating_sub(self.spent()), 0);
            for length in lengths {
                bytes += length;
                if bytes > left {
                    break;
                }
            }
            for counter in [&self.spent].into_iter().chain(self.total.as_deref()) {
                counter.fetch_add(bytes, Relaxed);
            }
        }
        self.check()
    }
}

impl Drop for Budget {
    fn drop(&mut self) {
        if let Some(total) = &self.total {
            total.fetch_sub(self.spent(), Relaxed);
        }
    }
}
