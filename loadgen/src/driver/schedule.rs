//! When each pipeline of a paced run is due.
//!
//! Invariant: a due time depends only on the pipeline's number, never on when others were sent or
//! answered. Falling behind therefore shows as latency, not as a lower offered rate.

use super::stage::Nanos;

/// One thread's share of the schedule: every `step`-th pipeline.
pub struct Schedule {
    period: f64,
    next: u64,
    step: u64,
}

impl Schedule {
    /// The share of thread `index` when `rate` requests a second go in pipelines of `pipeline`.
    pub fn new(rate: u64, pipeline: usize, index: usize, threads: usize) -> Schedule {
        let period = 1e9 * pipeline as f64 / rate as f64;
        Schedule { period, next: index as u64, step: threads as u64 }
    }

    /// When the next pipeline is due.
    pub fn due(&self) -> Nanos {
        self.due_after(0)
    }

    fn due_after(&self, pipelines: u64) -> Nanos {
        ((self.next + pipelines * self.step) as f64 * self.period).round() as Nanos
    }

    /// How many pipelines are due before `time`.
    pub fn due_before(&self, time: Nanos) -> u64 {
        let Some(behind) = time.checked_sub(self.due()) else { return 0 };
        let mut count = ((behind as f64 / self.period) as u64 / self.step).saturating_sub(1);
        while self.due_after(count) < time {
            count += 1;
        }
        count
    }

    /// Moves past `pipelines`, and returns when the last of them was due.
    pub fn take(&mut self, pipelines: u64) -> Nanos {
        let last = self.due_after(pipelines - 1);
        self.next += pipelines * self.step;
        last
    }
}
