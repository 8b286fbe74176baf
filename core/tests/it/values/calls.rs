//! Calls through itabs, and the receivers that methods get.

use itab_core::types::{Builder, Cause, Method, Package, Receiver, TypeId};
use itab_core::value::{Error, Result, Runtime, Value};

use super::{World, fails};

const NIL_DEREFERENCE: &str = "runtime error: invalid memory address or nil pointer dereference";

/// `func (c *Counter) Add(n int, _ any) (int, error) { c.N += n; return c.N, nil }`
fn add(rt: &Runtime, this: &Value, arguments: &[Value]) -> Result<[Value; 2]> {
    let field = rt.part_pointer(this, 0)?;
    let sum = rt.read::<i64>(&rt.load(&field)?)? + rt.read::<i64>(&arguments[0])?;
    rt.store(&field, &rt.make(TypeId::INT, sum)?)?;
    Ok([rt.load(&field)?, Value::NIL])
}

#[test]
fn a_promoted_pointer_method_changes_the_embedded_field() -> Result<()> {
    let w = World::new();
    w.attach(w.ty("Counter"), "Add", add)?;
    let (outer, slot) = (w.fresh("Outer"), w.slot(w.ty("Adder"), "Add")?);
    let (before, adder) = (w.load(&outer)?, w.to_iface(&outer, w.ty("Adder"))?);
    w.call(&adder, slot, &[w.int(2), Value::NIL])?;
    assert_eq!(w.read::<i64>(&w.call(&adder, slot, &[w.int(3), w.int(0)])?[0])?, 5);

    let count =
        |outer| w.read::<i64>(&w.field(&w.field(&w.field(outer, "Middle")?, "Counter")?, "N")?);
    assert_eq!((count(&w.load(&outer)?)?, count(&before)?), (5, 0));
    Ok(())
}

#[test]
fn a_value_method_gets_its_own_type_by_any_way() -> Result<()> {
    let w = World::new().with_names();
    let by_pointer = w.of_parts("ByPointer", [w.fresh("Counter")]);
    let wrapped = w.of_parts("Wrapper", [w.of_parts("Wrapper", [w.fresh("Outer")])]);
    for value in [w.nil("Counter"), w.fresh("Counter"), w.nil("Outer"), by_pointer, wrapped] {
        assert_eq!(w.name_of(&value)?, "main.Counter");
        assert_eq!(w.bind_named(&value, "Name")?.holder(), w.ty("Counter"));
    }
    assert_eq!(w.name_of(&w.fresh("List[[]byte]"))?, "main.List[[]byte]");
    Ok(())
}

#[test]
fn nil_receivers_behave_as_in_go() -> Result<()> {
    let w = World::new().with_names();
    fails(
        w.name_of(&w.nil("*Count")),
        "value method main.Count.Name called using nil *Count pointer",
    );
    for value in [Value::NIL, w.nil("*Outer"), w.nil("ByPointer"), w.nil("Wrapper")] {
        fails(w.name_of(&value), NIL_DEREFERENCE);
    }
    let slot = w.slot(w.ty("Adder"), "Add")?;
    assert!(w.holds_nil(&w.bind(&w.nil("ByPointer"), slot)?.receiver)?);
    fails(w.bind(&w.nil("*Outer"), slot), NIL_DEREFERENCE);
    Ok(())
}

#[test]
fn only_a_call_through_an_interface_names_the_nil_receiver() {
    let w = World::new();
    fails(w.bind_named(&w.nil("*Count"), "Name"), NIL_DEREFERENCE);
    fails(
        w.bind_named(&w.of_parts("Wrapper", [w.nil("*Count")]), "Name"),
        "value method main.Count.Name called using nil *Count pointer",
    );
}

#[test]
fn a_value_embedded_in_itself_is_an_error() {
    let w = World::new();
    let wrapper = w.fresh("Wrapper");
    w.set(&wrapper, 0, &wrapper);
    assert!(matches!(w.name_of(&wrapper), Err(Error::EndlessForwarding)));
}

#[test]
fn code_can_be_the_embedders_own_and_come_late() -> Result<()> {
    let w = World::new();
    let (count, slot) = (w.nil("Count"), w.slot(w.ty("Namer"), "Name")?);
    fails(w.bind(&count, slot)?.code::<u32>(), "method main.Count.Name has no code");
    w.attach_code(w.ty("Count"), "Name", 7u32)?;
    assert_eq!(w.bind(&count, slot)?.code::<u32>()?, &7);
    fails(w.bind(&count, slot)?.code::<u8>(), "the method's code is not a u8");
    fails(w.call(&count, slot, &[]), "the method's code is not a Rust function");
    fails(w.attach_code(w.ty("Count"), "Name", 8u32), "method main.Count.Name has code already");
    Ok(())
}

#[test]
fn arguments_and_results_must_fit_the_signature() -> Result<()> {
    let w = World::new();
    w.attach(w.ty("Counter"), "Add", |_, _, arguments| Ok(arguments.to_vec()))?;
    let bound = w.bind_named(&w.fresh("Counter"), "Add")?;
    fails(bound.call(&[]), "func(int, any) (int, error) takes 2 values here, not 0");
    fails(
        bound.call(&[w.nil("Count"), Value::NIL]),
        "cannot use a value of type main.Count as int",
    );
    fails(bound.call(&[w.int(1), w.int(2)]), "int does not implement error (missing method Error)");
    fails(w.bind_named(&w.nil("Counter"), "Add"), "main.Counter has no single field or method Add");
    Ok(())
}

#[test]
fn a_method_that_panics_leaves_the_runtime_usable() -> Result<()> {
    let w = World::new().with_names();
    let unwind = |_: &Runtime, _: &Value, _: &[Value]| -> Result<()> {
        std::panic::resume_unwind(Box::new(()))
    };
    w.attach(w.ty("Counter"), "Add", unwind)?;
    let counter = w.fresh("Counter");
    let call = || w.bind_named(&counter, "Add")?.call(&[w.int(1), Value::NIL]);
    assert!(std::thread::scope(|scope| scope.spawn(call).join()).is_err());
    assert_eq!(w.name_of(&counter)?, "main.Counter");
    Ok(())
}

#[test]
fn a_method_whose_signature_is_unreadable_is_unknown() -> Result<()> {
    let mut builder = Builder::default();
    let main = builder.add_package(Package::new("main", "main"));
    let cause = builder.add_cause(Cause { message: "it is torn".into(), position: None });
    let method = Method { name: builder.name(main, "M"), signature: builder.unknown(cause, "?")? };
    let ty = builder.declare(main, "T")?;
    builder.define(ty, TypeId::INT)?;
    builder.add_method(ty, Receiver::Value, method)?;
    let rt = Runtime::new(builder.finish()?);
    rt.attach(ty, "M", |_, _, _| Ok(()))?;
    assert!(matches!(rt.bind_named(&rt.zero(ty)?, "M")?.call(&[]), Err(Error::Unknown { .. })));
    Ok(())
}
