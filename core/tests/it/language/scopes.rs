//! Which declaration a name in the source refers to.

use expect_test::expect;

use super::transcript::check;

#[test]
fn a_package_may_shadow_predeclared_names() {
    check(
        "
            package p
            type T struct{}
            func (T) Get() (error, any, byte) { panic(0) }
            type Sized [len(1) + true]int8
            -- p/shadow.go --
            package p
            type error interface{ Code() int }
            type any = string
            type byte uint16
            type len = int
            const true = 2
        ",
        expect![[r#"
            methods p.T => Get() (p.error, string, p.byte)
            underlying p.Sized => [3]int8
            error == p.error => no
        "#]],
    );
}

#[test]
fn imports_belong_to_their_file() {
    check(
        r#"
            package p
            import model "east/model"
            type East = model.T
            -- p/west.go --
            package p
            import (
                "west/model"
                other "east/model"
                _ "east/model"
            )
            type West = model.T
            type Other = other.T
            -- east/model/m.go --
            package model
            type T int
            -- west/model/m.go --
            package model
            type T int
        "#,
        expect![[r#"
            p.East => east/model.T
            p.West => west/model.T
            p.Other => east/model.T
        "#]],
    );
}

#[test]
fn a_package_is_called_what_its_clause_says() {
    check(
        r#"
            package p
            import ("x/first"; "x/second")
            type A = first.T
            type B = second.T
            -- x/first/f.go --
            package second
            type T int
            -- x/second/s.go --
            package first
            type T int
        "#,
        expect![[r#"
            p.A => x/second.T
            p.B => x/first.T
        "#]],
    );
}

#[test]
fn dot_imports_bring_only_exported_names() {
    check(
        r#"
            package p
            import (. "q"; . "unsafe")
            type T struct{ Base; A [Size]int; B [Sizeof(Var)]Pointer; C int8 }
            -- q/q.go --
            package q
            type Base struct{}
            type int8 string
            const Size = 2
            var Var uint32
        "#,
        expect![[r#"
            underlying p.T => struct{q.Base; A [2]int; B [4]unsafe.Pointer; C int8}
        "#]],
    );
}

#[test]
fn type_parameters_shadow_every_other_name() {
    check(
        "
            package p
            type T string
            type G[T, int any] struct{ A T; B int }
        ",
        expect![[r#"
            underlying p.G[bool, error] => struct{A bool; B error}
        "#]],
    );
}

#[test]
fn types_in_function_bodies_are_not_read() {
    check(
        "
            package p
            type T struct{}
            func f() {
                type Local interface{ M() }
                type T int
            }
            type _ int
        ",
        expect![[r#"
            p.Local => error: no type named p.Local
            p._ => error: no type named p._
            underlying p.T => struct{}
        "#]],
    );
}

#[test]
fn tests_of_two_packages_may_import_each_other() {
    check(
        r#"
            package p
            type T int
            -- p/p_test.go --
            package p
            import "q"
            type Fake q.Fake
            type Real = q.T
            -- q/q.go --
            package q
            type T int
            -- q/q_test.go --
            package q
            import "p"
            type Fake struct{ F p.T }
        "#,
        expect![[r#"
            p.Real => q.T
            underlying p.Fake => struct{F p.T}
        "#]],
    );
}

#[test]
fn c_names_are_opaque_types_of_their_package() {
    check(
        r#"
            package p
            import "C"
            type Int = C.int
            type Long = C.long
            type Status = C.status
            type Handle C.struct_handle
            func (*Handle) Close() {}
            type Buffer [C.SIZE]byte
            -- p/more.go --
            package p
            import "C"
            type Again = C.int
            -- q/q.go --
            package q
            import "C"
            type Int = C.int
        "#,
        expect![[r#"
            p.Int == p.Again => yes
            p.Int == p.Long => no
            p.Int == q.Int => no
            p.Int == int32 => no
            p.Int == p.Status => unknown: only the C compiler knows what C.status is
            methods *p.Handle => Close()
            layout p.Handle => unknown: only the C compiler knows what C.struct_handle is
            p.Buffer : error => no Error
            layout p.Buffer => unknown
        "#]],
    );
}
