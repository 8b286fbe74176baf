//! Types whose only name is an alias.

use expect_test::expect;

use super::*;

const SHAPES: &str = "
type Shape interface{ shape() }
type Square struct{}
func (Square) shape() {}
type Circle struct{}
func (*Circle) shape() {}
type Framed = struct{ Square }
type Ringed = struct{ Circle }
type Sized = interface{ shape() }
type Again = Framed
type Other = Square";

#[test]
fn aliases_of_literals_are_listed_under_their_names() {
    let m = program(SHAPES);
    expect_answer(
        &m,
        implementers("Shape"),
        expect![[r#"
        m.Shape <- *m.Circle
        m.Shape <- m.Framed
        m.Shape <- *m.Ringed
        m.Shape <- m.Sized
        m.Shape <- m.Square
    "#]],
    );
    expect_answer(
        &m,
        interfaces("Square"),
        expect![[r#"
        m.Shape <- m.Square
        m.Sized <- m.Square
    "#]],
    );
}

#[test]
fn the_matrix_has_no_aliases() {
    expect_answer(
        &program(SHAPES),
        Matrix,
        expect![[r#"
        m.Shape <- *m.Circle
        m.Shape <- m.Square
    "#]],
    );
}

#[test]
fn a_generic_alias_needs_no_arguments() {
    let m = program(
        "
type Source[T any] interface{ Next() T }
type Chunks[T any] = Source[[]T]
type Same[T any] = Source[T]
type Getter[T comparable] = interface{ Next() T }
type Lines struct{}
func (Lines) Next() []string { return nil }
type Counter struct{}
func (Counter) Next() int { return 0 }
type Queue[E any] struct{}
func (*Queue[E]) Next() (e E) { return }
type Held[E any] = struct{ Queue[[]E] }",
    );
    expect_answer(
        &m,
        implementers("Chunks"),
        expect![[r#"
        m.Chunks[E] <- *m.Held[E] {"T": "E"}
        m.Chunks[string] <- m.Lines {"T": "string"}
        m.Chunks[T] <- *m.Queue[[]T] {"E": "[]T"}
    "#]],
    );
    expect_answer(
        &m,
        implementers("Getter"),
        expect![[r#"
        m.Getter[int] <- m.Counter {"T": "int"}
        m.Getter[E] <- *m.Queue[E] {"T": "E"}
        m.Getter[T] <- m.Source[T] {}
    "#]],
    );
    expect_answer(
        &m,
        interfaces("Lines"),
        expect![[r#"
        m.Chunks[string] <- m.Lines {"T": "string"}
        m.Source[[]string] <- m.Lines {"T": "[]string"}
    "#]],
    );
    expect_answer(
        &m,
        interfaces("*Held"),
        expect![[r#"
        m.Chunks[E] <- *struct{m.Queue[[]E]} {"T": "E"}
        m.Source[[]E] <- *struct{m.Queue[[]E]} {"T": "[]E"}
    "#]],
    );
}
