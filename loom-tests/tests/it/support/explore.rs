//! Runs a model under every schedule, and reports which outcomes occurred.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use loom::thread::{Builder, JoinHandle};

/// `LOOM_MAX_PREEMPTIONS` overrides it.
const PREEMPTIONS: usize = 2;

/// Loom's default is too small for a universe in a debug build.
const STACK_WORDS: usize = 32 << 10;

/// Which of two racing threads starts first.
///
/// Loom remembers only the last access to an atomic, so a writer that reads a slot before it
/// stores hides that store from a reader that has already run. Models run in both orders.
#[derive(Clone, Copy)]
pub struct Schedule {
    reversed: bool,
}

impl Schedule {
    /// Runs `a` and `b` on two threads, and returns what each returned.
    pub fn race<T: Send + Sync + 'static, A: Send + 'static, B: Send + 'static>(
        self,
        shared: &Arc<T>,
        a: impl FnOnce(&T) -> A + Send + 'static,
        b: impl FnOnce(&T) -> B + Send + 'static,
    ) -> (A, B) {
        let (for_a, for_b) = (Arc::clone(shared), Arc::clone(shared));
        let (a, b) = (move || a(&for_a), move || b(&for_b));
        if self.reversed {
            let (b, a) = both(b, a);
            (a, b)
        } else {
            both(a, b)
        }
    }
}

fn both<A: Send + 'static, B: Send + 'static>(
    first: impl FnOnce() -> A + Send + 'static,
    second: impl FnOnce() -> B + Send + 'static,
) -> (A, B) {
    let (first, second) = (spawn(first), spawn(second));
    (first.join().unwrap(), second.join().unwrap())
}

fn spawn<R: Send + 'static>(work: impl FnOnce() -> R + Send + 'static) -> JoinHandle<R> {
    Builder::new().stack_size(STACK_WORDS).spawn(work).unwrap()
}

/// The distinct values that `model` returns, in order. Asserting on them shows that the race a
/// model is about did happen.
pub fn explore<O: Ord + Send + 'static>(model: fn(Schedule) -> O) -> Vec<O> {
    explore_within(PREEMPTIONS, model)
}

/// Like [`explore`], with another bound on preemptions.
pub fn explore_within<O: Ord + Send + 'static>(
    preemptions: usize,
    model: fn(Schedule) -> O,
) -> Vec<O> {
    let outcomes = Arc::new(Mutex::new(BTreeSet::new()));
    for reversed in [false, true] {
        let mut builder = loom::model::Builder::new();
        builder.preemption_bound.get_or_insert(preemptions);
        builder.max_branches = 10_000;
        let outcomes = Arc::clone(&outcomes);
        builder.check(move || {
            let outcome = spawn(move || model(Schedule { reversed })).join().unwrap();
            outcomes.lock().unwrap().insert(outcome);
        });
    }
    std::mem::take(&mut *outcomes.lock().unwrap()).into_iter().collect()
}
