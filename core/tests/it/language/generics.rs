//! Generic types, their instances and their methods.

use expect_test::expect;

use super::transcript::check;

#[test]
fn receivers_may_rename_their_parameters() {
    check(
        "
            package p
            type Map[K comparable, V any] struct{}
            func (Map[V, K]) Get(V) K { panic(0) }
            func (*Map[_, X]) Any() X { panic(0) }
            func (Map[_, _]) Len() int { return 0 }
        ",
        expect![[r#"
            methods *p.Map[int, string] => Any() string; Get(int) string; Len() int
            p.Map[int, string] : interface{ Get(string) int } => no Get
        "#]],
    );
}

#[test]
fn instances_are_identical_when_their_arguments_are() {
    check(
        "
            package p
            type Box[T any] struct{ V T }
            type Bytes = Box[[]byte]
            type Defined Box[int]
            func (Box[T]) Get() T { panic(0) }
        ",
        expect![[r#"
            p.Bytes == p.Box[[]uint8] => yes
            p.Box[int] == p.Box[int64] => no
            underlying p.Defined => struct{V int}
            methods p.Defined =>
        "#]],
    );
}

#[test]
fn instances_may_refer_to_themselves() {
    check(
        "
            package p
            type List[T any] struct{ Next *List[T]; V T }
            func (l *List[T]) Clone() *List[T] { return l }
            type Cloner[T any] interface{ Clone() T }
            type Flip[A, B any] struct{ *Flop[B, A] }
            type Flop[A, B any] struct{ *Flip[A, B] }
            func (Flop[A, B]) First() A { panic(0) }
            type Tree struct{ Children List[*Tree]; Up Ref[Tree] }
            type Ref[T any] struct{ P *T }
        ",
        expect![[r#"
            *p.List[int] : p.Cloner[*p.List[int]] => yes
            *p.List[int] : p.Cloner[*p.List[bool]] => no Clone
            methods p.Flip[int, string] => First() string
            layout p.Tree => 24 8 24 [0, 16]
        "#]],
    );
}

#[test]
fn embedded_instances_promote_specialised_methods() {
    check(
        "
            package p
            type Getter[T any] interface{ Get() T }
            type Store[T any] interface{ Getter[[]T]; Put(T) }
            type Base[T any] struct{}
            func (Base[T]) Get() T { panic(0) }
            type Impl[T any] struct{ Base[[]T] }
            func (Impl[T]) Put(T) {}
            type Other = Base[string]
            type Tie struct{ Base[int]; Other }
        ",
        expect![[r#"
            p.Impl[int] : p.Store[int] => yes
            p.Impl[int] : p.Store[string] => no Get
            methods p.Tie =>
        "#]],
    );
}

#[test]
fn a_constraint_may_mention_its_own_type() {
    check(
        "
            package p
            type Ordered[T Ordered[T]] interface{ Less(T) bool }
            type N int
            func (N) Less(N) bool { return false }
            type Settable[T any, P interface{ *T; Set() }] struct{}
            func (*N) Set() {}
        ",
        expect![[r#"
            p.N : p.Ordered[p.N] => yes
            p.Ordered[int] => error: int does not satisfy p.Ordered[int]
            p.Settable[p.N, *p.N] => p.Settable[p.N, *p.N]
            p.Settable[int, *p.N] => error: *p.N does not satisfy interface{*int; Set()}
        "#]],
    );
}

#[test]
fn a_generic_method_satisfies_nothing_but_hides_others() {
    check(
        "
            package p
            type Base struct{}
            func (Base) Map(int) {}
            type T struct{ Base }
            func (T) Map[E any](int) {}
            func (T) Len() int { return 0 }
        ",
        expect![[r#"
            p.T : interface{ Map(int) } => no Map
            p.T : interface{ Len() int } => yes
            methods p.T => Len() int; Map[E any](int)
        "#]],
    );
}
