//! Growth on the embedder's own thread, step by step.

use std::sync::mpsc::{self, Receiver};

use itab_core::itab::{ReaderState, Universe};

use super::world::World;

pub fn deferred(world: &World) -> (Universe, Receiver<()>) {
    let (signal, due) = mpsc::channel();
    let on_due = move || _ = signal.send(());
    (Universe::with_deferred_growth(world.declarations.clone(), on_due), due)
}

#[test]
fn growth_falls_due_once_at_five_eighths_and_says_what_it_will_cost() {
    let world = World::new(32, 12);
    let (universe, due) = deferred(&world);
    assert!(!universe.grow());
    let mut reader = universe.reader();
    for (count, pair) in (1..).zip(&world.pairs) {
        pair.check_verdict(&mut reader);
        assert_eq!(due.try_recv().is_ok(), count == 320);
        assert_eq!(universe.growth_due().is_some(), count >= 320);
    }
    let (before, cost) = (universe.bytes(), universe.growth_due().unwrap());
    assert!(universe.grow());
    assert_eq!((universe.bytes(), universe.stats().slots), (before + cost, 1024));

    assert_eq!(universe.collect(), 1, "the reader holds the old table");
    drop(reader);
    assert_eq!(universe.collect(), 0);
    assert_eq!(universe.bytes(), before + cost / 2);
}

#[test]
fn a_full_table_still_answers_and_growth_catches_up() {
    let world = World::new(60, 50);
    let (universe, _due) = deferred(&world);
    let mut reader = universe.reader();
    let itabs: Vec<_> = world.pairs.iter().map(|pair| pair.check_itab(&mut reader)).collect();
    assert_eq!((universe.stats().entries, universe.stats().growths), (384, 0));

    while universe.grow() {}
    assert_eq!((universe.stats().entries, universe.stats().slots), (3000, 8192));
    assert!(world.pairs.iter().map(|pair| pair.check_itab(&mut reader)).eq(itabs));
    assert_eq!(reader.counts().hits, 3000);
}

#[test]
fn a_table_that_is_never_grown_stays_flat() {
    let world = World::new(60, 50);
    let (universe, _due) = deferred(&world);
    let mut reader = universe.reader();
    let mut bytes_after = |lookups| {
        world.pairs.iter().cycle().take(lookups).for_each(|pair| pair.check_verdict(&mut reader));
        universe.bytes()
    };
    assert_eq!(bytes_after(80_000), bytes_after(10_000));
}

#[test]
fn a_preload_leaves_no_growth_due() {
    let world = World::new(35, 20);
    let (universe, due) = deferred(&world);
    assert_eq!(universe.preload(world.pairs.iter().map(|pair| pair.ids())), Ok(700));
    assert_eq!((universe.growth_due(), universe.stats().slots), (None, 2048));
    assert!(due.try_recv().is_err());
}

#[test]
fn a_worker_that_only_hits_lets_go_of_an_old_table() {
    let world = World::new(32, 10);
    let (universe, _due) = deferred(&world);
    let mut state = ReaderState::default();
    state.with(&universe, |reader| world.pairs.iter().for_each(|pair| pair.check_verdict(reader)));
    assert!(universe.grow());
    assert_eq!(universe.collect(), 1);
    state.with(&universe, |reader| world.pairs[0].check_verdict(reader));
    assert_eq!(universe.collect(), 0);
}
