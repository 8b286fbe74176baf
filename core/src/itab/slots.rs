//! One open-addressed array of slots, with one writer and any number of readers.
//!
//! A slot is one word, in one of two forms:
//!
//! - A *packed* word holds both ids and a short code for the value, so that a hit reads one cache
//!   line. Nearly every entry fits.
//! - Any other entry is a *record* in a list beside the array, and its word is the record's number.
//!   That leaves zero where a packed word has the type's id, which is never zero.
//!
//! Four slots make a group, whose words are compared without a branch: with one for each slot,
//! mispredictions would cost more than all the rest.
//!
//! Invariant: a slot changes once, from empty to finished, and a group fills from its first slot.
//! Racing with the writer may cause a miss, never a wrong answer.

#![allow(unsafe_code)]

use std::hint::cold_path;
use std::sync::atomic::Ordering;

use crate::sync::{Arc, AtomicU64, CODE_BITS, FIRST_SLOTS, ID_BITS, Pages, prefetch, random_seed};
use crate::types::TypeId;

const GROUP: usize = 4;
const EMPTY: u64 = 0;

/// Where a packed word has the ids. Its code is in the lowest bits.
const TYPE_SHIFT: u32 = u64::BITS - ID_BITS;
const INTERFACE_SHIFT: u32 = TYPE_SHIFT - ID_BITS;
const _: () = assert!(CODE_BITS <= INTERFACE_SHIFT);

/// The size up to which prefetching costs more than it saves.
const CACHED_BYTES: usize = 256 << 10;

/// In eighths of the slots, when an array takes no more.
const FULL: usize = 6;

/// Multiplying a packed word by this gives `type / p + interface / p²` as a fraction, where p is the
/// plastic number. That is Fibonacci hashing in two dimensions: it spreads a block of consecutive
/// ids, of any shape, about as evenly as can be.
const SPREAD: u64 = (0x91e1_0da5 >> (32 - ID_BITS)) << ID_BITS | 0xc13f_a9a9 >> (32 - ID_BITS) | 1;

/// 2⁶⁴ over the golden ratio, which mixes a pair that is too wide to pack.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// A (type, interface) pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Key {
    pub(crate) ty: TypeId,
    pub(crate) interface: TypeId,
}

impl Key {
    #[inline(always)]
    pub(crate) fn new(ty: TypeId, interface: TypeId) -> Key {
        Key { ty, interface }
    }

    /// The packed word with a code of zero, if both ids fit.
    #[inline(always)]
    fn packed(self) -> Option<u64> {
        let (ty, interface) = (u64::from(self.ty.get()), u64::from(self.interface.get()));
        (ty | interface < 1 << ID_BITS).then_some(ty << TYPE_SHIFT | interface << INTERFACE_SHIFT)
    }

    fn of_packed(word: u64) -> Key {
        let id = |shift: u32| TypeId::from_index((word >> shift) as usize % (1 << ID_BITS) - 1);
        Key::new(id(TYPE_SHIFT), id(INTERFACE_SHIFT))
    }

    /// What is hashed.
    #[inline(always)]
    fn bits(self) -> u64 {
        self.packed().unwrap_or_else(|| {
            cold_path();
            (u64::from(self.ty.get()) << u32::BITS | u64::from(self.interface.get()))
                .wrapping_mul(GOLDEN)
        })
    }

    /// Whether a packed word has room for the pair.
    pub(super) fn is_packable(self) -> bool {
        self.packed().is_some()
    }
}

/// What an array holds for a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Entry<V> {
    /// The code that was inserted.
    Packed(u32),
    /// The value that was inserted.
    Record(V),
}

type Group = [AtomicU64; GROUP];

#[inline(always)]
fn load(group: &Group) -> [u64; GROUP] {
    std::array::from_fn(|lane| group[lane].load(Ordering::Acquire))
}

#[inline(always)]
fn code_among(words: [u64; GROUP], packed: u64) -> Option<u32> {
    // Only the word that holds the key is left with nothing but its code.
    let [a, b, c, d] = words.map(|word| word ^ packed);
    let rest = a.min(b).min(c.min(d));
    (rest < 1 << CODE_BITS).then_some(rest as u32)
}

/// All that the first step of a search reads. It is `Copy`, so that a loop can keep it in registers.
#[derive(Clone, Copy)]
pub(crate) struct Groups<'a> {
    /// A power of two of them.
    groups: &'a [Group],
    /// Leaves as many top bits of a hash as index `groups`.
    shift: u32,
    /// Keeps clients from choosing pairs that collide.
    seed: u64,
}

impl<'a> Groups<'a> {
    /// The index of the group where the search for a key starts, given its [`Key::bits`].
    #[inline(always)]
    fn home(self, bits: u64) -> usize {
        ((bits ^ self.seed).wrapping_mul(SPREAD) >> self.shift) as usize
    }

