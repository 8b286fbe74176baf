//! Which sites `assertions` lists.

use itab_core::query::{Assertions, Filter, Query};
use itab_core::workspace::Workspace;

use super::files;
use crate::loading::tree::{Tree, World};

#[test]
fn a_type_or_a_pattern_chooses_among_the_sites() {
    let snapshot = files(&[
        ("a/a.go", "package a; type G[T any] int; func F(x any) { _, _ = x.(*G[int]), x.(error) }"),
        (
            "b/b.go",
            "package b; func F() { switch f().(type) { case nil, error, interface{ m() }: } }",
        ),
    ]);
    let rows = |target: Option<&str>, only: &[&str]| {
        let filter =
            Filter { only: only.iter().map(|&it| it.into()).collect(), ..Filter::default() };
        let query = Query { filter, ..Assertions { target: target.map(Into::into) }.into() };
        let rows = snapshot.answer(&query).unwrap().items;
        Vec::from_iter(
            rows.iter().map(|it| format!("{} {} {:?}", it.position, it.kind, it.operand)),
        )
    };
    assert_eq!(rows(None, &[]).len(), 4);
    assert_eq!(rows(None, &["b"]).len(), 2);
    assert_eq!(
        rows(Some("error"), &[]),
        [r#"a/a.go:1:70 assert Some("any")"#, "b/b.go:1:53 case None"]
    );
    assert_eq!(rows(Some("interface{b.m()}"), &[]), ["b/b.go:1:60 case None"]);
    assert_eq!([rows(Some("*a.G"), &[]).len(), rows(Some("a.G"), &[]).len()], [1, 0]);
}

#[test]
fn each_file_is_listed_once_with_its_builds() {
    let tree = Tree::new(
        World::WithoutGo,
        r#"go.mod: module m | go 1.24
        m.go: package m | import "m/a" | func F() { _ = a.V.(int) }
        m_plan9.go: package m | import "m/a" | func G() { _ = a.V.(int) }
        m_test.go: package m | func H(x any) { _ = x.(int) }
        a/a.go: package a | var V error"#,
    );
    let config = tree.config("", "GOOS=");
    let snapshot = Workspace::new(config).load().unwrap();
    for target in [None, Some("int".into())] {
        let rows = snapshot.ask(Assertions { target }).unwrap().items;
        let rows = rows.iter().map(|it| format!("{:?} {:?}", it.operand, it.builds));
        let expected =
            [r#"Some("error") []"#, r#"Some("error") ["plan9"]"#, r#"Some("any") ["test"]"#];
        assert_eq!(Vec::from_iter(rows), expected);
    }
}
