//! One thread's way into the table.

use std::hint::cold_path;
use std::{fmt, mem};

use super::slots::Key;
use super::table::{Cursor, Snapshot};
use super::{Itab, NoItab, Universe, Verdict};
use crate::types::{NotInterface, TypeId};

/// How many pairs of a batch are prefetched before the first of them is probed.
const PREFETCHED: usize = 32;

/// How a reader's lookups went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Lookups that the probe without a lock answered.
    pub hits: u64,
    /// All other lookups.
    pub misses: u64,
}

/// Looks pairs up in a [`Universe`], for one thread at a time.
///
/// A hit writes only to the reader. The reader keeps alive the table that it last saw, at most
/// until it asks for a pair which that one lacks.
pub struct Reader<'u> {
    universe: &'u Universe,
    cursor: Cursor<'u>,
    lookups: u64,
    misses: u64,
    /// Room for a merge to note the slots of an itab.
    room: Vec<u32>,
    /// Why the last search found no itab. Returning it would make hits return through memory too.
    failure: NoItab,
}

impl<'u> Reader<'u> {
    pub(super) fn new(universe: &'u Universe) -> Reader<'u> {
        Reader::resume(universe, ReaderState::default())
    }

    #[inline]
    fn resume(universe: &'u Universe, state: ReaderState) -> Reader<'u> {
        let ReaderState { snapshot, counts: Counts { hits, misses }, room } = state;
        let cursor = universe.table.cursor(snapshot);
        Reader {
            universe,
            cursor,
            lookups: hits + misses,
            misses,
            room,
            failure: NoItab::NotInTypeSet,
        }
    }

    #[inline]
    fn suspend(self) -> ReaderState {
        let counts = self.counts();
        ReaderState { snapshot: Some(self.cursor.into_snapshot()), counts, room: self.room }
    }

    /// The universe that it reads.
    #[inline]
    pub fn universe(&self) -> &'u Universe {
        self.universe
    }

    /// Whether `ty` implements `interface`, or for a constraint, may be its type argument.
    #[inline(always)]
    pub fn implements(&mut self, ty: TypeId, interface: TypeId) -> Result<Verdict, NotInterface> {
        self.lookups += 1;
        let key = Key::new(ty, interface);
        self.implements_hashed(key, self.cursor.slots().hash(key))
    }

    /// The itab of `ty` for `interface`, or why there is none. Every call for a pair, from any
    /// thread, returns the same itab.
    #[inline(always)]
    pub fn getitab(&mut self, ty: TypeId, interface: TypeId) -> Result<Itab<'u>, NoItab> {
        self.lookups += 1;
        let key = Key::new(ty, interface);
        match self.cursor.get(|slots| slots.peek(key, slots.hash(key))) {
            Some(answer) => answer,
            None => {
                cold_path();
                self.search_for_itab(key).ok_or(self.failure)
            }
        }
    }

    /// Passes `each` what [`implements`](Self::implements) says of every pair, in order. It is
    /// faster on a large table, since it waits for the memory of many pairs at once.
    #[inline]
    pub fn implements_batch(
        &mut self,
        pairs: &[(TypeId, TypeId)],
        mut each: impl FnMut(Result<Verdict, NotInterface>),
    ) {
        let mut hashes = [0; PREFETCHED];
        for run in pairs.chunks(PREFETCHED) {
            self.lookups += run.len() as u64;
            let slots = self.cursor.slots();
            for (hash, &(ty, interface)) in hashes.iter_mut().zip(run) {
                *hash = slots.hash(Key::new(ty, interface));
                slots.prefetch(*hash);
            }
            for (&hash, &(ty, interface)) in hashes.iter().zip(run) {
                each(self.implements_hashed(Key::new(ty, interface), hash));
            }
        }
    }

    /// The lookups so far.
    #[inline]
    pub fn counts(&self) -> Counts {
        Counts { hits: self.lookups - self.misses, misses: self.misses }
    }

    /// The lookups so far, after which counting starts again.
    #[inline]
    pub fn take_counts(&mut self) -> Counts {
        let counts = self.counts();
        (self.lookups, self.misses) = (0, 0);
        counts
    }

    #[inline(always)]
    fn implements_hashed(&mut self, key: Key, hash: u64) -> Result<Verdict, NotInterface> {
        match self.cursor.slots().peek(key, hash) {
            Some(hit) => Ok(hit.verdict()),
            None => {
                cold_path();
                self.search_for_verdict(key).ok_or_else(|| NotInterface(key.pair().1))
            }
        }
    }

    /// The rest of a lookup, out of line so that callers inline only the first group's probe.
    #[inline(never)]
    fn search_for_verdict(&mut self, key: Key) -> Option<Verdict> {
        if let Some(hit) = self.cursor.refresh().find(key) {
            return Some(hit.verdict());
        }
        self.misses += 1;
        self.universe.table.settle_verdict(key.pair(), &mut self.room).ok()
    }

    #[inline(never)]
    fn search_for_itab(&mut self, key: Key) -> Option<Itab<'u>> {
        self.cursor.refresh();
        let answer = self.cursor.get(|slots| slots.find(key)).unwrap_or_else(|| {
            self.misses += 1;
            self.universe.table.settle_itab(key.pair(), &mut self.room)
        });
        answer.map_err(|failure| self.failure = failure).ok()
    }
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("counts", &self.counts()).finish_non_exhaustive()
    }
}

/// A [`Reader`] between uses. It borrows nothing, so it can be kept in a thread-local.
///
/// It keeps alive the table that it last saw, so drop it before its thread goes idle.
#[derive(Default)]
pub struct ReaderState {
    snapshot: Option<Snapshot>,
    counts: Counts,
    room: Vec<u32>,
}

impl ReaderState {
    /// Runs `lookups` with a reader of `universe`, which carries on this state's counts. Unless
    /// the universe or its table has changed since the last call, it writes no shared memory.
    #[inline]
    pub fn with<'u, R>(
        &mut self,
        universe: &'u Universe,
        lookups: impl FnOnce(&mut Reader<'u>) -> R,
    ) -> R {
        let mut reader = Reader::resume(universe, mem::take(self));
        let result = lookups(&mut reader);
        *self = reader.suspend();
        result
    }
}

impl fmt::Debug for ReaderState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReaderState").field("counts", &self.counts).finish_non_exhaustive()
    }
}
