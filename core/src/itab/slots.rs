//! One open-addressed array of slots, with one writer and any number of readers.
//!
//! A slot is a word, which holds the pair and its verdict, and a payload, which holds the itab or
//! the failure. Four slots make a group, which fills a cache line. A group's words are compared
//! without a branch: with one for each slot, mispredictions would cost more than all the rest.
//!
//! Invariant: a slot changes once, from empty to finished, and a group fills from its first slot.
//! Racing with the writer may cause a miss, never a wrong answer.

#![allow(unsafe_code)]

use std::mem::{self, MaybeUninit};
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

/// Multiplying a key by this gives `type / p + interface / p²` as a fraction, where p is the plastic
/// number. That is Fibonacci hashing in two dimensions: it spreads a block of consecutive ids, of
/// any shape, about as evenly as can be.
const SPREAD: u64 = 0x2478_4369 << TypeId::BITS | 0x304f_ea6b;

/// A (type, interface) pair as it lies in a word. It is never [`EMPTY`], since no id is zero.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(u64);

impl Key {
    #[inline]
    pub(super) fn new(ty: TypeId, interface: TypeId) -> Key {
        Key((u64::from(ty.get()) << TypeId::BITS | u64::from(interface.get())) << TAG_BITS)
    }

    #[inline]
    pub(super) fn pair(self) -> (TypeId, TypeId) {
        let id = |bits: u64| TypeId::from_index((bits % (1 << TypeId::BITS)) as usize - 1);
        (id(self.0 >> (TypeId::BITS + TAG_BITS)), id(self.0 >> TAG_BITS))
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

/// One cache line of slots.
type Group = ([AtomicU64; GROUP], [UnsafeCell<MaybeUninit<Payload>>; GROUP]);

/// The readers' side of the array. Every hit reads it, so it shares no cache line with its
/// reference count.
#[repr(align(128))]
pub(super) struct Slots {
    /// A power of two of them.
    groups: Pages<Group>,
    /// Leaves as many top bits of a hash as index `groups`.
    shift: u32,
    seed: u64,
}

// SAFETY: only the one `SlotsWriter` writes a payload, before it publishes the slot's word, and
// readers touch a payload only after they have seen that word.
unsafe impl Sync for Slots {}

/// A slot that a reader has seen finished.
#[derive(Clone, Copy)]
pub(super) struct Hit<'a> {
    group: &'a Group,
    tag: u64,
}

impl<'a> Hit<'a> {
    #[inline(always)]
    fn among(group: &'a Group, words: [u64; GROUP], key: Key) -> Option<Self> {
        // Only the word that holds the key is left with nothing but its tag.
        let [a, b, c, d] = words.map(|word| word ^ key.0);
        let tag = a.min(b).min(c.min(d));
        (tag < 1 << TAG_BITS).then_some(Hit { group, tag })
    }

    #[inline]
    pub(super) fn verdict(self) -> Verdict {
        // SAFETY: `SlotsWriter::place` wrote a verdict to these bits. A match would compile to a
        // branch that cannot be predicted.
        unsafe { mem::transmute::<u8, Verdict>(self.tag as u8 % (1 << VERDICT_BITS)) }
    }

    #[inline]
    fn payload(self) -> Payload {
        let lane = (self.tag >> VERDICT_BITS) as usize % GROUP;
        // SAFETY: the Acquire load in `load` saw the Release store in `SlotsWriter::place`,
        // which follows the only write that this payload ever gets.
        self.group.1[lane].with(|payload| unsafe { (*payload).assume_init() })
    }

    #[inline(always)]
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
        self.groups.len() * GROUP
    }

    pub(super) fn bytes(&self) -> usize {
        self.len() * Self::BYTES_PER_SLOT
    }

    /// Where the search for `key` starts. The seed keeps clients from choosing pairs that collide.
    #[inline]
    pub(super) fn hash(&self, key: Key) -> u64 {
        (key.0 ^ self.seed).wrapping_mul(SPREAD)
    }

    #[inline]
    fn group(&self, hash: u64) -> &Group {
        // SAFETY: `SlotsWriter::new` chose the shift so that any result is below the length.
        unsafe { self.groups.get_unchecked((hash >> self.shift) as usize) }
    }

    #[inline]
    pub(super) fn prefetch(&self, hash: u64) {
        prefetch(self.group(hash));
    }

