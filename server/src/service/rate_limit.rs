//! Keeps work that clients can provoke, but do not need, to a share of the time.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// A debt of time that is paid off as the clock runs.
pub(super) struct RateLimit {
    paid_at: Mutex<Instant>,
    credit: Duration,
}

impl RateLimit {
    /// A limit that is available until it is more than `credit` in debt.
    pub(super) fn new(credit: Duration) -> Self {
        RateLimit { paid_at: Mutex::new(Instant::now()), credit }
    }

    pub(super) fn is_available(&self) -> bool {
        *self.paid_at.lock().unwrap_or_else(PoisonError::into_inner) <= Instant::now() + self.credit
    }

    pub(super) fn charge(&self, cost: Duration) {
        let mut paid_at = self.paid_at.lock().unwrap_or_else(PoisonError::into_inner);
        *paid_at = Instant::now().max(*paid_at) + cost;
    }
}
