//! Questions about a repository in which several modules have one path.

use expect_test::expect;

use super::builds::{diff_after, load, repository};
use super::*;

/// Two copies of an example, between modules with paths of their own.
const COPIES: &str = r#"m.go: package m | type I interface{ Post() } | func f(x any) { _ = x.(I) }
    a/go.mod: module example | go 1.26
    a/main.go: package main | type T struct{} | func (T) Post() {} | func f(x any) { _ = x.(interface{ Post() }); _ = struct{ T }{} }
    a/main_plan9.go: package main | type Wrap struct{ T }
    a/base/base.go: package base | type Base struct{} | type Mailer interface{ Mail() } | func (Base) Mail() {}
    a/outer/outer.go: package outer | import "example/base" | type Outer struct{ base.Base }
    a/leaf/leaf.go: package leaf | type Leaf int | func (Leaf) Send() {}
    b/go.mod: module example | go 1.26
    b/main.go: package main | type T struct{} | func (T) Post() {} | func f(x any) { _ = x.(interface{ Post() }); _ = struct{ T }{} }
    b/main_plan9.go: package main | type Wrap struct{ T }
    b/base/base.go: package base | type Base struct{} | type Mailer interface{ Send() } | func (Base) Send() {}
    z/go.mod: module zoo.com/z | go 1.26
    z/z.go: package z | type Sender interface{ Send() }
    z/z_netbsd.go: package z | type Carrier interface{ Send() }"#;

