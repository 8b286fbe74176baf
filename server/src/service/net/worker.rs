//! A request thread. Its connections share its buffers, since only one of them runs at a time.

use std::cell::{Cell, RefCell};
use std::io;
use std::net::TcpStream;
use std::rc::Rc;
use std::sync::Arc;
use std::task::Waker;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use foldhash::HashMap;
use tokio::runtime::{Builder, LocalOptions};
use tokio::sync::{Notify, mpsc};

use super::connection;
use crate::service::commands::{Desk, Seat};
use crate::service::counters::Tally;
use crate::service::lifecycle::STACK_BYTES;
use crate::service::state::State;

/// The most that one turn reads, and so answers, before other connections get theirs.
const READ_BYTES: usize = 64 << 10;

/// How long a shutdown waits for background work whose client has gone.
const ABANDONED_WORK: Duration = Duration::from_millis(100);

pub(in crate::service) struct WorkerHandle {
    clients: mpsc::UnboundedSender<(TcpStream, u64)>,
    thread: JoinHandle<()>,
}

impl WorkerHandle {
    pub(in crate::service) fn spawn(state: Arc<State>, index: usize) -> io::Result<WorkerHandle> {
        let (clients, arrivals) = mpsc::unbounded_channel();
        let (report, started) = std::sync::mpsc::channel();
        let thread = thread::Builder::new().name(format!("itab-worker-{index}"));
        let thread = thread.stack_size(STACK_BYTES).spawn(move || {
            let mut builder = Builder::new_current_thread();
            builder.enable_all().thread_name("itab-background").thread_stack_size(STACK_BYTES);
            match builder.build_local(LocalOptions::default()) {
                Ok(runtime) => {
                    drop(report);
                    runtime.block_on(Worker::new(state, index).run(arrivals));
                    runtime.shutdown_timeout(ABANDONED_WORK);
                }
                Err(error) => drop(report.send(error)),
            }
        })?;
        started.recv().map_or(Ok(WorkerHandle { clients, thread }), Err)
    }

    pub(super) fn adopt(&self, stream: TcpStream, id: u64) {
        let _ = self.clients.send((stream, id));
    }

    /// Tells the worker to finish the requests in hand. Join the thread to wait for that.
    pub(in crate::service) fn drain(self) -> JoinHandle<()> {
        self.thread
    }
}

/// What a connection borrows for the length of a turn.
pub(super) struct Scratch {
    pub(super) input: Box<[u8]>,
    pub(super) output: Vec<u8>,
    pub(super) desk: Desk,
}

pub(super) struct Worker {
    pub(super) state: Arc<State>,
    pub(super) scratch: RefCell<Scratch>,
    index: usize,
    draining: Cell<bool>,
    /// How to wake each connection for a shutdown, at no cost to its turns.
    connections: RefCell<HashMap<u64, Waker>>,
    connection_ended: Notify,
}

impl Worker {
    fn new(state: Arc<State>, index: usize) -> Rc<Worker> {
        let desk = Desk::new(state.clone(), Seat::Worker(index));
        let scratch = Scratch { input: vec![0; READ_BYTES].into(), output: Vec::new(), desk };
        Rc::new(Worker {
            state,
            scratch: RefCell::new(scratch),
            index,
            draining: Cell::new(false),
            connections: RefCell::default(),
            connection_ended: Notify::new(),
        })
    }

    pub(super) fn tally(&self) -> &Tally {
        &self.state.counters.workers[self.index]
    }

    pub(super) fn is_draining(&self) -> bool {
        self.draining.get()
    }

    pub(super) fn enrol(&self, id: u64, waker: &Waker) {
        self.connections.borrow_mut().insert(id, waker.clone());
    }

    pub(super) fn forget(&self, id: u64) {
        self.connections.borrow_mut().remove(&id);
        self.connection_ended.notify_one();
    }

    async fn run(self: Rc<Self>, mut arrivals: mpsc::UnboundedReceiver<(TcpStream, u64)>) {
        tokio::task::spawn_local(self.clone().release_what_is_replaced());
        while let Some((stream, id)) = arrivals.recv().await {
            // Enrolled now, so that a shutdown waits even for a task that has not yet run.
            self.enrol(id, Waker::noop());
            connection::spawn(self.clone(), stream, id);
        }
        self.draining.set(true);
        self.connections.borrow().values().for_each(Waker::wake_by_ref);
        let all_ended = async {
            while !self.connections.borrow().is_empty() {
                self.connection_ended.notified().await;
            }
        };
        if tokio::time::timeout(self.state.options.limits.drain, all_ended).await.is_err() {
            let clients = self.connections.borrow().len();
            tracing::warn!(clients, "stopped waiting for clients to finish");
        }
    }

    /// An idle thread would otherwise keep an old generation or table alive for ever.
    async fn release_what_is_replaced(self: Rc<Self>) {
        let mut replacements = self.state.generations.replacements();
        while replacements.changed().await.is_ok() {
            self.scratch.borrow_mut().desk.release();
        }
    }
}
