//! One thread's way into the table.

use std::{fmt, mem};

use super::slots::{Key, Slots};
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
/// A hit writes only to the reader. The reader keeps alive the table that it last saw, until its
/// next lookup.
pub struct Reader<'u> {
    cursor: Cursor<'u>,
    hits: u64,
    misses: Misses<'u>,
}

/// The part of a reader that only misses use.
struct Misses<'u> {
    universe: &'u Universe,
    count: u64,
    /// Room for a merge to note the slots of an itab.
    slots: Vec<u32>,
}

impl<'u> Reader<'u> {
    pub(super) fn new(universe: &'u Universe) -> Reader<'u> {
        Reader::resume(universe, ReaderState::default())
    }

    #[inline]
    fn resume(universe: &'u Universe, state: ReaderState) -> Reader<'u> {
        let ReaderState { snapshot, counts, slots } = state;
        let misses = Misses { universe, count: counts.misses, slots };
        Reader { cursor: universe.table.cursor(snapshot), hits: counts.hits, misses }
    }

    #[inline]
    fn suspend(self) -> ReaderState {
        let counts = self.counts();
        ReaderState {
            snapshot: Some(self.cursor.into_snapshot()),
            counts,
            slots: self.misses.slots,
        }
    }

    /// The universe that it reads.
    #[inline]
    pub fn universe(&self) -> &'u Universe {
        self.misses.universe
    }

    /// Whether `ty` implements `interface`, or for a constraint, may be its type argument.
    #[inline]
    pub fn implements(&mut self, ty: TypeId, interface: TypeId) -> Result<Verdict, NotInterface> {
        let slots = self.cursor.slots();
        match slots.find(Key::new(ty, interface)) {
            Some(hit) => {
                self.hits += 1;
                Ok(hit.verdict())
            }
            None => self.misses.implements(slots, ty, interface),
        }
    }

    /// The itab of `ty` for `interface`, or why there is none. Every call for a pair, from any
    /// thread, returns the same itab.
    #[inline]
    pub fn getitab(&mut self, ty: TypeId, interface: TypeId) -> Result<Itab<'u>, NoItab> {
        match self.cursor.get(Key::new(ty, interface)) {
            Some(answer) => {
                self.hits += 1;
                answer
            }
            None => self.misses.getitab(self.cursor.slots(), ty, interface),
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
            let (slots, missed) = (self.cursor.slots(), self.misses.count);
            for (hash, &(ty, interface)) in hashes.iter_mut().zip(run) {
                *hash = slots.hash(Key::new(ty, interface));
                slots.prefetch_words(*hash);
            }
            for (&hash, &(ty, interface)) in hashes.iter().zip(run) {
                each(match slots.find_hashed(Key::new(ty, interface), hash) {
                    Some(hit) => Ok(hit.verdict()),
                    None => self.misses.implements(slots, ty, interface),
                });
            }
            self.hits += run.len() as u64 - (self.misses.count - missed);
        }
    }

    /// The lookups so far.
    #[inline]
    pub fn counts(&self) -> Counts {
        Counts { hits: self.hits, misses: self.misses.count }
    }

    /// The lookups so far, after which counting starts again.
    #[inline]
    pub fn take_counts(&mut self) -> Counts {
        Counts { hits: mem::take(&mut self.hits), misses: mem::take(&mut self.misses.count) }
    }
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("counts", &self.counts()).finish_non_exhaustive()
    }
}

impl<'u> Misses<'u> {
    #[inline(never)]
    fn implements(
        &mut self,
        probed: &Slots,
        ty: TypeId,
        interface: TypeId,
    ) -> Result<Verdict, NotInterface> {
        self.begin(probed, ty, interface);
        self.universe.table.settle_verdict((ty, interface), &mut self.slots)
    }

    #[inline(never)]
    fn getitab(
        &mut self,
        probed: &Slots,
        ty: TypeId,
        interface: TypeId,
    ) -> Result<Itab<'u>, NoItab> {
        self.begin(probed, ty, interface);
        self.universe.table.settle_itab((ty, interface), &mut self.slots)
    }

    /// The payload that the insert will write is fetched during the merge, not under the lock.
    #[inline]
    fn begin(&mut self, probed: &Slots, ty: TypeId, interface: TypeId) {
        probed.prefetch_payloads(probed.hash(Key::new(ty, interface)));
        self.count += 1;
    }
}

/// A [`Reader`] between uses. It borrows nothing, so it can be kept in a thread-local.
///
/// It keeps alive the table that it last saw, so drop it before its thread goes idle.
#[derive(Default)]
pub struct ReaderState {
    snapshot: Option<Snapshot>,
    counts: Counts,
    slots: Vec<u32>,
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
