//! The way to ask for a reload, and to learn how the last one went.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::oneshot;

use super::wakeup::Wakeup;

pub(super) type Outcome = Result<(), Arc<str>>;

#[derive(Clone, Default)]
pub(super) struct Status {
    /// Why the last load failed, if it did.
    pub(super) failure: Option<Arc<str>>,
    pub(super) took: Duration,
    pub(super) watched_folders: usize,
}

pub(super) struct ReloadQueue {
    wakeup: Wakeup,
    status: Mutex<Status>,
    waiting: Mutex<Vec<oneshot::Sender<Outcome>>>,
}

impl ReloadQueue {
    pub(super) fn new(wakeup: Wakeup, status: Status) -> ReloadQueue {
        ReloadQueue { wakeup, status: Mutex::new(status), waiting: Mutex::default() }
    }

    pub(super) fn status(&self) -> Status {
        self.status.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(super) fn set_status(&self, status: Status) {
        *self.status.lock().unwrap_or_else(PoisonError::into_inner) = status;
    }

    /// Those who wait for a load that has not yet begun.
    pub(super) fn waiting(&self) -> MutexGuard<'_, Vec<oneshot::Sender<Outcome>>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Asks for a load that begins after this call. The future is ready once that answers.
    pub(super) fn reload(&self) -> impl Future<Output = Outcome> + use<> {
        let (sender, done) = oneshot::channel();
        self.waiting().push(sender);
        self.wakeup.wake();
        async { done.await.unwrap_or_else(|_| Err("the service is stopping".into())) }
    }
}
