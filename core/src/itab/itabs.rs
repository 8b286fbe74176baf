//! Itabs, and the rows of method indexes that they share.
//!
//! A *row* lists, for each method of an interface, its index among the methods of a type. Many
//! pairs have the same row, so rows are few and stay in the processor's cache. An itab is a row
//! together with the type's methods, and takes no memory of its own.
//!
//! Invariant: a row is written once, before anyone else has its address, and stays where it is
//! until the table is dropped.

#![allow(unsafe_code)]

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::Arc;

use foldhash::HashMap;

use super::pointers::PointerArray;
use super::slots::Key;
use crate::sync::{CODE_BITS, ID_BITS};
use crate::types::{Selection, TypeId};

/// A slot's code is a row's number and one bit that tells it from a failure.
type RowsByNumber = PointerArray<u32, { CODE_BITS - 1 }>;
type MethodsByType = PointerArray<Selection, ID_BITS>;

const SHARDS: usize = 32;

/// What a row takes beyond its indexes: its entry in a half-full map, its reference counts, and
/// the allocator's header.
const ROW_OVERHEAD: usize = 2 * size_of::<(Arc<[u32]>, usize)>() + 32;

/// An itab, with nothing to say how long it lives.
#[derive(Clone, Copy)]
pub(super) struct RawItab {
    /// A length, followed by so many indexes into `methods`.
    row: NonNull<u32>,
    methods: NonNull<Selection>,
}

// SAFETY: it gives only shared access, to data that no longer changes.
unsafe impl Send for RawItab {}
// SAFETY: as above.
unsafe impl Sync for RawItab {}

impl RawItab {
    /// # Safety
    /// The [`ItabBuilder`] and the methods that it was built from must outlive `'u`.
    #[inline(always)]
    pub(super) unsafe fn bind<'u>(self, key: Key) -> Itab<'u> {
        Itab { raw: self, key, universe: PhantomData }
    }
}

/// The methods with which one type implements one interface.
///
/// It borrows from its [`Universe`](super::Universe), and is cheap to copy. Two itabs are equal
/// when they are of the same pair in the same universe.
#[derive(Clone, Copy)]
pub struct Itab<'u> {
    raw: RawItab,
    key: Key,
    universe: PhantomData<&'u Selection>,
}

impl<'u> Itab<'u> {
    /// The type that implements the interface.
    #[inline]
    pub fn ty(self) -> TypeId {
        self.key.ty
    }

    /// The interface.
    #[inline]
    pub fn interface(self) -> TypeId {
        self.key.interface
    }

    /// The type's method for the one at `slot` in
    /// [`Interface::methods`](crate::types::Interface::methods).
    #[inline]
    pub fn method(self, slot: usize) -> Option<&'u Selection> {
        let RawItab { row, methods } = self.raw;
        // SAFETY: `ItabBuilder::build` checked the row's length, and each of its indexes against
        // the length of `methods`. Both live for `'u`.
        unsafe {
            (slot < row.read() as usize)
                .then(|| methods.add(row.add(1 + slot).read() as usize).as_ref())
        }
    }

    /// The type's methods in the interface's order.
    pub fn methods(self) -> impl Iterator<Item = &'u Selection> {
        (0..).map_while(move |slot| self.method(slot))
    }
}

impl PartialEq for Itab<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.key, self.raw.row) == (other.key, other.raw.row)
    }
}

impl Eq for Itab<'_> {}

impl Hash for Itab<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.ty(), self.interface()).hash(state);
    }
}

impl fmt::Debug for Itab<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Itab")
            .field("ty", &self.ty())
            .field("interface", &self.interface())
            .finish_non_exhaustive()
    }
}

/// Turns what a packed slot holds, a type and a row's number, into an itab.
pub(super) struct ItabIndex {
    rows: RowsByNumber,
    methods: MethodsByType,
}

impl ItabIndex {
    pub(super) const EMPTY_BYTES: usize = RowsByNumber::EMPTY_BYTES + MethodsByType::EMPTY_BYTES;

    pub(super) fn new() -> ItabIndex {
        ItabIndex { rows: PointerArray::new(), methods: PointerArray::new() }
    }

    /// # Safety
    /// A call of [`ItabBuilder::build`] with this index and `ty`, which gave `row` as its
    /// [`Built::row_number`], must happen before this one.
    #[inline(always)]
    pub(super) unsafe fn get(&self, ty: TypeId, row: usize) -> RawItab {
        // SAFETY: that call set both.
        unsafe { RawItab { row: self.rows.get(row), methods: self.methods.get(ty.get() as usize) } }
    }
}

/// What [`ItabBuilder::build`] made.
pub(super) struct Built {
    pub(super) itab: RawItab,
    /// Its row's number, if the [`ItabIndex`] has room for that and for the pair's ids.
    pub(super) row_number: Option<usize>,
    /// How much memory that took.
    pub(super) bytes: usize,
}

/// Owns the rows, and is the one writer of an [`ItabIndex`].
pub(super) struct ItabBuilder {
    /// Sharded, so that a lookup never waits for all the rows to be rehashed.
    numbers: Box<[HashMap<Arc<[u32]>, usize>; SHARDS]>,
    count: usize,
}

impl ItabBuilder {
    pub(super) fn new() -> ItabBuilder {
        ItabBuilder { numbers: Box::default(), count: 0 }
    }

    /// The itab that has those of `methods` that `row` names. A row starts with its length.
    ///
    /// # Safety
    /// `index` must be used with no other builder, and a type must always come with the same
    /// `methods`.
    #[inline(always)]
    pub(super) unsafe fn build(
        &mut self,
        index: &ItabIndex,
        key: Key,
        methods: &[Selection],
        row: &[u32],
    ) -> Built {
        assert!(row[0] as usize == row.len() - 1, "a row starts with its length");
        assert!(row[1..].iter().all(|&it| (it as usize) < methods.len()), "the type has them all");
        let (row, number, mut bytes) = self.intern(row);
        let itab = RawItab { row, methods: NonNull::from(methods).cast() };
        let is_indexed = key.is_packable() && number < RowsByNumber::LEN;
        if is_indexed {
            // SAFETY: only this builder writes the index, and it is borrowed exclusively.
            bytes += unsafe {
                index.rows.set_if_unset(number, itab.row)
                    + index.methods.set_if_unset(key.ty.get() as usize, itab.methods)
            };
        }
        Built { itab, row_number: is_indexed.then_some(number), bytes }
    }

    /// The address and number of the one copy of `row`, and the bytes that making it took.
    #[inline(always)]
    fn intern(&mut self, row: &[u32]) -> (NonNull<u32>, usize, usize) {
        let sum = row.iter().fold(0, |sum, &index| index.wrapping_add(sum));
        let shard = &mut self.numbers[sum as usize % SHARDS];
        if let Some((known, &number)) = shard.get_key_value(row) {
            return (NonNull::from(&**known).cast(), number, 0);
        }
        let (copy, number) = (Arc::<[u32]>::from(row), self.count);
        let address = NonNull::from(&*copy).cast();
        shard.insert(copy, number);
        self.count += 1;
        (address, number, size_of_val(row) + ROW_OVERHEAD)
    }
}
