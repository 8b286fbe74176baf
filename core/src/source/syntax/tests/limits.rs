//! Deep and long input. The sizes are such that quadratic time, or recursion, would not pass.

use crate::source::syntax::{Expr, MAX_ERRORS, MAX_NESTING, SyntaxErrorKind, VarType, parse_type};

use super::parse;

/// What opens a level of a type, and what closes it.
const LEVELS: &[(&str, &str)] = &[
    ("*", ""),
    ("[]", ""),
    ("(", ")"),
    ("G[", "]"),
    ("func(", ")"),
    ("func(a ", ")"),
    ("func() ", ""),
    ("map[", "]T"),
    ("<-chan ", ""),
    ("struct{ a ", "}"),
    ("interface{ ~", "}"),
];

fn nest((open, close): (&str, &str), core: &str, depth: u32) -> String {
    [&open.repeat(depth as usize), core, &close.repeat(depth as usize)].concat()
}

#[test]
fn types_nest_up_to_the_limit() {
    for &level in LEVELS {
        assert!(parse_type(&nest(level, "T", MAX_NESTING - 1)).is_ok(), "{level:?}");
        for depth in [MAX_NESTING + 1, 20_000] {
            let error = parse_type(&nest(level, "T", depth)).map(drop).unwrap_err();
            assert_eq!(error.kind, SyntaxErrorKind::TooDeep, "{level:?}");
        }
    }
}

#[test]
fn deep_values_are_refused_and_the_rest_is_read() {
    let levels = [("(", ")"), ("- ", ""), ("f(", ")"), ("1+(", ")"), ("", ".x"), ("", "()")];
    for level in levels.into_iter().chain([("[...]T{", ":0}"), ("len([", "]T{})")]) {
        let file = parse(format!("package p\nconst c = {}\ntype T int", nest(level, "x", 1000)));
        let kinds: Vec<_> = file.errors.iter().map(|error| &error.kind).collect();
        assert_eq!(kinds, [&SyntaxErrorKind::TooDeep], "{level:?}");
        assert_eq!(file.types.len(), 1);
    }
}

#[test]
fn suffixes_count_on_top_of_the_depth_of_their_operand() {
    let value = nest(("(", &format!("){}", ".x".repeat(100))), "x", 50);
    assert_eq!(
        parse(format!("package p; const c = {value}")).errors[0].kind,
        SyntaxErrorKind::TooDeep
    );
}

#[test]
fn a_long_builder_chain_in_a_variable_is_no_error() {
    let file = parse(format!("package p\nvar v = b{}\ntype T int", ".\nWith(1)".repeat(1000)));
    assert_eq!((file.errors.len(), file.types.len()), (0, 1));
    assert!(matches!(file.vars[0].ty, VarType::Of(value) if file.tree[value] == Expr::Invalid));
}

#[test]
fn chains_and_bodies_have_no_limit() {
    let sum = "1 + 2*3 + ".repeat(30_000);
    let file =
        parse(format!("package p; const c = {sum}0; func f() {}", nest(("{", "}"), "", 100_000)));
    assert_eq!(file.errors, []);
    let Expr::Binary { rest, .. } = file.tree[file.consts[0].value] else { panic!("not a chain") };
    assert_eq!(rest.len(), 60_000);

    assert!(parse_type(&format!("[{}1]T", "a-".repeat(50_000))).is_ok());
}

#[test]
fn a_file_full_of_errors_is_given_up() {
    let file = parse(format!("package p\n{}", "func f() {\n".repeat(2000)));
    assert_eq!(file.errors.len(), MAX_ERRORS + 1);
    assert_eq!(file.errors[MAX_ERRORS].kind, SyntaxErrorKind::TooManyErrors);
}

#[test]
fn a_large_file_is_read_whole() {
    let method =
        |index| format!("// M{index} does nothing.\nfunc (t *T) M{index}(a, b int) {{ return }}\n");
    let file = parse(format!("package p\n{}", (0..30_000).map(method).collect::<String>()));
    assert_eq!((file.errors.len(), file.methods.len()), (0, 30_000));
}
