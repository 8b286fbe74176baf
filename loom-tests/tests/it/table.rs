//! Go's protocol, with growth on the thread that misses.

use loom_tests::itab::{Universe, Verdict};
use loom_tests::sync::arrays_freed_here;

use crate::support::{
    FULL, WIDE, assert_all_cached, explore, implements, inline, look_up, look_up_without_reader,
    pair,
};

/// Looks pair `n` up, and says whether that was a hit.
fn ask(n: usize) -> impl Fn(&Universe) -> bool + Copy {
    move |universe| {
        let mut reader = universe.reader();
        look_up(&mut reader, n);
        reader.counts().hits == 1
    }
}

/// The same, and checks that the itab it got is the one that the table keeps.
fn ask_twice(n: usize) -> impl Fn(&Universe) -> bool + Copy {
    move |universe| {
        let ((ty, interface), mut reader) = (pair(n), universe.reader());
        let first = reader.getitab(ty, interface);
        let hit = reader.counts().hits == 1;
        assert_eq!(first, reader.getitab(ty, interface), "a pair has two itabs");
        hit
    }
}

#[test]
fn racing_misses_add_one_entry() {
    let hits = explore(|schedule| {
        let universe = inline(0);
        let hits = schedule.race(&universe, ask(0), ask(0));
        assert_all_cached(&universe, 1);
        hits
    });
    assert_eq!(hits, [(false, false), (false, true), (true, false)]);
}

#[test]
fn racing_misses_get_one_itab() {
    let hits = explore(|schedule| schedule.race(&inline(0), ask_twice(0), ask_twice(0)));
    assert_eq!(hits, [(false, false), (false, true), (true, false)]);
}

#[test]
fn racing_misses_on_a_full_table_get_one_itab() {
    let hits = explore(|schedule| {
        let (a, b) = schedule.race(&inline(FULL), ask_twice(FULL), ask_twice(FULL));
        a || b
    });
    assert_eq!(hits, [false, true]);
}

#[test]
fn a_miss_racing_a_preload_gets_the_itab_that_stays() {
    let hit = explore(|schedule| {
        let preload = |universe: &Universe| universe.preload([pair(0)]).unwrap();
        schedule.race(&inline(0), preload, ask_twice(0)).1
    });
    assert_eq!(hit, [false, true]);
}

#[test]
fn a_reader_never_sees_half_an_itab() {
    let hit = explore(|schedule| {
        let writer = |universe: &Universe| implements(&mut universe.reader(), 0);
        schedule.race(&inline(0), writer, ask(0)).1
    });
    assert_eq!(hit, [false, true]);
}

#[test]
fn a_reader_never_sees_half_an_itab_whose_row_is_shared() {
    let hit = explore(|schedule| {
        let universe = inline(2);
        let writer = |universe: &Universe| implements(&mut universe.reader(), 2);
        let reader = |universe: &Universe| ask(0)(universe) && ask(2)(universe);
        schedule.race(&universe, writer, reader).1
    });
    assert_eq!(hit, [false, true]);
}

#[test]
fn racing_misses_add_one_failure() {
    let hit = explore(|schedule| {
        let universe = inline(1);
        let (_, hit) = schedule.race(&universe, ask(1), ask(1));
        assert_all_cached(&universe, 2);
        hit
    });
    assert_eq!(hit, [false, true]);
}

#[test]
fn pairs_too_wide_to_pack_are_added_once_and_outlast_growth() {
    let hit = explore(|schedule| {
        let universe = inline(FULL - 1);
        let both = |universe: &Universe| [WIDE, WIDE + 1].map(|n| ask(n)(universe));
        let (_, hit) = schedule.race(&universe, both, ask(WIDE));
        assert_eq!(both(&universe), [true; 2], "an entry was lost");
        assert_eq!((universe.stats().entries, universe.stats().growths), (FULL + 1, 1));
        hit
    });
    assert_eq!(hit, [false, true]);
}

#[test]
fn a_lookup_without_a_reader_sees_a_whole_table_and_keeps_it() {
    let slots = explore(|schedule| {
        let universe = inline(FULL);
        look_up_without_reader(&universe, 0);
        let grow = |universe: &Universe| {
            ask(FULL)(universe);
            assert_eq!(arrays_freed_here(), 0, "a retained table was freed");
            // This finds that the table has grown, and retains the new one.
            look_up_without_reader(universe, FULL);
        };
        let hit = |universe: &Universe| {
            look_up_without_reader(universe, 0);
            universe.stats().slots
        };
        let ((), slots) = schedule.race(&universe, grow, hit);
        assert_all_cached(&universe, FULL + 1);
        slots
    });
    assert_eq!(slots, [8, 16]);
}

#[test]
fn a_reader_racing_growth_hits_what_was_cached() {
    let slots = explore(|schedule| {
        let reader = |universe: &Universe| {
            let mut reader = universe.reader();
            (0..2).for_each(|n| look_up(&mut reader, n));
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
        assert_eq!(universe.stats().growths, 1);
        assert_all_cached(&universe, FULL + 1);
        a || b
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
        let (added, _) = schedule.race(&universe, preload, ask(0));
        assert_all_cached(&universe, 2);
        added
    });
    assert_eq!(added, [1, 2]);
}