#[test]
fn each_has_its_own_rows() {
    let tree = repository(COPIES);
    let m = load(&tree, "", "");
    expect_answer(
        &m,
        implementers("m.I"),
        expect![[r#"
        m.I <- example.T in module=./a
        m.I <- example.T in module=./b
        m.I <- example.Wrap in module=./a,plan9
        m.I <- example.Wrap in module=./b,plan9
        m.I <- struct{example.T} in module=./a
        m.I <- struct{example.T} in module=./b
    "#]],
    );
    expect_answer(
        &load(&tree, "b", ""),
        implementers("m.I"),
        expect![[r#"
        m.I <- example.T in module=m
        m.I <- example.T in module=./a
        m.I <- example.Wrap in module=m,plan9
        m.I <- example.Wrap in module=./a,plan9
        m.I <- struct{example.T} in module=m
        m.I <- struct{example.T} in module=./a
    "#]],
    );
    let places = m.ask(implementers("m.I")).unwrap().items.into_iter().filter_map(|it| it.position);
    let files = Vec::from_iter(places.map(|it| it.path.display().to_string()));
    assert_eq!(files[..4], ["a/main.go", "b/main.go", "a/main_plan9.go", "b/main_plan9.go"]);
    let cases = m.ask(Cases { position: "m.go:3".into() }).unwrap().items;
    let of_t = cases.iter().filter(|it| &*it.ty == "example.T").map(|it| it.builds.join(" "));
    assert_eq!(Vec::from_iter(of_t), ["module=./a", "module=./b"]);
}

#[test]
fn an_operand_stays_in_its_module() {
    let tree = repository(COPIES);
    let m = load(&tree, "", "");
    for (dir, row) in [("a", "Base in module=./a"), ("b", "Base in module=./b")] {
        for operand in [format!("{dir}/base/base.go:3"), format!("./{dir}/base.Mailer")] {
            let rows = render(&m, implementers(&operand));
            let rows = Vec::from_iter(rows.lines().filter(|it| it.contains("<- example/base.")));
            assert_eq!(rows, [format!("example/base.Mailer <- example/base.{row}")], "{operand}");
        }
    }
    expect_answer(
        &m,
        interfaces("./a/base.Base"),
        expect![[r#"
        example/base.Mailer <- example/base.Base in module=./a
    "#]],
    );
    expect_answer(
        &m,
        interfaces("./b/base.Base.Send"),
        expect![[r#"
        example/base.Mailer <- example/base.Base in module=./b
        zoo.com/z.Carrier <- example/base.Base in module=zoo.com/z,netbsd
        zoo.com/z.Sender <- example/base.Base in module=zoo.com/z
    "#]],
    );
    expect_answer(
        &m,
        check("b/base/base.go:2", "Mailer"),
        expect![[r#"
        true in module=./b
    "#]],
    );
    expect_answer(
        &m,
        check("./a/base.Base", "./b/base.Mailer"),
        expect![[r#"
        ERR no build has both example/base.Base and example/base.Mailer
    "#]],
    );
    expect_answer(
        &m,
        implementers("Mailer"),
        expect![[r#"
        NOTYPE example/base.Mailer is ambiguous: it could be a/base/base.go:3:6, b/base/base.go:3:6
    "#]],
    );
    expect_answer(
        &load(&tree, "b", ""),
        check("Base", "Sender"),
        expect![[r#"
        true in module=zoo.com/z
    "#]],
    );
}

#[test]
fn a_type_gets_no_methods_from_the_other_module() {
    let m = load(&repository(COPIES), "", "");
    expect_answer(
        &m,
        implementers("Sender"),
        expect![[r#"
        zoo.com/z.Sender <- example/base.Base in module=./b
        zoo.com/z.Sender <- example/base.Mailer in module=./b
        zoo.com/z.Sender <- example/leaf.Leaf in module=./a
        zoo.com/z.Sender <- zoo.com/z.Carrier in module=zoo.com/z,netbsd
    "#]],
    );
    expect_answer(
        &m,
        check("Outer", "Sender"),
        expect![[r#"
        false in module=./a
        {"method":"Send","reason":"missing","position":"a/outer/outer.go:3:6","want":"Send()","want_position":"z/z.go:2:24"}
    "#]],
    );
    expect_answer(
        &m,
        check("Outer", "./b/base.Mailer"),
        expect![[r#"
        ERR no build has both example/base.Mailer and example/outer.Outer
    "#]],
    );
    assert!(!render(&m, check("Outer", "Carrier")).starts_with("true"));
}

#[test]
fn each_is_compared_with_its_own_past() {
    let losses = |path: &str, text: &str| {
        let lost = diff_after(&repository(COPIES), &[path], text).items.lost;
        let mut places = Vec::from_iter(
            lost.iter().map(|it| it.position.as_ref().unwrap().path.display().to_string()),
        );
        places.dedup();
        places.join(" ")
    };
    assert_eq!(losses("m.go", "package m\ntype I interface{ Post() }"), "");
    assert_eq!(losses("b/go.mod", "module other\ngo 1.26"), "");
    assert_eq!(losses("b/base/base.go", "package base\ntype Base struct{}"), "b/base/base.go");
    assert_eq!(losses("a/main.go", "package main\ntype T struct{}"), "a/main.go a/main_plan9.go");
}

#[test]
fn the_same_loss_in_two_is_two_rows() {
    let (paths, text) = (["a/main.go", "b/main.go"], "package main\ntype T struct{}");
    let lost = diff_after(&repository(COPIES), &paths, text).items.lost;
    let of_t = lost.iter().filter(|it| &*it.ty == "example.T");
    let places = of_t.map(|it| it.position.as_ref().unwrap().to_string());
    assert_eq!(Vec::from_iter(places), ["a/main.go:2:6", "b/main.go:2:6"]);
}

#[test]
fn modules_of_one_path_do_not_hide_each_other() {
    let tree = repository(
        "i.go: package m | type I interface{ Post() }
        one/go.mod: module example | go 1.26
        one/m.go: package main | type One int | func (One) Post() {}
        two/go.mod: module example | go 1.26
        two/m.go: package main | type Two int | func (Two) Post() {}",
    );
    for dir in ["", "one", "two"] {
        let rows = render(&load(&tree, dir, ""), implementers("m.I"));
        assert!(rows.contains("example.One") && rows.contains("example.Two"), "{dir}: {rows}");
    }
    let m = load(&tree, "", "");
    for (ours, theirs, row) in [("./one", "./two", "One"), ("./two", "./one", "Two")] {
        let only = Filter { only: vec![ours.into()], ..Filter::default() };
        let exclude = Filter { exclude: vec![theirs.into()], ..Filter::default() };
        for filter in [only, exclude] {
            let rows = render(&m, Query { filter, ..implementers("m.I").into() });
            assert_eq!(rows, format!("m.I <- example.{row} in module={ours}\n"));
        }
    }
}
