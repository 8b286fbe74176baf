//! Ctrl-C and SIGTERM, and waiting in a way that they can cut short.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{panic, thread};

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::failure::Failure;

/// How often a waiting thread looks for a reason to stop.
pub const TICK: Duration = Duration::from_millis(20);

/// Holds the signal that asked the run to end, once one has.
pub struct Interrupt(Arc<AtomicUsize>);

impl Interrupt {
    pub fn install() -> Result<Interrupt, Failure> {
        let received = Arc::new(AtomicUsize::new(0));
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register_usize(signal, received.clone(), signal as usize)
                .map_err(Failure::local("handle signals"))?;
        }
        Ok(Interrupt(received))
    }

    pub fn check(&self) -> Result<(), Failure> {
        match self.0.load(Ordering::Relaxed) {
            0 => Ok(()),
            signal => Err(Failure::Interrupted { signal: signal as u8 }),
        }
    }

    /// Runs blocking `work` on another thread, which is abandoned on a signal or after `limit`.
    pub fn wait_for<T: Send + 'static>(
        &self,
        limit: Duration,
        work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let started = Instant::now();
        let (finishing, finished) = mpsc::channel::<()>();
        let thread = thread::spawn(move || {
            let _hangs_up_when_done = finishing;
            work()
        });
        while finished.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            self.check()?;
            if started.elapsed() > limit {
                return Err(Failure::Hung(limit));
            }
        }
        thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    }
}
