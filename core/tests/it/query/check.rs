//! Every reason for a no.

use expect_test::expect;

use super::{check, expect_answer, files, program};

#[test]
fn every_offending_method_is_listed() {
    let m = program(
        "
        type I interface { A(); B(); C(int); D(); E(); FOO(); Ok() }
        type L struct{}; func (L) D() {}
        type R struct{}; func (R) D() {}
        type T struct { L; R; E func() }
        func (*T) B() {}
        func (T) C(string) error
        func (T) Foo() {}
        func (T) Ok() {}
        ",
    );
    expect_answer(
        &m,
        check("T", "I"),
        expect![[r#"
        false
        {"method":"A","reason":"missing","position":"m/m.go:5:14","want":"A()","want_position":"m/m.go:2:28"}
        {"method":"B","reason":"pointer-receiver","position":"m/m.go:6:19","have":"B()","want":"B()","want_position":"m/m.go:2:33","fix":"*m.T has B"}
        {"method":"C","reason":"wrong-signature","position":"m/m.go:7:18","have":"C(string) error","want":"C(int)","want_position":"m/m.go:2:38"}
        {"method":"D","reason":"ambiguous","position":"m/m.go:3:35","want":"D()","want_position":"m/m.go:2:46","via":["L.D","R.D"],"fix":"declare D on m.T to choose one"}
        {"method":"E","reason":"field","position":"m/m.go:5:31","have":"E func()","want":"E()","want_position":"m/m.go:2:51"}
        {"method":"FOO","reason":"wrong-case","position":"m/m.go:8:18","have":"Foo()","want":"FOO()","want_position":"m/m.go:2:56","fix":"rename Foo to FOO"}
    "#]],
    );
}

#[test]
fn the_pointer_is_offered_only_if_it_implements() {
    let m = program(
        "
        type Inner struct{}; func (*Inner) Close() error
        type Mid struct{ Inner }
        type Outer struct{ Mid }
        ",
    );
    expect_answer(
        &m,
        check("Outer", "interface{ Close() error }"),
        expect![[r#"
        false
        {"method":"Close","reason":"pointer-receiver","position":"m/m.go:2:44","have":"Close() error","want":"Close() error","via":["Mid.Inner.Close"],"fix":"*m.Outer implements it"}
    "#]],
    );
    expect_answer(
        &m,
        check("Outer", "interface{ Close() }"),
        expect![[r#"
        false
        {"method":"Close","reason":"pointer-receiver","position":"m/m.go:2:44","have":"Close() error","want":"Close()","via":["Mid.Inner.Close"]}
    "#]],
    );
    expect_answer(
        &m,
        check("*Outer", "interface{ Close() error }"),
        expect![[r#"
        true
    "#]],
    );
}

#[test]
fn a_diamond_shows_both_ways() {
    let m = program(
        "
        type Base struct{}; func (Base) M() {}
        type Mid struct{ Base }
        type L struct{ Mid }; type R struct{ Mid }
        type T struct { L; R }
        ",
    );
    expect_answer(
        &m,
        check("T", "interface{ M() }"),
        expect![[r#"
        false
        {"method":"M","reason":"ambiguous","position":"m/m.go:2:41","want":"M()","via":["L.Mid.Base.M","R.Mid.Base.M"],"fix":"declare M on m.T to choose one"}
    "#]],
    );
}

#[test]
fn wrong_case_follows_the_compilers_precedence() {
    let m = program(
        "
        type Sig struct{}; func (Sig) CLOSE(int) {}
        type Ptr struct{}; func (*Ptr) CLOSE() {}
        type Greek struct{}; func (Greek) ΩMEGA() {}
        ",
    );
    expect_answer(
        &m,
        check("Sig", "interface{ Close() }"),
        expect![[r#"
        false
        {"method":"Close","reason":"wrong-case","position":"m/m.go:2:39","have":"CLOSE(int)","want":"Close()"}
    "#]],
    );
    expect_answer(
        &m,
        check("Ptr", "interface{ Close() }"),
        expect![[r#"
        false
        {"method":"Close","reason":"missing","position":"m/m.go:3:40","have":"CLOSE()","want":"Close()","fix":"only *m.Ptr has CLOSE, in another letter case"}
    "#]],
    );
    expect_answer(
        &m,
        check("Greek", "interface{ Ωmega() }"),
        expect![[r#"
        false
        {"method":"Ωmega","reason":"wrong-case","position":"m/m.go:4:43","have":"ΩMEGA()","want":"Ωmega()","fix":"rename ΩMEGA to Ωmega"}
    "#]],
    );
}

#[test]
fn types_that_print_alike_are_told_apart() {
    let m = files(&[
        ("a/a.go", "package a; type I interface { Keep(struct{ x int }); seal() }"),
        ("b/b.go", "package b; type T int; func (T) Keep(struct{ x int }) {}; func (T) seal() {}"),
    ]);
    expect_answer(
        &m,
        check("b.T", "a.I"),
        expect![[r#"
        false
        {"method":"Keep","reason":"wrong-signature","position":"b/b.go:1:33","have":"Keep(struct{x int /* package b */})","want":"Keep(struct{x int /* package a */})","want_position":"a/a.go:1:31"}
        {"method":"seal","reason":"unexported","position":"b/b.go:1:68","have":"seal() /* package b */","want":"seal() /* package a */","want_position":"a/a.go:1:54","fix":"only a can declare this seal: embed a.I"}
    "#]],
    );
}

#[test]
fn whole_type_problems_name_no_method() {
    let m = program(
        "
        type I interface{ M() }
        type Exact interface{ int | string }
        type N int
        ",
    );
    expect_answer(
        &m,
        check("*I", "I"),
        expect![[r#"
        false
        {"reason":"pointer-to-interface","position":"m/m.go:2:14","have":"*m.I","want":"m.I","want_position":"m/m.go:2:14","fix":"m.I implements it, without the pointer"}
    "#]],
    );
    expect_answer(
        &m,
        check("N", "Exact"),
        expect![[r#"
        false
        {"reason":"not-in-type-set","position":"m/m.go:4:14","have":"m.N","want":"int | string","want_position":"m/m.go:3:14","fix":"the term ~int would allow it"}
    "#]],
    );
    expect_answer(
        &m,
        check("[]int", "comparable"),
        expect![[r#"
        false
        {"reason":"not-in-type-set","have":"[]int","want":"comparable"}
    "#]],
    );
}

#[test]
fn an_unreadable_part_is_unknown_only_where_it_matters() {
    let m = files(&[(
        "m/m.go",
        "package m; import `gone`; type T struct{ gone.Base }; func (T) Own() {}",
    )]);
    expect_answer(
        &m,
        check("T", "interface{ Own() }"),
        expect![[r#"
        true
    "#]],
    );
    expect_answer(
        &m,
        check("T", "interface{ Other() }"),
        expect![[r#"
        null
        m/m.go:1:19: cannot find package gone
    "#]],
    );
    expect_answer(
        &m,
        check("T", "interface{ Other(); Own(int) }"),
        expect![[r#"
        false
        {"method":"Own","reason":"wrong-signature","position":"m/m.go:1:64","have":"Own()","want":"Own(int)"}
    "#]],
    );
}

#[test]
fn mistaken_arguments_are_explained() {
    let m = program(
        "
        type Reader interface{ Read() }
        type ReadCloser interface{ Reader; Close() }
        type Buffer struct{}
        type List[T any] struct{}
        ",
    );
    expect_answer(
        &m,
        check("Reader", "Buffer"),
        expect![[r#"
        ERR m.Buffer is not an interface; the arguments seem to be swapped: the type comes first, then the interface
    "#]],
    );
    expect_answer(
        &m,
        check("Reader", "ReadCloser"),
        expect![[r#"
        false
        {"method":"Close","reason":"missing","position":"m/m.go:2:14","want":"Close()","want_position":"m/m.go:3:44"}
        m.ReadCloser implements m.Reader; are they swapped?
    "#]],
    );
    expect_answer(
        &m,
        check("Bufer", "Reader"),
        expect![[r#"
        NOTYPE no type named Bufer; did you mean m.Buffer?
    "#]],
    );
    expect_answer(
        &m,
        check("List", "Reader"),
        expect![[r#"
        ERR m.List[T] is generic: give it type arguments
    "#]],
    );
}

#[test]
fn a_name_that_cannot_be_known_gives_no_verdict_and_no_error() {
    let m = program("; import \"gone\"; type Lost = gone.T");
    expect_answer(
        &m,
        check("m.Lost", "error"),
        expect![[r#"
        null
        m.Lost cannot be known: m/m.go:1:19: cannot find package gone
    "#]],
    );
    expect_answer(
        &m,
        check("m.Lost", "Q"),
        expect![[r#"
        NOTYPE no type named Q
    "#]],
    );
}

#[test]
fn a_method_that_is_not_inherited_names_the_type_that_has_it() {
    let m = program(
        "
        type File struct{}; func (*File) Close() {}
        type Mine File
        type Handle *File
        type Other int
        ",
    );
    let fix = |ty| {
        let mut answer = m.ask(check(ty, "interface{ Close() }")).unwrap();
        answer.problems.remove(0).fix.map(|fix| fix.to_string())
    };
    for ty in ["Mine", "*Mine"] {
        assert_eq!(
            fix(ty).unwrap(),
            "a defined type inherits no methods: embed m.File to get Close"
        );
    }
    for ty in ["Handle", "**File"] {
        assert_eq!(fix(ty).unwrap(), "use *m.File: no other pointer has its Close");
    }
    assert_eq!(fix("Other"), None);
}

#[test]
fn an_unexported_method_of_another_package_names_the_type_to_embed() {
    let pb = "package pb
        type Server interface{ Get(); mustEmbed() }
        type UnsafeServer interface{ mustEmbed() }
        type UnimplementedServer struct{}
        func (UnimplementedServer) Get() {}; func (UnimplementedServer) mustEmbed() {}
        type Real struct{ UnimplementedServer; n int }
        type Node interface{ Pos(); node() }
        type Ident struct{ n int }; func (*Ident) Pos() {}; func (*Ident) node() {}
        type Plugin interface{ Run(); state() }
        type Base struct{ n int }; func (*Base) state() {}
        type hidden interface{ seal() }
        type Own struct{}";
    let app =
        "package app; type T struct{}; func (T) Get() {}; func (T) Pos() {}; func (T) Run() {}
        type Loud struct{ T }; func (Loud) MustEmbed() {}
        type I interface{ Get() }";
    let m = files(&[("pb/pb.go", pb), ("app/app.go", app)]);
    let fix = |ty, interface| {
        let mut answer = m.ask(check(ty, interface)).unwrap();
        answer.problems.pop().unwrap().fix.map(|fix| fix.to_string())
    };
    assert_eq!(
        fix("app.T", "pb.Server").unwrap(),
        "only pb can declare this mustEmbed: embed pb.UnimplementedServer"
    );
    for (ty, interface, embed) in [
        ("app.Loud", "pb.Server", "embed pb.UnimplementedServer"),
        ("app.I", "pb.Server", "embed pb.Server"),
        ("app.T", "pb.Node", "embed pb.Node"),
        ("app.T", "pb.Plugin", "embed *pb.Base"),
        ("*app.T", "pb.Plugin", "embed pb.Base"),
        ("app.T", "pb.hidden", "embed one of its types"),
    ] {
        let fix = fix(ty, interface).unwrap();
        assert!(fix.ends_with(embed), "{ty} as {interface}: {fix}");
    }
    assert_eq!(fix("pb.Own", "pb.Server"), None);
}
