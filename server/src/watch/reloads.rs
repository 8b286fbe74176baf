//! The way to ask for newer source, and to learn how reading it went.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use itab_core::source::LoadError;
use itab_core::workspace::Snapshot;
use tokio::sync::oneshot;

use crate::threads::{Wakeup, lock};

/// How often those who wait look at whether the reload is overdue.
const DEADLINE_CHECK_INTERVAL: Duration = Duration::from_millis(250);

/// Why there is no snapshot of the source as it is now.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ReloadError {
    /// The source could not be read.
    #[error(transparent)]
    Load(Arc<LoadError>),
    /// Reading is still under way after so long.
    #[error("reading the source has taken over {0:?}; its file system may not be responding")]
    Overdue(Duration),
    /// Reading panicked.
    #[error("internal error")]
    Internal,
    /// The reloading thread has been stopped.
    #[error("itab is stopping")]
    Stopped,
}

pub(super) type Outcome = Result<Snapshot, ReloadError>;

/// How reloading stands.
#[derive(Clone, Debug, Default)]
pub struct Status {
    /// Why the latest snapshot may be out of date, if it may.
    pub failure: Option<ReloadError>,
    /// How long the last load took, unless it found nothing changed.
    pub took: Duration,
    /// How many folders are watched for events.
    pub watched_folders: usize,
}

/// What has been asked for since the last reload began.
#[derive(Debug, Default)]
pub(super) struct Requests {
    /// Whether to read everything, and start with empty caches.
    pub full: bool,
    pub waiting: Vec<oneshot::Sender<Outcome>>,
}

#[derive(Debug, Default)]
struct Shared {
    requests: Requests,
    status: Status,
    /// When the reload under way began.
    began: Option<Instant>,
    stopped: bool,
}

/// A handle on a [`Reloader`](super::Reloader). Its futures need a tokio runtime with timers.
#[derive(Clone, Debug)]
pub struct Reloads {
    shared: Arc<Mutex<Shared>>,
    wakeup: Wakeup,
    deadline: Duration,
}

impl Reloads {
    pub(super) fn new(wakeup: Wakeup, deadline: Duration) -> Reloads {
        Reloads { shared: Arc::default(), wakeup, deadline }
    }

    /// A snapshot that has every save that finished before this call. If there was none, this
    /// reads no source.
    pub fn fresh(&self) -> impl Future<Output = Result<Snapshot, ReloadError>> + use<> {
        self.request(false)
    }

    /// Has everything read again, the settings of `go` included, into a snapshot with nothing
    /// cached. That happens even if the future is dropped.
    pub fn reload(&self) -> impl Future<Output = Result<Snapshot, ReloadError>> + use<> {
        self.request(true)
    }

    /// How reloading stands now.
    pub fn status(&self) -> Status {
        let overdue = self.overdue();
        let status = lock(&self.shared).status.clone();
        Status { failure: overdue.or(status.failure), ..status }
    }

    fn request(&self, full: bool) -> impl Future<Output = Outcome> + use<> {
        let (sender, mut done) = oneshot::channel();
        let mut shared = lock(&self.shared);
        if !shared.stopped {
            // While a reload hangs, those who gave up would pile up.
            let Requests { full: any_full, waiting } = &mut shared.requests;
            if waiting.len() == waiting.capacity() {
                waiting.retain(|sender| !sender.is_closed());
            }
            waiting.push(sender);
            *any_full |= full;
        }
        drop(shared);
        self.wakeup.wake();
        let this = self.clone();
        async move {
            loop {
                match tokio::time::timeout(DEADLINE_CHECK_INTERVAL, &mut done).await {
                    Ok(outcome) => return outcome.unwrap_or(Err(ReloadError::Stopped)),
                    Err(_) => this.overdue().map_or(Ok(()), Err)?,
                }
            }
        }
    }

    /// A read from a dead mount cannot be interrupted, so it is others who notice the deadline.
    fn overdue(&self) -> Option<ReloadError> {
        let is_overdue = lock(&self.shared).began.is_some_and(|it| it.elapsed() > self.deadline);
        is_overdue.then_some(ReloadError::Overdue(self.deadline))
    }

    /// Whether someone waits for the reloading thread.
    pub(super) fn is_awaited(&self) -> bool {
        let shared = lock(&self.shared);
        shared.stopped || !shared.requests.waiting.is_empty()
    }

    /// Takes the requests that a reload which begins now will meet, or gives `None` once stopped.
    pub(super) fn begin(&self, has_deadline: bool) -> Option<Requests> {
        let mut shared = lock(&self.shared);
        shared.began = has_deadline.then(Instant::now);
        (!shared.stopped).then(|| std::mem::take(&mut shared.requests))
    }

    pub(super) fn finish(&self, status: Status) {
        let mut shared = lock(&self.shared);
        (shared.status, shared.began) = (status, None);
    }

    pub(super) fn stop(&self) {
        let mut shared = lock(&self.shared);
        (shared.stopped, shared.requests) = (true, Requests::default());
        self.wakeup.wake();
    }
}
