//! Waking a background thread.

use std::sync::mpsc::{self, Receiver, SyncSender};

/// Wakes a thread. That never blocks, and many calls may wake it once.
#[derive(Clone)]
pub(super) struct Wakeup(SyncSender<()>);

impl Wakeup {
    pub(super) fn new() -> (Wakeup, Receiver<()>) {
        let (sender, woken) = mpsc::sync_channel(1);
        (Wakeup(sender), woken)
    }

    pub(super) fn wake(&self) {
        let _ = self.0.try_send(());
    }
}
