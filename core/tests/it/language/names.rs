//! The names and type expressions that clients send.

use expect_test::expect;

use itab_core::source::{BodyError, NameError, Program};
use itab_core::types::Types;

use super::transcript::{check, load};

#[test]
fn full_quoted_and_short_names() {
    check(
        "
            package p
            -- net/http/h.go --
            package http
            type Handler interface{ Serve() }
            type conn struct{}
            -- gopkg.in/yaml.v3/y.go --
            package yaml
            type Node struct{}
        ",
        expect![[r#"
            net/http.Handler => net/http.Handler
            "net/http".Handler => net/http.Handler
            http.Handler => net/http.Handler
            Handler => net/http.Handler
            *conn => *net/http.conn
            map[string][]*yaml.Node => map[string][]*gopkg.in/yaml.v3.Node
            func(gopkg.in/yaml.v3.Node, ...Handler) => func(gopkg.in/yaml.v3.Node, ...net/http.Handler)
            unsafe.Pointer => unsafe.Pointer
            "http".Handler => error: no type named http.Handler
            []net/http.Missing => error: no type named net/http.Missing
        "#]],
    );
}

#[test]
fn a_short_name_must_fit_one_type() {
    check(
        r#"
            package p
            import "text/template"
            type Shared = template.Shared
            type Box[T any] = template.Box[T]
            type error struct{}
            -- text/template/t.go --
            package template
            type Template struct{}
            type Shared struct{}
            type Box[T any] struct{}
            -- html/template/t.go --
            package template
            type Template struct{}
            type HTML string
            -- x/p/p.go --
            package p
            type Shared int8
            type Only int8
            -- y/y.go --
            package y
            import "text/template"
            type Box[T any] = template.Box[T]
            type Template = template.Template
        "#,
        expect![[r#"
            template.Template => error: template.Template is ambiguous: it could be html/template.Template, text/template.Template
            template.HTML => html/template.HTML
            Shared => error: Shared is ambiguous: it could be p.Shared, text/template.Shared, x/p.Shared
            Box[int] => text/template.Box[int]
            p.Shared => text/template.Shared
            p.Only => x/p.Only
            error => error
        "#]],
    );
}

#[test]
fn an_expression_must_be_a_valid_type() {
    check(
        "
            package p
            type Number interface{ ~int }
            type ID int
            type Pointer *int
            type Box[T any] struct{}
            const N = 1
        ",
        expect![[r#"
            map[[]int]int => error: invalid map key type []int
            []p.Number => error: only a type parameter can have the constraint p.Number
            func(...comparable) => error: only a type parameter can have the constraint comparable
            p.Box[p.Number] => error: only a type parameter can have the constraint p.Number
            p.Box => p.Box
            *p.Box => error: the generic type p.Box needs type arguments
            p.ID[int] => error: wrong number of type arguments for p.ID: have 1, want 0
            struct{ *error } => error: cannot embed a pointer to the interface error
            struct{ p.Pointer } => error: cannot embed the pointer type p.Pointer
            struct{ A, A int } => error: duplicate field A
            interface{ M(); M() } => error: duplicate or blank method M
            interface{ error; Error() } => error: duplicate method Error
            interface{ ~p.ID } => error: ~ needs an underlying type, not p.ID
            interface{ ~int | p.ID } => error: the terms of a union overlap at p.ID
            interface{ int | error } => error: cannot use error in a union
            interface{ int | comparable } => error: cannot use comparable in a union
            p.N => error: no type named p.N
            len => error: len is not a type
        "#]],
    );
}

#[test]
fn what_is_spelled_resolves_back() {
    let loaded = load(
        "package p
        -- 9x.io/a-b_c~/v2/m.go --
        package m; type G[A, B any] int; type é int",
    );
    for text in [
        "m.G",
        "m.G[m.é, m.G[byte, []byte]]",
        "m.G[func(...byte) (func(), error), chan (<-chan unsafe.Pointer)]",
        "m.G[chan<- chan int, <-chan <-chan func() func()]",
        "m.G[interface{ M(); m(any) }, struct{ *m.é; m.G[int, int]; x, _ int }]",
        r#"m.G[int, struct{ A int "a\"\\\x00\a\u200b'é\xff\U0010ffff" }]"#,
        "m.G[struct{ rune; byte; any }, int]",
    ] {
        let ty = loaded.resolve(text).unwrap();
        let spelled = loaded.types.spell(ty);
        assert_eq!(loaded.resolve(&spelled), Ok(ty), "{spelled}");
    }
}

#[test]
fn near_names_are_suggested() {
    let loaded = load(
        "package p; type Handlers int
        -- net/http/h.go --
        package http; type Handler int; type Request int
        -- io/io.go --
        package io; type Reader int; type Writer int",
    );
    let suggest = |name| loaded.program.suggest(&loaded.types, name);
    assert_eq!(suggest("io.Raeder"), ["io.Reader"]);
    assert_eq!(suggest("io.writer"), ["io.Writer"]);
    assert_eq!(suggest("net/htp.Handler"), ["net/http.Handler"]);
    assert_eq!(suggest("http.Reader"), ["io.Reader"]);
    assert_eq!(suggest("Requests"), ["net/http.Request"]);
    assert_eq!(suggest("eror"), ["error"]);
    assert_eq!(suggest("io.Nothing"), [""; 0]);
}

#[test]
fn an_unknown_name_takes_no_memory() {
    let loaded = load("package p; type T int");
    let before = loaded.types.bytes();
    assert!(loaded.resolve("p.Missing").is_err() && loaded.resolve("Missing").is_err());
    assert_eq!(loaded.types.bytes(), before);
}

#[test]
fn threads_and_fresh_layers_agree_on_names() {
    let loaded = load("package p; type G[T any] int; var v [3]G[bool]; const N = len(v)");
    let text = "map[G[int]][p.N]struct{ A G[string] }";
    let ids = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| loaded.resolve(text))).map(|it| it.join().unwrap().unwrap())
    });
    assert_eq!(ids, [ids[0]; 4]);
    let fresh = Types::new(loaded.program.declarations().clone());
    let again = loaded.program.resolve(&fresh, text).unwrap();
    assert_eq!(fresh.spell(again), "map[p.G[int]][3]struct{A p.G[string]}");
}

#[test]
fn c_types_are_named_by_the_package_that_mentions_them() {
    check(
        r#"package p
        import "C"
        type T int
        func (T) M(C.int, C.size_t) {}
        -- q/q.go --
        package q
        import "C"
        type Int = C.int"#,
        expect![[r#"
            p.T : interface{ M(p.C.int, C.size_t) } => yes
            q.Int == q.C.int => yes
            q.Int == p.C.int => no
            C.int => error: C.int is ambiguous: it could be p.C.int, q.C.int
            q.C.size_t => error: no type named q.C.size_t
        "#]],
    );
}

#[test]
fn a_common_name_lists_dozens_of_candidates() {
    let packages = (0..60).map(|n| format!("-- q{n:02}/q.go --\npackage q\ntype T int\n"));
    let answer =
        super::transcript::load(&format!("package p\n{}", String::from_iter(packages))).answer("T");
    assert!(answer.ends_with("q48.T, q49.T or 10 more"), "{answer}");
}

#[test]
fn the_types_of_another_program_are_refused() {
    let [ours, theirs] =
        [(); 2].map(|()| Program::from_sources(&[("m/m.go", "package m; type T int")]));
    let types = Types::new(theirs.declarations().clone());
    assert!(theirs.resolve(&types, "m.T").is_ok());
    assert!(matches!(ours.resolve(&types, "m.T"), Err(NameError::Invalid(_))));
    assert_eq!(ours.bodies(&types).err(), Some(BodyError::ForeignTypes));
}
