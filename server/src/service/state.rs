//! What all the threads of a service share.

use std::fmt::Display;
use std::net::SocketAddr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use itab_core::itab::Generations;
use itab_core::workspace::Snapshot;
use tokio::sync::watch;

use super::Options;
use super::counters::{Count, Counters};
use super::generation::Generation;
use super::held_sources::HeldSources;
use super::rate_limit::RateLimit;
use super::work_class::WorkQueues;
use crate::threads::Wakeup;
use crate::watch::Reloads;

/// Clients can cause a burst of ten lines in the log, and then one a second.
const LOG_LINE_COST: Duration = Duration::from_secs(1);
const LOG_CREDIT: Duration = Duration::from_secs(10);

/// Suggestions for misspelt names get a tenth of a core, after a first second of it.
const SUGGESTION_COST_FACTOR: u32 = 10;
const SUGGESTION_CREDIT: Duration = Duration::from_secs(10);

pub(super) struct State {
    pub(super) options: Options,
    /// The folder and the patterns that are served.
    pub(super) source_name: String,
    pub(super) generations: Generations<Generation>,
    /// Held while the current generation is replaced.
    pub(super) swapping: Mutex<()>,
    /// How many old generations have yet to be freed.
    pub(super) unfreed: AtomicUsize,
    /// Changes whenever a worker may be holding a generation or a table that has been replaced.
    pub(super) replaced: watch::Sender<()>,
    pub(super) growth_due: Wakeup,
    pub(super) garbage: Wakeup,
    pub(super) held_sources: HeldSources,
    pub(super) counters: Counters,
    pub(super) work_queues: WorkQueues,
    pub(super) reloads: Reloads,
    pub(super) started: Instant,
    stopping: AtomicBool,
    log_lines: RateLimit,
    suggestions: RateLimit,
}

impl State {
    pub(super) fn new(
        options: Options,
        source_name: String,
        snapshot: &Snapshot,
        reloads: Reloads,
        growth_due: Wakeup,
        garbage: Wakeup,
    ) -> State {
        let first = Generation::new(snapshot, options.max_memory, growth_due.clone());
        let threads = options.threads.or(std::thread::available_parallelism().ok());
        let threads = threads.map_or(1, usize::from);
        State {
            generations: Generations::new(first.warmed(options.preload)),
            swapping: Mutex::new(()),
            unfreed: AtomicUsize::new(0),
            replaced: watch::Sender::new(()),
            growth_due,
            garbage,
            options,
            source_name,
            held_sources: HeldSources::default(),
            counters: Counters::new(threads),
            work_queues: WorkQueues::new(threads),
            reloads,
            started: Instant::now(),
            stopping: AtomicBool::new(false),
            log_lines: RateLimit::new(LOG_CREDIT),
            suggestions: RateLimit::new(SUGGESTION_CREDIT),
        }
    }

    pub(super) fn is_stopping(&self) -> bool {
        self.stopping.load(SeqCst)
    }

    pub(super) fn stop(&self) {
        self.stopping.store(true, SeqCst);
    }

    /// Counts and logs something that a client caused. `what` holds none of the client's text.
    #[cold]
    pub(super) fn incident(&self, count: Count, peer: Option<SocketAddr>, what: impl Display) {
        self.counters.background.add(count, 1);
        if self.may_log() {
            tracing::warn!(peer = peer.map(tracing::field::display), "{what}");
        }
    }

    /// Whether a line that clients can cause at will may be logged now.
    pub(super) fn may_log(&self) -> bool {
        let available = self.log_lines.is_available();
        if available {
            self.log_lines.charge(LOG_LINE_COST);
        }
        available
    }

    /// Runs `suggest`, unless suggestions have had their share of the time.
    pub(super) fn if_suggesting<T>(&self, suggest: impl FnOnce() -> T) -> Option<T> {
        let start = self.suggestions.is_available().then(Instant::now)?;
        let suggested = suggest();
        self.suggestions.charge(start.elapsed() * SUGGESTION_COST_FACTOR);
        Some(suggested)
    }
}
