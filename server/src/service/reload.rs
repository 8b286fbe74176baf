//! Reads the source again, on a thread of its own, when it changes or someone asks.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use itab_core::source::{Config, LoadError, Loader, Program};
use tokio::sync::oneshot;

use super::counters::Count;
use super::state::State;
use super::upkeep::Bell;
use super::watcher::SourceWatcher;

/// A burst of changes is over after so long a pause, and is not waited out past the limit.
const QUIET: Duration = Duration::from_millis(30);
const LONGEST_BURST: Duration = Duration::from_millis(250);

/// How often to look for changes that raise no event. What made a load fail may be one of them,
/// so such a load is tried again as often.
const LOOK_INTERVAL: Duration = Duration::from_millis(400);

const LOGGED_DIAGNOSTICS: usize = 10;

type Outcome = Result<(), Arc<str>>;

#[derive(Clone, Default)]
pub(super) struct Status {
    /// Why the last load failed, if it did.
    pub(super) failure: Option<Arc<str>>,
    pub(super) took: Duration,
    pub(super) watched_folders: usize,
}

#[derive(Default)]
struct Ledger {
    status: Status,
    waiting: Vec<oneshot::Sender<Outcome>>,
}

/// The way to ask for a reload, and to learn how the last one went.
pub(super) struct Reloads {
    bell: Bell,
    ledger: Mutex<Ledger>,
}

impl Reloads {
    pub(super) fn new(bell: Bell, status: Status) -> Reloads {
        Reloads { bell, ledger: Mutex::new(Ledger { status, waiting: Vec::new() }) }
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn status(&self) -> Status {
        self.ledger().status.clone()
    }

    /// Asks for a load that begins after this call. The future is ready once that answers.
    pub(super) fn reload(&self) -> impl Future<Output = Outcome> + use<> {
        let (sender, done) = oneshot::channel();
        self.ledger().waiting.push(sender);
        self.bell.ring();
        async { done.await.unwrap_or_else(|_| Err("the service is stopping".into())) }
    }
}

/// The loader, and the watch on what it last read.
pub(super) struct Source {
    loader: Loader,
    watcher: Option<SourceWatcher>,
    bell: Bell,
    took: Duration,
}

impl Source {
    /// Changes will ring `bell`, if `watch` is set.
    pub(super) fn new(config: Config, watch: bool, bell: Bell) -> Source {
        let changed = bell.clone();
        let watcher = watch.then(|| SourceWatcher::new(move || changed.ring()));
        Source { loader: Loader::new(config), watcher, bell, took: Duration::ZERO }
    }

    /// A folder is watched only once it has been read, so one that is new and in flux is read twice.
    pub(super) fn load(&mut self) -> Result<Program, LoadError> {
        let start = Instant::now();
        let (mut outcome, mut unseen_changes) = self.load_once();
        if unseen_changes {
            drop(outcome);
            (outcome, unseen_changes) = self.load_once();
        }
        if unseen_changes {
            self.bell.ring();
        }
        self.took = start.elapsed();
        outcome
    }

    fn load_once(&mut self) -> (Result<Program, LoadError>, bool) {
        let since = SystemTime::now();
        // This load covers whatever the look finds.
        self.watcher.as_mut().map(SourceWatcher::look);
        let outcome = self.loader.load();
        let watcher = self.watcher.as_mut();
        (outcome, watcher.is_some_and(|watcher| watcher.cover(self.loader.watch(), since)))
    }

    pub(super) fn status(&self, failure: Option<Arc<str>>) -> Status {
        let watched_folders = self.watcher.as_ref().map_or(0, SourceWatcher::folders);
        Status { failure, took: self.took, watched_folders }
    }

    pub(super) fn reload_when_asked(mut self, state: &State, rung: &Receiver<()>) {
        loop {
            let previous = state.reloads.status().failure;
            let asked = self.wait(rung, previous.is_some());
            let burst = Instant::now();
            while state.reloads.ledger().waiting.is_empty()
                && !state.is_stopping()
                && burst.elapsed() < LONGEST_BURST
                && rung.recv_timeout(QUIET).is_ok()
            {}
            // Whatever has rung by now is covered by this load.
            let _ = rung.try_recv();
            if state.is_stopping() {
                return;
            }
            let waiting = std::mem::take(&mut state.reloads.ledger().waiting);
            let outcome = self.reload(state);
            let failure = outcome.clone().err();
            if let Some(why) = failure.as_ref().filter(|_| asked || failure != previous) {
                state.counters.background.add(Count::ReloadFailures, 1);
                if failure != previous || state.may_log() {
                    tracing::error!(?why, "cannot reload, so the old source stays");
                }
            }
            state.reloads.ledger().status = self.status(failure);
            waiting.into_iter().for_each(|waiter| drop(waiter.send(outcome.clone())));
        }
    }

    /// Waits until a load is due, and says whether that is for more than a retry.
    fn wait(&mut self, rung: &Receiver<()>, failed: bool) -> bool {
        let Some(watcher) = &mut self.watcher else { return rung.recv().is_ok() };
        loop {
            let asked = rung.recv_timeout(LOOK_INTERVAL).is_ok() || watcher.look();
            if asked || failed {
                return asked;
            }
        }
    }

    fn reload(&mut self, state: &State) -> Outcome {
        // A fault in reading one version of the source must not end all reloading.
        let loaded =
            catch_unwind(AssertUnwindSafe(|| self.load())).map_err(|_| "internal error")?;
        let program = loaded.map_err(|error| error.to_string())?;
        if program.diagnostics() != state.generations.current().analysis.program().diagnostics() {
            log_diagnostics(&program);
        }
        let problems = program.diagnostics().len();
        let generation = state.generations.publish(program, state.options.preload);
        state.counters.background.add(Count::Reloads, 1);
        if state.reloads.status().failure.is_some() || state.may_log() {
            tracing::info!(generation, problems, took = ?self.took, "reloaded");
        }
        Ok(())
    }
}

pub(super) fn log_diagnostics(program: &Program) {
    for diagnostic in program.diagnostics().iter().take(LOGGED_DIAGNOSTICS) {
        tracing::warn!(problem = ?diagnostic.to_string(), "in the source");
    }
    if let Some(more @ 1..) = program.diagnostics().len().checked_sub(LOGGED_DIAGNOSTICS) {
        tracing::warn!(more, "further problems in the source");
    }
}
