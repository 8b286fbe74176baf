//! The cases of `peers/go-getitab`, measured in the same way and printed in the same form.

use std::sync::Mutex;
use std::time::Duration;

use itab_core::itab::Universe;
use itab_core::types::TypeId;

use super::timing::{Cost, best, on_threads, thread_cpu};
use super::values::Values;
use super::workload::{
    GRIDS, Pair, Program, STREAM_LEN, count_positive, dynamic_types, sample, sparse,
};
use super::{Result, lookups};

/// Ends the name of a case on sparse pairs, and the names of its rows.
pub const SPARSE: &str = "_sparse";

/// One measurement, in a process of its own.
pub struct Trial {
    program: Program,
    suffix: &'static str,
    pairs: usize,
    threads: usize,
}

impl Trial {
    pub fn run(case: &str, pairs: usize, threads: usize) -> Result {
        let (kind, suffix) = case.strip_suffix(SPARSE).map_or((case, ""), |kind| (kind, SPARSE));
        let trial = Trial { program: Program::declare()?, suffix, pairs, threads };
        match kind {
            "hit" => trial.hit(&trial.distinct_pairs()?),
            "miss" => trial.miss(&trial.distinct_pairs()?),
            "pause" => trial.pause(&trial.distinct_pairs()?),
            "runtime" => trial.without_sites(trial.distinct_pairs()?)?,
            "assert" => trial.assert(case, 1)?,
            "assert_positive" => trial.assert(case, 2)?,
            "call" => trial.call()?,
            _ => return Err(format!("unknown case {case}").into()),
        }
        Ok(())
    }

    /// The pairs of this run, in random order.
    fn distinct_pairs(&self) -> Result<Vec<Pair>> {
        let grid = GRIDS.into_iter().find(|grid| grid.size() == self.pairs);
        let grid = grid.ok_or("no grid of that size")?;
        Ok(if self.suffix == SPARSE { sparse(self.pairs) } else { grid.shuffled() })
    }

    fn universe(&self) -> Universe {
        Universe::new(self.program.declarations.clone())
    }

    fn report(&self, name: &str, figure: f64) {
        println!("{name}{}\t{}\t{}\t{figure:.2}", self.suffix, self.pairs, self.threads);
    }

    /// Times `count` on a stream of `from` for each thread, and checks that it finds the positive
    /// pairs.
    fn time(&self, name: &str, from: &[Pair], count: impl Fn(&[Pair]) -> usize + Sync) -> Cost {
        let streams: Vec<_> = (0..self.threads).map(|thread| sample(from, thread)).collect();
        let want: Vec<_> = streams.iter().map(|stream| count_positive(stream)).collect();
        let work = |thread: usize| assert_eq!(count(&streams[thread]), want[thread]);
        let cost = best(self.threads, STREAM_LEN * self.threads, work);
        self.report(name, cost.cpu);
        cost
    }

    fn fill(&self, universe: &Universe, all: &[Pair]) {
        assert_eq!(lookups::itabs(universe, &self.program, all, || ()), count_positive(all));
    }

    /// One thread's part of `all`. The parts do not overlap.
    fn share<'p>(&self, all: &'p [Pair], thread: usize) -> &'p [Pair] {
        &all[all.len() * thread / self.threads..all.len() * (thread + 1) / self.threads]
    }

    /// Lookups of pairs that are all cached, and the same with no cache.
    fn hit(&self, all: &[Pair]) {
        let (universe, program) = (&self.universe(), &self.program);
        self.fill(universe, all);
        let cost = self.time("hit", all, |it| lookups::itabs(universe, program, it, || ()));
        self.report("hit_wall", cost.wall);
        self.time("hit_no_reader", all, |it| lookups::itabs_without_reader(universe, program, it));
        self.time("verdict", all, |it| lookups::verdicts(universe, program, it));
        self.time("batch", all, |it| lookups::batches(universe, program, it));
        self.time("no_cache", all, |it| lookups::merges(universe, program, it));
    }

    /// The first lookup of every pair, growth included.
    fn miss(&self, all: &[Pair]) {
        let universe = self.universe();
        let cost = on_threads(self.threads, all.len(), |thread| {
            lookups::itabs(&universe, &self.program, self.share(all, thread), || ());
        });
        let bytes = universe.bytes();
        self.fill(&universe, all);
        self.report("miss", cost.cpu);
        self.report("miss_wall", cost.wall);
        if self.threads == 1 {
            self.report("bytes_per_pair", bytes as f64 / all.len() as f64);
        }
    }

    /// The slowest first lookup, which is the last growth.
    fn pause(&self, all: &[Pair]) {
        let (universe, worst) = (self.universe(), Mutex::new(Duration::ZERO));
        on_threads(self.threads, all.len(), |thread| {
            let (mut slowest, mut last) = (Duration::ZERO, thread_cpu());
            lookups::itabs(&universe, &self.program, self.share(all, thread), || {
                let now = thread_cpu();
                (slowest, last) = (slowest.max(now - last), now);
            });
            let mut worst = worst.lock().expect("no thread panics with the lock");
            *worst = slowest.max(*worst);
        });
        self.report("worst_pause", worst.into_inner().unwrap_or_default().as_nanos() as f64);
    }

    /// Assertions and conversions whose interface is known only at run time.
    fn without_sites(&self, mut all: Vec<Pair>) -> Result {
        let values = Values::new(&self.program)?;
        assert_eq!(values.assert_without_site(&all), count_positive(&all));
        self.time("assert_no_site", &all, |stream| values.assert_without_site(stream));
        all.retain(|pair| pair.has_itab());
        self.time("convert", &all, |stream| values.convert(stream));
        Ok(())
    }

    /// One call site's cached assertion.
    fn assert(&self, name: &str, stride: usize) -> Result {
        let (values, all) = (Values::new(&self.program)?, dynamic_types(self.pairs, stride));
        let site = values.runtime.assert_site(TypeId::ANY, self.program.interfaces[0])?;
        values.assert_at(&site, &all);
        self.time(name, &all, |stream| values.assert_at(&site, stream));
        Ok(())
    }

    /// A method call through an interface.
    fn call(&self) -> Result {
        let values = Values::new(&self.program)?;
        let receivers = values.receivers()?;
        self.time("call", &dynamic_types(self.pairs, 2), |stream| receivers.call(stream));
        Ok(())
    }
}
