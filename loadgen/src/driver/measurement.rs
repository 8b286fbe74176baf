//! What a stage measured, and whether the generator was its limit.

use std::time::{Duration, Instant, SystemTime};

use serde::Serialize;

use super::recorder::{Histogram, IntervalReport, Totals, histogram};
use super::stage::{Nanos, Stage};
use crate::format::{count, micros};

/// Time for the threads to start, so that the first requests are not late.
const START_DELAY: Duration = Duration::from_millis(5);

/// The share of its time that a thread works when it is the bottleneck of a closed loop.
const SATURATED: f64 = 0.9;
/// Lag up to this is good pacing, whatever the latency.
const ON_TIME_US: f64 = 100.0;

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
    pub totals: Totals,
    /// From when each request was due until its reply.
    pub latency: Histogram,
    pub intervals: Vec<Interval>,
}

impl Measurement {
    pub fn new(stage: Stage) -> Measurement {
        Measurement {
            stage,
            totals: Totals::default(),
            latency: histogram(),
            intervals: Vec::new(),
            start: Instant::now() + START_DELAY,
            start_time: SystemTime::now() + START_DELAY,
        }
    }

    /// The time that rates divide by. A pipeline goes at the start of its place in the schedule,
    /// and the whole of that place counts, so that no run achieves more than it offered.
    pub fn span(&self) -> Duration {
        let scheduled = self.stage.rate.map_or(0.0, |it| self.totals.requests as f64 / it as f64);
        self.totals.elapsed.max(Duration::from_secs_f64(scheduled))
    }

    pub(super) fn absorb(&mut self, report: &IntervalReport) {
        self.intervals
            .resize_with(self.intervals.len().max(report.interval + 1), Interval::default);
        let interval = &mut self.intervals[report.interval];
        interval.answers += report.answers;
        for step in report.latency.iter_recorded() {
            interval.latencies.push((step.value_iterated_to(), step.count_at_value()));
            self.latency.saturating_record_n(step.value_iterated_to(), step.count_at_value());
        }
        self.totals.requests += report.requests;
        self.totals.verdicts.answers += report.answers;
    }
}

/// Microseconds. All are 0 if nothing was recorded.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Percentiles {
    pub p50: f64,
    pub p90: f64,
    pub p99: f64,
    pub p999: f64,
    pub max: f64,
}

impl Percentiles {
    pub fn of(nanos: &Histogram) -> Percentiles {
        let at = |quantile| match nanos.is_empty() {
            true => 0.0,
            false => nanos.value_at_quantile(quantile) as f64 / 1e3,
        };
        Percentiles { p50: at(0.5), p90: at(0.9), p99: at(0.99), p999: at(0.999), max: at(1.0) }
    }
}

pub fn per_second(count: u64, elapsed: Duration) -> f64 {
    if elapsed.is_zero() { 0.0 } else { count as f64 / elapsed.as_secs_f64() }
}

/// How the generator, and not the service, limited a stage, if it did.
pub fn generator_limit(measurement: &Measurement) -> Option<String> {
    let totals = &measurement.totals;
    let (lag, latency) =
        (Percentiles::of(&totals.lag).p99, Percentiles::of(&measurement.latency).p99);
    let reason = match measurement.stage.rate {
        None if totals.busy >= SATURATED => {
            format!("it ran or waited for a core {:.0}% of the time", totals.busy * 100.0)
        }
        Some(_) if totals.unsent > 0 && !totals.held_back => {
            format!("it could not send {} of the requests that were due", count(totals.unsent))
        }
        Some(_) if lag > ON_TIME_US && lag >= latency / 2.0 => {
            format!("at p99 it sent {} late, which is much of the latency", micros(lag))
        }
        _ => return None,
    };
    Some(format!("The generator was the limit: {reason}."))
}
