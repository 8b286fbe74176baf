//! Growth off the request path.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use loom_tests::itab::Universe;
use loom_tests::sync::arrays_freed_here;

use crate::support::{
    DUE, FULL, assert_all_cached, declarations, deferred, explore, filled, implements, look_up,
    look_up_without_reader, pair,
};

fn grow(universe: &Universe) {
    assert!(universe.grow());
}

#[test]
fn a_miss_during_the_copy_answers_without_waiting() {
    let cached = explore(|schedule| {
        let universe = deferred(DUE);
        let request = |universe: &Universe| {
            implements(&mut universe.reader(), DUE);
            universe.stats().entries > DUE
        };
        let ((), cached) = schedule.race(&universe, grow, request);
        assert_all_cached(&universe, DUE + 1);
        cached
    });
    // The table has room, so a miss goes uncached only if it finishes inside the copy.
    assert_eq!(cached, [false, true], "no miss finished during the copy");
}

#[test]
fn an_itab_built_during_the_copy_equals_the_one_cached_later() {
    let cached = explore(|schedule| {
        let universe = deferred(FULL);
        let twice = |universe: &Universe| {
            let (ty, interface) = pair(FULL);
            let first = universe.getitab(ty, interface);
            let cached = universe.stats().entries > FULL;
            assert_eq!(first, universe.getitab(ty, interface), "a pair has two itabs");
            cached
        };
        let ((), cached) = schedule.race(&universe, grow, twice);
        assert_all_cached(&universe, FULL + 1);
        cached
    });
    assert_eq!(cached, [false, true]);
}

#[test]
fn racing_misses_signal_once_and_never_grow() {
    let signals = explore(|schedule| {
        let signals = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&signals);
        let on_due = move || _ = counter.fetch_add(1, Relaxed);
        let universe = Universe::with_deferred_growth(declarations(), on_due);
        let universe = Arc::new(filled(universe, DUE - 1));
        let ask = |n| move |universe: &Universe| implements(&mut universe.reader(), n);
        schedule.race(&universe, ask(DUE - 1), ask(DUE));
        assert_eq!(universe.stats().growths, 0);
        assert_all_cached(&universe, FULL);
        signals.load(Relaxed)
    });
    assert_eq!(signals, [1]);
}

#[test]
fn racing_growers_grow_once() {
    let grew = explore(|schedule| {
        let universe = deferred(DUE);
        let grew = schedule.race(&universe, Universe::grow, Universe::grow);
        assert_eq!(universe.stats().growths, 1, "the table grew twice");
        assert_all_cached(&universe, DUE);
        grew
    });
    assert_eq!(grew, [(false, true), (true, false)]);
}

#[test]
fn a_preload_racing_growth_loses_nothing() {
    let grew = explore(|schedule| {
        let universe = deferred(DUE);
        let preload = |universe: &Universe| assert_eq!(universe.preload([pair(DUE)]), Ok(1));
        let (grew, ()) = schedule.race(&universe, Universe::grow, preload);
        assert_eq!(universe.stats().growths, 1, "the table grew twice");
        assert_all_cached(&universe, DUE + 1);
        grew
    });
    assert_eq!(grew, [false, true]);
}

#[test]
fn a_reader_never_frees_a_table() {
    let still_held = explore(|schedule| {
        let universe = deferred(DUE);
        let upkeep = |universe: &Universe| {
            grow(universe);
            universe.collect()
        };
        let request = |universe: &Universe| {
            let mut reader = universe.reader();
            look_up(&mut reader, 0);
            assert_eq!(reader.counts().misses, 0, "an entry was lost");
            drop(reader);
            look_up_without_reader(universe, 0);
            assert_eq!(arrays_freed_here(), 0, "a request freed a table");
        };
        let (still_held, ()) = schedule.race(&universe, upkeep, request);
        assert_eq!(universe.collect(), 0, "a table is never freed");
        still_held
    });
    assert_eq!(still_held, [0, 1]);
}
