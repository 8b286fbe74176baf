//! Stands in for `arc-swap`, whose atomics loom cannot see.
//!
//! It promises no more than the real crate: a swap releases, a load acquires the latest value, and
//! a cache revalidates with a relaxed load, so it may go on seeing an old one.

use std::mem;
use std::ops::Deref;
use std::sync::atomic::Ordering;

use loom::sync::Arc;
use loom::sync::atomic::AtomicUsize;

pub(crate) struct ArcSwap<T> {
    /// Plays the pointer.
    version: AtomicUsize,
    /// Loom neither sees this lock nor switches threads between an access to `version` and the
    /// taking of it. The outer `Arc` plays the debt that protects a load in progress.
    value: std::sync::Mutex<std::sync::Arc<Arc<T>>>,
}

impl<T> ArcSwap<T> {
    pub(crate) fn new(value: Arc<T>) -> Self {
        ArcSwap { version: AtomicUsize::new(0), value: std::sync::Mutex::new(value.into()) }
    }

    pub(crate) fn swap(&self, new: Arc<T>) -> Arc<T> {
        self.version.fetch_add(1, Ordering::Release);
        let old = mem::replace(&mut *self.value.lock().unwrap(), new.into());
        std::sync::Arc::unwrap_or_clone(old)
    }

    pub(crate) fn load(&self) -> Arc<T> {
        self.load_full()
    }

    pub(crate) fn load_full(&self) -> Arc<T> {
        self.load_with_version().1
    }

    fn load_with_version(&self) -> (usize, Arc<T>) {
        // The real load is sequentially consistent. In loom only an update reads the latest value.
        let version = self.version.fetch_add(0, Ordering::Acquire);
        let value = self.value.lock().unwrap().clone();
        (version, Arc::clone(&value))
    }
}

pub(crate) struct Cache<A, P> {
    source: A,
    version: usize,
    cached: P,
}

impl<T, A: Deref<Target = ArcSwap<T>>> Cache<A, Arc<T>> {
    pub(crate) fn new(source: A) -> Self {
        let (version, cached) = source.load_with_version();
        Cache { source, version, cached }
    }

    pub(crate) fn arc_swap(&self) -> &ArcSwap<T> {
        &self.source
    }

    pub(crate) fn load(&mut self) -> &Arc<T> {
        if self.source.version.load(Ordering::Relaxed) != self.version {
            (self.version, self.cached) = self.source.load_with_version();
        }
        &self.cached
    }
}
