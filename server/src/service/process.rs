//! A service that has the process to itself: logging, signals, limits and the allocator.

use std::io::{self, Write};

use itab_core::source::Config;
use tokio::signal::unix::{Signal, SignalKind, signal};

use super::{Options, ServeError, Service};
use crate::threads::STACK_BYTES;

/// Serves until SIGTERM or SIGINT, and reloads on SIGHUP. This is `itab serve`.
///
/// It logs to standard error, and prints `listening on ADDR` on standard output once it answers.
/// Make [`Allocator`](super::Allocator) the global one, which this tunes for a long life.
pub fn run(options: Options, config: Config) -> Result<(), ServeError> {
    crate::allocator::tune_for_long_life();
    let log = tracing_subscriber::fmt().with_writer(io::stderr).with_target(false).with_ansi(false);
    // Without this, a closed standard error would make every line that is logged a panic.
    let _ = log.log_internal_errors(false).with_max_level(options.log_level).try_init();
    rlimit::increase_nofile_limit(u64::MAX)?;
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_io().thread_stack_size(STACK_BYTES).build()?;
    let outcome = runtime.block_on(serve(options, config));
    runtime.shutdown_background();
    outcome
}

async fn serve(options: Options, config: Config) -> Result<(), ServeError> {
    let mut hangup = signal(SignalKind::hangup())?;
    let mut stop = [signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?];
    let service = tokio::select! {
        started = tokio::task::spawn_blocking(|| Service::start(options, config)) => {
            started.map_err(io::Error::from)??
        }
        () = either(&mut stop) => return Ok(()),
    };
    announce(&service);
    loop {
        tokio::select! {
            _ = hangup.recv() => service.request_reload(),
            () = either(&mut stop) => break,
        }
    }
    tracing::info!("stopping once the requests in hand are answered");
    // A second signal does not wait for them.
    tokio::select! {
        _ = tokio::task::spawn_blocking(|| service.shutdown()) => {}
        () = either(&mut stop) => {}
    }
    Ok(())
}

async fn either([first, second]: &mut [Signal; 2]) {
    tokio::select! {
        _ = first.recv() => {}
        _ = second.recv() => {}
    }
}

fn announce(service: &Service) {
    let Options { max_clients, max_memory, password, .. } = service.options();
    let (address, needs_auth) = (service.address(), password.is_some());
    tracing::info!(%address, max_clients, max_memory, needs_auth, "ready");
    // Nobody need be reading.
    let mut out = io::stdout().lock();
    let _ = writeln!(out, "listening on {address}");
    if let Some(metrics) = service.metrics_address() {
        let _ = writeln!(out, "metrics on http://{metrics}/metrics");
    }
}
