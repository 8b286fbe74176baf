//! Threads that race on real hardware. Loom tries the schedules that these may never meet.

use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use itab_core::itab::{Generations, Itab, ReaderState, Universe};

use super::deferred::deferred;
use super::world::World;

const THREADS: usize = 4;

fn on_threads<R: Send>(work: impl Fn() -> R + Sync) -> Vec<R> {
    let ready = Barrier::new(THREADS);
    let start = || {
        ready.wait();
        work()
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..THREADS).map(|_| scope.spawn(start)).collect();
        workers.into_iter().map(|worker| worker.join().unwrap()).collect()
    })
}

/// Every thread asks for every pair, in one order so that their misses collide.
fn race<'u>(world: &World, universe: &'u Universe) -> Vec<Vec<Option<Itab<'u>>>> {
    on_threads(|| {
        let mut reader = universe.reader();
        world.pairs.iter().map(|pair| pair.check_itab(&mut reader)).collect()
    })
}

fn assert_one_itab_for_each_pair(seen: &[Vec<Option<Itab<'_>>>]) {
    assert!(seen.iter().all(|itabs| *itabs == seen[0]));
}

#[test]
fn racing_threads_share_itabs_while_the_table_grows_onto_huge_pages() {
    let world = World::new(400, 250);
    let universe = world.universe();
    assert_one_itab_for_each_pair(&race(&world, &universe));
    let stats = universe.stats();
    assert_eq!((stats.entries, stats.slots, stats.growths), (100_000, 262_144, 9));

    let alone = world.universe();
    let mut reader = alone.reader();
    world.pairs.iter().for_each(|pair| _ = pair.check_itab(&mut reader));
    assert_eq!(stats.bytes, alone.stats().bytes, "no spare itab was built");
}

#[test]
fn racing_threads_share_itabs_while_another_grows_the_table() {
    let world = World::new(120, 100);
    let (universe, due) = deferred(&world);
    let seen = thread::scope(|scope| {
        let requests = scope.spawn(|| race(&world, &universe));
        while !requests.is_finished() {
            if due.recv_timeout(Duration::from_millis(10)).is_ok() {
                universe.grow();
                universe.collect();
            }
        }
        requests.join().unwrap()
    });
    assert_one_itab_for_each_pair(&seen);
    while universe.grow() {}
    assert_eq!((universe.stats().entries, universe.collect()), (12_000, 0));
}

/// Notes if it is dropped on any thread but the one that made it.
struct Generation<'a> {
    number: usize,
    universe: Universe,
    maker: thread::ThreadId,
    strayed: &'a AtomicBool,
}

impl Drop for Generation<'_> {
    fn drop(&mut self) {
        self.strayed.fetch_or(thread::current().id() != self.maker, Relaxed);
    }
}

#[test]
fn workers_follow_generations_and_never_drop_one() {
    const LAST: usize = 50;
    let (world, strayed) = (World::new(30, 20), AtomicBool::new(false));
    let maker = thread::current().id();
    let generation =
        |number| Generation { number, universe: world.universe(), maker, strayed: &strayed };
    let generations = Generations::new(generation(0));
    let serve = || {
        let (mut worker, mut newest) = (generations.cache::<ReaderState>(), 0);
        for pair in world.pairs.iter().cycle() {
            let (current, state) = worker.load();
            assert!(current.number >= newest);
            newest = current.number;
            state.with(&current.universe, |reader| _ = pair.check_itab(reader));
            if newest == LAST {
                break;
            }
        }
        worker.release();
        worker
    };
    let _parked = thread::scope(|scope| {
        let workers = scope.spawn(|| on_threads(serve));
        for number in 1..=LAST {
            thread::sleep(Duration::from_millis(1));
            generations.swap(generation(number));
            generations.collect();
        }
        workers.join().unwrap()
    });
    assert_eq!(generations.collect(), 0);
    assert!(!strayed.load(Relaxed));
}
