//! Answers from each snapshot that the reloader gives, and counts and logs its work.

use std::sync::Arc;
use std::time::Duration;

use itab_core::source::Program;
use itab_core::workspace::Snapshot;

use super::counters::Count;
use super::state::State;
use crate::watch::{ReloadError, Subscriber};

const LOGGED_DIAGNOSTICS: usize = 10;

pub(super) struct Publisher(pub(super) Arc<State>);

impl Subscriber for Publisher {
    fn current(&self) -> Option<Snapshot> {
        Some(self.0.generations.load().snapshot.clone())
    }

    fn updated(&mut self, snapshot: Snapshot, took: Duration) {
        let (state, program) = (&self.0, snapshot.program());
        if program.diagnostics() != state.generations.load().snapshot.program().diagnostics() {
            log_diagnostics(program);
        }
        let problems = program.diagnostics().len();
        let generation = state.publish(snapshot);
        state.counters.background.add(Count::Reloads, 1);
        if state.reloads.status().failure.is_some() || state.may_log() {
            tracing::info!(generation, problems, ?took, "reloaded");
        }
    }

    fn failed(&mut self, error: &ReloadError, is_repeat: bool) {
        self.0.counters.background.add(Count::ReloadFailures, 1);
        if !is_repeat || self.0.may_log() {
            tracing::error!(why = ?error.to_string(), "cannot reload, so the old source stays");
        }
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
