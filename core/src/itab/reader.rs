//! One thread's way into the table.

use std::hint::cold_path;
use std::{fmt, mem};

use super::itabs::Itab;
use super::slots::Key;
use super::table::{Cursor, HeldSlots, verdict_of_code};
use super::universe::Universe;
use super::verdict::Verdict;
use crate::types::{NoItab, NotInterface, TypeId};

/// How many pairs of a batch are prefetched before the first of them is probed.
const PREFETCHED: usize = 64;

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
}

impl Universe {
    /// A way for one thread to look pairs up. Making one writes to shared memory, so keep it.
    pub fn reader(&self) -> Reader<'_> {
        Reader::resume(self, ReaderState::default())
    }
}

impl<'u> Reader<'u> {
    #[inline]
    fn resume(universe: &'u Universe, state: ReaderState) -> Reader<'u> {
        let ReaderState { held, counts: Counts { hits, misses } } = state;
        Reader { universe, cursor: universe.table.cursor(held), lookups: hits + misses, misses }
    }

    #[inline]
    fn suspend(self) -> ReaderState {
        ReaderState { counts: self.counts(), held: Some(self.cursor.into_held()) }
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
        match self.cursor.groups().peek(key) {
            Some(code) => Ok(verdict_of_code(code)),
            None => self.search_for_verdict(key),
        }
    }

    /// The itab of `ty` for `interface`, or why there is none. Every call for a pair, from any
    /// thread, returns an equal itab.
    #[inline(always)]
    pub fn getitab(&mut self, ty: TypeId, interface: TypeId) -> Result<Itab<'u>, NoItab> {
        self.lookups += 1;
        self.cursor.getitab(Key::new(ty, interface), &mut self.misses)
    }

    /// Passes `each` what [`implements`](Self::implements) says of every pair, in order. It is
    /// faster on a large table, since it waits for the memory of many pairs at once.
    #[inline]
    pub fn implements_batch(
        &mut self,
        pairs: &[(TypeId, TypeId)],
        mut each: impl FnMut(Result<Verdict, NotInterface>),
    ) {
        for run in pairs.chunks(PREFETCHED) {
            self.lookups += run.len() as u64;
            let keys = run.iter().map(|&(ty, interface)| Key::new(ty, interface));
            let mut groups = self.cursor.groups();
            groups.prefetch(keys.clone());
            for key in keys {
                each(match groups.peek(key) {
                    Some(code) => Ok(verdict_of_code(code)),
                    None => {
                        let verdict = self.search_for_verdict(key);
                        groups = self.cursor.groups();
                        verdict
                    }
                });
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
    fn search_for_verdict(&mut self, key: Key) -> Result<Verdict, NotInterface> {
        cold_path();
        let Some(verdict) = self.cursor.search_for_verdict(key, &mut self.misses) else {
            cold_path();
            return Err(NotInterface(key.interface));
        };
        Ok(verdict)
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
    held: Option<HeldSlots>,
    counts: Counts,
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
