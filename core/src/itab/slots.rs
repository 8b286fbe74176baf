//! One open-addressed array of slots, with one writer and any number of readers.
//!
//! A slot is a word, which holds the pair and its verdict, and a payload, which holds the itab or
//! the failure. Words and payloads lie in separate arrays, so a yes-or-no lookup touches only 8
//! bytes a slot. Slots come in groups of four, which are compared without a branch: with a branch
//! for each slot, mispredictions would cost more than the rest of the lookup.
//!
//! Invariant: a slot changes once, from empty to finished, and a group fills from its first slot.
//! Racing with the writer may cause a miss, never a wrong answer.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::sync::atomic::Ordering;

use super::arena::RawItab;
use super::{NoItab, Verdict};
use crate::sync::{Arc, AtomicU64, Pages, UnsafeCell, prefetch};
use crate::types::TypeId;

const GROUP: usize = 4;

/// The low bits of a word: its place in its group, then the verdict. The pair fills the rest.
const TAG_BITS: u32 = 4;
const VERDICT_BITS: u32 = 2;
const EMPTY: u64 = 0;
const _: () = assert!(2 * TypeId::BITS + TAG_BITS <= u64::BITS);

/// A (type, interface) pair as it lies in a word. It is never [`EMPTY`], since no id is zero.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(u64);

impl Key {
    #[inline]
    pub(super) fn new(ty: TypeId, interface: TypeId) -> Key {
        Key((u64::from(ty.get()) << TypeId::BITS | u64::from(interface.get())) << TAG_BITS)
    }
}

/// What a slot says of its pair.
pub(super) type Entry = Result<RawItab, NoItab>;

/// An [`Entry`] less its tag, which the verdict gives.
#[derive(Clone, Copy)]
union Payload {
    itab: RawItab,
    failure: NoItab,
}

type PayloadCell = UnsafeCell<MaybeUninit<Payload>>;

/// The readers' side of the array.
pub(super) struct Slots {
    words: Pages<[AtomicU64; GROUP]>,
    /// As many groups as `words`, which is a power of two.
    payloads: Pages<[PayloadCell; GROUP]>,
    seed: u64,
}

// SAFETY: only the one `SlotsWriter` writes a payload, before it publishes the slot's word, and
// readers touch a payload only after they have seen that word.
unsafe impl Sync for Slots {}

/// A slot that a reader has seen finished.
#[derive(Clone, Copy)]
pub(super) struct Hit<'a> {
    slots: &'a Slots,
    group: usize,
    tag: u64,
}

impl Hit<'_> {
    #[inline]
    pub(super) fn verdict(self) -> Verdict {
        match self.tag % (1 << VERDICT_BITS) {
            0 => Verdict::No,
            1 => Verdict::Yes,
            _ => Verdict::Unknown,
        }
    }

    #[inline]
    fn payload(self) -> Payload {
        let lane = (self.tag >> VERDICT_BITS) as usize % GROUP;
        // SAFETY: the Acquire load in `Slots::load` saw the Release store in `SlotsWriter::place`,
        // which follows the only write that this payload ever gets.
        self.slots.group(self.group).1[lane].with(|payload| unsafe { (*payload).assume_init() })
    }

    #[inline]
    pub(super) fn entry(self) -> Entry {
        let payload = self.payload();
        // SAFETY: `SlotsWriter::insert` wrote the field that goes with the verdict.
        unsafe {
            if self.verdict() == Verdict::Yes { Ok(payload.itab) } else { Err(payload.failure) }
        }
    }
}

impl Slots {
    pub(super) const BYTES_PER_SLOT: usize = size_of::<u64>() + size_of::<Payload>();

    pub(super) fn len(&self) -> usize {
        self.words.len() * GROUP
    }

    pub(super) fn bytes(&self) -> usize {
        self.len() * Self::BYTES_PER_SLOT
    }

    /// Where the search for `key` starts. The seed keeps clients from choosing pairs that collide.
    #[inline]
    pub(super) fn hash(&self, key: Key) -> usize {
        let product = u128::from(key.0 ^ self.seed) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as usize ^ product as usize
    }

