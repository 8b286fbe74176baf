//! Starting a request thread, and its loop over arrivals until a shutdown.

use std::io;
use std::net::TcpStream;
use std::rc::Rc;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use tokio::runtime::{Builder, LocalOptions};
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::connection;
use super::worker::Worker;
use crate::service::state::State;
use crate::threads::{self, STACK_BYTES};

/// How long a shutdown waits for background work whose client has gone.
const ABANDONED_WORK: Duration = Duration::from_millis(100);

pub(in crate::service) struct WorkerHandle {
    clients: mpsc::UnboundedSender<(TcpStream, u64)>,
    thread: JoinHandle<()>,
}

impl WorkerHandle {
    pub(in crate::service) fn spawn(state: Arc<State>, index: usize) -> io::Result<WorkerHandle> {
        let (clients, arrivals) = mpsc::unbounded_channel();
        let prepare = || {
            let mut builder = Builder::new_current_thread();
            builder.enable_all().thread_name("itab-background").thread_stack_size(STACK_BYTES);
            builder.build_local(LocalOptions::default())
        };
        let name = format!("itab-worker-{index}");
        let thread = threads::spawn_prepared(&name, prepare, move |runtime| {
            runtime.block_on(run(Worker::new(state, index), arrivals));
            runtime.shutdown_timeout(ABANDONED_WORK);
        })?;
        Ok(WorkerHandle { clients, thread })
    }

    pub(super) fn assign(&self, stream: TcpStream, id: u64) {
        let _ = self.clients.send((stream, id));
    }

    /// Tells the worker to finish the requests in hand. Join the thread to wait for that.
    pub(in crate::service) fn drain(self) -> JoinHandle<()> {
        self.thread
    }
}

async fn run(worker: Rc<Worker>, mut arrivals: mpsc::UnboundedReceiver<(TcpStream, u64)>) {
    tokio::task::spawn_local(release_what_is_replaced(worker.clone()));
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            arrival = arrivals.recv() => match arrival {
                Some((stream, id)) => connection::spawn(&mut connections, worker.clone(), stream, id),
                None => break,
            },
            Some(_) = connections.join_next() => {}
        }
    }
    worker.start_draining();
    let all_ended = async { while connections.join_next().await.is_some() {} };
    if tokio::time::timeout(worker.state.options.limits.drain, all_ended).await.is_err() {
        tracing::warn!(clients = connections.len(), "stopped waiting for clients to finish");
    }
}

/// An idle thread would otherwise keep an old generation or table alive for ever.
async fn release_what_is_replaced(worker: Rc<Worker>) {
    let mut replaced = worker.state.replaced.subscribe();
    while replaced.changed().await.is_ok() {
        worker.scratch.borrow_mut().context.release();
    }
}
