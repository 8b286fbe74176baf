//! What all the threads of a service share.

use std::fmt::Display;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

use super::Options;
use super::commands::Lanes;
use super::counters::{Count, Counters};
use super::generation::{Generation, Succession};
use super::ration::Ration;
use super::reload::Reloads;

/// Clients can cause a burst of ten lines in the log, and then one a second.
const LOG_LINE_COST: Duration = Duration::from_secs(1);
const LOG_CREDIT: Duration = Duration::from_secs(10);

/// Suggestions for misspelt names get a tenth of a core, after a first second of it.
const SUGGESTION_COST_FACTOR: u32 = 10;
const SUGGESTION_CREDIT: Duration = Duration::from_secs(10);

pub(super) struct State {
    pub(super) options: Options,
    pub(super) generations: Succession,
    pub(super) counters: Counters,
    pub(super) lanes: Lanes,
    pub(super) reloads: Reloads,
    pub(super) started: Instant,
    stopping: AtomicBool,
    log_lines: Ration,
    suggestions: Ration,
}

impl State {
    pub(super) fn new(options: Options, generations: Succession, reloads: Reloads) -> State {
        let threads = options.threads.or(std::thread::available_parallelism().ok());
        let threads = threads.map_or(1, usize::from);
        State {
            options,
            generations,
            counters: Counters::new(threads),
            lanes: Lanes::new(threads),
            reloads,
            started: Instant::now(),
            stopping: AtomicBool::new(false),
            log_lines: Ration::new(LOG_CREDIT),
            suggestions: Ration::new(SUGGESTION_CREDIT),
        }
    }

    pub(super) fn is_stopping(&self) -> bool {
        self.stopping.load(SeqCst)
    }

    pub(super) fn stop(&self) {
        self.stopping.store(true, SeqCst);
    }

    /// A generation with room, on the same source as `full`.
    #[cold]
    pub(super) fn renew(&self, full: &Arc<Generation>) -> Arc<Generation> {
        let renewal = self.generations.renew(full);
        if renewal.reset {
            self.counters.background.add(Count::Resets, 1);
            if self.may_log() {
                tracing::info!("the cache reached --max-memory, and starts afresh");
            }
        }
        renewal.generation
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
