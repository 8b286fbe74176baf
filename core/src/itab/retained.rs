//! Arrays of slots that can be read with no guard, because none is freed before their owner is.
//!
//! Each is at least twice the size of the one before, so the old ones together are smaller than the
//! newest.

#![allow(unsafe_code)]

use std::ptr;
use std::sync::atomic::Ordering;

use super::lock::lock;
use super::slots::{Key, Slots};
use crate::sync::{Arc, AtomicPtr, Mutex};

pub(crate) struct RetainedSlots<V> {
    /// The last of `arrays`, or null.
    newest: AtomicPtr<Slots<V>>,
    arrays: Mutex<Vec<Arc<Slots<V>>>>,
}

impl<V: Copy + Send + Sync> RetainedSlots<V> {
    pub(crate) fn new() -> Self {
        RetainedSlots { newest: AtomicPtr::new(ptr::null_mut()), arrays: Mutex::new(Vec::new()) }
    }

    #[inline(always)]
    pub(crate) fn newest(&self) -> Option<&Slots<V>> {
        // SAFETY: this load pairs with the store in `push`, after which `arrays` keeps the array
        // for as long as `self` lives.
        unsafe { self.newest.load(Ordering::Acquire).as_ref() }
    }

    /// [`Groups::peek`](super::slots::Groups::peek) in the newest array.
    #[inline(always)]
    pub(crate) fn peek(&self, key: Key) -> Option<u32> {
        self.newest()?.groups().peek(key)
    }

    pub(super) fn is_newest(&self, slots: &Slots<V>) -> bool {
        self.newest().is_some_and(|newest| ptr::eq(newest, slots))
    }

    /// Makes `slots` the newest array, unless it is already.
    pub(crate) fn push(&self, slots: &Arc<Slots<V>>) {
        let mut arrays = lock(&self.arrays);
        if !self.is_newest(slots) {
            arrays.push(Arc::clone(slots));
            self.newest.store(ptr::from_ref::<Slots<V>>(slots).cast_mut(), Ordering::Release);
        }
    }
}
