//! A few declared types, and lookups that check all that they return.

use std::sync::{Arc, LazyLock};

use loom_tests::itab::{Itab, NoItab, Reader, Universe, Verdict};
use loom_tests::sync::{FIRST_SLOTS, ID_BITS};
use loom_tests::types::{Builder, Declarations, Method, Package, Receiver, TypeError, TypeId};

/// How many entries make deferred growth due.
pub const DUE: usize = FIRST_SLOTS * 5 / 8;
/// How many entries the first table takes.
pub const FULL: usize = FIRST_SLOTS * 3 / 4;

/// The first of two pairs whose ids are too wide for a packed slot.
pub const WIDE: usize = 1 << ID_BITS;

/// `interface { Close(); Read() }`, and types of which the odd ones lack `Read`.
struct World {
    declarations: Arc<Declarations>,
    interface: TypeId,
    methods: [Method; 2],
    types: Vec<TypeId>,
}

static WORLD: LazyLock<World> = LazyLock::new(|| {
    // On a thread of the system's, whose stack is large enough.
    std::thread::spawn(declare).join().unwrap().unwrap()
});

fn declare() -> Result<World, TypeError> {
    let mut builder = Builder::default();
    let package = builder.add_package(Package::new("p", "p"));
    let signature = builder.func(&[], &[])?;
    let methods =
        ["Close", "Read"].map(|name| Method { name: builder.name(package, name), signature });
    let interface = builder.interface(methods)?;
    let mut types = Vec::new();
    for n in 0..WIDE + 2 {
        let ty = builder.declare(package, &format!("T{n}"))?;
        builder.define(ty, TypeId::INT)?;
        for &method in &methods[..2 - n % 2] {
            builder.add_method(ty, Receiver::Value, method)?;
        }
        types.push(ty);
    }
    assert!(types[FULL].get() < 1 << ID_BITS, "the other pairs are packed");
    Ok(World { declarations: builder.finish()?, interface, methods, types })
}

pub fn declarations() -> Arc<Declarations> {
    Arc::clone(&WORLD.declarations)
}

/// Pair `n` has an itab if `n` is even.
pub fn pair(n: usize) -> (TypeId, TypeId) {
    (WORLD.types[n], WORLD.interface)
}

/// `universe`, having looked up the first `count` pairs.
pub fn filled(universe: Universe, count: usize) -> Universe {
    let mut reader = universe.reader();
    (0..count).for_each(|n| implements(&mut reader, n));
    drop(reader);
    universe
}

pub fn inline(count: usize) -> Arc<Universe> {
    Arc::new(filled(Universe::new(declarations()), count))
}

pub fn deferred(count: usize) -> Arc<Universe> {
    Arc::new(filled(Universe::with_deferred_growth(declarations(), || ()), count))
}

pub fn implements(reader: &mut Reader<'_>, n: usize) {
    let (ty, interface) = pair(n);
    assert_eq!(reader.implements(ty, interface), Ok([Verdict::Yes, Verdict::No][n % 2]));
}

/// Reads every part of the itab of pair `n`, or of its failure.
pub fn look_up(reader: &mut Reader<'_>, n: usize) {
    let (ty, interface) = pair(n);
    check(reader.getitab(ty, interface), n);
}

/// The same through [`Universe::getitab`].
pub fn look_up_without_reader(universe: &Universe, n: usize) {
    let (ty, interface) = pair(n);
    check(universe.getitab(ty, interface), n);
}

fn check(answer: Result<Itab<'_>, NoItab>, n: usize) {
    assert_eq!(answer.err(), [None, Some(NoItab::Missing(1))][n % 2]);
    let (Ok(itab), (ty, interface)) = (answer, pair(n)) else { return };
    assert_eq!((itab.ty(), itab.interface()), (ty, interface));
    let methods = itab.methods().map(|found| (found.holder, found.method));
    assert!(methods.eq(WORLD.methods.map(|method| (ty, method))));
}

/// The table holds the first `count` pairs, each once, and no others.
pub fn assert_all_cached(universe: &Universe, count: usize) {
    let mut reader = universe.reader();
    (0..count).for_each(|n| look_up(&mut reader, n));
    assert_eq!(reader.counts().misses, 0, "an entry was lost");
    assert_eq!(universe.stats().entries, count, "a pair has two entries");
}