    /// The group at `index`, wrapping around.
    #[inline]
    fn group(&self, index: usize) -> (&[AtomicU64; GROUP], &[PayloadCell; GROUP]) {
        let index = index & (self.words.len() - 1);
        // SAFETY: both arrays have this length, which `SlotsWriter::new` checks is not zero.
        unsafe { (self.words.get_unchecked(index), self.payloads.get_unchecked(index)) }
    }

    #[inline]
    fn load(&self, group: usize) -> [u64; GROUP] {
        let words = self.group(group).0;
        std::array::from_fn(|lane| words[lane].load(Ordering::Acquire))
    }

    #[inline]
    pub(super) fn prefetch_words(&self, hash: usize) {
        prefetch(self.group(hash).0);
    }

    #[inline]
    pub(super) fn prefetch_payloads(&self, hash: usize) {
        prefetch(self.group(hash).1);
    }

    #[inline]
    pub(super) fn find(&self, key: Key) -> Option<Hit<'_>> {
        self.find_hashed(key, self.hash(key))
    }

    /// Probes groups triangularly, which visits each once. A quarter of the slots stay empty, so
    /// the search ends.
    #[inline]
    pub(super) fn find_hashed(&self, key: Key, hash: usize) -> Option<Hit<'_>> {
        let (mut group, mut step) = (hash, 0);
        loop {
            let [a, b, c, d] = self.load(group);
            // Only the word that holds the key is left with nothing but its tag.
            let tag = (a ^ key.0).min(b ^ key.0).min((c ^ key.0).min(d ^ key.0));
            if tag < 1 << TAG_BITS {
                return Some(Hit { slots: self, group, tag });
            }
            std::hint::cold_path();
            if d == EMPTY {
                return None;
            }
            step += 1;
            group = group.wrapping_add(step);
        }
    }
}

/// The right to fill an array. Each array has exactly one.
pub(super) struct SlotsWriter {
    slots: Arc<Slots>,
    count: usize,
}

impl SlotsWriter {
    pub(super) fn new(len: usize, seed: u64) -> SlotsWriter {
        assert!(len >= GROUP && len.is_power_of_two(), "whole groups, indexed by a mask");
        let (words, payloads) = (Pages::zeroed(len / GROUP), Pages::zeroed(len / GROUP));
        SlotsWriter { slots: Arc::new(Slots { words, payloads, seed }), count: 0 }
    }

    /// An empty array that is twice the size of `old`. It keeps the seed, so that a copy writes
    /// it almost in order.
    pub(super) fn succeeding(old: &Slots) -> SlotsWriter {
        SlotsWriter::new(2 * old.len(), old.seed)
    }

    pub(super) fn slots(&self) -> &Arc<Slots> {
        &self.slots
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    /// Whether at least so many eighths of the slots are taken.
    pub(super) fn has_filled(&self, eighths: usize) -> bool {
        8 * self.count >= eighths * self.slots.len()
    }

    /// Adds a key that is not there yet. The array must have room.
    #[inline]
    pub(super) fn insert(&mut self, key: Key, entry: Entry) {
        let payload = entry.map_or_else(|failure| Payload { failure }, |itab| Payload { itab });
        self.place(key, Verdict::of(&entry), payload);
    }

    /// Adds all that `old` holds.
    pub(super) fn copy_from(&mut self, old: &Slots) {
        for group in 0..old.words.len() {
            for word in old.load(group).into_iter().take_while(|&word| word != EMPTY) {
                let hit = Hit { slots: old, group, tag: word % (1 << TAG_BITS) };
                self.place(Key(word ^ hit.tag), hit.verdict(), hit.payload());
            }
        }
    }

    #[inline]
    fn place(&mut self, key: Key, verdict: Verdict, payload: Payload) {
        let (mut group, mut step) = (self.slots.hash(key), 0);
        let lane = loop {
            let taken = self.slots.load(group).into_iter().filter(|&word| word != EMPTY).count();
            if taken < GROUP {
                break taken;
            }
            step += 1;
            group = group.wrapping_add(step);
        };
        let (words, payloads) = self.slots.group(group);
        // SAFETY: the slot is empty, so no reader looks at its payload, and this is the only
        // writer.
        payloads[lane].with_mut(|cell| unsafe { cell.write(MaybeUninit::new(payload)) });
        let word = key.0 | (lane as u64) << VERDICT_BITS | verdict as u64;
        words[lane].store(word, Ordering::Release);
        self.count += 1;
    }
}
