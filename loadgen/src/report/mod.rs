//! The figures of a run. The JSON is this structure; the other formats are renderings of it.

mod cache;
pub mod charts;
mod format;
pub mod html;
pub mod interval_log;
mod plot;
mod summary;
pub mod text;

use std::time::Duration;

use serde::Serialize;

use crate::Options;
use crate::control::Reload;
use crate::driver::{Histogram, Measurement, Stage};
use crate::failure::{Failure, STATUS_FAILED_CHECK};
use crate::session::Findings;
use crate::sweep::Sweep;
use crate::workload::{Keys, Verdicts, Workload};
use cache::Cache;
use format::{count, micros};

/// The share of its time that a thread works when it is the bottleneck of a closed loop.
const SATURATED: f64 = 0.9;
/// Lag up to this is good pacing, whatever the latency.
const PUNCTUAL_US: f64 = 100.0;

#[derive(Serialize)]
pub struct Report {
    pub status: u8,
    /// What ended the run early.
    failure: Option<String>,
    /// What to know before quoting the figures.
    notes: Vec<String>,
    server: Option<String>,
    load: Option<Load>,
    seconds: f64,
    warmup_requests: u64,
    requests: u64,
    #[serde(flatten)]
    verdicts: Verdicts,
    unanswered: u64,
    unsent: u64,
    throughput: f64,
    offered_rate: Option<u64>,
    achieved_rate: f64,
    latency_us: Percentiles,
    service_time_us: Percentiles,
    lag_us: Option<Percentiles>,
    generator: Generator,
    cache: Option<Cache>,
    reloads: Option<Reloads>,
    sweep: Option<Sweep>,
    #[serde(skip)]
    measurement: Measurement,
}

