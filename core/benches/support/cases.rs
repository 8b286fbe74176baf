//! The cases of `peers/go-getitab`, measured in the same way and printed in the same form.

use std::sync::Mutex;
use std::time::Duration;

use super::Result;
use super::subjects::Subject;
use super::timing::{best, on_threads, thread_cpu};
use super::workload::{Grid, Pair, Program, STREAM_LEN, count_positive};

/// One measurement of a cache that is still empty.
pub struct Trial<'a> {
    pub program: &'a Program,
    pub grid: Grid,
    pub threads: usize,
}

impl Trial<'_> {
    pub fn run(&self, case: &str, subject: &impl Subject) -> Result {
        match case {
            "hit" => self.hit(subject),
            "miss" => self.miss(subject),
            "pause" => self.pause(subject),
            _ => return Err(format!("unknown case {case}").into()),
        }
        Ok(())
    }

    fn report(&self, name: &str, figure: f64) {
        println!("{name}\t{}\t{}\t{figure:.2}", self.grid.size(), self.threads);
    }

    fn fill(&self, subject: &impl Subject, all: &[Pair]) {
        assert_eq!(subject.itabs(self.program, all, || ()), all.len() / 2);
    }

    /// One thread's part of `all`. The parts do not overlap.
    fn share<'p>(&self, all: &'p [Pair], thread: usize) -> &'p [Pair] {
        &all[all.len() * thread / self.threads..all.len() * (thread + 1) / self.threads]
    }

    /// Lookups of pairs that are all cached.
    fn hit(&self, subject: &impl Subject) {
        self.fill(subject, &self.grid.shuffled());
        let streams: Vec<_> = (0..self.threads).map(|thread| self.grid.sample(thread)).collect();
        let want: Vec<_> = streams.iter().map(|stream| count_positive(stream)).collect();
        let time = |look_up: &(dyn Fn(&[Pair]) -> usize + Sync)| {
            let work = |thread: usize| assert_eq!(look_up(&streams[thread]), want[thread]);
            best(self.threads, STREAM_LEN * self.threads, work)
        };
        let itabs = time(&|stream| subject.itabs(self.program, stream, || ()));
        self.report("hit", itabs.cpu);
        self.report("hit_wall", itabs.wall);
        self.report("verdict", time(&|stream| subject.verdicts(self.program, stream)).cpu);
        self.report("batch", time(&|stream| subject.batches(self.program, stream)).cpu);
    }

    /// The first lookup of every pair, growth included.
    fn miss(&self, subject: &impl Subject) {
        let all = self.grid.shuffled();
        let cost = on_threads(self.threads, all.len(), |thread| {
            subject.itabs(self.program, self.share(&all, thread), || ());
        });
        let bytes = subject.bytes();
        self.fill(subject, &all);
        self.report("miss", cost.cpu);
        self.report("miss_wall", cost.wall);
        if self.threads == 1 {
            self.report("bytes_per_pair", bytes as f64 / all.len() as f64);
        }
    }

    /// The slowest first lookup, which is the last growth.
    fn pause(&self, subject: &impl Subject) {
        let (all, worst) = (self.grid.shuffled(), Mutex::new(Duration::ZERO));
        on_threads(self.threads, all.len(), |thread| {
            let (mut slowest, mut last) = (Duration::ZERO, thread_cpu());
            subject.itabs(self.program, self.share(&all, thread), || {
                let now = thread_cpu();
                (slowest, last) = (slowest.max(now - last), now);
            });
            let mut worst = worst.lock().expect("no thread panics with the lock");
            *worst = slowest.max(*worst);
        });
        self.report("worst_pause", worst.into_inner().unwrap_or_default().as_nanos() as f64);
    }
}
