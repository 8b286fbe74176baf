//! The primitives that the concurrent code is built on.
//!
//! `loom-tests` compiles that same code against its own module of this name, which has the same
//! items with loom behind them. Whatever carries data between threads must come from here.

#![allow(unsafe_code)]

mod cell;
mod pages;

use std::hash::BuildHasher;
pub(crate) use std::sync::atomic::{AtomicPtr, AtomicU64};
pub(crate) use std::sync::{Arc, Mutex, MutexGuard};

pub(crate) use arc_swap::{ArcSwap, Cache};
pub(crate) use cell::UnsafeCell;
pub(crate) use pages::Pages;

/// The size at which a table starts, as in Go. Models shrink it, so that a few inserts force growth.
pub(crate) const FIRST_SLOTS: usize = 512;

/// How many bits a packed slot has for each id, and for its code. Models shrink them, so that
/// some of their few entries do not fit.
pub(crate) const ID_BITS: u32 = 22;
pub(crate) const CODE_BITS: u32 = 20;

/// A seed for a table's hash. Models fix it, since loom replays each execution.
pub(crate) fn random_seed() -> u64 {
    foldhash::quality::RandomState::default().hash_one(())
}

/// A boxed slice. Loom's also checks that it is not freed under a reader.
pub(crate) type Array<T> = Box<[T]>;

/// Asks the processor to fetch the cache line that holds `value`.
#[inline]
pub(crate) fn prefetch<T>(value: &T) {
    let address = std::ptr::from_ref(value).cast::<i8>();
    cfg_select! {
        target_arch = "x86_64" => {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: every x86-64 processor has SSE, and a prefetch changes no memory.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(address) }
        }
        target_arch = "aarch64" => {
            // SAFETY: a prefetch changes no memory, register or flag.
            unsafe {
                std::arch::asm!(
                    "prfm pldl1keep, [{}]",
                    in(reg) address,
                    options(nostack, readonly, preserves_flags),
                )
            }
        }
        _ => { let _ = address; }
    }
}
