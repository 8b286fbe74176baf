//! Sends load from several threads, and gathers what they measure.
//!
//! Requests go in volleys of `--pipeline`. In a closed loop a connection sends its next volley when
//! the last is answered. In an open loop volleys follow a schedule, whatever the service does.

mod alarm;
mod connection;
mod recorder;
mod schedule;
mod worker;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};
use std::{panic, thread};

use crate::Options;
use crate::failure::Failure;
use crate::interrupt::TICK;
use crate::workload::{Keys, Workload};
pub use connection::Connection;
pub use recorder::{Histogram, Tally, histogram};
use recorder::{Recorder, Slice};
use worker::Worker;

/// Nanoseconds since a stage began, or between two such times.
type Nanos = u64;

/// Time for the threads to start, so that the first requests are not late.
const HEAD_START: Duration = Duration::from_millis(5);

/// A stretch of load at one pace. It starts and ends with no request outstanding.
#[derive(Clone, Copy, Debug)]
pub struct Stage {
    /// Requests a second, or `None` for a closed loop.
    pub rate: Option<u64>,
    pub duration: Duration,
    /// The resolution of the timeline.
    pub interval: Duration,
}

/// What all stages of a run share.
#[derive(Clone, Copy)]
struct Shape {
    threads: usize,
    pipeline: usize,
    batch: usize,
    stampede: bool,
    timeout: Duration,
    /// A sweep overloads the service on purpose, so only silence counts toward the timeout.
    expects_overload: bool,
}

/// How a running stage is told to end early or late.
struct Steering {
    call_off: AtomicBool,
    keep_going: AtomicBool,
}

/// What an observer wants of a stage whose time is up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    OnTime,
    NotYet,
}

/// The replies that arrived in one interval.
#[derive(Clone, Default)]
pub struct Interval {
    pub answers: u64,
    /// Latencies and their counts, which take far less room than a histogram.
    latencies: Vec<(Nanos, u64)>,
}

impl Interval {
    pub fn latency(&self) -> Histogram {
        let mut latency = histogram();
        self.latencies.iter().for_each(|&(value, count)| latency.saturating_record_n(value, count));
        latency
    }
}

/// What a stage measured, so far or in all.
#[derive(Clone)]
pub struct Measurement {
    pub stage: Stage,
    pub start: Instant,
    pub start_time: SystemTime,
    pub tally: Tally,
    /// From when each request was due until its reply.
    pub latency: Histogram,
    pub intervals: Vec<Interval>,
}

impl Measurement {
    pub fn new(stage: Stage) -> Measurement {
        Measurement {
            stage,
            tally: Tally::default(),
            latency: histogram(),
            intervals: Vec::new(),
            start: Instant::now() + HEAD_START,
            start_time: SystemTime::now() + HEAD_START,
        }
    }

    /// The time that rates divide by. A pipeline goes at the start of its place in the schedule,
    /// and the whole of that place counts, so that no run achieves more than it offered.
    pub fn span(&self) -> Duration {
        let scheduled = self.stage.rate.map_or(0.0, |it| self.tally.requests as f64 / it as f64);
        self.tally.elapsed.max(Duration::from_secs_f64(scheduled))
    }

    fn absorb(&mut self, slice: &Slice) {
        self.intervals.resize_with(self.intervals.len().max(slice.interval + 1), Interval::default);
        let interval = &mut self.intervals[slice.interval];
        interval.answers += slice.answers;
        for step in slice.latency.iter_recorded() {
            interval.latencies.push((step.value_iterated_to(), step.count_at_value()));
            self.latency.saturating_record_n(step.value_iterated_to(), step.count_at_value());
        }
        self.tally.requests += slice.requests;
        self.tally.verdicts.answers += slice.answers;
    }
}

/// The connections of a run, dealt out to threads.
pub struct Driver<'w> {
    workers: Vec<Worker<'w>>,
}

impl<'w> Driver<'w> {
    pub fn new(
        workload: &'w Workload,
        mut connections: Vec<Connection>,
        options: &Options,
    ) -> Result<Driver<'w>, Failure> {
        let shape = Shape {
            threads: options.threads(),
            pipeline: options.pipeline(),
            batch: options.batch(),
            stampede: options.keys == Keys::Stampede,
            timeout: options.timeout,
            expects_overload: options.sweep.is_some(),
        };
        let workers = (0..shape.threads).map(|index| {
            let share = connections.len() / (shape.threads - index);
            Worker::new(index, shape, workload, connections.drain(..share).collect())
        });
        let workers = workers.collect::<Result<_, _>>();
        Ok(Driver { workers: workers.map_err(Failure::local("poll the connections"))? })
    }

    /// Runs `stage`, showing `observe` the progress at least once a tick. Its error calls the stage
    /// off. After any error the driver is spent, but the measurement is whole.
    pub fn run(
        &mut self,
        stage: Stage,
        ending: Ending,
        mut observe: impl FnMut(&Measurement) -> Result<Ending, Failure>,
    ) -> (Measurement, Result<(), Failure>) {
        let steering =
            &Steering { call_off: false.into(), keep_going: (ending == Ending::NotYet).into() };
        let mut measurement = Measurement::new(stage);
        let start = measurement.start;
        let mut outcome = Ok(());
        let (sender, slices) = mpsc::channel();
        thread::scope(|scope| {
            let spawn = |worker| {
                let recorder = Recorder::new(stage.interval, sender.clone());
                scope.spawn(move || Worker::run(worker, stage, start, steering, recorder))
            };
            let threads: Vec<_> = self.workers.iter_mut().map(spawn).collect();
            drop(sender);
            loop {
                match slices.recv_timeout(TICK) {
                    Ok(slice) => measurement.absorb(&slice),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break,
                }
                match observe(&measurement) {
                    Ok(ending) => steering.keep_going.store(ending == Ending::NotYet, Relaxed),
                    Err(failure) => {
                        steering.call_off.store(true, Relaxed);
                        keep_first(&mut outcome, Err(failure));
                    }
                }
            }
            measurement.tally = Tally::default();
            for thread in threads {
                let (tally, ended) = thread.join().unwrap_or_else(|it| panic::resume_unwind(it));
                measurement.tally.add(&tally);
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
