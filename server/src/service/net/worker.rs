//! A request thread. Its connections share its buffers, since only one of them runs at a time.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use tokio::sync::Notify;

use crate::service::commands::{ThreadRole, WorkerContext};
use crate::service::counters::ThreadCounters;
use crate::service::state::State;

/// The most that one batch reads, and so answers, before other connections get theirs.
const READ_BYTES: usize = 64 << 10;

/// What a connection borrows for the length of a batch.
pub(super) struct Scratch {
    pub(super) input: Box<[u8]>,
    pub(super) output: Vec<u8>,
    pub(super) context: WorkerContext,
}

pub(super) struct Worker {
    pub(super) state: Arc<State>,
    pub(super) scratch: RefCell<Scratch>,
    index: usize,
    draining: Cell<bool>,
    /// Wakes every connection when draining starts.
    pub(super) shutdown: Notify,
}

impl Worker {
    pub(super) fn new(state: Arc<State>, index: usize) -> Rc<Worker> {
        let context = WorkerContext::new(state.clone(), ThreadRole::Worker(index));
        let scratch = Scratch { input: vec![0; READ_BYTES].into(), output: Vec::new(), context };
        Rc::new(Worker {
            state,
            scratch: RefCell::new(scratch),
            index,
            draining: Cell::new(false),
            shutdown: Notify::new(),
        })
    }

    pub(super) fn counters(&self) -> &ThreadCounters {
        &self.state.counters.workers[self.index]
    }

    pub(super) fn is_draining(&self) -> bool {
        self.draining.get()
    }

    pub(super) fn start_draining(&self) {
        self.draining.set(true);
        self.shutdown.notify_waiters();
    }
}
