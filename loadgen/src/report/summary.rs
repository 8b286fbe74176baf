//! The words and tables that the terminal and the page share.

use clap::ValueEnum;
use indicatif::BinaryBytes;

use super::cache::Cache;
use super::{Reloads, Report};
use crate::driver::Percentiles;
use crate::findings::{Judge, Load};
use crate::format::{count, counted, micros, percent, rate};
use crate::sweep::Sweep;

/// A labelled figure, and what belongs with it.
pub struct Fact {
    pub label: &'static str,
    pub figure: String,
    pub detail: String,
}

/// Rows of cells, of which the first row is the heading and the first column the labels.
pub type Table = Vec<Vec<String>>;

impl Report {
    /// What was run.
    pub(super) fn setting(&self) -> Vec<(&'static str, String)> {
        let (Some(load), Some(server), Some(setup)) = (&self.load, &self.server, &self.service)
        else {
            return Vec::new();
        };
        let (place, whose) = match load.built_in_service {
            true => ("built in", "generator and service"),
            false => (server.as_str(), "generator"),
        };
        let service =
            format!("{place}: itab {}, {}", setup.version, counted(setup.threads, "thread"));
        let pace = match self.offered_rate {
            Some(offered) => format!("open loop at {} requests/s", count(offered)),
            None => "closed loop".into(),
        };
        let warmup = match self.warmup_requests {
            0 => "no warm-up".into(),
            requests => format!("{} of warm-up", counted(requests, "request")),
        };
        let connections = counted(load.connections, "connection");
        vec![
            ("Service", service),
            ("Source", load.describe_source(setup.source.as_deref())),
            (
                "Hardware",
                self.hardware.as_ref().map_or("unknown".into(), |it| format!("{it} ({whose})")),
            ),
            ("Workload", load.describe_workload()),
            ("Load", format!("{connections}, pipeline {}, {pace}, {warmup}", load.pipeline)),
        ]
    }

    /// What came of it.
    pub(super) fn facts(&self) -> Vec<Fact> {
        let cache = self.cache.as_ref();
        [
            self.sweep.as_ref().map(Sweep::fact),
            Some(self.throughput_fact()),
            Some(self.answers_fact()),
            cache.and_then(Cache::hit_rate_fact),
            cache.map(Cache::table_fact),
            self.reloads.as_ref().map(Reloads::fact),
            self.load.as_ref().map(|load| Fact {
                label: "Generator",
                figure: format!("{:.0}% busy", self.generator.busy * 100.0),
                detail: format!(
                    "{:.2} s of CPU on {}",
                    self.generator.cpu_seconds,
                    counted(load.threads as u64, "thread")
                ),
            }),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    fn throughput_fact(&self) -> Fact {
        let mut detail = format!("{} in {:.2} s", counted(self.requests, "request"), self.seconds);
        if let Some(offered) = self.offered_rate {
            detail += &format!(", {}/s of {}/s offered", rate(self.achieved_rate), count(offered));
        }
        Fact { label: "Throughput", figure: format!("{} answers/s", rate(self.throughput)), detail }
    }

    fn answers_fact(&self) -> Fact {
        let figure = match (self.verdicts.wrong_answers, self.verdicts.answers) {
            (0, 0) => "none".into(),
            (0, answers) => format!("all {} right", count(answers)),
            (wrong, _) => format!("{} wrong", count(wrong)),
        };
        let errors = counted(self.verdicts.errors, "error");
        let mut detail = format!("{errors}, {} unanswered", count(self.unanswered));
        for (number, what) in [(self.unsent, "unsent"), (self.verdicts.unknown, "unknown")] {
            if number > 0 {
                detail += &format!(", {} {what}", count(number));
            }
        }
        if self.load.as_ref().is_some_and(|load| load.judged_by == Judge::Listings) {
            detail += "; judged by the service's listings";
        }
        Fact { label: "Answers", figure, detail }
    }

    pub(super) fn latency_table(&self) -> Table {
        let row = |label: &str, it: Percentiles| {
            let cells = [it.p50, it.p90, it.p99, it.p999, it.max].map(micros);
            std::iter::once(label.into()).chain(cells).collect()
        };
        let mut table = vec![heading(&["", "p50", "p90", "p99", "p99.9", "max"])];
        table.push(row("Latency", self.latency_us));
        if let Some(lag) = self.lag_us {
            table.extend([row("Service time", self.service_time_us), row("Generator lag", lag)]);
        }
        table
    }
}

impl Load {
    fn describe_source(&self, name: Option<&str>) -> String {
        let origin = name.unwrap_or("not named");
        let types = counted(self.types as u64, "type");
        format!("{origin}: {types}, {}", counted(self.interfaces as u64, "interface"))
    }

    fn describe_workload(&self) -> String {
        let keys = self.keys.to_possible_value().unwrap_or_default();
        let batches =
            if self.batch > 1 { format!(" in batches of {}", self.batch) } else { "".into() };
        let (pairs, positive) = (counted(self.pairs as u64, "pair"), percent(self.positive_share));
        format!("{}{batches}, {} over {pairs}, {positive} positive", self.mix, keys.get_name())
    }
}

impl Cache {
    fn hit_rate_fact(&self) -> Option<Fact> {
        let detail = format!("{} hit, {} missed", count(self.hits), count(self.misses));
        Some(Fact { label: "Hit rate", figure: percent(self.hit_rate?), detail })
    }

    fn table_fact(&self) -> Fact {
        let history = match self.growths.iter().map(|growth| u64::from(growth.doublings)).sum() {
            0 => "no growth".into(),
            total => format!("{} from {}", counted(total, "doubling"), count(self.slots_before)),
        };
        let pairs = counted(self.entries, "pair");
        let detail = format!("{history}; {pairs} in {}", BinaryBytes(self.bytes));
        Fact { label: "Table", figure: counted(self.slots, "slot"), detail }
    }
}

impl Reloads {
    fn fact(&self) -> Fact {
        let mut detail = format!("slowest {}", micros(self.slowest_us));
        if let [first, .., last] = self.resident_bytes[..] {
            let (first, last) = (BinaryBytes(first), BinaryBytes(last));
            detail += &format!("; memory {first} after the first, {last} after the last");
        }
        Fact { label: "Reloads", figure: format!("{} done", count(self.done as u64)), detail }
    }
}

impl Sweep {
    fn fact(&self) -> Fact {
        let best = self.highest_rate.map(|best| format!("{} requests/s", count(best)));
        let detail = format!("the highest with a p99 within {}", micros(self.p99_target_us));
        Fact { label: "Sweep", figure: best.unwrap_or("no rate".into()), detail }
    }

    pub(super) fn table(&self) -> Table {
        let rows = self.steps_by_rate().into_iter().map(|step| {
            let verdict = match (step.holds, step.generator_was_limit) {
                (true, _) => "holds",
                (false, false) => "fails",
                (false, true) => "generator",
            };
            let Percentiles { p50, p99, max, .. } = step.latency_us;
            let rates = [count(step.offered_rate), rate(step.achieved_rate)];
            rates.into_iter().chain([p50, p99, max].map(micros)).chain([verdict.into()]).collect()
        });
        let heading = heading(&["Offered/s", "achieved/s", "p50", "p99", "max", "verdict"]);
        std::iter::once(heading).chain(rows).collect()
    }
}

fn heading(cells: &[&str]) -> Vec<String> {
    cells.iter().map(|&cell| cell.into()).collect()
}
