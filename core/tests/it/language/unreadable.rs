//! Source that cannot be read makes an answer unknown, and no more answers than it must.

use expect_test::expect;

use super::transcript::check;

#[test]
fn a_missing_package_matters_only_where_it_is_used() {
    check(
        r#"
            package p
            import "gone.org/lib"
            type Embeds struct{ lib.Base }
            func (Embeds) Own() {}
            type Holds struct{ F lib.Base }
            func (Holds) Take(lib.Base) {}
            func (Holds) Two(lib.Base, int) {}
            type Wide interface{ lib.Iface; Own() }
            type Defined lib.Base
        "#,
        expect![[r#"
            p.Embeds : interface{ Own() } => yes
            p.Embeds : interface{ Own() int } => no Own
            p.Embeds : error => unknown
            p.Holds : error => no Error
            p.Holds : interface{ Take(int) } => unknown
            p.Holds : interface{ Take() } => no Take
            p.Holds : interface{ Two(int, string) } => no Two
            p.Holds : interface{ Take(gone.org/lib.Base) } => yes
            p.Embeds : p.Wide => unknown
            p.Holds : p.Wide => no Own
            p.Defined : error => unknown
            p.Defined : any => yes
            interface{ p.Defined } == interface{ M() } => unknown
            layout p.Holds => unknown
            layout *p.Holds => 8 8 8
            comparable p.Holds => unknown
            comparable struct{ p.Holds; F func() } => no
            gone.org/lib.Base => unknown
            *gone.org/lib.Other => unknown
            ! p/p.go:2:8: cannot find package gone.org/lib
        "#]],
    );
}

#[test]
fn an_unreadable_embedded_type_may_hide_or_tie() {
    check(
        r#"
            package p
            import "gone"
            type A struct{}
            func (A) M() {}
            type Far struct{ A }
            type Tie struct{ A; gone.T }
            type Hides struct{ Far; gone.T }
            type Deep struct{ gone.T }
            type Safe struct{ A; Deep }
        "#,
        expect![[r#"
            p.Tie : interface{ M() } => unknown
            p.Tie : interface{ M(int) } => no M
            p.Hides : interface{ M(int) } => unknown
            p.Safe : interface{ M() } => yes
            ! p/p.go:2:8: cannot find package gone
        "#]],
    );
}

#[test]
fn a_missing_type_is_identical_only_to_itself() {
    check(
        r#"
            package p
            import ("gone.org/yaml.v3"; "gone.org/go-redis/v9"; "gone.org/a"; "gone.org/b")
            type Node = yaml.Node
            type Client = redis.Client
            type Odd = odd.T
            type Box[T any] = yaml.Box[T]
            type Sized[T any] = [yaml.Size]T
            -- q/q.go --
            package q
            import y "gone.org/yaml.v3"
            type Node = y.Node
            type Box = y.Box[int]
        "#,
        expect![[r#"
            []p.Node == []q.Node => yes
            []p.Node == []p.Client => unknown
            []p.Client => []gone.org/go-redis/v9.Client
            []p.Odd => []odd.T
            []p.Box[int] == []q.Box => yes
            []p.Box[string] == []q.Box => unknown
            []p.Box[string] == []int => unknown
            p.Sized[int] == p.Sized[bool] => unknown
            p.Sized[int] == [3]int => unknown
            p.Sized[int] == []int => no
            ! p/p.go:2:9: cannot find package gone.org/yaml.v3
            ! p/p.go:2:29: cannot find package gone.org/go-redis/v9
            ! p/p.go:2:53: cannot find package gone.org/a
            ! p/p.go:2:67: cannot find package gone.org/b
        "#]],
    );
}

#[test]
fn a_missing_dot_import_may_hold_any_exported_name() {
    check(
        r#"
            package p
            import . "gone"
            type T struct{ A Thing; B error; C thing }
        "#,
        expect![[r#"
            underlying p.T => struct{A gone.Thing; B error; C thing}
            ! p/p.go:2:10: cannot find package gone
            ! p/p.go:3:36: undefined type thing; declare it, or check the build tags of the file that does
        "#]],
    );
}

#[test]
fn a_syntax_error_may_hide_methods_of_its_package() {
    check(
        r#"
            package p
            type T struct{ F Hidden }
            func (T) M() {}
            type I interface{ M() }
            -- p/broken.go --
            package p
            func (T N() {}
            type After int
            -- q/q.go --
            package q
            import "p"
            type Plain struct{ F p.T }
            type Embeds struct{ p.T }
            type Sealed interface{ seal() }
        "#,
        expect![[r#"
            p.T : p.I => yes
            p.T : interface{ M() int } => no M
            p.T : interface{ N() } => unknown
            p.I : interface{ N() } => no N
            q.Plain : interface{ N() } => no N
            q.Embeds : interface{ N() } => unknown
            q.Embeds : q.Sealed => no seal
            underlying p.After => int
            p.Hidden => unknown
            q.Hidden => error: no type named q.Hidden
            ! p/broken.go:2:10: syntax error: unexpected (, expected a comma or )
        "#]],
    );
}

#[test]
fn imports_in_a_cycle_are_not_followed() {
    check(
        r#"
            package p
            import ("q"; "r")
            type T struct{ q.T }
            type Fine struct{ r.T }
            -- q/q.go --
            package q
            import "p"
            type T struct{}
            type U = p.T
            -- r/r.go --
            package r
            type T struct{}
            func (T) M() {}
        "#,
        expect![[r#"
            p.T : error => unknown
            q.T : error => no Error
            q.U => unknown
            methods p.Fine => M()
            ! p/p.go:2:9: import cycle not allowed: p imports q, which depends on p; remove one import of the cycle
            ! q/q.go:2:8: import cycle not allowed: q imports p, which depends on q; remove one import of the cycle
        "#]],
    );
}

#[test]
fn types_that_contain_themselves_are_unknown() {
    check(
        "
            package p
            type A struct{ B [1]B }
            type B struct{ A }
            type Box[T any] struct{ V T }
            type Boxed struct{ V Box[Boxed] }
            type Grows[T any] struct{ V Grows[[]T] }
            type Holds struct{ A A }
            func (A) M() {}
        ",
        expect![[r#"
            layout p.A => unknown
            layout p.B => unknown
            layout p.Boxed => unknown
            layout p.Grows[int] => unknown
            layout p.Box[int] => 8 8 0 [0]
            p.Holds : error => no Error
            p.A : interface{ M() } => yes
            ! p/p.go:2:6: invalid recursive type A: it contains itself; use a pointer
            ! p/p.go:5:6: invalid recursive type Boxed: it contains itself; use a pointer
            ! p/p.go:6:6: invalid recursive type Grows: it contains itself; use a pointer
        "#]],
    );
}

#[test]
fn declarations_that_need_themselves_are_unknown() {
    check(
        r#"
            package p
            import "unsafe"
            type A B
            type B A
            type Alias = []Alias
            type I interface{ J; M() }
            type J interface{ I }
            const c, d = d, c
            type Loop [c]int
            type Self [unsafe.Sizeof(Self{})]int
        "#,
        expect![[r#"
            underlying p.A => unknown
            p.Alias == []int => unknown
            int : p.I => no M
            int : p.J => unknown
            layout p.Loop => unknown
            layout p.Self => unknown
            [p.d]int => unknown
            ! p/p.go:4:8: invalid recursive type: A depends on itself
            ! p/p.go:5:16: invalid recursive type: Alias depends on itself
            ! p/p.go:7:19: invalid recursive type: I depends on itself
            ! p/p.go:8:17: invalid recursive declaration: c depends on itself
            ! p/p.go:10:26: invalid recursive type: Self depends on itself
        "#]],
    );
}

#[test]
fn a_name_declared_twice_has_no_certain_meaning() {
    check(
        "
            package p
            type T struct{}
            type T int
            type U int
            func (U) Same() {}
            func (U) Same() {}
            func (U) Differs() {}
            func (U) Differs(int) {}
            const n = 1
            const n = 2
            type Sized [n]int
        ",
        expect![[r#"
            layout p.T => unknown
            p.U : interface{ Same() } => yes
            p.U : interface{ Differs() } => unknown
            layout p.Sized => unknown
            ! p/p.go:3:6: T redeclared in this package; remove or rename one
            ! p/p.go:6:10: method p.U.Same is declared twice; remove or rename one
            ! p/p.go:8:10: method p.U.Differs is declared twice; remove or rename one
            ! p/p.go:11:13: n is declared twice
        "#]],
    );
}

#[test]
fn invalid_declarations_are_reported_at_their_place() {
    check(
        r#"
            package p
            import "q"
            type G[T any] struct{}
            type Fields struct{ A G; B G[int, int]; C q.hidden; D fmt.Stringer; E [1 / 0]int; F int }
            type Twice struct{ A, A int }
            type Param[T any] T
            type Foreign = q.T
            func (Foreign) M() {}
            func (Nowhere) M() {}
            func (G) M() {}
            type Pointer *int
            func (Pointer) M() {}
            -- q/q.go --
            package q
            type T int
            type hidden int
        "#,
        expect![[r#"
            underlying p.Fields => struct{A G; B G; C q.hidden; D fmt.Stringer; E [?]int; F int}
            underlying p.Twice => unknown
            methods q.T =>
            p.G[int] : interface{ M() } => unknown
            ! p/p.go:4:23: the generic type G needs type arguments
            ! p/p.go:4:28: wrong number of type arguments for p.G: have 2, want 1
            ! p/p.go:4:43: q.hidden is not exported by its package
            ! p/p.go:4:55: undefined: fmt; import it
            ! p/p.go:4:76: division by zero
            ! p/p.go:5:12: duplicate field A
            ! p/p.go:6:19: cannot use the type parameter T here
            ! p/p.go:8:7: invalid receiver Foreign: it is no type defined in this package
            ! p/p.go:9:7: invalid receiver Nowhere: it is no type defined in this package
            ! p/p.go:10:7: wrong number of type parameters in the receiver: have 0, want 1
            ! p/p.go:12:16: invalid receiver type p.Pointer (pointer or interface type)
        "#]],
    );
}

#[test]
fn a_file_of_another_package_is_set_aside() {
    check(
        "
            package other
            func (T) Error() string
            -- p/real.go --
            package p
            type T int
        ",
        expect![[r#"
            p.T : error => unknown
            ! p/p.go:1:9: found packages p and other in one folder; move or rename one of them
        "#]],
    );
}

#[test]
fn undefined_names_do_not_flood_the_report() {
    let uses = |name: &str| format!("type Of{name} struct {{ a {name}; b []{name} }}\n");
    let missing: String = (0..500).map(|n| uses(&format!("Gen{n}"))).collect();
    let source = format!("package p\n{missing}-- q/q.go --\npackage q\n{}", uses("Gen0"));
    let loaded = super::transcript::load(&source);
    let reported: Vec<String> =
        loaded.program.diagnostics().iter().map(|it| it.to_string()).collect();
    assert_eq!(reported.len(), 12);
    assert!(reported[9].starts_with("p/p.go:11:24: undefined type Gen9;"));
    assert!(reported[10].starts_with("p/p.go:12:25: this and 489 more names"));
    assert!(reported[11].starts_with("q/q.go:2:24: undefined type Gen0;"));
}
