//! Starting threads, waking them, and locking what they share.

use std::io;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

/// As much as a program's main thread has, for loading and for deep types.
pub(crate) const STACK_BYTES: usize = 8 << 20;

pub(crate) fn spawn(
    name: &str,
    work: impl FnOnce() + Send + 'static,
) -> io::Result<JoinHandle<()>> {
    thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(work)
}

/// Like [`spawn`], but first waits for the thread to `prepare` what has to be made, and dropped,
/// on it.
pub(crate) fn spawn_prepared<T, E: From<io::Error> + Send + 'static>(
    name: &str,
    prepare: impl FnOnce() -> Result<T, E> + Send + 'static,
    work: impl FnOnce(T) + Send + 'static,
) -> Result<JoinHandle<()>, E> {
    let (report, failure) = mpsc::channel();
    let thread = spawn(name, move || match prepare() {
        Ok(prepared) => {
            drop(report);
            work(prepared);
        }
        Err(error) => drop(report.send(error)),
    })?;
    failure.recv().map_or(Ok(thread), Err)
}

/// Takes the lock even if its last holder panicked, so that one failed request fails no other.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Wakes a thread. That never blocks, and many calls may wake it once.
#[derive(Clone, Debug)]
pub(crate) struct Wakeup(SyncSender<()>);

impl Wakeup {
    pub(crate) fn new() -> (Wakeup, Receiver<()>) {
        let (sender, woken) = mpsc::sync_channel(1);
        (Wakeup(sender), woken)
    }

    pub(crate) fn wake(&self) {
        let _ = self.0.try_send(());
    }
}
