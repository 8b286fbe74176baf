//! Where types and their members are declared.

use super::transcript::load;

#[test]
fn members_are_found_where_they_are_spelled_out() {
    let loaded = load(
        "package p
        type Inner[T any] interface { Get() T }
        type Outer interface { Inner[int]; Put() }
        type Same Outer
        type Record struct { A, B int }
        type Copy Record
        func (c *Copy) Save() {}",
    );
    let (package, _) = loaded.types.packages().next().unwrap();
    let locate = |owner, member| {
        let (owner, name) = (loaded.resolve(owner).unwrap(), loaded.types.name(package, member));
        let (holder, at) = loaded.types.locate_members(owner).remove(&name)?;
        let at = loaded.program.locate(at)?;
        Some(format!("{} {}:{}", loaded.types.spell(holder), at.line, at.column))
    };
    assert_eq!(locate("p.Same", "Get").unwrap(), "p.Inner 2:31");
    assert_eq!(locate("p.Same", "Put").unwrap(), "p.Outer 3:36");
    assert_eq!(locate("p.Copy", "B").unwrap(), "p.Record 5:25");
    assert_eq!(locate("p.Record", "Save"), None);
}

#[test]
fn a_diagnostic_names_its_package_and_an_unknown_answer_its_place() {
    let loaded = load("package p\ntype T struct{ Missing }");
    let [diagnostic] = loaded.program.diagnostics() else { panic!("one diagnostic") };
    assert_eq!((diagnostic.package.as_deref(), diagnostic.incomplete), (Some("p"), true));

    let doubt = loaded.types.method_set(loaded.resolve("p.T").unwrap()).doubt();
    let Some(itab_core::types::Doubt::Unreadable(cause)) = doubt else { panic!("{doubt:?}") };
    let cause = loaded.types.cause(cause);
    assert_eq!(cause.message, diagnostic.message);
    let place = cause.position.and_then(|at| loaded.program.locate(at));
    assert_eq!(place.map(|at| (at.line, at.column)), Some((2, 16)));
}
