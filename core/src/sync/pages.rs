//! Zeroed arrays, of which the large ones are mapped straight from the kernel.
//!
//! Unlike the heap, a mapping goes back to the system when dropped, and can use huge pages, which
//! spare a random probe its TLB miss and a growth most of its page faults.

use std::alloc::{Layout, handle_alloc_error};
use std::mem::MaybeUninit;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::atomic::AtomicU64;

use memmap2::{MmapMut, MmapOptions};

use super::cell::UnsafeCell;

const CACHE_LINE: usize = 64;
const SMALLEST_MAPPING: usize = 64 << 10;
const PAGE: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;

/// A type that can be made from zeroed memory.
///
/// # Safety
/// All-zero bytes must be a valid value.
pub(crate) unsafe trait Zeroable {}

// SAFETY: any bytes are an integer.
unsafe impl Zeroable for AtomicU64 {}
// SAFETY: the cell is transparent, and `MaybeUninit` allows any bytes.
unsafe impl<T> Zeroable for UnsafeCell<MaybeUninit<T>> {}
// SAFETY: an array is its elements and nothing else.
unsafe impl<T: Zeroable, const N: usize> Zeroable for [T; N] {}

/// A `[T]` that starts a cache line and never moves. Its elements are not dropped.
pub(crate) struct Pages<T> {
    elements: NonNull<[T]>,
    _owner: Owner,
}

#[expect(dead_code, reason = "it is kept only to be dropped")]
enum Owner {
    Heap(Vec<u8>),
    Mapping(MmapMut),
}

// SAFETY: it owns its elements, as a `Box<[T]>` does.
unsafe impl<T: Send> Send for Pages<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Pages<T> {}

impl<T: Zeroable> Pages<T> {
    /// Allocates `len` zeroed elements. A mapping takes its page faults here, not in later users.
    pub(crate) fn zeroed(len: usize) -> Self {
        const { assert!(align_of::<T>() <= CACHE_LINE) };
        let layout = Layout::array::<T>(len).expect("the array fits in the address space");
        let (start, _owner) = if layout.size() < SMALLEST_MAPPING {
            let mut heap = vec![0u8; layout.size() + CACHE_LINE];
            let padding = heap.as_ptr().addr().wrapping_neg() % CACHE_LINE;
            (NonNull::from(&mut heap[padding..]), Owner::Heap(heap))
        } else {
            let mut mapping = map(layout.size()).unwrap_or_else(|_| handle_alloc_error(layout));
            (NonNull::from(&mut *mapping), Owner::Mapping(mapping))
        };
        Pages { elements: NonNull::slice_from_raw_parts(start.cast(), len), _owner }
    }
}

impl<T> Deref for Pages<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the memory lives as long as `self`, is large and aligned enough, and began as
        // zeroes, which are valid elements.
        unsafe { self.elements.as_ref() }
    }
}

fn map(bytes: usize) -> std::io::Result<MmapMut> {
    if bytes < HUGE_PAGE {
        return MmapOptions::new().len(bytes).populate().map_anon();
    }
    let mut mapping = MmapMut::map_anon(bytes)?;
    // Only a hint: a kernel without huge pages refuses it.
    #[cfg(target_os = "linux")]
    let _ = mapping.advise(memmap2::Advice::HugePage);
    // Having the kernel populate so much would block other threads' mappings meanwhile.
    for byte in mapping.iter_mut().step_by(PAGE) {
        // SAFETY: a reference is valid for writes.
        unsafe { std::ptr::write_volatile(byte, 0) };
    }
    Ok(mapping)
}