/// What was sent, and how it was judged.
#[derive(Serialize)]
pub struct Load {
    built_in_service: bool,
    judged_by: Judge,
    types: usize,
    interfaces: usize,
    pairs: usize,
    positive_share: f64,
    keys: Keys,
    mix: String,
    batch: usize,
    seed: u64,
    connections: u64,
    pipeline: usize,
    threads: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Judge {
    Construction,
    Listings,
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

#[derive(Serialize)]
struct Generator {
    cpu_seconds: f64,
    busy: f64,
    was_limit: bool,
}

#[derive(Serialize)]
struct Reloads {
    done: usize,
    slowest_us: f64,
    /// The service's resident memory after each.
    resident_bytes: Vec<u64>,
}

impl Report {
    pub fn new(options: &Options, findings: Findings, failure: Option<Failure>) -> Report {
        let nothing =
            Stage { rate: options.rate, duration: Duration::ZERO, interval: Duration::ZERO };
        let (measurement, samples) =
            findings.measured.unwrap_or_else(|| (Measurement::new(nothing), Vec::new()));
        let tally = &measurement.tally;
        let mut verdicts = findings.other_faults;
        verdicts.add(&tally.verdicts);
        let limit = generator_limit(&measurement).filter(|_| failure.is_none());
        let lost_track =
            samples.last().is_some_and(|last| last.at < measurement.start + tally.elapsed);
        let mut report = Report {
            status: failure.as_ref().map_or(0, Failure::status),
            failure: failure.map(|failure| failure.to_string()),
            server: findings.server,
            load: findings.load,
            seconds: tally.elapsed.as_secs_f64(),
            warmup_requests: findings.warmup_requests,
            requests: tally.requests,
            unanswered: tally.unanswered,
            unsent: tally.unsent,
            throughput: per_second(verdicts.answers, measurement.span()),
            offered_rate: measurement.stage.rate,
            achieved_rate: per_second(tally.requests, measurement.span()),
            latency_us: Percentiles::of(&measurement.latency),
            service_time_us: Percentiles::of(&tally.service_time),
            lag_us: measurement.stage.rate.map(|_| Percentiles::of(&tally.lag)),
            generator: Generator {
                cpu_seconds: tally.cpu.as_secs_f64(),
                busy: tally.busy,
                was_limit: limit.is_some(),
            },
            notes: Vec::from_iter(limit),
            cache: Cache::from_samples(&samples, measurement.start),
            reloads: options.reloads.map(|_| Reloads::of(&findings.reloads)),
            sweep: findings.sweep,
            verdicts,
            measurement,
        };
        report.notes.extend(report.caveats(lost_track));
        // A wrong answer outranks whatever else happened.
        if report.verdicts.wrong_answers > 0
            || (report.status == 0 && !report.problems().is_empty())
        {
            report.status = STATUS_FAILED_CHECK;
        }
        report
    }

    /// Every reason why the run failed.
    pub fn problems(&self) -> Vec<String> {
        let Verdicts { wrong_answers, errors, first_wrong_answer, first_error, .. } =
            &self.verdicts;
        let fault = |what, total: u64, first: &Option<String>| {
            first.as_ref().map(|first| format!("{what} ({} in all): {first}", count(total)))
        };
        let cut_short = self.failure.is_some() || wrong_answers + errors > 0;
        let hopeless = self.sweep.as_ref().filter(|it| it.highest_rate.is_none() && !cut_short);
        [
            fault("a wrong answer", *wrong_answers, first_wrong_answer),
            fault("an error reply", *errors, first_error),
            hopeless.map(|sweep| format!("no rate held a p99 of {}", micros(sweep.p99_target_us))),
            self.failure.clone(),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    fn was_measured(&self) -> bool {
        self.seconds > 0.0
    }

    /// `lost_track` says that the last `INFO` is from before the end.
    fn caveats(&self, lost_track: bool) -> Vec<String> {
        let (Some(load), cache) = (&self.load, self.cache.as_ref()) else { return Vec::new() };
        let own_reloads = self.reloads.as_ref().map_or(0, |reloads| reloads.done as u64);
        let sweep_ceiling = self.sweep.as_ref().and_then(|sweep| sweep.failures().first().copied());
        let caveats = [
            (
                self.unanswered + self.unsent > 0,
                "Unanswered and unsent requests count in the latency with the time that they had \
                 waited by the end, so the true figures are higher.",
            ),
            (
                self.unsent > 0 && self.measurement.tally.held_back,
                "The service did not keep up with the offered rate.",
            ),
            (
                sweep_ceiling.is_some_and(|step| step.generator_was_limit),
                "The generator was the limit of the sweep: the service may hold a higher rate.",
            ),
            (
                lost_track,
                "The service stopped answering INFO, so the hit rate and the table's figures miss \
                 the end of the run.",
            ),
            (
                self.failure.is_none() && load.requests_in_all() > Some(self.requests),
                "The time was up before the last pair was asked: give a longer --duration.",
            ),
            (
                load.keys.asks_each_pair_once() && cache.is_some_and(|it| it.entries_before > 0),
                "The table was not empty at the start, so some of these pairs may have been hits.",
            ),
            (
                cache.is_some_and(|it| it.generations > own_reloads) && self.failure.is_none(),
                "The service began a new generation by itself: it reached its memory limit, or its \
                 source changed and with it perhaps the right answers.",
            ),
        ];
        caveats.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.into()).collect()
    }
}

impl Load {
    pub fn new(options: &Options, workload: &Workload) -> Load {
        let listed = options.server.is_some() && !options.generated;
        Load {
            built_in_service: options.server.is_none(),
            judged_by: if listed { Judge::Listings } else { Judge::Construction },
            types: workload.catalog.types.len() / 2,
            interfaces: workload.catalog.interfaces.len(),
            pairs: workload.pair_count(),
            positive_share: workload.positive_share(),
            keys: options.keys,
            mix: options.mix().to_string(),
            batch: options.batch(),
            seed: options.seed,
            connections: options.connections,
            pipeline: options.pipeline(),
            threads: options.threads(),
        }
    }

    /// How many requests the workload has, if it ends.
    fn requests_in_all(&self) -> Option<u64> {
        let fan_out = if self.keys == Keys::Stampede { self.connections } else { 1 };
        self.keys.asks_each_pair_once().then_some(self.pairs as u64 * fan_out)
    }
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

impl Reloads {
    fn of(reloads: &[Reload]) -> Reloads {
        let slowest = reloads.iter().map(|reload| reload.took).max().unwrap_or_default();
        Reloads {
            done: reloads.len(),
            slowest_us: slowest.as_micros() as f64,
            resident_bytes: reloads.iter().filter_map(|it| it.after.resident_bytes).collect(),
        }
    }
}

pub fn per_second(count: u64, elapsed: Duration) -> f64 {
    if elapsed.is_zero() { 0.0 } else { count as f64 / elapsed.as_secs_f64() }
}

/// How the generator, and not the service, limited a stage, if it did.
pub fn generator_limit(measurement: &Measurement) -> Option<String> {
    let tally = &measurement.tally;
    let (lag, latency) =
        (Percentiles::of(&tally.lag).p99, Percentiles::of(&measurement.latency).p99);
    let reason = match measurement.stage.rate {
        None if tally.busy >= SATURATED => {
            format!("it ran or waited for a core {:.0}% of the time", tally.busy * 100.0)
        }
        Some(_) if tally.unsent > 0 && !tally.held_back => {
            format!("it could not send {} of the requests that were due", count(tally.unsent))
        }
        Some(_) if lag > PUNCTUAL_US && lag >= latency / 2.0 => {
            format!("at p99 it sent {} late, which is much of the latency", micros(lag))
        }
        _ => return None,
    };
    Some(format!("The generator was the limit: {reason}."))
}
