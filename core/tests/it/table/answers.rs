//! What one thread is told, and what the table does meanwhile.

use itab_core::itab::{Counts, NoItab, ReaderState, Universe, Verdict};
use itab_core::types::{
    Builder, Cause, Doubt, Field, Method, NotInterface, Package, Receiver, TypeId,
};

use super::world::World;

fn empty_universe() -> Universe {
    Universe::new(Builder::default().finish().unwrap())
}

#[test]
fn a_pair_misses_once_and_then_gives_the_same_itab() {
    let world = World::new(120, 50);
    let universe = world.universe();
    let mut reader = universe.reader();
    let missed: Vec<_> = world.pairs.iter().map(|pair| pair.check_itab(&mut reader)).collect();
    assert_eq!(reader.take_counts(), Counts { hits: 0, misses: 6000 });

    for (pair, &itab) in world.pairs.iter().zip(&missed) {
        assert_eq!(pair.check_itab(&mut reader), itab);
        assert_eq!(universe.getitab(pair.ty.id, pair.interface.id).ok(), itab);
        pair.check_verdict(&mut reader);
    }
    assert_eq!(reader.counts(), Counts { hits: 12_000, misses: 0 });
    assert!((2000..4000).contains(&missed.iter().flatten().count()), "both answers are common");
}

#[test]
fn the_table_starts_at_512_slots_and_doubles_past_three_quarters() {
    let world = World::new(77, 10);
    let universe = world.universe();
    let (mut reader, mut steps) = (universe.reader(), vec![(0, universe.stats().slots)]);
    for pair in &world.pairs {
        pair.check_verdict(&mut reader);
        let stats = universe.stats();
        if stats.growths == steps.len() {
            steps.push((stats.entries, stats.slots));
        }
    }
    assert_eq!(steps, [(0, 512), (385, 1024), (769, 2048)]);
    assert_eq!(universe.growth_due(), None);
}

#[test]
fn failures_take_no_memory_but_their_slots() {
    let world = World::new(30, 20);
    let universe = world.universe();
    let failures = world.pairs.iter().filter(|pair| pair.verdict() == Verdict::No).take(300);
    let (mut reader, before) = (universe.reader(), universe.stats());
    failures.for_each(|pair| _ = pair.check_itab(&mut reader));
    assert_eq!((universe.stats().entries, universe.stats().bytes), (300, before.bytes));
}

#[test]
fn itabs_take_no_memory_once_their_rows_and_types_are_known() {
    let mut builder = Builder::default();
    let package = builder.add_package(Package::new("p", "p"));
    let mut declare = |name: String| {
        let named = builder.declare(package, &name).unwrap();
        builder.define(named, builder.underlying(TypeId::ERROR).unwrap()).unwrap();
        named
    };
    let errors: Vec<_> = (0..15).map(|n| declare(format!("E{n}"))).collect();
    let universe = Universe::new(builder.finish().unwrap());
    universe.getitab(errors[0], errors[0]).unwrap();
    let before = universe.stats().bytes;
    for (&ty, &interface) in errors.iter().flat_map(|ty| errors.iter().map(move |it| (ty, it))) {
        assert_eq!(universe.getitab(ty, interface).unwrap().method(0).unwrap().holder, ty);
    }
    assert_eq!((universe.stats().entries, universe.stats().bytes), (225, before));
}

#[test]
fn lookups_without_a_reader_keep_and_count_the_tables_that_they_have_read() {
    let world = World::new(60, 40);
    let (with_reader, without) = (world.universe(), world.universe());
    for pair in &world.pairs {
        pair.check_verdict(&mut with_reader.reader());
        assert_eq!(
            without.getitab(pair.ty.id, pair.interface.id).is_ok(),
            pair.verdict() == Verdict::Yes
        );
    }
    assert_eq!(without.stats().bytes - with_reader.stats().bytes, 8 * (512 + 1024 + 2048));
}

#[test]
fn batches_of_any_length_answer_in_order() {
    let world = World::new(60, 40);
    let universe = world.universe();
    let mut reader = universe.reader();
    for len in [0, 1, 63, 64, 65, 2400, 2400] {
        let mut pairs: Vec<_> = world.pairs[..len].iter().map(|pair| pair.ids()).collect();
        let mut want: Vec<_> = world.pairs[..len].iter().map(|pair| Ok(pair.verdict())).collect();
        pairs.insert(len / 2, (TypeId::STRING, TypeId::INT));
        want.insert(len / 2, Err(NotInterface(TypeId::INT)));
        let mut answers = Vec::new();
        reader.implements_batch(&pairs, |answer| answers.push(answer));
        assert_eq!(answers, want);
    }
    assert_eq!(reader.counts(), Counts { hits: 2593, misses: 2407 });
}

#[test]
fn a_preload_turns_first_lookups_into_hits() {
    let world = World::new(60, 40);
    let universe = world.universe();
    let mut reader = universe.reader();
    let early = world.pairs[0].check_itab(&mut reader);
    let ids = world.pairs.iter().map(|pair| pair.ids());
    assert_eq!(universe.preload(ids.clone().chain(ids)), Ok(2399));

    assert_eq!(world.pairs[0].check_itab(&mut reader), early);
    world.pairs.iter().for_each(|pair| _ = pair.check_itab(&mut reader));
    assert_eq!(reader.counts().misses, 1);
}

