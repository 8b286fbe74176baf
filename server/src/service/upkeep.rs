//! Growing the table and freeing what was replaced, each on a thread of its own so that neither
//! waits for the other, and no request waits for either.

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;

use super::counters::Count;
use super::state::State;

const FIRST_RETRY: Duration = Duration::from_millis(1);
const LAST_RETRY: Duration = Duration::from_millis(250);

/// Wakes a thread. Ringing never blocks, and many rings may wake it once.
#[derive(Clone)]
pub(super) struct Bell(SyncSender<()>);

impl Bell {
    pub(super) fn new() -> (Bell, Receiver<()>) {
        let (sender, rung) = mpsc::sync_channel(1);
        (Bell(sender), rung)
    }

    pub(super) fn ring(&self) {
        let _ = self.0.try_send(());
    }
}

pub(super) fn grow_when_due(state: &State, due: &Receiver<()>) {
    while due.recv().is_ok() && !state.is_stopping() {
        let generation = state.generations.current();
        let universe = generation.analysis.universe();
        while let Some(extra) = universe.growth_due() {
            if generation.bytes() + extra > state.options.max_memory {
                state.renew(&generation);
                break;
            }
            state.counters.background.add(Count::Growths, universe.grow().into());
            state.generations.announce_garbage();
        }
    }
}

pub(super) fn free_when_unused(state: &State, garbage: &Receiver<()>) {
    while !state.is_stopping() && garbage.recv().is_ok() {
        let mut retry = FIRST_RETRY;
        while state.generations.collect() > 0 && !state.is_stopping() {
            let rung = garbage.recv_timeout(retry).is_ok();
            retry = if rung { FIRST_RETRY } else { LAST_RETRY.min(retry * 2) };
        }
    }
}
