//! Aliases, generic ones included.

use expect_test::expect;

use super::transcript::check;

#[test]
fn an_alias_is_the_type_that_it_names() {
    check(
        r#"
            package p
            import "q"
            type Outer = Inner
            type Inner = q.T
            type Node struct{ Next Link }
            type Link = *Node
            type Wide interface{ Literal }
            type Literal = interface{ M() }
            -- q/q.go --
            package q
            type T struct{}
        "#,
        expect![[r#"
            p.Outer => q.T
            underlying p.Node => struct{Next *p.Node}
            methods p.Wide => M()
        "#]],
    );
}

#[test]
fn methods_may_be_declared_through_aliases() {
    check(
        "
            package p
            type T struct{}
            type A = B
            type B = T
            type P = *A
            func (A) Value() {}
            func (*A) Star() {}
            func (P) Pointer() {}
            func (t (*(T))) Parenthesised() {}
        ",
        expect![[r#"
            methods p.T => Value()
            methods *p.T => Parenthesised(); Pointer(); Star(); Value()
        "#]],
    );
}

#[test]
fn a_generic_alias_is_expanded() {
    check(
        "
            package p
            type Pair[K, V any] struct{}
            func (Pair[K, V]) Get(K) V { panic(0) }
            type Swapped[A, B any] = Pair[B, A]
            type Same[A, B any] = Pair[A, B]
            type Set[T comparable] = map[T]bool
            type Sets[T comparable] = Swapped[Set[T], []T]
            type Uses[X comparable] struct{ Sets[X] }
            type Getter[T any] = interface{ Get(int) T }
        ",
        expect![[r#"
            p.Swapped[int, string] => p.Pair[string, int]
            p.Sets[int] => p.Pair[[]int, map[int]bool]
            methods p.Uses[string] => Get([]string) map[string]bool
            p.Pair[int, bool] : p.Getter[bool] => yes
            p.Same => p.Pair
            p.Swapped => p.Swapped
            p.Set[int, int] => error: wrong number of type arguments for p.Set: have 2, want 1
            p.Set[[]int] => error: []int does not satisfy comparable
        "#]],
    );
}
