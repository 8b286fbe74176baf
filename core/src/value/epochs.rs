//! Frees the tables that call sites have outgrown, once no thread can be reading them.
//!
//! crossbeam-epoch collects only while threads keep pinning. So pins are counted here, and the
//! thread that gives up the last one collects until nothing is retired: an idle process holds no
//! garbage. The collector is private, so that no pin goes uncounted.

#![allow(unsafe_code)]

use std::sync::atomic::Ordering;
use std::sync::{Arc, LazyLock};

use crossbeam_epoch::{Collector, Guard, LocalHandle, Shared};

use crate::sync::AtomicU64;

pub(super) struct Epochs {
    collector: Collector,
    pins: AtomicU64,
    /// How many tables wait to be freed.
    retired: Arc<AtomicU64>,
}

// SAFETY: the library makes no other.
static EPOCHS: LazyLock<Epochs> = LazyLock::new(|| unsafe { Epochs::new() });

/// Pins the current thread.
pub(super) fn pin() -> Pin<'static> {
    thread_local!(static THREAD: Thread<'static> = EPOCHS.register());
    // The destructor of another thread-local may come here after this one's.
    THREAD.try_with(Thread::pin).unwrap_or_else(|_| EPOCHS.register().pin())
}

/// How many outgrown call-site caches, of all runtimes, wait to be freed. It is zero whenever no
/// thread is [pinned](super::Runtime::pin).
pub fn retired_caches() -> u64 {
    EPOCHS.retired.load(Ordering::Relaxed)
}

impl Epochs {
    /// # Safety
    /// Each cache must be used with the pins of one `Epochs` only.
    pub(super) unsafe fn new() -> Epochs {
        let retired = Arc::new(AtomicU64::new(0));
        Epochs { collector: Collector::new(), pins: AtomicU64::new(0), retired }
    }

    pub(super) fn register(&self) -> Thread<'_> {
        Thread { epochs: self, handle: Some(self.collector.register()) }
    }

    fn count(&self) -> Counted<'_> {
        self.pins.fetch_add(1, Ordering::Relaxed);
        Counted(self)
    }

    /// Gives up a pin, and says whether it was the last and left garbage. The last sees all that
    /// was retired under the others.
    fn leaves_garbage(&self) -> bool {
        self.pins.fetch_sub(1, Ordering::AcqRel) == 1 && self.retired.load(Ordering::Relaxed) > 0
    }
}

/// One pin in the count.
struct Counted<'e>(&'e Epochs);

impl Drop for Counted<'_> {
    /// Each round counts as a pin. If another thread pins meanwhile, the job passes to it, so
    /// nobody waits for a reader.
    fn drop(&mut self) {
        while self.0.leaves_garbage() {
            self.0.pins.fetch_add(1, Ordering::Relaxed);
            self.0.collector.register().pin().flush();
        }
    }
}

/// A thread's registration with the collector.
pub(super) struct Thread<'e> {
    epochs: &'e Epochs,
    /// Taken only by `drop`.
    handle: Option<LocalHandle>,
}

impl<'e> Thread<'e> {
    pub(super) fn pin(&self) -> Pin<'e> {
        let counted = self.epochs.count();
        Pin { guard: self.handle.as_ref().expect("the thread is registered").pin(), counted }
    }
}

impl Drop for Thread<'_> {
    /// A handle pins once more as it goes.
    fn drop(&mut self) {
        let _counted = self.epochs.count();
        self.handle = None;
    }
}

/// While this lives, no table that the thread has seen is freed.
pub(super) struct Pin<'e> {
    /// Dropped first, so that the thread is out of its epoch before it stops being counted.
    guard: Guard,
    counted: Counted<'e>,
}

impl Pin<'_> {
    #[inline]
    pub(super) fn guard(&self) -> &Guard {
        &self.guard
    }

    /// # Safety
    /// No thread that pins from now on may be able to reach `table`, and it is retired only once.
    pub(super) unsafe fn retire<T: Send + 'static>(&self, table: Shared<'_, T>) {
        let retired = Arc::clone(&self.counted.0.retired);
        retired.fetch_add(1, Ordering::Relaxed);
        // SAFETY: this runs once every thread that could have reached the table has unpinned, and
        // all that it captures may go to another thread.
        unsafe {
            self.guard.defer_unchecked(move || {
                drop(table.into_owned());
                retired.fetch_sub(1, Ordering::Relaxed);
            });
        }
        // Left in this thread's own bag, it would be out of reach of the last to unpin.
        self.guard.flush();
    }
}
