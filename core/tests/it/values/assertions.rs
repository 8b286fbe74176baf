//! Assertions and switches, on values and on types alone.

use expect_test::expect;
use itab_core::types::TypeId;
use itab_core::value::{Error, Panic, Value, assert_type, switch_type};

use super::{World, fails};

fn outcome<T: std::fmt::Debug>(result: Result<T, Error>) -> String {
    match result {
        Ok(answer) => format!("{answer:?}"),
        Err(Error::Panic(panic)) => format!("panic: {panic}"),
        Err(Error::Unknown { .. }) => "unknown".into(),
        Err(other) => format!("refused: {other}"),
    }
}

impl World {
    fn case(&self, name: &str) -> Option<TypeId> {
        (name != "nil").then(|| self.ty(name))
    }

    fn assert_types(&self, rows: &[[&str; 3]]) -> String {
        let lines = rows.iter().map(|&[operand, dynamic, target]| {
            let (dynamic, target) = (self.case(dynamic), self.ty(target));
            outcome(assert_type(&mut self.reader(), self.ty(operand), dynamic, target)) + "\n"
        });
        lines.collect()
    }
}

#[test]
fn types_alone_give_gos_panics_and_refuse_what_cannot_occur() {
    let rows = [
        ["any", "*Counter", "Both"],
        ["Namer", "Counter", "Adder"],
        ["Namer", "Count", "*Count"],
        ["Namer", "Count", "int"],
        ["Namer", "nil", "Count"],
        ["Namer", "nil", "any"],
        ["int", "int", "int"],
        ["any", "Namer", "Namer"],
        ["Namer", "int", "int"],
        ["any", "int", "Number"],
        ["comparable", "int", "int"],
        ["any", "List", "Namer"],
    ];
    expect![[r#"
        ()
        panic: interface conversion: main.Counter is not main.Adder: missing method Add
        panic: interface conversion: main.Namer is main.Count, not *main.Count
        panic: interface conversion: main.Namer is main.Count, not int
        panic: interface conversion: main.Namer is nil, not main.Count
        panic: interface conversion: interface is nil, not interface {}
        refused: int is not an interface
        refused: main.Namer is not a concrete type, as a dynamic type must be
        refused: int does not implement main.Namer (missing method Name)
        refused: cannot use type main.Number outside a type constraint: interface contains type constraints
        refused: cannot use type comparable outside a type constraint: interface contains type constraints
        refused: cannot use generic type main.List without instantiation
    "#]]
    .assert_eq(&World::new().assert_types(&rows));
}

#[test]
fn what_depends_on_unread_source_is_unknown() {
    let w = World::of(
        r#"package main; import "gone"; type T struct{ gone.Base }; type I interface{ gone.I }"#,
    );
    let rows = [["any", "T", "error"], ["any", "int", "I"], ["any", "T", "T"]];
    assert_eq!(w.assert_types(&rows), "unknown\nunknown\n()\n");
    assert_eq!(outcome(w.zero(w.ty("T"))), "unknown");
}

#[test]
fn a_switch_on_types_takes_the_first_match_and_checks_every_case() {
    let w = World::new();
    let switch = |dynamic, cases: &[&str]| {
        let cases: Vec<_> = cases.iter().map(|case| w.case(case)).collect();
        outcome(switch_type(&mut w.reader(), w.case(dynamic), &cases))
    };
    assert_eq!(switch("Counter", &["nil", "Adder", "Namer", "Counter"]), "Some(2)");
    assert_eq!(switch("nil", &["any", "nil", "nil"]), "Some(1)");
    assert_eq!(switch("int", &["Count"]), "None");
    assert!(switch("int", &["int", "Number"]).starts_with("refused"));
    assert!(switch("Namer", &["Namer"]).starts_with("refused"));
}

#[test]
fn a_failure_names_its_types_and_method() {
    let w = World::new();
    let Err(Error::Panic(Panic::TypeAssertion(error))) =
        w.assert(&w.int(1), TypeId::ANY, w.ty("Both"))
    else {
        panic!("the assertion fails");
    };
    assert_eq!((error.dynamic, error.target), (Some(TypeId::INT), w.ty("Both")));
    assert_eq!(error.missing_method.map(|name| w.name_text(name)), Some("Add"));
}

#[test]
fn a_site_is_right_for_many_types_and_then_allocates_nothing() {
    let w = World::new();
    let values = (0..500).flat_map(|len| [format!("List[[{len}]int]"), format!("[{len}]Count")]);
    let values: Vec<Value> = values.map(|ty| w.nil(&ty)).collect();
    let site = w.assert_site(TypeId::ANY, w.ty("Namer")).unwrap();
    let pinned = w.pin();
    let run = || {
        for (index, value) in values.iter().enumerate() {
            let passed = site.assert_ok(&pinned, value).unwrap();
            let held = passed.map(|passed| w.type_of(&passed).unwrap());
            assert_eq!(held, (index % 2 == 0).then(|| w.type_of(value).unwrap()));
        }
    };
    run();
    assert_eq!(allocation_counter::measure(run).count_total, 0);
}

#[test]
fn types_whose_numbers_collide_keep_their_own_answers() {
    let w = World::new();
    let all: Vec<_> = (0..4096).map(|len| w.array(len, TypeId::BOOL).unwrap()).collect();
    let colliding: Vec<_> = all.into_iter().filter(|ty| ty.get() % 256 == 0).collect();
    let site = w.switch_site(TypeId::ANY, &Vec::from_iter(colliding.iter().map(|&ty| [Some(ty)])));
    let (site, pinned) = (site.unwrap(), w.pin());
    for (index, &ty) in colliding.iter().enumerate().cycle().take(64) {
        assert_eq!(site.switch(&pinned, &w.zero(ty).unwrap()).unwrap().clause, Some(index));
    }
}

#[test]
fn a_site_refuses_a_value_that_its_operand_cannot_hold() {
    let w = World::new();
    let site = w.assert_site(w.ty("Namer"), TypeId::INT).unwrap();
    for _ in 0..2 {
        let message = "int does not implement main.Namer (missing method Name)";
        fails(site.assert_ok(&w.pin(), &w.int(1)), message);
    }
}

#[test]
fn an_interface_that_holds_a_nil_pointer_is_not_nil() {
    let w = World::new();
    let held = w.to_iface(&w.nil("*Counter"), w.ty("Both")).unwrap();
    assert!(!held.is_nil() && w.holds_nil(&held).unwrap());
    assert!(!w.equal(&held, &Value::NIL).unwrap());
    assert_eq!(w.to_eface(&held).unwrap().dynamic_type(), Some(w.ty("*Counter")));
    assert!(w.to_iface(&Value::NIL, w.ty("Both")).unwrap().is_nil());
}

#[test]
fn a_type_that_meets_many_interfaces_gets_the_itab_of_each() -> Result<(), Error> {
    let declare = |n| format!("type I{n} interface{{ M{n}() }}; func (T) M{n}()\n");
    let w = World::of(&format!(
        "package main; type T int\n{}",
        String::from_iter((0..20).map(declare))
    ));
    let value = w.nil("T");
    (0..20).try_for_each(|n| w.attach_code(w.ty("T"), &format!("M{n}"), n))?;
    for n in (0..20).chain(0..20) {
        let interface = w.ty(&format!("I{n}"));
        let converted = w.to_iface(&value, interface)?;
        let asserted = w.assert(&converted, interface, interface)?;
        for value in [&*converted, &*asserted] {
            // Only this shows which itab a value has, since a call converts it if need be.
            assert!(format!("{value:?}").starts_with(&format!("Value(Itab({n}),")));
            assert_eq!(w.bind(value, w.slot_at(interface, 0)?)?.code::<i32>()?, &n);
        }
        assert!(w.assert_ok(&converted, TypeId::ERROR)?.is_none());
    }
    Ok(())
}

#[test]
fn values_of_types_that_may_be_identical_compare_as_unknown() -> Result<(), Error> {
    let w = World::of("package main; import \"gone\"; type P = *gone.A; type Q = *int");
    let (p, q) = (w.nil("P"), w.nil("Q"));
    assert_eq!(outcome(w.equal(&p, &q)), "unknown");
    assert_eq!(outcome(w.assert_ok(&p, w.ty("Q"))), "unknown");
    assert!(w.equal(&p, &p)? && !w.equal(&p, &w.int(0))?);
    Ok(())
}