    /// The first group of a search or, with `second`, the other one of its cache line.
    #[inline(always)]
    fn in_first_line(self, bits: u64, second: bool) -> &'a Group {
        // SAFETY: `SlotsWriter::with_len` chose the shift so that any home is below the length,
        // which is even.
        unsafe { self.groups.get_unchecked(self.home(bits) ^ usize::from(second)) }
    }

    /// Starts to fetch what [`Groups::peek`] will read, unless the array is small enough to stay in
    /// the processor's cache.
    #[inline(always)]
    pub(super) fn prefetch(self, keys: impl Iterator<Item = Key>) {
        if size_of_val(self.groups) > CACHED_BYTES {
            keys.for_each(|key| prefetch(self.in_first_line(key.bits(), false)));
        }
    }

    /// Looks only for a packed word in the first cache line of the search, which is where nearly
    /// all keys are.
    #[inline(always)]
    pub(crate) fn peek(self, key: Key) -> Option<u32> {
        let packed = key.packed()?;
        code_among(load(self.in_first_line(packed, false)), packed).or_else(|| {
            cold_path();
            code_among(load(self.in_first_line(packed, true)), packed)
        })
    }

    /// Probes triangularly, which reaches every group, until `look` has a result. A quarter of the
    /// slots stay empty, so a search for room ends. Taking the steps by exclusive or keeps the first
    /// within the cache line.
    #[inline(always)]
    fn probe<R>(self, key: Key, look: impl Fn(&'a Group) -> Option<R>) -> R {
        let (home, mut step, mut offset) = (self.home(key.bits()), 0, 0);
        loop {
            if let Some(result) = look(&self.groups[home ^ offset]) {
                return result;
            }
            step += 1;
            offset = (offset + step) & (self.groups.len() - 1);
        }
    }
}

/// The readers' side of the array. Every hit reads it, so it shares no cache line with its
/// reference count.
#[repr(align(128))]
pub(crate) struct Slots<V> {
    groups: Pages<Group>,
    shift: u32,
    seed: u64,
    /// Shared with the arrays before and after this one, so growth copies only words.
    records: std::sync::Arc<boxcar::Vec<(Key, V)>>,
}

impl<V: Copy> Slots<V> {
    pub(super) fn len(&self) -> usize {
        self.groups.len() * GROUP
    }

    /// The memory of the array, without the records.
    pub(super) fn bytes(&self) -> usize {
        self.len() * size_of::<u64>()
    }

    #[inline(always)]
    pub(crate) fn groups(&self) -> Groups<'_> {
        Groups { groups: &self.groups, shift: self.shift, seed: self.seed }
    }

    #[inline(always)]
    pub(crate) fn find(&self, key: Key) -> Option<Entry<V>> {
        self.groups().probe(
            key,
            #[inline(always)]
            |group| {
                let words = load(group);
                if let Some(code) = key.packed().and_then(|packed| code_among(words, packed)) {
                    return Some(Some(Entry::Packed(code)));
                }
                let mut records = words.into_iter().filter_map(|word| self.record(word));
                match records.find(|(known, _)| *known == key) {
                    Some(&(_, value)) => Some(Some(Entry::Record(value))),
                    None => (words[GROUP - 1] == EMPTY).then_some(None),
                }
            },
        )
    }

    /// The record that `word` names, unless it is packed or empty.
    #[inline(always)]
    fn record(&self, word: u64) -> Option<&(Key, V)> {
        let index = word.wrapping_sub(1);
        (index < (1 << TYPE_SHIFT) - 1).then(|| &self.records[index as usize])
    }
}

/// The right to fill an array. Each array has exactly one.
pub(crate) struct SlotsWriter<V> {
    slots: Arc<Slots<V>>,
    count: usize,
}

impl<V: Copy> SlotsWriter<V> {
    /// What a record takes, with its list half full.
    pub(super) const RECORD_BYTES: usize = 2 * size_of::<((Key, V), bool)>();

    pub(crate) fn new() -> Self {
        SlotsWriter::with_len(FIRST_SLOTS, random_seed(), std::sync::Arc::default())
    }

    /// An empty array that is twice the size of `old`. It keeps the seed, so that a copy writes
    /// it almost in order.
    pub(crate) fn doubling(old: &Slots<V>) -> Self {
        SlotsWriter::with_len(2 * old.len(), old.seed, old.records.clone())
    }

    fn with_len(len: usize, seed: u64, records: std::sync::Arc<boxcar::Vec<(Key, V)>>) -> Self {
        assert!(len > GROUP && len.is_power_of_two(), "the top bits of a hash index the groups");
        let (groups, shift) = (Pages::zeroed(len / GROUP), u64::BITS - (len / GROUP).ilog2());
        SlotsWriter { slots: Arc::new(Slots { groups, shift, seed, records }), count: 0 }
    }

