//! Keeps work that clients can provoke, but do not need, to a share of the time.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::threads::lock;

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
        *lock(&self.paid_at) <= Instant::now() + self.credit
    }

    pub(super) fn charge(&self, cost: Duration) {
        let mut paid_at = lock(&self.paid_at);
        *paid_at = Instant::now().max(*paid_at) + cost;
    }
}
