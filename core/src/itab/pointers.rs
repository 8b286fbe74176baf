//! A sparse array of pointers that is read with two loads and no check.
//!
//! It orders nothing itself. A reader asks only for an index that it found in a slot, and the
//! writer fills the slot after it has set that index.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::ptr::NonNull;

use super::lock::lock;
use crate::sync::{Mutex, Pages, UnsafeCell};

/// Starts as zeroes, which are `None`, and is written once.
type Cell<T> = UnsafeCell<MaybeUninit<Option<NonNull<T>>>>;

/// Has a place for each index below `1 << BITS`, in pages that are allocated on first use.
pub(super) struct PointerArray<T, const BITS: u32> {
    directory: Pages<Cell<Cell<T>>>,
    pages: Mutex<Vec<Pages<Cell<T>>>>,
}

// SAFETY: it never follows the pointers that it is given.
unsafe impl<T: Sync, const BITS: u32> Send for PointerArray<T, BITS> {}
// SAFETY: the callers of `get` and `set_if_unset` order every access to a cell.
unsafe impl<T: Sync, const BITS: u32> Sync for PointerArray<T, BITS> {}

/// # Safety
/// No thread may be writing `cell`.
#[inline(always)]
unsafe fn read<T>(cell: &Cell<T>) -> Option<NonNull<T>> {
    // SAFETY: a cell is always initialised, and the caller rules out a race.
    cell.with(|pointer| unsafe { (*pointer).assume_init() })
}

/// # Safety
/// No other thread may be writing `cell`, nor reading it while it is unset.
#[inline]
unsafe fn get_or_set<T>(cell: &Cell<T>, make: impl FnOnce() -> NonNull<T>) -> NonNull<T> {
    // SAFETY: the caller rules out a race with the read, and with the write of an unset cell.
    unsafe {
        read(cell).unwrap_or_else(|| {
            let pointer = make();
            cell.with_mut(|cell| cell.write(MaybeUninit::new(Some(pointer))));
            pointer
        })
    }
}

impl<T, const BITS: u32> PointerArray<T, BITS> {
    pub(super) const LEN: usize = 1 << BITS;
    const PAGE: usize = 1 << (BITS / 2);
    pub(super) const EMPTY_BYTES: usize = Self::LEN / Self::PAGE * size_of::<usize>();

    pub(super) fn new() -> Self {
        let directory = Pages::zeroed(Self::LEN / Self::PAGE);
        PointerArray { directory, pages: Mutex::new(Vec::new()) }
    }

    /// # Safety
    /// A call of [`set_if_unset`](Self::set_if_unset) for `index` must happen before this one.
    #[inline(always)]
    pub(super) unsafe fn get(&self, index: usize) -> NonNull<T> {
        // SAFETY: that call checked the index and set both cells, which nothing writes again.
        unsafe {
            let page = read(self.directory.get_unchecked(index / Self::PAGE)).unwrap_unchecked();
            read(page.add(index % Self::PAGE).as_ref()).unwrap_unchecked()
        }
    }

    /// Returns how many bytes it allocated.
    ///
    /// # Safety
    /// Calls of this function must not race with each other.
    #[inline]
    pub(super) unsafe fn set_if_unset(&self, index: usize, pointer: NonNull<T>) -> usize {
        let mut allocated = 0;
        let add_page = || {
            let page = Pages::zeroed(Self::PAGE);
            let start = NonNull::from(&*page).cast();
            lock(&self.pages).push(page);
            allocated = Self::PAGE * size_of::<usize>();
            start
        };
        // SAFETY: this is the only writer, and `get` reads only cells that are set. A page has
        // `PAGE` cells, and stays where it is for as long as `self` lives.
        unsafe {
            let page = get_or_set(&self.directory[index / Self::PAGE], add_page);
            get_or_set(page.add(index % Self::PAGE).as_ref(), || pointer);
        }
        allocated
    }
}
