//! The items of `core/src/sync.rs`, with loom behind them.

mod arc_swap;
mod pages;

pub(crate) use arc_swap::{ArcSwap, Cache};
pub(crate) use loom::cell::UnsafeCell;
pub(crate) use loom::sync::atomic::{AtomicPtr, AtomicU64};
pub(crate) use loom::sync::{Arc, Mutex, MutexGuard};
pub(crate) use pages::Pages;
pub use pages::arrays_freed_here;

/// Two groups: growth falls due at five entries, and the table is full at six.
pub const FIRST_SLOTS: usize = 8;

/// The models' first types fit in a packed slot, and their last do not.
pub const ID_BITS: u32 = 6;
pub(crate) const CODE_BITS: u32 = 3;

pub(crate) fn random_seed() -> u64 {
    0
}

pub(crate) fn prefetch<T>(_: &T) {}
