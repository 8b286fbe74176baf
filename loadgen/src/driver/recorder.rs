//! One thread's counts and histograms.

use std::mem;
use std::sync::mpsc::Sender;
use std::time::Duration;

use super::stage::Nanos;
use crate::workload::Verdicts;

/// Nanoseconds, to three significant digits.
pub type Histogram = hdrhistogram::Histogram<u64>;

const HIGHEST: Nanos = 25 * 3600 * 1_000_000_000;

pub fn histogram() -> Histogram {
    Histogram::new_with_bounds(64, HIGHEST, 3).expect("the bounds are valid")
}

/// Requests that were sent together.
#[derive(Clone, Copy)]
pub struct Pipeline {
    pub due: Nanos,
    pub sent: Nanos,
    pub requests: u64,
}

/// What one thread saw in one interval.
pub struct IntervalReport {
    pub interval: usize,
    pub requests: u64,
    pub answers: u64,
    pub latency: Histogram,
}

/// Totals of a thread, or of all of them.
#[derive(Clone)]
pub struct Totals {
    /// Requests that got a reply.
    pub requests: u64,
    /// Requests that were sent and got none.
    pub unanswered: u64,
    /// Requests that were due and never sent.
    pub unsent: u64,
    pub verdicts: Verdicts,
    pub service_time: Histogram,
    pub lag: Histogram,
    /// Whether sending ever waited because too many replies were outstanding.
    pub held_back: bool,
    pub elapsed: Duration,
    pub cpu: Duration,
    /// The share of its time that the busiest thread was not waiting.
    pub busy: f64,
}

impl Default for Totals {
    fn default() -> Totals {
        Totals {
            requests: 0,
            unanswered: 0,
            unsent: 0,
            verdicts: Verdicts::default(),
            service_time: histogram(),
            lag: histogram(),
            held_back: false,
            elapsed: Duration::ZERO,
            cpu: Duration::ZERO,
            busy: 0.0,
        }
    }
}

impl Totals {
    pub fn add(&mut self, other: &Totals) {
        self.requests += other.requests;
        self.unanswered += other.unanswered;
        self.unsent += other.unsent;
        self.verdicts.add(&other.verdicts);
        self.service_time += &other.service_time;
        self.lag += &other.lag;
        self.held_back |= other.held_back;
        self.elapsed = self.elapsed.max(other.elapsed);
        self.cpu += other.cpu;
        self.busy = self.busy.max(other.busy);
    }
}

/// Fills a [`Totals`], and hands each interval's latencies to another thread to merge.
pub struct Recorder {
    pub totals: Totals,
    interval: Nanos,
    current: usize,
    current_ends: Nanos,
    latency: Histogram,
    already_sent: (u64, u64),
    reports: Sender<IntervalReport>,
}

impl Recorder {
    pub fn new(interval: Duration, reports: Sender<IntervalReport>) -> Recorder {
        let interval = interval.as_nanos() as Nanos;
        Recorder {
            totals: Totals::default(),
            interval,
            current: 0,
            current_ends: interval,
            latency: histogram(),
            already_sent: (0, 0),
            reports,
        }
    }

    /// Makes what is recorded next belong to the interval that holds `now`.
    #[inline]
    pub fn advance(&mut self, now: Nanos) {
        if now >= self.current_ends {
            self.send_interval();
            self.current = (now / self.interval) as usize;
            self.current_ends = (self.current as Nanos + 1) * self.interval;
        }
    }

    #[inline]
    pub fn answered(&mut self, pipeline: Pipeline, now: Nanos) {
        self.totals.requests += pipeline.requests;
        self.waited(pipeline, now);
    }

    /// Requests with no reply count as having taken until `now`, which is the least they took.
    pub fn unanswered(&mut self, pipeline: Pipeline, now: Nanos) {
        self.totals.unanswered += pipeline.requests;
        self.waited(pipeline, now);
    }

    /// So do those that were never sent: leaving them out would flatter the percentiles.
    pub fn unsent(&mut self, due: Nanos, requests: u64, now: Nanos) {
        self.totals.unsent += requests;
        self.latency.saturating_record_n(now.saturating_sub(due), requests);
    }

    #[inline]
    fn waited(&mut self, pipeline: Pipeline, now: Nanos) {
        self.latency.saturating_record_n(now - pipeline.due, pipeline.requests);
        self.totals.service_time.saturating_record_n(now - pipeline.sent, pipeline.requests);
    }

    pub fn finish(mut self) -> Totals {
        self.send_interval();
        self.totals
    }

    #[cold]
    fn send_interval(&mut self) {
        if self.latency.is_empty() {
            return;
        }
        let so_far = (self.totals.requests, self.totals.verdicts.answers);
        let before = mem::replace(&mut self.already_sent, so_far);
        let report = IntervalReport {
            interval: self.current,
            requests: so_far.0 - before.0,
            answers: so_far.1 - before.1,
            latency: mem::replace(&mut self.latency, histogram()),
        };
        // The receiver outlives every recorder, unless it panicked.
        let _ = self.reports.send(report);
    }
}
