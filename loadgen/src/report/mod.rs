//! The figures of a run. The JSON is this structure; the other formats are renderings of it.

mod cache;
pub mod charts;
mod hardware;
pub mod html;
pub mod interval_log;
mod plot;
mod summary;
pub mod text;

use std::time::Duration;

use serde::Serialize;

use crate::Options;
use crate::control::{Reload, ServiceSetup};
use crate::driver::{Measurement, Percentiles, Stage, generator_limit, per_second};
use crate::failure::{Failure, STATUS_FAILED_CHECK};
use crate::findings::{Findings, Load};
use crate::format::{count, micros};
use crate::sweep::Sweep;
use crate::workload::Verdicts;
use cache::Cache;
use hardware::Hardware;

#[derive(Serialize)]
pub struct Report {
    pub status: u8,
    /// What ended the run early.
    failure: Option<String>,
    /// What to know before quoting the figures.
    notes: Vec<String>,
    server: Option<String>,
    service: Option<ServiceSetup>,
    hardware: Option<Hardware>,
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
        let totals = &measurement.totals;
        let mut verdicts = findings.other_faults;
        verdicts.add(&totals.verdicts);
        let limit = generator_limit(&measurement).filter(|_| failure.is_none());
        let lost_track =
            samples.last().is_some_and(|last| last.at < measurement.start + totals.elapsed);
        let mut report = Report {
            status: failure.as_ref().map_or(0, Failure::status),
            failure: failure.map(|failure| failure.to_string()),
            server: findings.server,
            service: findings.service,
            hardware: Hardware::of_this_machine().ok(),
            load: findings.load,
            seconds: totals.elapsed.as_secs_f64(),
            warmup_requests: findings.warmup_requests,
            requests: totals.requests,
            unanswered: totals.unanswered,
            unsent: totals.unsent,
            throughput: per_second(verdicts.answers, measurement.span()),
            offered_rate: measurement.stage.rate,
            achieved_rate: per_second(totals.requests, measurement.span()),
            latency_us: Percentiles::of(&measurement.latency),
            service_time_us: Percentiles::of(&totals.service_time),
            lag_us: measurement.stage.rate.map(|_| Percentiles::of(&totals.lag)),
            generator: Generator {
                cpu_seconds: totals.cpu.as_secs_f64(),
                busy: totals.busy,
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
        let no_rate_held = self.sweep.as_ref().filter(|it| it.highest_rate.is_none() && !cut_short);
        [
            fault("a wrong answer", *wrong_answers, first_wrong_answer),
            fault("an error reply", *errors, first_error),
            no_rate_held
                .map(|sweep| format!("no rate held a p99 of {}", micros(sweep.p99_target_us))),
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
                self.unsent > 0 && self.measurement.totals.held_back,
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
