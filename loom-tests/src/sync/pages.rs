//! Stands in for mapped memory: loom's atomics and cells must each be constructed.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ops::Deref;

use super::{AtomicU64, UnsafeCell};

loom::thread_local!(static FREED: Cell<usize> = Cell::new(0));

/// How many arrays of slots or itabs the current thread of a model has freed.
pub fn arrays_freed_here() -> usize {
    FREED.with(Cell::get)
}

pub(crate) trait Zeroable {
    fn zeroed() -> Self;
}

impl Zeroable for AtomicU64 {
    fn zeroed() -> Self {
        AtomicU64::new(0)
    }
}

impl<T> Zeroable for UnsafeCell<MaybeUninit<T>> {
    fn zeroed() -> Self {
        UnsafeCell::new(MaybeUninit::zeroed())
    }
}

impl<T: Zeroable, const N: usize> Zeroable for [T; N] {
    fn zeroed() -> Self {
        std::array::from_fn(|_| T::zeroed())
    }
}

pub(crate) struct Pages<T>(Vec<T>);

impl<T: Zeroable> Pages<T> {
    pub(crate) fn zeroed(len: usize) -> Self {
        Pages((0..len).map(|_| T::zeroed()).collect())
    }
}

impl<T> Deref for Pages<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> Drop for Pages<T> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            FREED.with(|freed| freed.set(freed.get() + 1));
        }
    }
}
