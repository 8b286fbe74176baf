//! When two types are the same type.

use expect_test::expect;

use super::transcript::check;

#[test]
fn signatures_ignore_names_but_not_variadics() {
    check(
        "
            package p
            type F = func(a, b int, rest ...string) (n int, err error)
        ",
        expect![[r#"
            p.F == func(int, int, ...string) (int, error) => yes
            p.F == func(int, int, []string) (int, error) => no
            func(int) int == func(int, int) => no
            func() (int) == func() int => yes
        "#]],
    );
}

#[test]
fn channels_differ_by_direction() {
    check(
        "
            package p
            type Nested = chan<- chan int
            type Receives = chan (<-chan int)
        ",
        expect![[r#"
            chan int == <-chan int => no
            chan<- int == <-chan int => no
            p.Nested == chan<- (chan int) => yes
            p.Nested == p.Receives => no
            p.Receives => chan (<-chan int)
        "#]],
    );
}

#[test]
fn tags_count_by_value() {
    check(
        r#"
            package p
            type Raw = struct{ A int `json:"a"` }
            type Escaped = struct{ A int "json:\"\x61\"" }
            type Empty = struct{ A int "" }
            type Binary = struct{ A int "\xff" }
        "#,
        expect![[r#"
            p.Raw == p.Escaped => yes
            p.Raw == p.Empty => no
            p.Empty == struct{ A int } => yes
            p.Binary == struct{ A int "\377" } => yes
            p.Binary == struct{ A int "\xfe" } => no
            p.Binary == struct{ A int "\u00ff" } => no
        "#]],
    );
}

#[test]
fn fields_count_by_name_order_package_and_embedding() {
    check(
        "
            package p
            type T int
            type Other = T
            type Lower = struct{ a int }
            type Blank = struct{ _ int }
            type Embedded = struct{ T }
            type Renamed = struct{ Other }
            -- q/q.go --
            package q
            type Lower = struct{ a int }
            type Blank = struct{ _ int }
        ",
        expect![[r#"
            struct{ A, B int } == struct{ A int; B int } => yes
            struct{ A, B int } == struct{ B, A int } => no
            p.Lower == q.Lower => no
            p.Blank == q.Blank => no
            p.Embedded == struct{ T p.T } => no
            p.Embedded == p.Renamed => no
            p.Embedded == struct{ p.T } => yes
            p.Renamed => struct{Other = p.T}
            p.Renamed == struct{Other = p.T} => yes
        "#]],
    );
}

#[test]
fn interfaces_count_by_method_set() {
    check(
        "
            package p
            type Closer interface{ Close() }
        ",
        expect![[r#"
            interface{ A(); Close() } == interface{ p.Closer; A() } => yes
            interface{ Close() } == p.Closer => no
            interface{ any } == interface{} => yes
            error == interface{ Error() string } => no
        "#]],
    );
}

#[test]
fn byte_and_rune_are_other_names_and_nothing_else_is() {
    check(
        "
            package p
        ",
        expect![[r#"
            []byte == []uint8 => yes
            rune == int32 => yes
            int == int64 => no
            uintptr == uint64 => no
            [2]int == [3]int => no
            map[int]string == map[string]int => no
        "#]],
    );
}
