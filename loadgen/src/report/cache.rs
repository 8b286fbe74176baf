//! What the service's table did during a stage, from samples of `INFO`.

use std::time::Instant;

use serde::Serialize;

use crate::control::Info;

#[derive(Serialize)]
pub struct Cache {
    pub hits: u64,
    pub misses: u64,
    pub hit_rate: Option<f64>,
    pub entries_before: u64,
    pub entries: u64,
    pub slots_before: u64,
    pub slots: u64,
    pub bytes: u64,
    /// How many generations began.
    pub generations: u64,
    pub growths: Vec<Growth>,
}

/// A sample that found the table larger than the one before it did.
#[derive(Serialize)]
pub struct Growth {
    /// Halfway between the two samples.
    pub seconds: f64,
    pub slots: u64,
    pub doublings: u32,
}

impl Cache {
    /// `None` unless there is a sample from after `start` as well as one from before it.
    pub fn from_samples(samples: &[Info], start: Instant) -> Option<Cache> {
        let [first, .., last] = samples else { return None };
        let hits = last.hits.saturating_sub(first.hits);
        let misses = last.misses.saturating_sub(first.misses);
        let growths =
            samples.windows(2).filter_map(|pair| Growth::between(pair[0], pair[1], start));
        Some(Cache {
            hits,
            misses,
            hit_rate: (hits > 0 || misses > 0).then(|| hits as f64 / (hits as f64 + misses as f64)),
            entries_before: first.entries,
            entries: last.entries,
            slots_before: first.slots,
            slots: last.slots,
            bytes: last.bytes,
            generations: last.generation.saturating_sub(first.generation),
            growths: growths.collect(),
        })
    }
}

impl Growth {
    fn between(before: Info, after: Info, start: Instant) -> Option<Growth> {
        let doublings = after.slots.checked_div(before.slots)?.checked_ilog2()?;
        let halfway = before.at + (after.at - before.at) / 2;
        let seconds = halfway.saturating_duration_since(start).as_secs_f64();
        (doublings > 0).then_some(Growth { seconds, slots: after.slots, doublings })
    }
}
