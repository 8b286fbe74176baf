//! Go's protocol, with growth on the thread that misses.

use loom_tests::itab::{Universe, Verdict};

use crate::support::{FULL, assert_all_cached, explore, implements, inline, look_up, pair};

/// The index of the itab of pair `n`, and whether the lookup was a hit.
fn ask(n: usize) -> impl Fn(&Universe) -> (Option<usize>, bool) + Copy {
    move |universe| {
        let mut reader = universe.reader();
        (look_up(&mut reader, n), reader.counts().hits == 1)
    }
}

#[test]
fn racing_misses_build_one_itab() {
    let hits = explore(|schedule| {
        let universe = inline(0);
        let (a, b) = schedule.race(&universe, ask(0), ask(0));
        assert_eq!((a.0, b.0), (Some(0), Some(0)), "a pair has two itabs");
        assert_all_cached(&universe, 1);
        assert_eq!(ask(2)(&universe).0, Some(1), "a spare itab was built");
        (a.1, b.1)
    });
    assert_eq!(hits, [(false, false), (false, true), (true, false)]);
}

#[test]
fn a_reader_never_sees_half_an_itab() {
    let hit = explore(|schedule| {
        let writer = |universe: &Universe| implements(&mut universe.reader(), 0);
        schedule.race(&inline(0), writer, ask(0)).1.1
    });
    assert_eq!(hit, [false, true]);
}

#[test]
fn a_reader_never_sees_half_a_failure() {
    let hit = explore(|schedule| {
        let universe = inline(1);
        let (_, (_, hit)) = schedule.race(&universe, ask(1), ask(1));
        assert_all_cached(&universe, 2);
        hit
    });
    assert_eq!(hit, [false, true]);
}

#[test]
fn a_reader_racing_growth_hits_what_was_cached() {
    let slots = explore(|schedule| {
        let reader = |universe: &Universe| {
            let mut reader = universe.reader();
            assert_eq!((look_up(&mut reader, 0), look_up(&mut reader, 1)), (Some(0), None));
            assert_eq!(reader.counts().misses, 0, "an entry was lost");
            universe.stats().slots
        };
        schedule.race(&inline(FULL), ask(FULL), reader).1
    });
    assert_eq!(slots, [8, 16]);
}

#[test]
fn racing_misses_on_a_full_table_grow_it_once() {
    let hits = explore(|schedule| {
        let universe = inline(FULL);
        let (a, b) = schedule.race(&universe, ask(FULL), ask(FULL));
        assert_eq!(a.0, b.0, "a pair has two itabs");
        assert_eq!(universe.stats().growths, 1);
        assert_all_cached(&universe, FULL + 1);
        a.1 || b.1
    });
    assert_eq!(hits, [false, true]);
}

#[test]
fn inserts_racing_growth_lose_nothing() {
    let growths = explore(|schedule| {
        let universe = inline(FULL - 1);
        schedule.race(&universe, ask(FULL - 1), ask(FULL));
        assert_all_cached(&universe, FULL + 1);
        universe.stats().growths
    });
    assert_eq!(growths, [1]);
}

#[test]
fn a_batch_racing_growth_answers_in_order() {
    let misses = explore(|schedule| {
        let batch = |universe: &Universe| {
            let (mut reader, mut answers) = (universe.reader(), Vec::new());
            reader.implements_batch(&[pair(1), pair(FULL)], |answer| answers.push(answer));
            assert_eq!(answers, [Ok(Verdict::No), Ok(Verdict::Yes)]);
            reader.counts().misses
        };
        let universe = inline(FULL);
        let (_, misses) = schedule.race(&universe, ask(FULL), batch);
        assert_all_cached(&universe, FULL + 1);
        misses
    });
    assert_eq!(misses, [0, 1]);
}

#[test]
fn a_preload_racing_a_miss_adds_each_pair_once() {
    let added = explore(|schedule| {
        let universe = inline(0);
        let preload = |universe: &Universe| universe.preload([pair(0), pair(1)]).unwrap();
        let (added, (index, _)) = schedule.race(&universe, preload, ask(0));
        assert_eq!(index, Some(0), "a pair has two itabs");
        assert_all_cached(&universe, 2);
        added
    });
    assert_eq!(added, [1, 2]);
}
