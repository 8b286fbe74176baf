//! Growing the table and freeing what was replaced, each on a thread of its own so that neither
//! waits for the other, and no request waits for either.

use std::sync::mpsc::Receiver;
use std::time::Duration;

use super::counters::Count;
use super::state::State;

const FIRST_RETRY: Duration = Duration::from_millis(1);
const LAST_RETRY: Duration = Duration::from_millis(250);

pub(super) fn grow_when_due(state: &State, due: &Receiver<()>) {
    while due.recv().is_ok() && !state.is_stopping() {
        let generation = state.generations.load();
        let universe = generation.snapshot.universe();
        while let Some(extra) = universe.growth_due() {
            if state.enforce_memory_limit(&generation, extra).is_some() {
                break;
            }
            state.counters.background.add(Count::Growths, universe.grow().into());
            state.announce_garbage();
        }
    }
}

pub(super) fn free_when_unused(state: &State, garbage: &Receiver<()>) {
    while !state.is_stopping() && garbage.recv().is_ok() {
        let mut retry = FIRST_RETRY;
        while state.collect() > 0 && !state.is_stopping() {
            let woken = garbage.recv_timeout(retry).is_ok();
            retry = if woken { FIRST_RETRY } else { LAST_RETRY.min(retry * 2) };
        }
    }
}