    /// Probes triangularly, which reaches every group, until `look` has a result. A quarter of the
    /// slots stay empty, so a search for room ends.
    #[inline(always)]
    fn probe<'a, R>(&'a self, key: Key, look: impl Fn(&'a Group) -> Option<R>) -> R {
        let (mut hash, mut step) = (self.hash(key), 0u64);
        loop {
            if let Some(result) = look(self.group(hash)) {
                return result;
            }
            step += 1;
            hash = hash.wrapping_add(step << self.shift);
        }
    }

    /// Looks only in the first group of the search, which holds most keys.
    #[inline(always)]
    pub(super) fn peek(&self, key: Key, hash: u64) -> Option<Hit<'_>> {
        let group = self.group(hash);
        Hit::among(group, load(group), key)
    }

    #[inline]
    pub(super) fn find(&self, key: Key) -> Option<Hit<'_>> {
        self.probe(key, |group| {
            let words = load(group);
            let hit = Hit::among(group, words, key);
            (hit.is_some() || words[GROUP - 1] == EMPTY).then_some(hit)
        })
    }
}

#[inline(always)]
fn load((words, _): &Group) -> [u64; GROUP] {
    std::array::from_fn(|lane| words[lane].load(Ordering::Acquire))
}

/// The right to fill an array. Each array has exactly one.
pub(super) struct SlotsWriter {
    slots: Arc<Slots>,
    count: usize,
}

impl SlotsWriter {
    pub(super) fn new(len: usize, seed: u64) -> SlotsWriter {
        assert!(len > GROUP && len.is_power_of_two(), "the top bits of a hash index the groups");
        let (groups, shift) = (Pages::zeroed(len / GROUP), u64::BITS - (len / GROUP).ilog2());
        SlotsWriter { slots: Arc::new(Slots { groups, shift, seed }), count: 0 }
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
        for group in old.groups.iter() {
            for word in load(group).into_iter().take_while(|&word| word != EMPTY) {
                let hit = Hit { group, tag: word % (1 << TAG_BITS) };
                self.place(Key(word ^ hit.tag), hit.verdict(), hit.payload());
            }
        }
    }

    #[inline]
    fn place(&mut self, key: Key, verdict: Verdict, payload: Payload) {
        let ((words, payloads), lane) = self.slots.probe(key, |group| {
            let taken = load(group).into_iter().filter(|&word| word != EMPTY).count();
            (taken < GROUP).then_some((group, taken))
        });
        // SAFETY: the slot is empty, so no reader looks at its payload, and this is the only
        // writer.
        payloads[lane].with_mut(|cell| unsafe { cell.write(MaybeUninit::new(payload)) });
        let word = key.0 | (lane as u64) << VERDICT_BITS | verdict as u64;
        words[lane].store(word, Ordering::Release);
        self.count += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of a block of ids that a half-full array holds in their first groups.
    fn share_in_first_group(types: usize, interfaces: usize, stride: usize, seed: u64) -> f64 {
        let id = |n: usize| TypeId::from_index(n * stride);
        let keys =
            (0..types * interfaces).map(|n| Key::new(id(n / interfaces), id(n % interfaces)));
        let mut writer = SlotsWriter::new(2 * keys.len(), seed);
        keys.clone().for_each(|key| writer.insert(key, Err(NoItab::NotInTypeSet)));
        let slots = writer.slots();
        assert!(keys.clone().all(|key| slots.find(key).is_some()));
        let first = keys.clone().filter(|&key| slots.peek(key, slots.hash(key)).is_some());
        first.count() as f64 / keys.len() as f64
    }

    #[test]
    fn blocks_of_any_shape_are_spread_evenly() {
        let mut random = fastrand::Rng::with_seed(1);
        for types in (0..=12).map(|power| 1 << power) {
            for stride in [1, 2, 7, 64] {
                let share = share_in_first_group(types, 4096 / types, stride, random.u64(..));
                assert!(share > 0.8, "{types} types, {stride} apart: {share}");
            }
        }
    }

    #[test]
    fn a_key_keeps_the_largest_ids_apart() {
        let (low, high) = (TypeId::from_index(0), TypeId::from_index((1 << TypeId::BITS) - 2));
        for pair in [(low, high), (high, low), (high, high)] {
            assert_eq!(Key::new(pair.0, pair.1).pair(), pair);
        }
    }
}
