//! What allocates nothing, once the runtime has seen the types.

use std::hint::black_box;

use itab_core::types::TypeId;
use itab_core::value::{Eface, Iface, Result, Value};

use super::World;

/// How many allocations the second run of `work` makes.
fn allocations<T>(work: impl Fn() -> Result<T>) -> u64 {
    work().unwrap();
    allocation_counter::measure(|| drop(black_box(work().unwrap()))).count_total
}

#[test]
fn interface_values_are_two_words_and_cross_threads() {
    fn size<T: Send + Sync + 'static>() -> usize {
        size_of::<T>()
    }
    assert_eq!([size::<Value>(), size::<Eface>(), size::<Iface>()], [16; 3]);
}

#[test]
fn numbers_zeros_and_pointer_shaped_values_are_not_boxed() {
    let w = World::new();
    let [counter, handle, huge] = ["Counter", "Handle", "[1000000]string"].map(|name| w.ty(name));
    let parts = [w.nil("struct{}"), w.fresh("int")];
    assert_eq!(allocations(|| w.make(TypeId::INT64, i64::MIN)), 0);
    assert_eq!(allocations(|| w.make(TypeId::FLOAT64, 0.5)), 0);
    assert_eq!(allocations(|| w.make(TypeId::STRING, "")), 0);
    assert_eq!(allocations(|| w.to_eface(&w.zero(huge)?)), 0);
    assert_eq!(allocations(|| w.compose(counter, [w.int(0), w.int(0)])), 0);
    assert_eq!(allocations(|| w.to_eface(&w.compose(handle, &parts)?)), 0);
    assert_ne!(allocations(|| w.compose(counter, [w.int(0), w.int(1)])), 0);
}

#[test]
fn conversions_assertions_and_calls_allocate_nothing() {
    let w = World::new();
    w.attach(w.ty("Counter"), "Add", |_, _, arguments| Ok([arguments[0].clone(), Value::NIL]))
        .unwrap();
    let [both, adder] = ["Both", "Adder"].map(|name| w.ty(name));
    let (pointer, slot) = (w.fresh("Counter"), w.slot(adder, "Add").unwrap());
    let site = w.switch_site(TypeId::ANY, &[[Some(TypeId::ERROR)], [Some(adder)]]).unwrap();
    let pinned = w.pin();
    assert_eq!(allocations(|| w.to_iface(&*w.to_iface(&pointer, both)?, adder)), 0);
    assert_eq!(allocations(|| w.assert_ok(&pointer, TypeId::ERROR)), 0);
    assert_eq!(allocations(|| site.switch(&pinned, &pointer)), 0);
    assert_eq!(allocations(|| w.call(&pointer, slot, &[w.int(1), Value::NIL])), 0);
    assert_eq!(allocations(|| w.equal(&pointer, &pointer)), 0);
    assert_eq!(allocations(|| w.hash(&pointer)), 0);
}
