//! Generic types and interfaces in listings.

use expect_test::expect;
use itab_core::query::Ask;

use super::{expect_answer, program};

#[test]
fn a_parameter_binds_once_across_all_methods() {
    let m = program(
        "
        type Cell[T any] interface { Get() T; Put(T) }
        type Ints struct{}; func (Ints) Get() int; func (Ints) Put(int) {}
        type Mixed struct{}; func (Mixed) Get() int; func (Mixed) Put(string) {}
        type Box[V any] struct{}; func (*Box[X]) Get() X; func (*Box[Y]) Put(Y) {}
        type Skew[V any] struct{}; func (Skew[V]) Get() V; func (Skew[V]) Put([]V) {}
        type Half[V any] struct{}; func (Half[V]) Get() V; func (Half[V]) Put(bool) {}
        ",
    );
    expect_answer(
        &m,
        Ask::Implementers("Cell".into()),
        expect![[r#"
        m.Cell[V] <- *m.Box[V] {"T": "V"}
        m.Cell[bool] <- m.Half[bool] {"T": "bool", "V": "bool"}
        m.Cell[int] <- m.Ints {"T": "int"}
    "#]],
    );
    expect_answer(
        &m,
        Ask::Implementers("Cell[int]".into()),
        expect![[r#"
            m.Cell[int] <- *m.Box[int] {"V": "int"}
            m.Cell[int] <- m.Ints
        "#]],
    );
    expect_answer(
        &m,
        Ask::Implementers("interface{ Get() int; Put(string) }".into()),
        expect![[r#"
        interface{Get() int; Put(string)} <- m.Mixed
    "#]],
    );
    expect_answer(
        &m,
        Ask::Interfaces("Ints".into()),
        expect![[r#"
        m.Cell[int] <- m.Ints {"T": "int"}
    "#]],
    );
    expect_answer(
        &m,
        Ask::Interfaces("*Box".into()),
        expect![[r#"
        m.Cell[V] <- *m.Box[V] {"T": "V"}
    "#]],
    );
    expect_answer(&m, Ask::Interfaces("Mixed".into()), expect![""]);
    expect_answer(
        &m,
        Ask::Interfaces("*Box[string]".into()),
        expect![[r#"
        m.Cell[string] <- *m.Box[string] {"T": "string"}
    "#]],
    );
}

#[test]
fn a_binding_must_meet_its_constraint() {
    let m = program(
        "
        type Getter[T ~string] interface{ Get() T }
        type Name string; func (Name) Get() Name
        type Count int; func (Count) Get() int
        type Num[N ~int | ~float64] struct{}; func (Num[N]) Get() N
        type Key[K comparable] struct{}; func (Key[K]) Get() K
        type List[S ~[]E, E comparable] struct{}; func (List[S, E]) Get() S
        ",
    );
    expect_answer(
        &m,
        Ask::Implementers("Getter".into()),
        expect![[r#"
        m.Getter[K] <- m.Key[K] {"T": "K"}
        m.Getter[m.Name] <- m.Name {"T": "m.Name"}
    "#]],
    );
    expect_answer(
        &m,
        Ask::Implementers("interface{ Get() int }".into()),
        expect![[r#"
        interface{Get() int} <- m.Count
        interface{Get() int} <- m.Key[int] {"K": "int"}
        interface{Get() int} <- m.Num[int] {"N": "int"}
    "#]],
    );
    expect_answer(
        &m,
        Ask::Implementers("interface{ Get() []int }".into()),
        expect![[r#"
        interface{Get() []int} <- m.List[[]int, int] {"E": "int", "S": "[]int"}
    "#]],
    );
    expect_answer(&m, Ask::Implementers("interface{ Get() []func() }".into()), expect![""]);
}

#[test]
fn a_parameter_that_nothing_binds_stays_free() {
    let m = program(
        "
        type Pair[K, V any] struct{}; func (Pair[K, V]) Key() K; func (Pair[K, V]) Error() string
        type Lesser[T Lesser[T]] interface{ Less(T) bool }
        type Rank int; func (Rank) Less(Rank) bool
        type Odd int; func (Odd) Less(int) bool
        ",
    );
    expect_answer(
        &m,
        Ask::Implementers("error".into()),
        expect![[r#"
        error <- m.Pair[K, V] {}
    "#]],
    );
    expect_answer(
        &m,
        Ask::Implementers("interface{ Key() int }".into()),
        expect![[r#"
        interface{Key() int} <- m.Pair[int, V] {"K": "int"}
    "#]],
    );
    expect_answer(
        &m,
        Ask::Implementers("Lesser".into()),
        expect![[r#"
        m.Lesser[m.Rank] <- m.Rank {"T": "m.Rank"}
    "#]],
    );
}

#[test]
fn constraints_list_their_members() {
    let m = program(
        "
        type Text interface{ ~string | []byte }
        type Setter[T any] interface { *T; Set() }
        type Slice[E any] interface{ ~[]E }
        type Name string; func (*Name) Set() {}
        type Blob []byte
        ",
    );
    expect_answer(
        &m,
        Ask::Implementers("Text".into()),
        expect![[r#"
        m.Text <- m.Name
        m.Text <- []byte
        m.Text <- string
    "#]],
    );
    expect_answer(
        &m,
        Ask::Implementers("Setter".into()),
        expect![[r#"
        m.Setter[m.Name] <- *m.Name {"T": "m.Name"}
    "#]],
    );
    expect_answer(
        &m,
        Ask::Implementers("Slice".into()),
        expect![[r#"
        m.Slice[uint8] <- m.Blob {"E": "uint8"}
    "#]],
    );
    expect_answer(&m, Ask::Interfaces("Name".into()), expect![""]);
}

#[test]
fn a_term_that_has_a_declaration_is_listed_once() {
    let m = program(
        "
        type File struct{}; func (*File) Close() {}
        type List[T any] []T
        type Files interface { *File; Close() }
        type Lists interface{ List[int] | List[string] }
        ",
    );
    expect_answer(
        &m,
        Ask::Implementers("Files".into()),
        expect![[r#"
        m.Files <- *m.File
    "#]],
    );
    expect_answer(
        &m,
        Ask::Implementers("Lists".into()),
        expect![[r#"
        m.Lists <- m.List[int] {"T": "int"}
        m.Lists <- m.List[string]
    "#]],
    );
}

#[test]
fn a_constraint_settles_what_no_signature_does() {
    let m = program(
        "
        type Ints[S ~[]int] interface{ Items() S }
        type Bag[E any] struct{}; func (Bag[E]) Items() []E
        type File struct{}; func (*File) Open() {}
        type Pool[T any, P interface{ *T; Open() }] struct{}; func (Pool[T, P]) Get() T
        ",
    );
    expect_answer(
        &m,
        Ask::Implementers("Ints".into()),
        expect![[r#"
        m.Ints[[]int] <- m.Bag[int] {"E": "int", "S": "[]int"}
    "#]],
    );
    expect_answer(
        &m,
        Ask::Implementers("interface{ Get() File }".into()),
        expect![[r#"
        interface{Get() m.File} <- m.Pool[m.File, *m.File] {"P": "*m.File", "T": "m.File"}
    "#]],
    );
    expect_answer(&m, Ask::Implementers("interface{ Get() int }".into()), expect![""]);
}

#[test]
fn parameters_of_one_name_are_told_apart() {
    let m = program(
        "
        type Batcher[T any] interface{ Add([]T) }
        type Adder[T any] interface{ Add(T) }
        type Set[T any] struct{}; func (Set[T]) Add(T) {}
        ",
    );
    expect_answer(
        &m,
        Ask::Interfaces("Set".into()),
        expect![[r#"
        m.Adder[T] <- m.Set[T] {}
        m.Batcher[T] <- m.Set[[]T] {"m.Set.T": "[]T"}
    "#]],
    );
}

#[test]
fn a_signature_that_half_fits_binds_nothing() {
    let m = program(
        "
        type Cell[T any] interface { A(T, bool); B(T) }
        type Odd int; func (Odd) A(int, int) {}; func (Odd) B(string) {}
        ",
    );
    expect_answer(
        &m,
        Ask::Near("Cell".into()),
        expect![[r#"
        m.Cell[string] <- m.Odd {"T": "string"} [A wrong-signature]
    "#]],
    );
}
