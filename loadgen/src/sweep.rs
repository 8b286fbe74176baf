//! The search for the highest rate that holds a p99.

use std::time::Duration;

use serde::Serialize;

use crate::driver::{Measurement, Percentiles, generator_limit, per_second};
use crate::options::HIGHEST_RATE;

const LOWEST_RATE: u64 = 100;
/// The search ends when the best rate is within a fifteenth of one that fails.
const PRECISION: u64 = 15;

/// The steps of a sweep so far.
#[derive(Clone, Debug, Serialize)]
pub struct Sweep {
    pub p99_target_us: f64,
    pub highest_rate: Option<u64>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Step {
    pub offered_rate: u64,
    pub achieved_rate: f64,
    pub latency_us: Percentiles,
    pub holds: bool,
    pub generator_was_limit: bool,
}

impl Sweep {
    pub fn new(target: Duration) -> Sweep {
        let p99_target_us = target.as_secs_f64() * 1e6;
        Sweep { p99_target_us, highest_rate: None, steps: Vec::new() }
    }

    /// Adds a step that ran to its end.
    pub fn add(&mut self, offered_rate: u64, measurement: &Measurement) {
        let totals = &measurement.totals;
        let latency_us = Percentiles::of(&measurement.latency);
        let faults = totals.unsent + totals.verdicts.errors + totals.verdicts.wrong_answers;
        let holds = faults == 0 && latency_us.p99 <= self.p99_target_us;
        self.highest_rate = self.highest_rate.max(holds.then_some(offered_rate));
        self.steps.push(Step {
            offered_rate,
            achieved_rate: per_second(totals.requests, measurement.span()),
            latency_us,
            holds,
            generator_was_limit: generator_limit(measurement).is_some(),
        });
    }

    /// Doubles until two rates fail, since one may be a hiccup, and then bisects. If the first
    /// rate fails, it halves.
    pub fn next_rate(&self) -> Option<u64> {
        let Some(best) = self.highest_rate else {
            return Some(self.steps.last()?.offered_rate / 2).filter(|&rate| rate >= LOWEST_RATE);
        };
        let next = match self.failures()[..] {
            [] => 2 * best,
            [only] => 2 * only.offered_rate,
            [lowest, ..] => {
                let gap = lowest.offered_rate - best;
                return (gap > (best / PRECISION).max(1)).then_some(best + gap / 2);
            }
        };
        (next <= HIGHEST_RATE).then_some(next)
    }

    /// The steps above the best rate, lowest first.
    pub fn failures(&self) -> Vec<&Step> {
        let mut steps = self.steps_by_rate();
        steps.retain(|step| Some(step.offered_rate) > self.highest_rate);
        steps
    }

    pub fn steps_by_rate(&self) -> Vec<&Step> {
        let mut steps: Vec<_> = self.steps.iter().collect();
        steps.sort_by_key(|step| step.offered_rate);
        steps
    }
}
