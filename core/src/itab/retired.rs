//! Keeps what was replaced, so that a reader's reference to it is never the last.

use super::lock::lock;
use crate::sync::{Arc, Mutex};

/// Values that readers may still hold, but can no longer obtain.
pub(super) struct Retired<T>(Mutex<Vec<Arc<T>>>);

impl<T> Retired<T> {
    pub(super) fn new() -> Self {
        Retired(Mutex::new(Vec::new()))
    }

    pub(super) fn push(&self, value: Arc<T>) {
        lock(&self.0).push(value);
    }

    /// Passes `free` each value that nobody else holds, and returns how many others are left.
    pub(super) fn collect(&self, free: impl FnMut(Arc<T>)) -> usize {
        let mut retired = lock(&self.0);
        let unheld: Vec<_> =
            retired.extract_if(.., |value| Arc::get_mut(value).is_some()).collect();
        let left = retired.len();
        drop(retired);
        unheld.into_iter().for_each(free);
        left
    }
}
