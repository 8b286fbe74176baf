//! Constraints: type terms and `comparable`.

use expect_test::expect;

use super::transcript::check;

#[test]
fn terms_match_exactly_or_by_underlying_type() {
    check(
        "
            package p
            type Number interface{ Integer | float64 }
            type Integer interface{ ~int | ~uint }
            type ID int
            type Ratio float64
            type Bytes interface{ ~[]byte }
            type Blob []uint8
        ",
        expect![[r#"
            p.ID : p.Number => yes
            float64 : p.Number => yes
            p.Ratio : p.Number => no
            *p.ID : p.Number => no
            p.Blob : p.Bytes => yes
            string : interface{ int | any } => yes
            error : p.Number => no
        "#]],
    );
}

#[test]
fn lines_intersect_and_methods_still_count() {
    check(
        r#"
            package p
            type Small interface{ ~int | ~string; ~int | ~bool }
            type Named interface{ ~int; String() string }
            type Empty interface{ int; string }
            type ID int
            func (ID) String() string { return "" }
            type Text string
            func (Text) String() string { return "" }
        "#,
        expect![[r#"
            int : p.Small => yes
            string : p.Small => no
            p.ID : p.Named => yes
            int : p.Named => no String
            p.Text : p.Named => no
            int : p.Empty => no
            p.Small : interface{ ~int } => yes
            p.Small : interface{ int } => no
            p.Empty : p.Small => yes
        "#]],
    );
}

#[test]
fn comparable_admits_what_may_panic() {
    check(
        "
            package p
            type Holds struct{ V any }
            type Slices struct{ _ []int }
            type Strict interface{ comparable; ~int | Holds }
            type Keyed interface{ comparable; error }
        ",
        expect![[r#"
            p.Holds : comparable => yes
            any : comparable => yes
            p.Slices : comparable => no
            *p.Slices : comparable => yes
            [0]func() : comparable => no
            map[int]int : comparable => no
            chan []int : comparable => yes
            error : p.Keyed => yes
            int : p.Strict => yes
            p.Holds : p.Strict => no
        "#]],
    );
}

#[test]
fn terms_may_mention_type_parameters() {
    check(
        "
            package p
            type SliceOf[E any] interface{ ~[]E }
            type Sorted[S ~[]E, E int | string] struct{}
            type Names []string
        ",
        expect![[r#"
            p.Names : p.SliceOf[string] => yes
            p.Names : p.SliceOf[int] => no
            p.Sorted[p.Names, string] => p.Sorted[p.Names, string]
            p.Sorted[p.Names, int] => error: p.Names does not satisfy interface{~[]int}
            p.Sorted[[]bool, bool] => error: bool does not satisfy interface{int | string}
        "#]],
    );
}