#[test]
fn what_is_no_interface_is_refused_and_not_cached() {
    let (universe, refused) = (empty_universe(), NotInterface(TypeId::INT));
    assert_eq!(universe.reader().implements(TypeId::STRING, TypeId::INT), Err(refused));
    assert_eq!(universe.reader().getitab(TypeId::STRING, TypeId::INT), Err(refused.into()));
    let pairs = [TypeId::ANY, TypeId::INT, TypeId::ERROR].map(|it| (TypeId::STRING, it));
    assert_eq!(universe.preload(pairs), Err(refused));
    assert_eq!(universe.stats().entries, 1);
}

#[test]
fn doubts_and_type_sets_are_cached_with_their_reasons() {
    let mut builder = Builder::default();
    let package = builder.add_package(Package::new("p", "p"));
    let cause = builder.add_cause(Cause { message: "no such module".into(), position: None });
    let unread = Field::embedded(builder.name(package, "T"), builder.unknown(cause, "T").unwrap());
    let wrapper = builder.structure([unread]).unwrap();
    let slice = builder.slice(TypeId::INT).unwrap();
    let universe = Universe::new(builder.finish().unwrap());

    let mut reader = universe.reader();
    for _ in 0..2 {
        let doubt = NoItab::Unknown(Doubt::Unreadable(cause));
        assert_eq!(reader.implements(wrapper, TypeId::ERROR), Ok(Verdict::Unknown));
        assert_eq!(reader.getitab(wrapper, TypeId::ERROR), Err(doubt));
        assert_eq!(reader.getitab(slice, TypeId::COMPARABLE), Err(NoItab::NotInTypeSet));
        assert_eq!(reader.implements(slice, TypeId::COMPARABLE), Ok(Verdict::No));
    }
    assert_eq!(reader.counts().misses, 2);
}

#[test]
fn a_foreign_id_is_unknown_and_does_not_spoil_the_type_that_later_gets_its_number() {
    let (ours, theirs) = (empty_universe(), empty_universe());
    let foreign = theirs.slice(TypeId::INT).unwrap();
    let mut reader = ours.reader();
    for (ty, interface) in [(foreign, TypeId::ERROR), (TypeId::INT, foreign)] {
        assert_eq!(reader.implements(ty, interface), Ok(Verdict::Unknown));
        assert!(matches!(reader.getitab(ty, interface), Err(NoItab::Unknown(_))));
        assert_eq!(ours.preload([(ty, interface)]), Ok(0));
    }
    let name = ours.name_of(None, ours.symbol("error"));
    assert_eq!(ours.structure([Field::embedded(name, TypeId::ERROR)]), Ok(foreign));
    assert_eq!(reader.implements(foreign, TypeId::ERROR), Ok(Verdict::Yes));
    assert_eq!(reader.implements(TypeId::INT, foreign), Err(NotInterface(foreign)));
}

#[test]
fn a_kept_state_answers_for_the_universe_that_it_is_given() {
    let universes = [Receiver::Value, Receiver::Pointer].map(|receiver| {
        let mut builder = Builder::default();
        let package = builder.add_package(Package::new("p", "p"));
        let ty = builder.declare(package, "T").unwrap();
        builder.define(ty, TypeId::INT).unwrap();
        let signature = builder.func(&[], &[TypeId::STRING]).unwrap();
        let error = Method { name: builder.name(package, "Error"), signature };
        builder.add_method(ty, receiver, error).unwrap();
        (Universe::new(builder.finish().unwrap()), ty)
    });
    assert_eq!(universes[0].1, universes[1].1);
    let mut state = ReaderState::default();
    let answers = [0, 1, 0, 0].map(|n| {
        let (universe, ty) = &universes[n];
        state.with(universe, |reader| {
            (reader.implements(*ty, TypeId::ERROR).unwrap(), reader.counts().hits)
        })
    });
    assert_eq!(
        answers,
        [(Verdict::Yes, 0), (Verdict::No, 0), (Verdict::Yes, 1), (Verdict::Yes, 2)]
    );
}

#[test]
fn an_itab_may_have_very_many_methods() {
    let mut builder = Builder::default();
    let package = builder.add_package(Package::new("p", "p"));
    let signature = builder.func(&[], &[]).unwrap();
    let method = |n| Method { name: builder.name(package, &format!("M{n:05}")), signature };
    let methods: Vec<_> = (0..20_000).map(method).collect();
    let interface = builder.interface(methods.iter().copied()).unwrap();
    let universe = Universe::with_deferred_growth(builder.finish().unwrap(), || ());

    let small = universe.getitab(interface, TypeId::ANY).unwrap();
    let large = universe.getitab(interface, interface).unwrap();
    assert!(large.methods().map(|found| found.method).eq(methods));
    assert_eq!((small.method(0), large.method(20_000)), (None, None));
}

#[test]
fn a_hit_allocates_nothing() {
    let world = World::new(60, 40);
    let universe = world.universe();
    let pairs: Vec<_> = world.pairs.iter().map(|pair| pair.ids()).collect();
    let mut state = ReaderState::default();
    state.with(&universe, |_| universe.preload(pairs.iter().copied())).unwrap();
    let allocations = allocation_counter::measure(|| {
        state.with(&universe, |reader| {
            reader.implements_batch(&pairs, |_| ());
            for &(ty, interface) in &pairs {
                let _ = (reader.implements(ty, interface), reader.getitab(ty, interface));
            }
            assert_eq!(reader.counts(), Counts { hits: 7200, misses: 0 });
        });
    });
    assert_eq!(allocations.count_total, 0);
}
