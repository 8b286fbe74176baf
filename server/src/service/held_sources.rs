//! The source that unfinished transactions began on, of which only so much is kept.

use std::sync::{Arc, Mutex, Weak};

use itab_core::workspace::Snapshot;

use crate::threads::lock;

/// The oldest is never given up, so that some transaction finishes however often reloads come.
const MAX_HELD: usize = 2;

/// A hold on one version of the source, shared by the transactions that began on it. It keeps
/// no cache alive.
pub(super) struct SourceHold(Mutex<Option<Snapshot>>);

impl SourceHold {
    /// The source, unless it was given up for a newer one.
    pub(super) fn get(&self) -> Option<Snapshot> {
        lock(&self.0).clone()
    }

    fn is_on(&self, source: &Snapshot) -> bool {
        lock(&self.0).as_ref().is_some_and(|held| held.has_source_of(source))
    }
}

/// The holds in force, oldest first.
#[derive(Default)]
pub(super) struct HeldSources(Mutex<Vec<Weak<SourceHold>>>);

impl HeldSources {
    pub(super) fn hold(&self, source: &Snapshot) -> Arc<SourceHold> {
        let mut holds = lock(&self.0);
        let mut live = Vec::from_iter(holds.iter().filter_map(Weak::upgrade));
        if let Some(hold) = live.iter().find(|hold| hold.is_on(source)) {
            return hold.clone();
        }
        let given_up = (live.len() == MAX_HELD).then(|| live.pop()).flatten();
        let hold = Arc::new(SourceHold(Mutex::new(Some(source.emptied()))));
        *holds = live.iter().chain([&hold]).map(Arc::downgrade).collect();
        drop(holds);
        drop(given_up.and_then(|hold| lock(&hold.0).take()));
        hold
    }

    /// How many versions other than `current` are held.
    pub(super) fn count_besides(&self, current: &Snapshot) -> usize {
        lock(&self.0).iter().filter_map(Weak::upgrade).filter(|hold| !hold.is_on(current)).count()
    }
}
