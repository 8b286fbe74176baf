//! Locking that ignores poison.

use crate::sync::{Mutex, MutexGuard};

/// Every update made under these locks leaves their data whole, so a panic poisons nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
