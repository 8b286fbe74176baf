//! Reads the source again, on a thread of its own, when it changes or someone asks.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant, SystemTime};

use itab_core::source::{Config, LoadError, Loader, Program};

use super::counters::Count;
use super::reload_queue::{Outcome, Status};
use super::state::State;
use super::wakeup::Wakeup;
use super::watcher::SourceWatcher;

/// A burst of changes is over after so long a pause, and is not waited out past the limit.
const QUIET: Duration = Duration::from_millis(30);
const LONGEST_BURST: Duration = Duration::from_millis(250);

/// How often to look for changes that raise no event. What made a load fail may be one of them,
/// so such a load is tried again as often.
const POLL_INTERVAL: Duration = Duration::from_millis(400);

const LOGGED_DIAGNOSTICS: usize = 10;

/// The loader, and the watch on what it last read.
pub(super) struct Source {
    loader: Loader,
    watcher: Option<SourceWatcher>,
    wakeup: Wakeup,
    took: Duration,
}

impl Source {
    /// Changes will wake `wakeup`, if `watch` is set.
    pub(super) fn new(config: Config, watch: bool, wakeup: Wakeup) -> Source {
        let changed = wakeup.clone();
        let watcher = watch.then(|| SourceWatcher::new(move || changed.wake()));
        Source { loader: Loader::new(config), watcher, wakeup, took: Duration::ZERO }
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
            self.wakeup.wake();
        }
        self.took = start.elapsed();
        outcome
    }

    fn load_once(&mut self) -> (Result<Program, LoadError>, bool) {
        let since = SystemTime::now();
        // This load covers whatever the poll finds.
        self.watcher.as_mut().map(SourceWatcher::poll);
        let outcome = self.loader.load();
        let watcher = self.watcher.as_mut();
        (outcome, watcher.is_some_and(|watcher| watcher.cover(self.loader.watch(), since)))
    }

    pub(super) fn status(&self, failure: Option<Arc<str>>) -> Status {
        let watched_folders = self.watcher.as_ref().map_or(0, SourceWatcher::folders);
        Status { failure, took: self.took, watched_folders }
    }

    pub(super) fn reload_when_asked(mut self, state: &State, woken: &Receiver<()>) {
        loop {
            let previous = state.reloads.status().failure;
            let asked = self.wait(woken, previous.is_some());
            let burst = Instant::now();
            while state.reloads.waiting().is_empty()
                && !state.is_stopping()
                && burst.elapsed() < LONGEST_BURST
                && woken.recv_timeout(QUIET).is_ok()
            {}
            // Every wakeup so far is covered by this load.
            let _ = woken.try_recv();
            if state.is_stopping() {
                return;
            }
            let waiting = std::mem::take(&mut *state.reloads.waiting());
            let outcome = self.reload(state);
            let failure = outcome.clone().err();
            if let Some(why) = failure.as_ref().filter(|_| asked || failure != previous) {
                state.counters.background.add(Count::ReloadFailures, 1);
                if failure != previous || state.may_log() {
                    tracing::error!(?why, "cannot reload, so the old source stays");
                }
            }
            state.reloads.set_status(self.status(failure));
            waiting.into_iter().for_each(|waiter| drop(waiter.send(outcome.clone())));
        }
    }

    /// Waits until a load is due, and says whether that is for more than a retry.
    fn wait(&mut self, woken: &Receiver<()>, failed: bool) -> bool {
        let Some(watcher) = &mut self.watcher else { return woken.recv().is_ok() };
        loop {
            let asked = woken.recv_timeout(POLL_INTERVAL).is_ok() || watcher.poll();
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
        if program.diagnostics() != state.generations.load().snapshot.program().diagnostics() {
            log_diagnostics(&program);
        }
        let problems = program.diagnostics().len();
        let generation = state.publish(program);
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
