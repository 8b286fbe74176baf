//! Sends load from several threads, and gathers what they measure.
//!
//! Requests go in groups of `--pipeline`. In a closed loop a connection sends its next pipeline when
//! the last is answered. In an open loop pipelines follow a schedule, whatever the service does.

mod connection;
mod measurement;
mod recorder;
mod schedule;
mod stage;
mod timer;
mod worker;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::{panic, thread};

use crate::Options;
use crate::failure::Failure;
use crate::interrupt::TICK;
use crate::workload::{Keys, Workload};
pub use connection::Connection;
pub use measurement::{Measurement, Percentiles, generator_limit, per_second};
pub use recorder::Histogram;
use recorder::{Recorder, Totals};
pub use stage::{Ending, Stage};
use stage::{Settings, StopFlags};
use worker::Worker;

/// The connections of a run, shared among threads.
pub struct Driver<'w> {
    workers: Vec<Worker<'w>>,
}

impl<'w> Driver<'w> {
    pub fn new(
        workload: &'w Workload,
        mut connections: Vec<Connection>,
        options: &Options,
    ) -> Result<Driver<'w>, Failure> {
        let settings = Settings {
            threads: options.threads(),
            pipeline: options.pipeline(),
            batch: options.batch(),
            stampede: options.keys == Keys::Stampede,
            timeout: options.timeout,
            expects_overload: options.sweep.is_some(),
        };
        let workers = (0..settings.threads).map(|index| {
            let share = connections.len() / (settings.threads - index);
            Worker::new(index, settings, workload, connections.drain(..share).collect())
        });
        let workers = workers.collect::<Result<_, _>>();
        Ok(Driver { workers: workers.map_err(Failure::local("poll the connections"))? })
    }

    /// Runs `stage`, showing `observe` the progress at least once a tick. Its error aborts the
    /// stage. After any error the driver is of no more use, but the measurement is whole.
    pub fn run(
        &mut self,
        stage: Stage,
        ending: Ending,
        mut observe: impl FnMut(&Measurement) -> Result<Ending, Failure>,
    ) -> (Measurement, Result<(), Failure>) {
        let flags = &StopFlags { abort: false.into(), extend: (ending == Ending::NotYet).into() };
        let mut measurement = Measurement::new(stage);
        let start = measurement.start;
        let mut outcome = Ok(());
        let (sender, reports) = mpsc::channel();
        thread::scope(|scope| {
            let spawn = |worker| {
                let recorder = Recorder::new(stage.interval, sender.clone());
                scope.spawn(move || Worker::run(worker, stage, start, flags, recorder))
            };
            let threads: Vec<_> = self.workers.iter_mut().map(spawn).collect();
            drop(sender);
            loop {
                match reports.recv_timeout(TICK) {
                    Ok(report) => measurement.absorb(&report),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break,
                }
                match observe(&measurement) {
                    Ok(ending) => flags.extend.store(ending == Ending::NotYet, Relaxed),
                    Err(failure) => {
                        flags.abort.store(true, Relaxed);
                        keep_first(&mut outcome, Err(failure));
                    }
                }
            }
            measurement.totals = Totals::default();
            for thread in threads {
                let (totals, ended) = thread.join().unwrap_or_else(|it| panic::resume_unwind(it));
                measurement.totals.add(&totals);
                keep_first(&mut outcome, ended);
            }
        });
        (measurement, outcome)
    }
}

fn keep_first(outcome: &mut Result<(), Failure>, next: Result<(), Failure>) {
    if outcome.is_ok() {
        *outcome = next;
    }
}
