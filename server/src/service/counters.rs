//! Counts kept by each thread and summed when asked. They outlive generations.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crossbeam_utils::CachePadded;

#[derive(Clone, Copy, Debug)]
pub(super) enum Count {
    Commands,
    Hits,
    Misses,
    NamesParsed,
    RepliesReused,
    Offloads,
    Abandoned,
    Accepted,
    Refused,
    AcceptFailures,
    Stalled,
    Overflowed,
    ProtocolErrors,
    AuthFailures,
    Growths,
    Resets,
    Reloads,
    ReloadFailures,
    Clients,
    ListingBytes,
    BufferBytes,
}

const COUNTS: usize = Count::BufferBytes as usize + 1;

/// One thread's counts, on cache lines of their own.
#[derive(Default)]
pub(super) struct ThreadCounters(CachePadded<[AtomicU64; COUNTS]>);

impl ThreadCounters {
    #[inline]
    pub(super) fn add(&self, count: Count, amount: u64) {
        if amount != 0 {
            self.0[count as usize].fetch_add(amount, Relaxed);
        }
    }

    pub(super) fn subtract(&self, count: Count, amount: u64) {
        self.add(count, amount.wrapping_neg());
    }

    pub(super) fn get(&self, count: Count) -> u64 {
        self.0[count as usize].load(Relaxed)
    }
}

pub(super) struct Counters {
    pub(super) workers: Box<[ThreadCounters]>,
    /// Shared by all the threads that are not on the request path.
    pub(super) background: ThreadCounters,
}

impl Counters {
    pub(super) fn new(workers: usize) -> Self {
        let workers = (0..workers).map(|_| ThreadCounters::default()).collect();
        Counters { workers, background: ThreadCounters::default() }
    }

    pub(super) fn total(&self, count: Count) -> u64 {
        self.workers.iter().chain([&self.background]).map(|counters| counters.get(count)).sum()
    }
}
