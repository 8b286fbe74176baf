//! The thread that reads the source again, when it changes or someone asks.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use itab_core::source::{Changes, LoadError};
use itab_core::workspace::{Snapshot, Workspace};
use rustix::time::{ClockId, clock_gettime};

use super::events::FolderEvents;
use super::reloads::{ReloadError, Reloads, Requests, Status};
use crate::threads::{self, Wakeup};

/// A burst of changes is over after so long a pause, and is not waited out past the limit.
const QUIET: Duration = Duration::from_millis(30);
const LONGEST_BURST: Duration = Duration::from_millis(250);

/// A poll looks at all editable source, for changes that raised no event. The pause after it is
/// so many times the CPU time that it took, and no less than the shortest.
const PAUSE_PER_POLL_TIME: u32 = 150;
const SHORTEST_PAUSE: Duration = Duration::from_millis(400);

/// What made a load fail may raise no event, so it is tried again, after pauses that double.
const LONGEST_RETRY_PAUSE: Duration = Duration::from_secs(8);

/// How long stopping waits for a reload, which may never end.
const STOP_TIMEOUT: Duration = Duration::from_secs(1);

/// How a [`Reloader`] works.
#[derive(Clone, Copy, Debug)]
pub struct WatchOptions {
    /// Whether to notice changes without being asked.
    pub watch: bool,
    /// A reload that takes longer counts as failed until it ends. The first load has no deadline.
    pub deadline: Duration,
}

impl Default for WatchOptions {
    fn default() -> Self {
        WatchOptions { watch: true, deadline: Duration::from_secs(30) }
    }
}

/// Whoever answers from the snapshots. It is called on the reloading thread, before those who
/// wait for the reload go on.
///
/// The reloader keeps no snapshot, so the subscriber alone decides when a cache is freed.
pub trait Subscriber: Send + 'static {
    /// The snapshot in use, whose caches the next takes over.
    fn current(&self) -> Option<Snapshot>;

    /// There is a newer snapshot, which `took` so long to load.
    fn updated(&mut self, snapshot: Snapshot, took: Duration);

    /// A load failed. `is_repeat` if the one before it failed in the same way.
    fn failed(&mut self, _error: &ReloadError, _is_repeat: bool) {}
}

/// Just keeps the latest.
impl Subscriber for Option<Snapshot> {
    fn current(&self) -> Option<Snapshot> {
        self.clone()
    }

    fn updated(&mut self, snapshot: Snapshot, _: Duration) {
        *self = Some(snapshot);
    }
}

/// A workspace, and the watch on what it has read.
#[derive(Debug)]
pub struct Reloader {
    workspace: Workspace,
    events: Option<FolderEvents>,
    reloads: Reloads,
    woken: Receiver<()>,
    status: Status,
    /// From one poll or retry to the next.
    pause: Duration,
    next_poll: Instant,
}

impl Reloader {
    /// A reloader that has read nothing yet.
    pub fn new(workspace: Workspace, options: WatchOptions) -> Reloader {
        let (wakeup, woken) = Wakeup::new();
        Reloader {
            workspace,
            events: options.watch.then(|| FolderEvents::new(wakeup.clone())),
            reloads: Reloads::new(wakeup, options.deadline),
            woken,
            status: Status::default(),
            pause: SHORTEST_PAUSE,
            next_poll: Instant::now(),
        }
    }

    /// The handle for other threads.
    pub fn reloads(&self) -> Reloads {
        self.reloads.clone()
    }

    /// Does the first load on this thread, for a subscriber that cannot exist without a snapshot.
    pub fn load(&mut self) -> Result<Snapshot, LoadError> {
        let start = Instant::now();
        let snapshot = self.workspace.load()?;
        self.status.took = start.elapsed();
        self.poll_after(SHORTEST_PAUSE);
        self.follow_workspace();
        self.reloads.finish(self.status.clone());
        Ok(snapshot)
    }

    /// Starts the thread, and returns at once. It begins with a load if `subscriber` has no
    /// snapshot.
    pub fn spawn(self, subscriber: impl Subscriber) -> io::Result<ReloadThread> {
        let (reloads, (running, ended)) = (self.reloads(), mpsc::channel());
        let thread = threads::spawn("itab-reload", move || {
            self.run(subscriber);
            drop(running);
        })?;
        Ok(ReloadThread { reloads, ended: ended.into(), thread: Some(thread) })
    }

    fn run(mut self, mut subscriber: impl Subscriber) {
        let mut is_poll = subscriber.current().is_some() && self.wait();
        while let Some(requests) = self.reloads.begin(subscriber.current().is_some()) {
            let (start, cpu_at_start) = (Instant::now(), thread_cpu_time());
            let changes = self.take_changes(is_poll, &requests);
            // A fault in reading one version of the source must not end all reloading.
            let update = AssertUnwindSafe(|| self.update(&changes, &requests, &mut subscriber));
            let outcome = catch_unwind(update).unwrap_or(Err(ReloadError::Internal));
            let cpu = thread_cpu_time().saturating_sub(cpu_at_start);
            if !matches!(outcome, Ok(false)) {
                self.status.took = start.elapsed();
            }
            match (outcome, self.status.failure.take()) {
                (Ok(false), _) if is_poll => self.poll_after(cpu * PAUSE_PER_POLL_TIME),
                (Ok(_), Some(_)) => self.poll_after(SHORTEST_PAUSE),
                (Ok(_), None) if is_poll => self.poll_after(self.pause),
                (Ok(_), None) => {}
                (Err(error), previous) => {
                    let is_repeat = previous.is_some_and(|it| it.to_string() == error.to_string());
                    if !is_repeat || !is_poll || requests.full {
                        subscriber.failed(&error, is_repeat);
                    }
                    let doubled = LONGEST_RETRY_PAUSE.min(self.pause * 2);
                    self.poll_after(if is_repeat { doubled } else { SHORTEST_PAUSE });
                    self.status.failure = Some(error);
                }
            }
            self.follow_workspace();
            self.reloads.finish(self.status.clone());
            for waiter in requests.waiting {
                let current = || subscriber.current().ok_or(ReloadError::Internal);
                drop(waiter.send(self.status.failure.clone().map_or_else(current, Err)));
            }
            is_poll = self.wait();
        }
    }

