//! Replacing the current generation, for new source or to keep within `--max-memory`.
//!
//! Invariant: a generation is replaced either by one on newer source, or by an empty one on the
//! same source. Clients speak only in names, so they cannot notice the second kind.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use itab_core::workspace::Snapshot;

use super::Options;
use super::counters::Count;
use super::generation::Generation;
use super::state::State;
use crate::threads::lock;

/// With more old generations than this unfreed, whoever makes another helps to free them.
const MAX_UNFREED: usize = 4;

impl State {
    /// The one place that enforces `--max-memory`. If `generation` has no room for `extra` more
    /// bytes, this returns the one to use instead, which is on the same source.
    #[inline]
    pub(super) fn enforce_memory_limit(
        &self,
        generation: &Arc<Generation>,
        extra: usize,
    ) -> Option<Arc<Generation>> {
        (generation.bytes() + extra > self.options.max_memory).then(|| self.reset(generation))
    }

    #[cold]
    fn reset(&self, full: &Arc<Generation>) -> Arc<Generation> {
        if self.unfreed.load(Relaxed) > MAX_UNFREED {
            self.collect();
        }
        let swapping = lock(&self.swapping);
        let current = self.generations.load();
        if !current.snapshot.has_source_of(&full.snapshot) {
            // The source was reloaded during the caller's request, which must not see that.
            return Arc::new(self.empty_generation(&full.snapshot));
        } else if !Arc::ptr_eq(&current, full) {
            return current;
        }
        let next = self.swap(self.empty_generation(&full.snapshot));
        drop(swapping);
        self.counters.background.add(Count::Resets, 1);
        if self.may_log() {
            tracing::info!("the cache reached --max-memory, and starts afresh");
        }
        next
    }

    pub(super) fn empty_generation(&self, source: &Snapshot) -> Generation {
        Generation::new(source, self.options.max_memory, self.growth_due.clone())
    }

    /// Answers from `snapshot` from now on. Returns the new generation's number.
    pub(super) fn publish(&self, snapshot: Snapshot) -> u64 {
        let (current, Options { max_memory, preload, .. }) =
            (self.generations.load(), &self.options);
        let next = match snapshot.shares_table_with(&current.snapshot) {
            true => current.succeeded_by(snapshot, *max_memory).warmed(false),
            false => self.empty_generation(&snapshot).warmed(*preload),
        };
        drop(current);
        let swapping = lock(&self.swapping);
        let next = self.swap(next);
        drop(swapping);
        self.drop_oversized_preload(&next);
        next.number
    }

    pub(super) fn drop_oversized_preload(&self, generation: &Arc<Generation>) {
        let bytes = generation.bytes();
        if self.enforce_memory_limit(generation, 0).is_some() && self.options.preload {
            tracing::warn!(bytes, "the preloaded pairs exceed --max-memory, so they are dropped");
        }
    }

    fn swap(&self, next: Generation) -> Arc<Generation> {
        self.generations.swap(Generation { number: self.generations.load().number + 1, ..next });
        self.unfreed.fetch_add(1, Relaxed);
        self.announce_garbage();
        self.generations.load()
    }

    /// Has idle workers let go of a generation or table that was replaced, and then has it freed.
    pub(super) fn announce_garbage(&self) {
        self.replaced.send_replace(());
        self.garbage.wake();
    }

    /// Frees what has been replaced, and returns how much of that is still in use.
    pub(super) fn collect(&self) -> usize {
        let generations = self.generations.collect();
        self.unfreed.store(generations, Relaxed);
        generations + self.generations.load().snapshot.universe().collect()
    }
}
