//! Thread CPU time, which other processes on the machine disturb least.

use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

const ROUNDS: usize = 3;

/// Nanoseconds for each operation.
#[derive(Clone, Copy)]
pub struct Cost {
    /// Summed over threads.
    pub cpu: f64,
    /// From the first thread's start to the last one's end.
    pub wall: f64,
}

pub fn thread_cpu() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().expect("CPU time is not negative")
}

/// Times `work`, given its thread's number, on threads that start together and between them do
/// so many `operations`.
pub fn on_threads(threads: usize, operations: usize, work: impl Fn(usize) + Sync) -> Cost {
    let ready = Barrier::new(threads);
    let timed = |number| {
        ready.wait();
        let (start, before) = (Instant::now(), thread_cpu());
        work(number);
        (thread_cpu() - before, start, Instant::now())
    };
    let (cpu, start, end) = thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|n| scope.spawn(move || timed(n))).collect();
        let spans = workers.into_iter().map(|worker| worker.join().expect("the work is right"));
        spans.reduce(|a, b| (a.0 + b.0, a.1.min(b.1), a.2.max(b.2))).expect("there is a thread")
    });
    let each = |time: Duration| time.as_nanos() as f64 / operations as f64;
    Cost { cpu: each(cpu), wall: each(end - start) }
}

/// The lowest cost in a few rounds of [`on_threads`].
pub fn best(threads: usize, operations: usize, work: impl Fn(usize) + Sync) -> Cost {
    let rounds = (0..ROUNDS).map(|_| on_threads(threads, operations, &work));
    let lower = |a: Cost, b: Cost| Cost { cpu: a.cpu.min(b.cpu), wall: a.wall.min(b.wall) };
    rounds.reduce(lower).expect("there is a round")
}