    fn poll_after(&mut self, pause: Duration) {
        self.pause = pause.max(SHORTEST_PAUSE);
        self.next_poll = Instant::now() + self.pause;
    }

    /// Waits until there is something to do, and says whether that is a poll.
    fn wait(&self) -> bool {
        let is_woken = match (&self.events, self.next_poll.checked_duration_since(Instant::now())) {
            (None, _) => self.woken.recv().is_ok(),
            (Some(_), left) => left.is_some_and(|left| self.woken.recv_timeout(left).is_ok()),
        };
        let burst = Instant::now();
        while is_woken
            && !self.reloads.is_awaited()
            && burst.elapsed() < LONGEST_BURST
            && self.woken.recv_timeout(QUIET).is_ok()
        {}
        // Every wakeup so far is covered by what comes next.
        let _ = self.woken.try_recv();
        !is_woken
    }

    fn take_changes(&mut self, is_poll: bool, requests: &Requests) -> Changes {
        self.follow_workspace();
        let must_be_whole = !requests.waiting.is_empty();
        match self.events.as_mut().and_then(|events| events.take(must_be_whole)) {
            _ if self.status.failure.is_some() => Changes::Everything,
            Some(paths) if !is_poll => Changes::Paths(paths),
            _ => Changes::Editable,
        }
    }

    /// Says whether there was a new snapshot.
    fn update(
        &mut self,
        changes: &Changes,
        requests: &Requests,
        subscriber: &mut impl Subscriber,
    ) -> Result<bool, ReloadError> {
        let start = Instant::now();
        let loaded = match subscriber.current().filter(|_| !requests.full) {
            Some(earlier) => self.workspace.update(&earlier, changes),
            None => self.workspace.load().map(Some),
        };
        let snapshot = loaded.map_err(|error| ReloadError::Load(error.into()))?;
        Ok(snapshot.map(|snapshot| subscriber.updated(snapshot, start.elapsed())).is_some())
    }

    fn follow_workspace(&mut self) {
        let Some(events) = &mut self.events else { return };
        if let Some(watch) = self.workspace.new_watch() {
            events.follow(watch);
        }
        self.status.watched_folders = events.watched_folders();
    }
}

/// On a network mount a poll mostly waits, and on a busy machine so does everything.
fn thread_cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// A [`Reloader`] at work. Dropping this stops it, and waits up to a second for that.
#[derive(Debug)]
pub struct ReloadThread {
    reloads: Reloads,
    /// Disconnects when the thread ends. The lock only makes this type `Sync`.
    ended: Mutex<Receiver<()>>,
    thread: Option<JoinHandle<()>>,
}

impl Drop for ReloadThread {
    fn drop(&mut self) {
        self.reloads.stop();
        let ended = self.ended.get_mut().map(|ended| ended.recv_timeout(STOP_TIMEOUT));
        if matches!(ended, Ok(Err(RecvTimeoutError::Disconnected))) {
            drop(self.thread.take().map(JoinHandle::join));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use itab_core::source::Config;

    use super::*;

    struct Forwarder(Snapshot, mpsc::Sender<Snapshot>);

    impl Subscriber for Forwarder {
        fn current(&self) -> Option<Snapshot> {
            Some(self.0.clone())
        }

        fn updated(&mut self, snapshot: Snapshot, _: Duration) {
            self.0 = snapshot.clone();
            self.1.send(snapshot).unwrap();
        }
    }

    #[test]
    fn polling_notices_an_edit_when_there_are_no_watches() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("m.go");
        fs::write(folder.path().join("go.mod"), "module m\n\ngo 1.22\n").unwrap();
        fs::write(&file, "package m").unwrap();
        let env = ["PATH", "GOROOT"].map(|name| (name.into(), "".into())).into();
        let config = Config { dir: folder.path().into(), env, ..Config::default() };
        let mut reloader = Reloader::new(Workspace::new(config), WatchOptions::default());
        reloader.events = Some(FolderEvents::refused(Wakeup::new().0));

        let (sender, updates) = mpsc::channel();
        let forwarder = Forwarder(reloader.load().unwrap(), sender);
        assert_eq!(reloader.reloads().status().watched_folders, 0);
        let _running = reloader.spawn(forwarder).unwrap();
        assert!(updates.recv_timeout(SHORTEST_PAUSE * 2).is_err());
        fs::write(&file, "package m; type T int").unwrap();
        while updates.recv_timeout(Duration::from_secs(60)).unwrap().resolve("m.T").is_err() {}
    }
}
