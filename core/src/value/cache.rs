//! The cache of one call site: a lock-free map from a value's first word to an answer.
//!
//! Invariant: a slot changes once, from zero to a key and its answer, in one word. At most half of
//! the slots are ever claimed, so every probe ends. A table that is too small is replaced, by
//! compare-and-swap, with one twice the size. An insert that races with that may be lost, which
//! costs one more miss.
//!
//! Go copies the table for each new entry, and so adds one only now and then. Here every miss is
//! cached at once, and all the retired tables of a site are together smaller than its last.

#![allow(unsafe_code)]

use std::num::NonZeroU32;
use std::sync::atomic::Ordering;

use crossbeam_epoch::{Atomic, Owned, Shared};

use super::epochs::Pin;
use crate::sync::{Array, AtomicU64};

const FIRST_SLOTS: usize = 2;

/// A collision costs a mispredicted branch, so a table grows to avoid one until it has this many
/// slots for each entry.
const SPARSEST: usize = 8;

/// 2³² over the golden ratio.
const MULTIPLIER: u32 = 0x9e37_79b9;

struct Table {
    /// One less than the number of slots, which is a power of two.
    mask: usize,
    slots: Array<AtomicU64>,
    claimed: AtomicU64,
}

#[inline]
fn key_of(entry: u64) -> u32 {
    entry as u32
}

#[inline]
fn answer_of(entry: u64) -> u32 {
    (entry >> 32) as u32
}

/// Whatever was written before an answer was cached is visible after it is read.
#[inline]
fn read(slot: &AtomicU64) -> u64 {
    slot.load(Ordering::Acquire)
}

impl Table {
    fn new(slots: usize) -> Table {
        Table {
            mask: slots - 1,
            slots: (0..slots).map(|_| AtomicU64::new(0)).collect(),
            claimed: AtomicU64::new(0),
        }
    }

    /// Keys are dense numbers, so their low bits do for a hash. Mixing them would add a
    /// multiplication to every hit.
    #[inline]
    fn home(&self, key: u32) -> usize {
        key as usize & self.mask
    }

    /// Every slot once. The step is a true hash, so keys with one home part ways at once.
    fn probe(&self, key: u32) -> impl Iterator<Item = &AtomicU64> {
        let step = key.wrapping_mul(MULTIPLIER).reverse_bits() | 1;
        let keys = (0..=self.mask as u32).map(move |n| key.wrapping_add(n.wrapping_mul(step)));
        keys.map(|key| &self.slots[self.home(key)])
    }

    /// Reserves a slot for `key`, unless the table should grow instead.
    fn claim(&self, key: u32) -> bool {
        let entries = self.claimed.fetch_add(1, Ordering::Relaxed) as usize + 1;
        let occupant = key_of(self.slots[self.home(key)].load(Ordering::Relaxed));
        let slots_each = if occupant == 0 || occupant == key { 2 } else { SPARSEST };
        entries * slots_each <= self.slots.len()
    }

    fn put(&self, entry: u64) {
        for slot in self.probe(key_of(entry)) {
            match slot.compare_exchange(0, entry, Ordering::Release, Ordering::Relaxed) {
                Err(other) if key_of(other) != key_of(entry) => {}
                _ => return,
            }
        }
    }

    fn doubled_with(&self, new: u64) -> Table {
        let table = Table::new(2 * self.slots.len());
        for entry in self.slots.iter().map(read).filter(|&entry| entry != 0).chain([new]) {
            table.claimed.fetch_add(1, Ordering::Relaxed);
            table.put(entry);
        }
        table
    }
}

pub(super) struct SiteCache {
    /// Never null.
    table: Atomic<Table>,
}

impl SiteCache {
    pub(super) fn new() -> SiteCache {
        SiteCache { table: Atomic::new(Table::new(FIRST_SLOTS)) }
    }

    #[inline]
    fn current<'p>(&'p self, pin: &'p Pin<'_>) -> (Shared<'p, Table>, &'p Table) {
        let shared = self.table.load(Ordering::Acquire, pin.guard());
        // SAFETY: this load pairs with the exchange in `insert`, which follows initialisation. A
        // table is freed only by `drop`, or once it is unlinked and all pins from before have gone.
        (shared, unsafe { shared.deref() })
    }

    /// Like [`SiteCache::get`], but it looks in one slot, which nearly always is enough. A key that
    /// does not fit in 32 bits matches nothing, so one comparison can also check the rest of a word.
    #[inline]
    pub(super) fn peek(&self, key: u64, pin: &Pin<'_>) -> Option<u32> {
        let (_, table) = self.current(pin);
        // SAFETY: `home` is below the number of slots, since `mask` is.
        let entry = read(unsafe { table.slots.get_unchecked(table.home(key as u32)) });
        (u64::from(key_of(entry)) == key).then_some(answer_of(entry))
    }

    /// Wait-free. It writes to no memory.
    pub(super) fn get(&self, key: NonZeroU32, pin: &Pin<'_>) -> Option<u32> {
        let entries = self.current(pin).1.probe(key.get()).map(read);
        let found = entries.take_while(|&entry| entry != 0).find(|&it| key_of(it) == key.get());
        found.map(answer_of)
    }

    /// Wait-free but for allocation: a thread that loses the race to grow does not try again.
    pub(super) fn insert(&self, key: NonZeroU32, answer: u32, pin: &Pin<'_>) {
        let entry = u64::from(answer) << 32 | u64::from(key.get());
        let (old, table) = self.current(pin);
        if table.claim(key.get()) {
            return table.put(entry);
        }
        let new = Owned::new(table.doubled_with(entry));
        let (won, lost) = (Ordering::Release, Ordering::Relaxed);
        if self.table.compare_exchange(old, new, won, lost, pin.guard()).is_ok() {
            // SAFETY: the exchange unlinked it, which only one thread can do.
            unsafe { pin.retire(old) };
        }
    }
}

impl Drop for SiteCache {
    fn drop(&mut self) {
        // SAFETY: references to the current table borrow `self`, so there are none.
        drop(unsafe { std::mem::take(&mut self.table).into_owned() });
    }
}
