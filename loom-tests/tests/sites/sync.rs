//! The items of `core/src/sync.rs` that call sites use, with loom behind them.

use std::cell::Cell;
use std::ops::Deref;

use loom::cell::UnsafeCell;
pub(crate) use loom::sync::atomic::AtomicU64;

// All the threads of a model run on one of the system's.
std::thread_local!(static LIVE: Cell<usize> = const { Cell::new(0) });

/// How many arrays have been made and not freed.
pub(crate) fn live_arrays() -> usize {
    LIVE.get()
}

/// Freeing it counts as a write and each use as a read, so loom reports a use that does not
/// happen before the free.
pub(crate) struct Array<T> {
    items: Box<[T]>,
    memory: UnsafeCell<()>,
}

// SAFETY: the cell holds nothing, and loom reports any access to it that is not ordered.
unsafe impl<T: Sync> Sync for Array<T> {}

impl<T> FromIterator<T> for Array<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        LIVE.set(LIVE.get() + 1);
        Array { items: items.into_iter().collect(), memory: UnsafeCell::new(()) }
    }
}

impl<T> Deref for Array<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.memory.with(|_| &self.items)
    }
}

impl<T> Drop for Array<T> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.memory.with_mut(|_| LIVE.set(LIVE.get() - 1));
        }
    }
}
