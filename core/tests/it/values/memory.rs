//! Everything is dropped once, and no length of chain overflows the stack.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use itab_core::types::TypeId;
use itab_core::value::{Runtime, Value};

use super::World;

const LONG: usize = 50_000;

impl World {
    /// An object, and a way to ask whether it is still alive.
    fn token(&self) -> (Value, impl Fn() -> bool + use<>) {
        let token = Arc::new(());
        let watch = Arc::downgrade(&token);
        (self.make_object(self.ty("chan int"), token).unwrap(), move || watch.strong_count() > 0)
    }
}

fn chain(end: Value, link: impl Fn(Value) -> Value) -> Value {
    (0..LONG).fold(end, |inner, _| link(inner))
}

#[test]
fn an_object_lives_as_long_as_its_last_holder() {
    let w = World::new();
    let (token, is_alive) = w.token();
    let link = w.fresh("Link");
    w.set(&link, 1, &token);
    let (field, copy) = (w.part_pointer(&link, 1).unwrap(), w.load(&link).unwrap());
    drop((token, link));
    w.store(&field, &Value::NIL).unwrap();
    assert!(is_alive());
    drop(w);
    assert!(is_alive());
    drop(copy);
    assert!(!is_alive());
}

#[test]
fn long_chains_of_any_kind_are_dropped() {
    let w = World::new();
    let [boxed, slice] = ["Box", "[]any"].map(|name| w.ty(name));
    let links: [&dyn Fn(Value) -> Value; 4] = [
        &|inner| w.make_object_holding(slice, (), [inner]).unwrap(),
        &|inner| w.compose(boxed, [inner]).unwrap(),
        &|inner| w.new_variable(TypeId::ANY, &inner).unwrap(),
        &|inner| w.make_object(slice, vec![inner]).unwrap(),
    ];
    for link in links {
        let (token, is_alive) = w.token();
        drop(chain(token, link));
        assert!(!is_alive());
    }
}

#[test]
fn long_chains_are_compared_and_hashed() {
    let w = World::new();
    let boxed = w.ty("Box");
    let [a, b, c] = [1, 1, 2].map(|end| chain(w.int(end), |it| w.compose(boxed, [it]).unwrap()));
    assert!(w.equal(&a, &b).unwrap() && !w.equal(&a, &c).unwrap());
    let [a, b, c] = [a, b, c].map(|value| w.key(&value).unwrap());
    assert!(a == b && a != c);
}

#[test]
fn a_destructor_that_panics_leaks_nothing() {
    struct Panics;
    impl Drop for Panics {
        fn drop(&mut self) {
            resume_unwind(Box::new(()));
        }
    }
    let w = World::new();
    let (token, is_alive) = w.token();
    let slice = w.ty("[]any");
    let link = |inner| w.make_object(slice, vec![inner]).unwrap();
    let value = chain(w.make_object(slice, (Panics, chain(token, link))).unwrap(), link);
    assert!(catch_unwind(AssertUnwindSafe(|| drop(value))).is_err());
    assert!(!is_alive());
}

#[test]
fn a_destructor_may_use_the_variable_that_held_it() {
    struct Loads(Arc<Runtime>, Value);
    impl Drop for Loads {
        fn drop(&mut self) {
            assert!(self.0.load(&self.1).unwrap().is_nil());
        }
    }
    let w = World::new();
    let (variable, function) = (w.fresh("any"), w.ty("func()"));
    let rt = Arc::new(w.rt);
    let object = rt.make_object(function, Loads(Arc::clone(&rt), variable.clone())).unwrap();
    rt.store(&variable, &object).unwrap();
    drop(object);
    rt.store(&variable, &Value::NIL).unwrap();
    assert_eq!(Arc::strong_count(&rt), 1);
}

/// A ring of links, of which the first holds `held`.
fn ring(w: &World, len: usize, held: &Value) -> Value {
    let (first, link) = (w.fresh("Link"), w.ty("Link"));
    let prepend = |next, _| w.address(&w.compose(link, [next, Value::NIL]).unwrap()).unwrap();
    w.set(&first, 0, &(1..len).fold(first.clone(), prepend));
    w.set(&first, 1, held);
    first
}

#[test]
fn only_unreachable_cycles_are_collected() {
    let mut w = World::new();
    let (token, is_alive) = w.token();
    let kept = w.part_pointer(&ring(&w, 3, &token), 1).unwrap();
    drop((token, ring(&w, LONG, &kept)));
    assert_eq!(w.rt.collect_cycles(), LONG);
    assert!(is_alive() && !w.load(&kept).unwrap().is_nil());
    drop(kept);
    assert_eq!(w.rt.collect_cycles(), 3);
    assert!(!is_alive());
}

#[test]
fn cycles_through_what_objects_hold_are_collected() {
    let mut w = World::new();
    let ((token, is_alive), variable) = (w.token(), w.fresh("func()"));
    let closure = w.make_object_holding(w.ty("func()"), token, [variable.clone()]).unwrap();
    w.store(&variable, &closure).unwrap();
    drop(variable);
    assert_eq!(w.rt.collect_cycles(), 0);
    assert!(!w.holds_nil(&w.load(&w.held(&closure).unwrap()[0]).unwrap()).unwrap());
    drop(closure);
    assert!(is_alive());
    assert_eq!(w.rt.collect_cycles(), 1);
    assert!(!is_alive());
}

#[test]
fn a_dropped_runtime_breaks_cycles_through_objects_too() {
    let w = World::new();
    let ((token, is_alive), link) = (w.token(), w.fresh("Link"));
    w.set(&link, 1, &w.make_object(w.ty("[]any"), [link.clone(), token]).unwrap());
    drop(link);
    assert!(is_alive());
    drop(w);
    assert!(!is_alive());
}
