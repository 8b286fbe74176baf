//! Each rule of `audit`, and what excuses it. Other builds are tested through the command line.

use expect_test::expect;
use itab_core::query::{Audit, Finding};

use super::{expect_answer, files, program, render};

const PLUGINS: &str = "
type Plugin interface{ Name() string }
type registrar interface{ Register(int) error }
func start(p Plugin) { _ = p.(registrar) }
type Other struct{}
func (Other) Name() string
";

#[test]
fn a_dead_assertion_names_the_nearest_type() {
    let with = |more: &str| {
        render(&program(&format!("{PLUGINS}type T int; func (T) Name() string; {more}")), Audit)
    };
    let all = ["func (*T) Enrol(int) error", "func (T) Register() error"].map(with).concat();
    expect![[r#"
        4: no type implements both m.Plugin and m.registrar; the nearest is *m.T, which lacks Register(int) error [dead-assertion]
        4: no type implements both m.Plugin and m.registrar; the nearest is m.T, which has Register() error and not Register(int) error [dead-assertion]
    "#]].assert_eq(&all);
    // It has the method, but the operand cannot hold it.
    assert!(with("type U int; func (U) Register(int) error").contains("[dead-assertion]"));
}

#[test]
fn every_kind_of_type_counts_as_passing() {
    for passer in [
        "type T int; func (*T) Name() string; func (*T) Register(int) error",
        "type G[A any] struct{ Other }; func (G[A]) Register(A) error",
        "func f() { type local struct{ Other; registrar } }",
        "func f() { _ = struct{ Other; registrar }{} }",
        "var v struct{ Other; registrar }",
        "type T struct{ fields []struct{ Other; registrar } }",
        "type A = struct{ Other; registrar }",
    ] {
        assert_eq!(render(&program(&format!("{PLUGINS}{passer}")), Audit), "", "{passer}");
    }
    for other in [
        "type G[A ~string] struct{ Other }; func (G[A]) Register(A) error",
        "type both interface{ Plugin; registrar }",
    ] {
        assert!(render(&program(&format!("{PLUGINS}{other}")), Audit).contains("dead"), "{other}");
    }
}

#[test]
fn a_type_parameter_may_be_anything() {
    let source = "
        type G[T any] int
        func (G[T]) Get() []T
        func (G[T]) F(x any) { _ = x.(interface{ Get() T }); _ = x.(T); _ = x.(any) }
        func F[T any](x any) { _ = x.(interface{ Get() map[T]int }) }";
    expect_answer(
        &program(source),
        Audit,
        expect![[r#"
        5: no type implements interface{Get() map[T]int}; the nearest is m.G[T], which has Get() []T and not Get() map[?]int [dead-assertion]
    "#]],
    );
}

#[test]
fn an_extension_point_is_no_finding() {
    let source = "
        type Open interface{ M() }
        type Sealed interface{ m() }
        type closed interface{ M() }
        type Optional interface{ Flush() }
        func F(a any, e error, o Open) { _, _, _ = a.(Optional), e.(Optional), o.(Optional) }
        func G(s Sealed) { _ = s.(Optional) }
        func H(c closed) { _ = c.(Optional) }";
    let lines = |path, name| {
        let found = files(&[(path, &format!("package {name}{source}"))]).ask(Audit).unwrap();
        Vec::from_iter(found.items.0.iter().map(|it| it.position.line))
    };
    assert_eq!(lines("m/m.go", "m"), [7, 8]);
    assert_eq!(lines("m/m.go", "main"), [6, 6, 6, 7, 8]);
}

#[test]
fn a_sealed_operand_is_open_once_another_package_embeds_its_way_in() {
    let library = "package m
        type Node interface{ node() }
        type Base struct{}
        func (*Base) node() {}
        type Optional interface{ Flush() }
        func F(n Node) { _ = n.(Optional) }";
    let count = |other: &str| {
        let other = format!("package n; import `m`; {other}");
        files(&[("m/m.go", library), ("n/n.go", &other)]).ask(Audit).unwrap().items.0.len()
    };
    assert_eq!(
        ["type T struct{ m.Base }", "type T struct{ f m.Base }", "type T struct{ m.Node }"]
            .map(count),
        [0, 1, 1]
    );
}

#[test]
fn a_library_may_ask_its_callers_types_through_reflect() {
    let source = r#"
        import "reflect"
        type hook interface{ Hook() }
        func A(v reflect.Value) { _ = v.Addr().Interface().(hook) }
        func B(v reflect.Value) { x := v.Interface(); switch x.(type) { case hook: } }
        func C(v reflect.Value) { _ = v.Interface().(interface{ hook() }) }
        func D(x any) { _ = x.(hook) }
        func E(b box) { _ = b.Interface().(hook) }
        var hookType = reflect.TypeOf((*hook)(nil)).Elem()
        type box interface{ Interface() any }"#;
    let reflect = "package reflect; type Value int
        func (Value) Addr() Value
        func (Value) Interface() any";
    let lines = |name| {
        let source = format!("package {name}{source}");
        let found = files(&[("m/m.go", &source), ("reflect/r.go", reflect)]).ask(Audit).unwrap();
        Vec::from_iter(found.items.0.iter().map(|it| it.position.line))
    };
    assert_eq!(lines("m"), [6, 7, 8]);
    assert_eq!(lines("main"), [4, 5, 6, 7, 8, 9]);
}

#[test]
fn unreadable_source_may_hold_the_type_that_passes() {
    let verdict = |source: &str, other: &str| {
        let snapshot = files(&[("m/m.go", &format!("package m{source}")), ("n/n.go", other)]);
        let found = snapshot.ask(Audit).unwrap();
        (found.items.0.len(), found.incomplete)
    };
    let missing = "package n; import `gone`; var _ gone.T; type T struct{ f gone.T }";
    assert_eq!(verdict(PLUGINS, "package n"), (1, false));
    assert_eq!(verdict(PLUGINS, "package n; type T struct {"), (0, true));
    assert_eq!(verdict(PLUGINS, "package n; func f() { type T struct{ a b c } }"), (0, true));
    assert_eq!(verdict(PLUGINS, missing), (0, true));
    // No dependency can declare this method.
    assert_eq!(verdict(&PLUGINS.replace("Register", "register"), missing), (1, true));
}

#[test]
fn a_method_in_the_wrong_letter_case() {
    let source = "
        type Marshaler interface{ MarshalJSON() []byte; Valid() bool }
        type Closer interface{ Close() }
        func F(x any, e error) { _, _ = x.(Marshaler), x.(Closer); _ = e.(interface{ Unwrap() error }) }
        type Right int; func (Right) Error() string; func (Right) Unwrap() error
        type A[T any] int; func (*A[T]) MarshalJson() []byte; func (A[T]) Valid() bool
        type E int; func (E) Error() string; func (E) UnWrap() error
        type Unimplemented struct{}; func (Unimplemented) GetURL(int) string
        type Server struct{ Unimplemented }; func (*Server) GetUrl(int) string

        type NoError int; func (NoError) UnWrap() error
        type Signature int; func (Signature) MarshalJson() string; func (Signature) Valid() bool
        type Partial int; func (Partial) MarshalJson() []byte
        type Private int; func (Private) close()
        type Both struct{ Unimplemented }; func (Both) GetURL(int) string; func (Both) GETURL(int) string
        type Legacy interface{ CLOSE() }; type Old int; func (Old) CLOSE()";
    expect_answer(
        &program(source),
        Audit,
        expect![[r#"
        6: m.A[T] does not implement m.Marshaler: rename MarshalJson to MarshalJSON [wrong-case]
        7: m.E does not implement interface{Unwrap() error}: rename UnWrap to Unwrap [wrong-case]
        9: m.Server does not override the method of m.Unimplemented: rename GetUrl to GetURL [wrong-case]
    "#]],
    );
}

#[test]
fn unreachable_cases_and_impossible_assertions() {
    let source = "
        type R interface{ Read() }; type W interface{ Write() }; type RW interface{ R; W }
        type T int; func (T) Write(); func (*T) Read()
        func F(x any, w W) {
            switch x.(type) {
            case R, RW:
            case T, nil:
            case *T:
            }
            switch w.(type) {
            case RW:
            case R:
            case interface{ Write() int }:
            }
        }
        func G[P any](w interface{ Get() P }) { _ = w.(Getter) }
        type Getter interface{ Get() int }
        func H(err error) { var t T; errors.As(err, &t) }";
    let source = format!("package m; import `errors`{source}");
    let snapshot =
        files(&[("m/m.go", &source), ("errors/e.go", "package errors; func As(error, any) bool")]);
    expect_answer(
        &snapshot,
        Audit,
        expect![[r#"
        8: case *m.T is never reached: m.R on line 6 takes it first [unreachable-case]
        12: case m.R is never reached: m.RW on line 11 takes it first [unreachable-case]
        13: no type can implement both m.W, with Write(), and interface{Write() int}, with Write() int [impossible-assertion]
        18: m.T is not an error, so errors.As panics [impossible-assertion]
    "#]],
    );
}

#[test]
fn a_switch_on_a_sum_type_needs_every_member() {
    let source = "
        //sumtype:decl
        type Shape interface{ shape() }
        type Unmarked interface{ shape() }
        type Round interface{ Shape; Radius() }
        type Circle int; func (Circle) shape(); func (Circle) Radius()
        type Square int; func (*Square) shape()
        type Poly[T any] int; func (Poly[T]) shape()
        func F(s Shape, u Unmarked) {
            switch s.(type) { case Circle: }
            switch s.(type) { case *Circle, *Square, Poly[int]: }
            switch s.(type) { case Round, *Square, Poly[int]: }
            switch s.(type) { case Circle: ; default: }
            switch s.(type) { case Circle, Poly[int]: ; default: panic(s) }
            switch u.(type) { case Circle: }
        }";
    expect_answer(
        &program(source),
        Audit,
        expect![[r#"
        10: the switch on m.Shape has no case for m.Poly[T], *m.Square [missing-case]
        14: the switch on m.Shape has no case for *m.Square [missing-case]
    "#]],
    );
}

#[test]
fn a_mark_above_a_group_is_for_its_last_type() {
    let source = "
        //sumtype:decl
        type (
            First interface{ first(a, b int) }
            Last interface{ last() }
        )
        type A int
        func (A) first(a, b int)
        func (A) last()
        func F(f First, l Last) { switch f.(type) {}; switch l.(type) {} }";
    let found = render(&program(source), Audit);
    assert!(found.lines().count() == 1 && found.contains("m.Last has no case for m.A"), "{found}");
}

#[test]
fn a_comment_silences_the_rules_that_it_names() {
    let source = "
        func F(x interface{ a() }) {
            _ = x.(interface{ b() }) //itab:ignore dead-assertion plugins supply it
            //itab:ignore wrong-case, dead-assertion
            _ = x.(interface{ b() })
            _ = x.(interface{ b() })
            _ = x.(interface{ b() }) //itab:ignore wrong-case and not dead-assertion
            _ = x.(interface{ b() }) //nolint:errcheck //itab:ignore dead-assertion
            _, _ = x.(interface{ b() }), \"// //itab:ignore dead-assertion \" // not //itab:ignored
            // _ = x.(interface{ b() }) //itab:ignore dead-assertion
            _ = x.(interface{ b() })
            //itab:ignore wrong-case //itab:ignore dead-assertion; plugins supply it
            _ = x.(interface{ b() })
            _ = x.(interface{ b() }) //itab:ignore dead-assertion//nolint
        }";
    let found = program(source).ask(Audit).unwrap().items.0;
    assert_eq!(Vec::from_iter(found.iter().map(|it| it.position.line)), [6, 7, 9, 11]);
    let is_explained = |it: &Finding| it.message.ends_with("does not name this rule)");
    assert_eq!(Vec::from_iter(found.iter().map(is_explained)), [false, true, false, false]);
}
