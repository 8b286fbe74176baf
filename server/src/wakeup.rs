//! Waking a background thread.

use std::sync::mpsc::{self, Receiver, SyncSender};

/// Wakes a thread. That never blocks, and many calls may wake it once.
#[derive(Clone, Debug)]
pub(crate) struct Wakeup(SyncSender<()>);

impl Wakeup {
    pub(crate) fn new() -> (Wakeup, Receiver<()>) {
        let (sender, woken) = mpsc::sync_channel(1);
        (Wakeup(sender), woken)
    }

    pub(crate) fn wake(&self) {
        let _ = self.0.try_send(());
    }
}
