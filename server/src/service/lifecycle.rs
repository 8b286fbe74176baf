//! Starting a service's threads, and stopping them in order.

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::{fmt, io};

use itab_core::source::Config;
use itab_core::workspace::Workspace;
use rlimit::Resource;
use tokio::sync::oneshot;

use super::net::{Acceptor, BoundSocket, WorkerHandle};
use super::reload::{self, Publisher};
use super::state::State;
use super::{Options, ServeError, maintenance, metrics};
use crate::threads::{self, Wakeup};
use crate::watch::{ReloadThread, Reloader, WatchOptions};

/// Descriptors that clients may not take, so that a reload can open files and run `go`.
const RESERVED_DESCRIPTORS: usize = 48;
const RESERVED_FOR_EACH_CORE: usize = 6;

/// A running service, on threads of its own. Dropping it is the same as [`Service::shutdown`].
///
/// It logs through `tracing`, and leaves signals and the process's limits alone.
pub struct Service {
    address: SocketAddr,
    state: Arc<State>,
    acceptor: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
    reloading: Option<ReloadThread>,
    background: Vec<(Wakeup, JoinHandle<()>)>,
}

impl Service {
    /// Loads the source, and returns once the service answers.
    pub fn start(mut options: Options, config: Config) -> Result<Service, ServeError> {
        options.check()?;
        let socket = BoundSocket::new(options.listen)?;
        let metrics = options.metrics.map(BoundSocket::new).transpose()?;
        options.metrics = metrics.as_ref().map(BoundSocket::address);
        options.max_clients = options.max_clients.min(descriptors_for_clients(&options)?);

        let [(growth, growth_woken), (garbage, garbage_woken)] =
            std::array::from_fn(|_| Wakeup::new());
        let source_name = name_source(&config)?;
        let watch = WatchOptions { watch: !options.no_watch, deadline: options.limits.reload_time };
        let mut reloader = Reloader::new(Workspace::new(config), watch);
        let snapshot = reloader.load()?;
        reload::log_diagnostics(snapshot.program());
        let state = Arc::new(State::new(
            options,
            source_name,
            &snapshot,
            reloader.reloads(),
            growth.clone(),
            garbage.clone(),
        ));
        state.drop_oversized_preload(&state.generations.load());

        let reloading = Some(reloader.spawn(Publisher(state.clone()))?);
        let (address, background) = (socket.address(), Vec::new());
        let mut service = Service { address, state, acceptor: None, reloading, background };
        service
            .spawn("itab-grow", growth, move |it| maintenance::grow_when_due(it, &growth_woken))?;
        service.spawn("itab-free", garbage, move |it| {
            maintenance::free_when_unused(it, &garbage_woken)
        })?;
        service.open(socket, metrics)?;
        Ok(service)
    }

    /// Where it listens, with the real port if 0 was asked for.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Where it serves metrics, if it does.
    pub fn metrics_address(&self) -> Option<SocketAddr> {
        self.state.options.metrics
    }

    /// Has the source read again, and does not wait for that.
    pub fn request_reload(&self) {
        drop(self.state.reloads.reload());
    }

    /// Stops accepting, finishes the requests in hand, and waits for the threads to end.
    pub fn shutdown(self) {}

    pub(super) fn options(&self) -> &Options {
        &self.state.options
    }

    fn spawn(
        &mut self,
        name: &str,
        wakeup: Wakeup,
        work: impl FnOnce(&State) + Send + 'static,
    ) -> io::Result<()> {
        let state = self.state.clone();
        self.background.push((wakeup, threads::spawn(name, move || work(&state))?));
        Ok(())
    }

    /// Starts the request threads, and the one that accepts for them and then waits for them.
    fn open(
        &mut self,
        socket: BoundSocket,
        metrics: Option<BoundSocket>,
    ) -> Result<(), ServeError> {
        let state = self.state.clone();
        let workers =
            (0..state.counters.workers.len()).map(|i| WorkerHandle::spawn(state.clone(), i));
        let workers = workers.collect::<io::Result<Vec<_>>>()?;
        let (stop, stopped) = oneshot::channel();
        let scraped = state.clone();
        let listen = move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            let _inside = runtime.enter();
            if let Some(metrics) = metrics {
                runtime.spawn(metrics::serve(metrics.listen()?, scraped));
            }
            Ok::<_, ServeError>((socket.listen()?, runtime))
        };
        let thread = threads::spawn_prepared("itab-accept", listen, move |(listener, runtime)| {
            runtime.block_on(Acceptor { state: &state, workers: &workers }.run(listener, stopped));
            let draining = Vec::from_iter(workers.into_iter().map(WorkerHandle::drain));
            draining.into_iter().for_each(|thread| drop(thread.join()));
        })?;
        self.acceptor = Some((stop, thread));
        Ok(())
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.acceptor.take() {
            drop(stop);
            let _ = thread.join();
        }
        self.reloading = None;
        self.state.stop();
        for (wakeup, thread) in self.background.drain(..) {
            wakeup.wake();
            let _ = thread.join();
        }
    }
}

impl fmt::Debug for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Service").field("address", &self.address).finish_non_exhaustive()
    }
}

fn name_source(config: &Config) -> io::Result<String> {
    let mut path = std::path::absolute(std::path::Path::new(".").join(&config.dir))?;
    path.extend(&config.binary);
    Ok([&[path.display().to_string()], &config.patterns[..]].concat().join(" "))
}

fn descriptors_for_clients(options: &Options) -> io::Result<usize> {
    let limit = usize::try_from(Resource::NOFILE.get_soft()?).unwrap_or(usize::MAX);
    let cores = thread::available_parallelism()?.max(options.threads.unwrap_or(NonZeroUsize::MIN));
    let reserved = RESERVED_DESCRIPTORS + RESERVED_FOR_EACH_CORE * cores.get();
    Ok(limit.saturating_sub(reserved).max(limit / 4))
}