    pub(crate) fn slots(&self) -> &Arc<Slots<V>> {
        &self.slots
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    /// Whether at least so many eighths of the slots are taken.
    pub(super) fn has_filled(&self, eighths: usize) -> bool {
        8 * self.count >= eighths * self.slots.len()
    }

    pub(crate) fn is_full(&self) -> bool {
        self.has_filled(FULL)
    }

    /// Adds a key that is not there yet to an array that is not full. It keeps `code` if there is
    /// one and the entry fits in a word, and `value` otherwise, and returns which.
    #[inline(always)]
    pub(crate) fn insert(&mut self, key: Key, code: Option<u64>, value: V) -> Entry<V> {
        let (word, entry) = match (key.packed(), code) {
            (Some(packed), Some(code)) if code < 1 << CODE_BITS => {
                (packed | code, Entry::Packed(code as u32))
            }
            _ => (self.slots.records.push((key, value)) as u64 + 1, Entry::Record(value)),
        };
        self.place(key, word);
        entry
    }

    /// Adds all that `old` holds, which must be the array that this one doubles.
    pub(crate) fn copy_from(&mut self, old: &Slots<V>) {
        // Gathering the words of many groups spares a mispredicted branch at the end of each.
        let mut taken = [EMPTY; 64 * GROUP];
        for groups in old.groups.chunks(taken.len() / GROUP) {
            let mut count = 0;
            for word in groups.iter().flat_map(load) {
                taken[count] = word;
                count += usize::from(word != EMPTY);
            }
            for &word in &taken[..count] {
                let key = old.record(word).map_or_else(|| Key::of_packed(word), |(key, _)| *key);
                self.place(key, word);
            }
        }
    }

    #[inline]
    fn place(&mut self, key: Key, word: u64) {
        let slot = self.slots.groups().probe(key, |group| {
            group.get(load(group).into_iter().filter(|&word| word != EMPTY).count())
        });
        slot.store(word, Ordering::Release);
        self.count += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(number: usize) -> TypeId {
        TypeId::from_index(number - 1)
    }

    /// The share of a block of ids that a half-full array holds in their first cache lines.
    fn share_in_first_line(types: usize, interfaces: usize, stride: usize, seed: u64) -> f64 {
        let id = |n: usize| id(n * stride + 1);
        let keys =
            (0..types * interfaces).map(|n| Key::new(id(n / interfaces), id(n % interfaces)));
        let mut writer = SlotsWriter::with_len(2 * keys.len(), seed, std::sync::Arc::default());
        keys.clone().for_each(|key| _ = writer.insert(key, Some(0), ()));
        let slots = writer.slots();
        assert!(keys.clone().all(|key| slots.find(key).is_some()));
        let first = keys.clone().filter(|&key| slots.groups().peek(key).is_some());
        first.count() as f64 / keys.len() as f64
    }

    #[test]
    fn blocks_of_any_shape_are_spread_evenly() {
        let mut random = fastrand::Rng::with_seed(1);
        for types in (0..=12).map(|power| 1 << power) {
            for stride in [1, 2, 7, 64] {
                let share = share_in_first_line(types, 4096 / types, stride, random.u64(..));
                assert!(share > 0.9, "{types} types, {stride} apart: {share}");
            }
        }
    }

    #[test]
    fn ids_and_codes_of_every_width_stay_apart_through_growth() {
        let around = |bits: u32| [(1 << bits) - 1, 1 << bits, (1 << bits) + 1];
        let numbers = (2..TypeId::BITS).flat_map(around).chain([1, (1 << TypeId::BITS) - 1]);
        let ids: Vec<_> = numbers.map(id).collect();
        let keys = ids.iter().flat_map(|&ty| ids.iter().map(move |&other| Key::new(ty, other)));
        let codes =
            [None, Some(0), Some((1 << CODE_BITS) - 1), Some(1 << CODE_BITS), Some(1 << 40)];

        let (mut writer, mut inserted) = (SlotsWriter::new(), Vec::new());
        for (n, (key, code)) in keys.zip(codes.into_iter().cycle()).enumerate() {
            if writer.is_full() {
                let mut doubled = SlotsWriter::doubling(writer.slots());
                doubled.copy_from(writer.slots());
                writer = doubled;
            }
            assert_eq!((writer.slots().find(key), writer.slots().groups().peek(key)), (None, None));
            let fits = key.ty.max(key.interface).get() < 1 << ID_BITS;
            let code_that_fits = code.filter(|&code| fits && code < 1 << CODE_BITS);
            let want = code_that_fits.map_or(Entry::Record(n), |code| Entry::Packed(code as u32));
            assert_eq!(writer.insert(key, code, n), want);
            inserted.push((key, want));
        }
        for (key, want) in inserted {
            assert_eq!(writer.slots().find(key), Some(want));
            assert!(writer.slots().groups().peek(key).is_none_or(|it| Entry::Packed(it) == want));
        }
    }
}
