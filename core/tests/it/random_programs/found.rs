//! Corners that random programs have reached, with the answers of `go/types`. These need no Go.

use itab_core::source::Program;
use itab_core::types::Types;

#[track_caller]
fn check(declarations: &str, rows: &[(&str, &str, bool)]) {
    let program = Program::from_sources(&[("m/m.go", &format!("package m; {declarations}"))]);
    assert_eq!(program.diagnostics(), []);
    let types = Types::new(program.declarations().clone());
    for &(ty, interface, expected) in rows {
        let [a, b] = [ty, interface].map(|name| program.resolve(&types, name).unwrap());
        assert_eq!(types.satisfies(a, b).unwrap(), Ok(expected), "{ty}, {interface}");
    }
}

#[test]
fn a_constraint_that_no_type_meets_satisfies_every_interface() {
    check(
        "type Empty interface{ int; string }; type Int interface{ int }",
        &[("Empty", "error", true), ("Empty", "Int", true), ("Int", "error", false)],
    );
}

#[test]
fn a_constraint_is_as_comparable_as_its_terms() {
    check(
        "type Wanted interface{ comparable; int | string | [1]any }
        type Strict interface{ int | string }
        type Loose interface{ int | [1]any }",
        &[("Strict", "Wanted", true), ("Loose", "Wanted", false)],
    );
}
