//! Swapping one universe for another under its workers.

use std::sync::Arc;

use loom::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use loom_tests::itab::{GenerationCache, Generations, ReaderState, Universe};
use loom_tests::sync::arrays_freed_here;

use crate::support::{declarations, explore, filled, look_up};

struct Generation {
    /// Atomic, so that loom checks that it was written before any worker reads it.
    number: AtomicUsize,
    universe: Universe,
}

type Worker = GenerationCache<Generation, ReaderState>;

/// Generation `n` has cached `n` pairs.
fn generation(n: usize) -> Generation {
    Generation { number: AtomicUsize::new(n), universe: filled(Universe::new(declarations()), n) }
}

/// Looks pair 0 up, and returns the generation that answered and that generation's hits so far.
fn request(worker: &mut Worker) -> (usize, u64) {
    let (generation, state) = worker.load();
    let hits = state.with(&generation.universe, |reader| {
        look_up(reader, 0);
        reader.counts().hits
    });
    (generation.number.load(Relaxed), hits)
}

#[test]
fn requests_see_whole_generations_and_never_go_back() {
    let seen = explore(|schedule| {
        let generations = Arc::new(Generations::new(generation(0)));
        let mut idle: Worker = generations.cache();
        idle.load();
        let reload = |generations: &Generations<_>| generations.swap(generation(1));
        let serve = |generations: &Generations<_>| {
            let mut worker = generations.cache();
            [request(&mut worker), request(&mut worker)]
        };
        let ((), seen) = schedule.race(&generations, reload, serve);
        assert_eq!(request(&mut idle), (1, 1), "a request after the swap saw the old generation");
        seen
    });
    assert_eq!(seen, [[(0, 0), (0, 1)], [(0, 0), (1, 1)], [(1, 1), (1, 2)]]);
}

#[test]
fn a_worker_never_frees_a_generation() {
    let still_held = explore(|schedule| {
        let generations = Arc::new(Generations::new(generation(1)));
        let reload = |generations: &Generations<_>| {
            generations.swap(generation(1));
            generations.collect()
        };
        let serve = |generations: &Generations<_>| {
            let mut worker = generations.cache();
            request(&mut worker);
            worker.load();
            worker.release();
            assert_eq!(arrays_freed_here(), 0, "a request freed a table");
            worker
        };
        let (still_held, _parked) = schedule.race(&generations, reload, serve);
        assert_eq!(generations.collect(), 0, "a parked worker holds a generation");
        still_held
    });
    assert_eq!(still_held, [0, 1]);
}
