//! Generic types and interfaces in listings.

use expect_test::expect;

use super::*;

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
        implementers("Cell"),
        expect![[r#"
        m.Cell[V] <- *m.Box[V] {"T": "V"}
        m.Cell[bool] <- m.Half[bool] {"T": "bool", "V": "bool"}
        m.Cell[int] <- m.Ints {"T": "int"}
    "#]],
    );
    expect_answer(
        &m,
        implementers("Cell[int]"),
        expect![[r#"
            m.Cell[int] <- *m.Box[int] {"V": "int"}
            m.Cell[int] <- m.Ints
        "#]],
    );
    expect_answer(
        &m,
        implementers("interface{ Get() int; Put(string) }"),
        expect![[r#"
        interface{Get() int; Put(string)} <- m.Mixed
    "#]],
    );
    expect_answer(
        &m,
        interfaces("Ints"),
        expect![[r#"
        m.Cell[int] <- m.Ints {"T": "int"}
    "#]],
    );
    expect_answer(
        &m,
        interfaces("*Box"),
        expect![[r#"
        m.Cell[V] <- *m.Box[V] {"T": "V"}
    "#]],
    );
    expect_answer(&m, interfaces("Mixed"), expect![""]);
    expect_answer(
        &m,
        interfaces("*Box[string]"),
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
        implementers("Getter"),
        expect![[r#"
        m.Getter[K] <- m.Key[K] {"T": "K"}
        m.Getter[m.Name] <- m.Name {"T": "m.Name"}
    "#]],
    );
    expect_answer(
        &m,
        implementers("interface{ Get() int }"),
        expect![[r#"
        interface{Get() int} <- m.Count
        interface{Get() int} <- m.Key[int] {"K": "int"}
        interface{Get() int} <- m.Num[int] {"N": "int"}
    "#]],
    );
    expect_answer(
        &m,
        implementers("interface{ Get() []int }"),
        expect![[r#"
        interface{Get() []int} <- m.List[[]int, int] {"E": "int", "S": "[]int"}
    "#]],
    );
    expect_answer(&m, implementers("interface{ Get() []func() }"), expect![""]);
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
        implementers("error"),
        expect![[r#"
        error <- m.Pair[K, V] {}
    "#]],
    );
    expect_answer(
        &m,
        implementers("interface{ Key() int }"),
        expect![[r#"
        interface{Key() int} <- m.Pair[int, V] {"K": "int"}
    "#]],
    );
    expect_answer(
        &m,
        implementers("Lesser"),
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
        implementers("Text"),
        expect![[r#"
        m.Text <- m.Name
        m.Text <- []byte
        m.Text <- string
    "#]],
    );
    expect_answer(
        &m,
        implementers("Setter"),
        expect![[r#"
        m.Setter[m.Name] <- *m.Name {"T": "m.Name"}
    "#]],
    );
    expect_answer(
        &m,
        implementers("Slice"),
        expect![[r#"
        m.Slice[uint8] <- m.Blob {"E": "uint8"}
    "#]],
    );
    expect_answer(&m, interfaces("Name"), expect![""]);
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
        implementers("Files"),
        expect![[r#"
        m.Files <- *m.File
    "#]],
    );
    expect_answer(
        &m,
        implementers("Lists"),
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
        implementers("Ints"),
        expect![[r#"
        m.Ints[[]int] <- m.Bag[int] {"E": "int", "S": "[]int"}
    "#]],
    );
    expect_answer(
        &m,
        implementers("interface{ Get() File }"),
        expect![[r#"
        interface{Get() m.File} <- m.Pool[m.File, *m.File] {"P": "*m.File", "T": "m.File"}
    "#]],
    );
    expect_answer(&m, implementers("interface{ Get() int }"), expect![""]);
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
        interfaces("Set"),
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
        near("Cell"),
        expect![[r#"
        m.Cell[string] <- m.Odd {"T": "string"} [A wrong-signature]
    "#]],
    );
}

/// The rows for `I[params] interface{ Val() T }` and a type `G[params]` with `Val() U`.
fn meeting(declarations: &str, interface_params: &str, type_params: &str) -> String {
    let m = program(&format!(
        "
        {declarations}
        type I[{interface_params}] interface{{ Val() T }}
        type G[U {type_params}] struct{{}}; func (G[U]) Val() U
        "
    ));
    render(&m, implementers("I"))
}

/// For each two constraints, the argument that the row shows if some type meets both.
#[track_caller]
fn assert_common_argument(declarations: &str, cases: &[(&str, &str, Option<&str>)]) {
    for &(ours, theirs, expected) in cases {
        for (a, b) in [(ours, theirs), (theirs, ours)] {
            let [a, b] = [(a, "T"), (b, "U")]
                .map(|(it, name)| format!("interface{{ {} }}", it.replace('@', name)));
            let rows = meeting(declarations, &format!("T {a}"), &b);
            let shown = rows.split_once(" {\"").map_or(&*rows, |(pair, _)| pair);
            let expected = expected.map(|it| format!("m.I[{it}] <- m.G[{it}]"));
            assert_eq!(shown, expected.unwrap_or_default(), "{a} and {b}");
        }
    }
}

#[test]
fn a_parameter_may_occur_only_in_anothers_constraint() {
    let m = program(
        "
        type Sorter[S ~[]E, E any] interface{ Sort(S) }
        type Quick[L ~[]X, X comparable] struct{}; func (Quick[L, X]) Sort(L) {}
        type Keyed[M ~map[K]K, K comparable] struct{}; func (Keyed[M, K]) Sort(M) {}
        type Names []string; func (Names) Sort(Names) {}
        ",
    );
    expect_answer(
        &m,
        implementers("Sorter"),
        expect![[r#"
        m.Sorter[m.Names, string] <- m.Names {"E": "string", "S": "m.Names"}
        m.Sorter[L, X] <- m.Quick[L, X] {"E": "X", "S": "L"}
    "#]],
    );
    expect_answer(
        &m,
        interfaces("Quick"),
        expect![[r#"
        m.Sorter[L, X] <- m.Quick[L, X] {"E": "X", "S": "L"}
    "#]],
    );
}

#[test]
fn terms_of_both_sides_must_meet() {
    assert_common_argument(
        "type Name string",
        &[
            ("~int", "~string", None),
            ("~int | ~string", "~string | ~bool", Some("U")),
            ("int | string", "string | bool", Some("string")),
            ("~string", "Name | int", Some("m.Name")),
            ("string", "Name", None),
            ("int; string", "", None),
        ],
    );
}

#[test]
fn methods_of_both_sides_must_agree() {
    assert_common_argument(
        "type Name string; func (Name) Text() string",
        &[
            ("Text() string", "Size() int", Some("U")),
            ("Text() string", "Text() []byte", None),
            ("Text() string", "int | float64", None),
            ("Text() string", "~int | ~float64", Some("U")),
            ("Text() string", "int | Name", Some("m.Name")),
            ("Less(@) bool", "Less(@) bool; ~int", Some("U")),
            ("Less(@) bool", "Less(int) bool", None),
            ("Less(@) bool", "Less([]@) bool", None),
        ],
    );
}

#[test]
fn some_terms_cannot_gain_methods() {
    assert_common_argument(
        r#"import "unsafe"; type File struct{}; func (*File) Open() {}"#,
        &[
            ("Open()", "~*File", Some("*m.File")),
            ("Close()", "~*File", None),
            ("Open()", "~unsafe.Pointer", None),
            ("Open()", "~struct{ Open int }", None),
            ("Open()", "~struct{ Size int }", Some("U")),
        ],
    );
}

#[test]
fn an_argument_is_a_finite_type() {
    assert_common_argument(
        "",
        &[
            ("~[]@", "", Some("U")),
            ("[]@", "", None),
            ("~[1]@", "", None),
            ("~struct{ next @ }", "", None),
            ("~struct{ next *@ }", "comparable", Some("U")),
        ],
    );
}

#[test]
fn comparable_is_strict_only_beside_terms() {
    assert_common_argument(
        "",
        &[
            ("comparable", "~[]int | ~func()", None),
            ("comparable", "[]int | string", Some("string")),
            ("comparable", "~[1]any", Some("U")),
            ("", "comparable; ~[1]any", None),
        ],
    );
}

#[test]
fn a_generic_type_is_comparable_if_some_instance_is() {
    let m = program(
        "
        type Key interface{ comparable; Hash() int }
        type Cell[T any] struct{ v T }; func (Cell[T]) Hash() int
        type List[S ~[]int] struct{ v [1]S }; func (List[S]) Hash() int
        ",
    );
    expect_answer(
        &m,
        implementers("Key"),
        expect![[r#"
        m.Key <- m.Cell[T] {}
        m.Key <- *m.List[S] {}
    "#]],
    );
}

#[test]
fn a_pointer_constraint_asks_for_methods_of_what_it_points_to() {
    let m = program(
        "
        type Maker[T any, P interface{ *T; Reset() }] interface{ Make() T }
        type Any[V any] struct{}; func (Any[V]) Make() V
        type Number[V ~int] struct{}; func (Number[V]) Make() V
        type Exact[V int] struct{}; func (Exact[V]) Make() V
        type Indirect[V ~*int] struct{}; func (Indirect[V]) Make() V
        type Clash[V interface{ Reset() error }] struct{}; func (Clash[V]) Make() V
        ",
    );
    expect_answer(
        &m,
        implementers("Maker"),
        expect![[r#"
        m.Maker[V, *V] <- m.Any[V] {"P": "*V", "T": "V"}
        m.Maker[V, *V] <- m.Number[V] {"P": "*V", "T": "V"}
    "#]],
    );
}

#[test]
fn a_term_is_given_up_when_it_leads_nowhere() {
    let m = program(
        "
        type Text[E ~string] interface{ ~[]E | ~map[E]int | ~map[int]E }
        type Table[K ~int, V any] map[K]V
        type Holder[S ~[]E | ~[1]E, E ~[]F | ~*F, F any] interface{ Hold(S) }
        type Set[K comparable] struct{}; func (Set[K]) Hold(K) {}
        ",
    );
    expect_answer(
        &m,
        implementers("Text"),
        expect![[r#"
        m.Text[V] <- m.Table[int, V] {"E": "V", "K": "int"}
    "#]],
    );
    expect_answer(
        &m,
        implementers("Holder"),
        expect![[r#"
        m.Holder[K, E, F] <- m.Set[K] {"S": "K"}
    "#]],
    );
}

#[test]
fn a_type_declares_the_unexported_methods_of_one_package() {
    let m = files(&[
        ("a/a.go", "package a; type Sealed interface{ seal() }"),
        (
            "m/m.go",
            r#"package m; import "a"
            type I[T a.Sealed] interface{ Val() T }
            type Free[U interface{ own() }] struct{}; func (Free[U]) Val() U
            type Int[U interface{ ~int; own() }] struct{}; func (Int[U]) Val() U
            type Text[U ~string] struct{}; func (Text[U]) Val() U"#,
        ),
    ]);
    expect_answer(
        &m,
        implementers("I"),
        expect![[r#"
        m.I[U] <- m.Free[U] {"T": "U"}
        m.I[U] <- m.Text[U] {"T": "U"}
    "#]],
    );
}

#[test]
fn an_opaque_type_that_decides_a_row_makes_the_listing_incomplete() {
    let rows = |params| meeting(r#"import "gone""#, "T int", params);
    assert!(rows("any").starts_with("m.I[int] <- m.G[int]"));
    assert!(rows("gone.Number | int").starts_with("m.I[int] <- m.G[int]"));
    assert!(rows("gone.Number").starts_with("incomplete: "));
    let in_c = meeting(r#"import "C""#, "T interface{ *C.handle }", "interface{ *C.int }");
    assert!(in_c.starts_with("incomplete: only the C compiler"), "{in_c}");
}

/// Each of `count` parameters picks one of `count - 1` slots, and no two may pick the same.
fn pigeonholes(count: usize) -> String {
    let slots = |with: &dyn Fn(usize) -> String| (1..count).map(with).collect::<Vec<_>>();
    let pigeons = (0..count).map(|pigeon| {
        let terms = slots(&|slot| format!("[{pigeon}]S{slot}")).join(" | ");
        format!("P{pigeon} interface{{ [{pigeon}][{pigeon}]int; {terms} }}")
    });
    let params = [slots(&|slot| format!("S{slot} any")), pigeons.collect()].concat().join(", ");
    meeting("", &format!("T any, {params}"), "any")
}

#[test]
fn a_search_past_its_limit_makes_the_listing_incomplete() {
    assert_eq!(pigeonholes(4), "");
    let undecided = pigeonholes(12);
    assert!(undecided.starts_with("incomplete: type arguments for m.I[T, S1, "), "{undecided}");
}

#[test]
fn many_unions_stay_within_the_limit() {
    let ordered = "type Ordered interface{ ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | \
        ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr | ~float32 | ~float64 | ~string }";
    let params = (0..16).map(|at| format!("P{at}, ")).collect::<String>() + "T Ordered";
    assert!(meeting(ordered, &params, "Ordered").starts_with("m.I[P0, "));
    assert_eq!(meeting(ordered, &params, "~bool | ~[]int"), "");
}
