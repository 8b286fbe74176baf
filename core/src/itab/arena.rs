//! Itabs, and the memory that they live in.
//!
//! Invariant: an itab is written once, before anyone else has its address, and stays where it is
//! until its arena is dropped.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use crate::sync::{Pages, UnsafeCell};
use crate::types::{Selection, TypeId};

const FIRST_CHUNK: usize = 4 << 10;

/// The start of an itab, which `len` slots follow. Packed, so that no itab needs padding.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Header {
    ty: TypeId,
    interface: TypeId,
    index: u32,
    /// What a call needs comes last, where it most often shares a cache line with the slots.
    methods: NonNull<Selection>,
    len: u32,
}

/// An index into [`Header::methods`].
type Slot = UnsafeCell<u32>;

/// Room for a slot, and the arena's unit of size and alignment.
type Word = Cell<MaybeUninit<Slot>>;

const HEADER_WORDS: usize = size_of::<UnsafeCell<Header>>().div_ceil(size_of::<Word>());
const _: () = assert!(align_of::<UnsafeCell<Header>>() <= align_of::<Word>());

/// The address of an itab, with nothing to say how long it lives.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct RawItab(NonNull<Word>);

// SAFETY: it gives only shared access, to data that no longer changes.
unsafe impl Send for RawItab {}
// SAFETY: as above.
unsafe impl Sync for RawItab {}

impl RawItab {
    /// # Safety
    /// The arena and the methods that it was built from must outlive `'u`.
    #[inline]
    pub(super) unsafe fn bind<'u>(self) -> Itab<'u> {
        Itab { raw: self, universe: PhantomData }
    }
}

/// The methods with which one type implements one interface.
///
/// This is a reference, one word wide, into its [`Universe`](super::Universe). A universe builds
/// one itab for each pair, so `==` compares addresses.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Itab<'u> {
    raw: RawItab,
    universe: PhantomData<&'u Selection>,
}

impl<'u> Itab<'u> {
    #[inline]
    fn header(self) -> Header {
        // SAFETY: `Arena::build` wrote a header here, which lives for `'u` and never changes.
        unsafe { self.raw.0.cast::<UnsafeCell<Header>>().as_ref().with(|header| *header) }
    }

    /// The type that implements the interface.
    #[inline]
    pub fn ty(self) -> TypeId {
        self.header().ty
    }

    /// The interface.
    #[inline]
    pub fn interface(self) -> TypeId {
        self.header().interface
    }

    /// The itab's number. A universe numbers its itabs from zero as it builds them, so that
    /// side tables can be plain arrays.
    #[inline]
    pub fn index(self) -> usize {
        self.header().index as usize
    }

    /// The type's method for the one at `slot` in
    /// [`Interface::methods`](crate::types::Interface::methods).
    #[inline]
    pub fn method(self, slot: usize) -> Option<&'u Selection> {
        let Header { methods, len, .. } = self.header();
        // SAFETY: `Arena::build` wrote `len` slots after the header, and checked each against the
        // length of `methods`. Both live for `'u`.
        (slot < len as usize).then(|| unsafe {
            let slot = self.raw.0.add(HEADER_WORDS + slot).cast::<Slot>().as_ref();
            methods.add(slot.with(|slot| *slot) as usize).as_ref()
        })
    }

    /// The type's methods in the interface's order.
    pub fn methods(self) -> impl Iterator<Item = &'u Selection> {
        (0..).map_while(move |slot| self.method(slot))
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

/// Bump-allocates itabs from chunks that double in size, up to a limit.
pub(super) struct Arena {
    chunks: Vec<Pages<Word>>,
    /// How many words of the last chunk are taken.
    used: usize,
    itabs: u32,
    bytes: usize,
    largest_chunk: usize,
}

impl Arena {
    pub(super) fn new(largest_chunk: usize) -> Arena {
        Arena { chunks: Vec::new(), used: 0, itabs: 0, bytes: 0, largest_chunk }
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Builds the itab whose methods are those of `methods` that `slots` index.
    #[inline]
    pub(super) fn build(
        &mut self,
        (ty, interface): (TypeId, TypeId),
        methods: &[Selection],
        slots: &[u32],
    ) -> RawItab {
        let start = NonNull::from(self.allocate(HEADER_WORDS + slots.len())).cast::<Word>();
        let (index, len) = (self.itabs, slots.len() as u32);
        self.itabs = index.checked_add(1).expect("memory runs out before 2^32 itabs are built");
        let header = Header { methods: NonNull::from(methods).cast(), ty, interface, index, len };
        // SAFETY: the words are cells that nobody else has been given. They are aligned for a
        // header and have room for one.
        unsafe { start.cast().write(UnsafeCell::new(header)) };
        for (index, &slot) in slots.iter().enumerate() {
            assert!((slot as usize) < methods.len(), "a slot is one of the type's methods");
            // SAFETY: as above, and a slot takes one word.
            unsafe { start.add(HEADER_WORDS + index).cast().write(Slot::new(slot)) };
        }
        RawItab(start)
    }

    #[inline]
    fn allocate(&mut self, words: usize) -> &[Word] {
        if self.chunks.last().is_none_or(|chunk| chunk.len() - self.used < words) {
            self.add_chunk(words);
        }
        self.used += words;
        &self.chunks[self.chunks.len() - 1][self.used - words..self.used]
    }

    #[cold]
    fn add_chunk(&mut self, at_least: usize) {
        let bytes = self.bytes.clamp(FIRST_CHUNK, self.largest_chunk);
        let chunk = Pages::zeroed(at_least.max(bytes / size_of::<Word>()));
        self.bytes += size_of_val(&*chunk);
        self.chunks.push(chunk);
        self.used = 0;
    }
}
