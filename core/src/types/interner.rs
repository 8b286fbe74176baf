//! Hash-consing in two layers: a shared one below, and a private one above.
//!
//! The lower layer may go on growing. An upper layer sees only what it held when that was made.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use dashmap::{DashMap, Entry};
use foldhash::fast::RandomState;

/// How many values a layer that writes through remembers.
const RECENT: usize = 1 << 12;

/// Numbers distinct values, continuing from the layer below.
pub(super) struct Interner<T> {
    first: usize,
    values: boxcar::Vec<T>,
    /// Keyed by half a hash, so that each value is stored once and the table is small. A collision
    /// moves on to the next key.
    index: DashMap<u32, u32, RandomState>,
    /// In a layer that writes through, the keys and numbers of values that it found below. Threads
    /// that link side by side would otherwise pass a shard's lock to and fro for each `func() error`.
    recent: Box<[AtomicU64]>,
}

impl<T> Interner<T> {
    /// What the interner itself spends on each value, with its tables half full.
    pub(super) const BYTES_PER_VALUE: usize =
        2 * (size_of::<(T, bool)>() + size_of::<(u32, u32)>());

    /// Where an upper layer starts that keeps nothing, and adds its values to the lower one.
    pub(super) const WRITE_THROUGH: usize = usize::MAX;

    pub(super) fn starting_at(first: usize) -> Self {
        // A fixed count spares the system calls that dashmap makes to choose one.
        let index = DashMap::with_hasher_and_shard_amount(RandomState::default(), 64);
        let recent = if first == Self::WRITE_THROUGH { RECENT } else { 0 };
        let recent = (0..recent).map(|_| AtomicU64::new(u64::MAX)).collect();
        Interner { first, values: boxcar::Vec::new(), index, recent }
    }

    /// The number that the next value will get. It may fall short while threads add values.
    pub(super) fn end(&self) -> usize {
        self.first + self.values.count()
    }

    /// The layer that takes new values.
    #[inline]
    pub(super) fn top<'a>(&'a self, below: &'a Self) -> &'a Self {
        if self.first == Self::WRITE_THROUGH { below } else { self }
    }

    /// The number of the first value of this layer.
    #[inline]
    pub(super) fn first(&self) -> usize {
        self.first
    }

    /// Adds a value that the caller knows to be new, and will find again by its own means.
    pub(super) fn push(&self, value: T) -> usize {
        self.first + self.values.push(value)
    }

    /// Whether either layer has a value with this number.
    #[inline]
    pub(super) fn contains(&self, number: usize) -> bool {
        number.checked_sub(self.first).is_none_or(|offset| self.values.get(offset).is_some())
    }

    #[inline]
    pub(super) fn get<'a>(&'a self, below: &'a Self, number: usize) -> Option<&'a T> {
        match number.checked_sub(self.first) {
            Some(offset) => self.values.get(offset),
            None => below.values.get(number),
        }
    }

    /// Looks in the part of the lower layer that this one sees.
    pub(super) fn find_below(
        &self,
        below: &Self,
        hash: u64,
        matches: impl Fn(&T) -> bool,
    ) -> Option<usize> {
        below.find(hash, matches).filter(|&number| number < self.first)
    }

    fn find(&self, hash: u64, matches: impl Fn(&T) -> bool) -> Option<usize> {
        let mut hash = hash as u32;
        loop {
            let offset = *self.index.get(&hash)? as usize;
            if matches(&self.values[offset]) {
                return Some(self.first + offset);
            }
            hash = hash.wrapping_add(1);
        }
    }

    /// Finds `key` in either layer, or adds what `make` turns it into.
    ///
    /// `make` runs under a shard's lock, so it must not intern.
    pub(super) fn intern<K, E>(
        &self,
        below: &Self,
        hash: u64,
        key: K,
        matches: impl Fn(&T, &K) -> bool,
        make: impl FnOnce(K) -> Result<T, E>,
    ) -> Result<usize, E> {
        if self.first == Self::WRITE_THROUGH {
            let (recent, tag) = (&self.recent[hash as usize % RECENT], hash >> u32::BITS);
            let known = recent.load(Relaxed);
            let number = known as u32 as usize;
            if known >> u32::BITS == tag
                && below.values.get(number).is_some_and(|value| matches(value, &key))
            {
                return Ok(number);
            }
            let number = below.add(hash, key, matches, make)?;
            recent.store(tag << u32::BITS | number as u64, Relaxed);
            return Ok(number);
        }
        match self.find_below(below, hash, |value| matches(value, &key)) {
            Some(number) => Ok(number),
            None => self.add(hash, key, matches, make),
        }
    }

    fn add<K, E>(
        &self,
        hash: u64,
        key: K,
        matches: impl Fn(&T, &K) -> bool,
        make: impl FnOnce(K) -> Result<T, E>,
    ) -> Result<usize, E> {
        let mut hash = hash as u32;
        loop {
            match self.index.entry(hash) {
                Entry::Occupied(entry) => {
                    let offset = *entry.get() as usize;
                    if matches(&self.values[offset], &key) {
                        return Ok(self.first + offset);
                    }
                }
                Entry::Vacant(entry) => {
                    let offset = self.values.push(make(key)?);
                    entry.insert(offset as u32);
                    return Ok(self.first + offset);
                }
            }
            hash = hash.wrapping_add(1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(layer: &Interner<char>, below: &Interner<char>, value: char) -> usize {
        layer.intern(below, 7, value, |a, b| a == b, Ok::<_, ()>).unwrap()
    }

    #[test]
    fn colliding_hashes_keep_values_apart_across_layers() {
        let (empty, lower) = (Interner::starting_at(0), Interner::starting_at(0));
        assert_eq!(['a', 'b', 'a'].map(|value| add(&lower, &empty, value)), [0, 1, 0]);
        let upper = Interner::starting_at(lower.end());
        assert_eq!(['c', 'b', 'd', 'c'].map(|value| add(&upper, &lower, value)), [2, 1, 3, 2]);
        assert_eq!([1, 3, 4].map(|n| upper.get(&lower, n)), [Some(&'b'), Some(&'d'), None]);
    }

    #[test]
    fn an_upper_layer_does_not_see_what_is_added_below_it_later() {
        let (lower, through) = (Interner::starting_at(0), Interner::starting_at(usize::MAX));
        assert_eq!(add(&through, &lower, 'a'), 0);
        let upper = Interner::starting_at(lower.end());
        assert_eq!(add(&upper, &lower, 'c'), 1);
        assert_eq!(['b', 'c'].map(|value| add(&through, &lower, value)), [1, 2]);
        assert_eq!(['a', 'c', 'b'].map(|value| add(&upper, &lower, value)), [0, 1, 2]);
    }
}
