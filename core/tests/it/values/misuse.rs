//! Mistakes that Go's compiler would catch are errors that name the cause.

use itab_core::types::{Builder, Field, Method, Package, Receiver, TypeId};
use itab_core::value::{Result, Runtime, Value};

use super::{World, fails};

#[test]
fn every_operation_refuses_another_runtimes_value() -> Result<()> {
    let (w, other) = (World::new().with_names(), World::new());
    let namer = w.ty("Namer");
    let assert = w.assert_site(TypeId::ANY, namer)?;
    let switch = w.switch_site(TypeId::ANY, &[[Some(namer)]])?;
    let made = |w: &World| Ok([w.nil("Count"), w.to_iface(&w.nil("Count"), namer)?.into()]);
    let [own, foreign]: [Result<[Value; 2]>; 2] = [made(&w), made(&other)];
    for (own, x) in own?.iter().zip(&foreign?) {
        // The twin leaves the same head in the caches.
        assert.assert(&w.pin(), own)?;
        switch.switch(&w.pin(), own)?;
        let results = [
            assert.assert(&w.pin(), x).map(drop),
            switch.switch(&w.pin(), x).map(drop),
            w.assert_ok(x, namer).map(drop),
            w.to_eface(x).map(drop),
            w.to_iface(x, namer).map(drop),
            w.assign(x, w.ty("Count")).map(drop),
            w.compose(w.ty("Box"), [x.clone()]).map(drop),
            w.store(&w.fresh("any"), x),
            w.make_object_holding(w.ty("func()"), (), [x.clone()]).map(drop),
            w.held(x).map(drop),
            w.assert(x, TypeId::ANY, namer).map(drop),
            w.load(x).map(drop),
            w.part(x, 0).map(drop),
            w.read::<i64>(x).map(drop),
            w.object::<()>(x).map(drop),
            w.name_of(x).map(drop),
            w.equal(own, x).map(drop),
            w.hash(x).map(drop),
        ];
        results.into_iter().for_each(|it| fails(it, "the value belongs to another runtime"));
        assert_ne!(w.key(own)?, other.key(x)?);
    }
    Ok(())
}

#[test]
fn sites_and_slots_of_another_runtime_are_refused() -> Result<()> {
    let (w, other) = (World::new(), World::new());
    let (site, slot) =
        (other.assert_site(TypeId::ANY, TypeId::INT)?, other.slot(TypeId::ERROR, "Error")?);
    site.assert(&other.pin(), &other.int(1))?;
    for value in [w.int(1), other.int(1), Value::NIL] {
        fails(site.assert_ok(&w.pin(), &value), "the call site belongs to another runtime");
        fails(w.bind(&value, slot), "the slot belongs to another runtime");
    }
    Ok(())
}

#[test]
fn payloads_must_fit_their_types() -> Result<()> {
    let w = World::new();
    fails(w.make(TypeId::INT, "1"), "a value of type int and this Rust &str do not match");
    fails(w.read::<bool>(&Value::NIL), "a value of type nil and this Rust bool do not match");
    fails(w.make_object(TypeId::INT, ()), "a value of type int and this Rust () do not match");
    for (ty, least, most) in [(TypeId::INT8, -128, 127), (TypeId::UINT32, 0, i64::from(u32::MAX))] {
        assert_eq!(
            [w.read::<i64>(&w.make(ty, least)?)?, w.read(&w.make(ty, most)?)?],
            [least, most]
        );
        assert!(w.make(ty, least - 1).is_err() && w.make(ty, most + 1).is_err());
    }
    assert!(w.read::<u64>(&w.int(-1)).is_err());
    for float in [0.1, 1e300] {
        assert!(w.read::<f32>(&w.make(TypeId::FLOAT64, float)?).is_err());
        assert_eq!(w.read::<f32>(&w.make(TypeId::FLOAT32, float)?)?, float as f32);
    }
    assert!(w.read::<f32>(&w.make(TypeId::FLOAT64, f64::NAN)?)?.is_nan());
    let binary = w.make(TypeId::STRING, &b"\xff"[..])?;
    assert!(w.read::<&str>(&binary).is_err() && w.read::<&[u8]>(&binary)? == b"\xff");

    let opaque = w.make_object(w.ty("*Counter"), 1u8)?;
    fails(w.load(&opaque), "this *main.Counter holds an object, and points to no variable");
    assert!(w.object::<u8>(&w.fresh("Counter")).is_err());
    assert_eq!(w.object::<u8>(&w.nil("*Counter"))?, None);
    Ok(())
}

#[test]
fn types_must_suit_the_operation() {
    let w = World::new();
    fails(w.to_iface(&w.int(1), TypeId::INT), "int is not an interface");
    fails(w.assert(&w.int(1), TypeId::INT, TypeId::INT), "int is not an interface");
    fails(w.load(&w.int(1)), "int is not a pointer");
    fails(w.part(&Value::NIL, 0), "nil is not a struct or an array");
    fails(w.part(&w.nil("Box"), 1), "main.Box has no single field or method 1");
    fails(w.part(&w.nil("[2]int"), 2), "runtime error: index out of range [2] with length 2");
    fails(w.compose(w.ty("Box"), []), "main.Box takes 1 values here, not 0");
    fails(w.zero(w.ty("List")), "cannot use generic type main.List without instantiation");
    fails(w.zero(w.ty("[1000000000]int")), "[1000000000]int has more than 16777216 parts");
    fails(w.slot(w.ty("Namer"), "name"), "main.Namer has no single field or method name");
    fails(w.attach_code(w.ty("List[int]"), "Name", ()), "main.List[int] is not a declared type");
}

#[test]
fn a_method_that_shares_its_name_with_a_field_cannot_be_called() -> Result<()> {
    let mut builder = Builder::default();
    let main = builder.add_package(Package::new("main", "main"));
    let (ty, name) = (builder.declare(main, "T")?, builder.name(main, "Error"));
    builder.define(ty, builder.structure([Field::new(name, TypeId::INT)])?)?;
    let signature = builder.func(&[], &[TypeId::STRING])?;
    builder.add_method(ty, Receiver::Value, Method { name, signature })?;
    let rt = Runtime::new(builder.finish()?);
    let bound = rt.bind(&rt.zero(ty)?, rt.slot(TypeId::ERROR, "Error")?);
    fails(bound, "main.T has no single field or method Error");
    Ok(())
}
