//! Operands that are positions, methods, folders and tails of paths, and what rows say of them.

use expect_test::expect;
use itab_core::workspace::Workspace;

use super::*;
use crate::loading::tree::{Tree, World};

const STORE: &str = "package store
type Store interface {
	Get() int
	Close() error
}
type Closer interface{ Close() error }
type Big interface{ Store; Len() int }
type Stub struct{}
func (Stub) Get() int { return 0 }
func (*Stub) Close() error { return nil }
type Server struct{ Stub }
func (Server) Get() int { return 1 }
type Logged struct{ Big }
func Use(s Store, l Logged) {
	s.Get()
	l.Close()
}
type Count func() int
func Zero() int { return 0 }
func Make[T any]() T { panic(0) }
func Text[T ~string]() T { panic(0) }
func Other() uint { return 0 }
";

fn repository() -> Tree {
    let tree = Tree::new(
        World::WithoutGo,
        "
        go.mod: module ex.com/m | go 1.26 | require ex.com/dep v0.0.0 | replace ex.com/dep => ./testdata/dep
        testdata/dep/go.mod: module ex.com/dep | go 1.26
        testdata/dep/store/s.go: package store | type Store interface{ Foreign() } | type Item int
        core/store/s_test.go: package store | type fake struct{ *Stub } | func (fake) Get() int { return 2 }
        a/a.go: package a | import _ \"ex.com/dep/store\" | type Item int
        b/b.go: package b | type Item string
        b/b_plan9.go: package b | type handle int8 | func (Item) Close() error { return nil }
        b/b_netbsd.go: package b | type handle int16
        ",
    );
    tree.write(".git/HEAD", "");
    tree.write("core/store/s.go", STORE);
    tree
}

fn load(tree: &Tree, dir: &str) -> Snapshot {
    Workspace::new(tree.config(dir, "GOOS= GOARCH=")).load().unwrap()
}

fn rows<Q: Question<Answer = Listing<Vec<Pair>>>>(
    m: &Snapshot,
    ask: impl Into<Query<Q>>,
) -> String {
    let row = |it: &Pair| {
        let kind = it.kind.map(|kind| format!("{kind:?}"));
        let position = it.position.as_ref().map(Place::to_string);
        let [from, via] = [&it.promoted_from, &it.via].map(|it| it.as_deref().map(String::from));
        let details = [position, kind, from, via];
        let details = Vec::from_iter(details.into_iter().flatten().chain(it.builds.clone()));
        format!("{} <- {} {}\n", it.interface, it.ty, details.join(" "))
    };
    let text: String = m.answer(&ask.into()).unwrap().items.iter().map(row).collect();
    text.replace("ex.com/m/core/store.", "").replace("core/store/", "")
}

fn meaning(m: &Snapshot, operand: &str) -> String {
    m.ask(describe(operand)).map_or_else(|error| error.to_string(), |it| it.ty)
}

#[test]
fn rows_say_which_are_interfaces_and_which_embed_it() {
    let tree = repository();
    let m = load(&tree, "");
    expect![[r#"
        Store <- Big s.go:7:6 Interface
        Store <- Logged s.go:13:6 Embedder
        Store <- *Server s.go:11:6
        Store <- *Stub s.go:8:6
        Store <- fake s_test.go:2:6 test
    "#]]
    .assert_eq(&rows(&m, implementers("Store")));
    for (no_interfaces, left_out) in [(true, "<- Big"), (false, "<- Logged")] {
        let filter = Filter { no_interfaces, no_embedders: !no_interfaces, ..Filter::default() };
        let kept = rows(&m, Query { filter, ..implementers("Store").into() });
        assert!(kept.lines().count() == 4 && !kept.contains(left_out), "{kept}");
    }
}

#[test]
fn the_rows_of_a_method_point_at_the_code_that_runs() {
    let tree = repository();
    let m = load(&tree, "");
    let gets = rows(&m, implementers("Store.Get"));
    expect![[r#"
        Store <- Big s.go:3:2 Interface Store
        Store <- Logged s.go:3:2 Embedder Store Big.Get
        Store <- *Server s.go:12:15
        Store <- *Stub s.go:9:13
        Store <- fake s_test.go:3:13 test
    "#]]
    .assert_eq(&gets);
    let promoted = rows(&m, implementers("Store.Close"));
    assert!(promoted.contains("*Server s.go:10:14 Stub Stub.Close\n"), "{promoted}");
    let others = ["core/store/s.go:3", "core/store/s.go:15:4", "core/store/s.go:15"];
    for operand in others.into_iter().chain(["./core/store.Store.Get", "(core/store.Store).Get"]) {
        assert_eq!(rows(&m, implementers(operand)), gets, "{operand}");
    }
    assert_eq!(rows(&m, implementers("core/store/s.go:16:4")), rows(&m, implementers("Big.Close")));
}

#[test]
fn a_method_serves_the_interfaces_of_its_type_and_of_the_pointer() {
    let tree = repository();
    let m = load(&tree, "");
    assert_eq!(rows(&m, interfaces("Stub.Get")), "Store <- *Stub s.go:3:2\n");
    let both = "Closer <- *Stub s.go:6:24\nStore <- *Stub s.go:4:2\n";
    for operand in ["Stub.Close", "(*Stub).Close", "*Stub.Close", "core/store/s.go:10"] {
        assert_eq!(rows(&m, interfaces(operand)), both, "{operand}");
    }
    for operand in ["b.Item.Close", "b/b_plan9.go:3"] {
        assert_eq!(rows(&m, interfaces(operand)), "Closer <- ex.com/m/b.Item s.go:6:24 plan9\n");
    }
    let error = |operand| m.ask(interfaces(operand)).unwrap_err().to_string();
    assert!(error("Stub.Put").contains("Stub has no method Put"));
    assert!(error("store.Stob.Get").starts_with("no type named store.Stob;"));
    assert!(error("store.Stob").starts_with("no type named store.Stob;"));
}

#[test]
fn a_position_stands_for_a_type_in_the_build_that_has_its_file() {
    let tree = repository();
    let m = load(&tree, "b");
    assert_eq!(meaning(&m, "b.go:2"), "ex.com/m/b.Item");
    assert_eq!(meaning(&m, "*../core/store/s.go:8:7"), "*ex.com/m/core/store.Stub");
    assert_eq!(meaning(&m, "../core/store/s.go:10"), "*ex.com/m/core/store.Stub");
    assert_eq!(meaning(&m, "../core/store/s.go:15:2"), "ex.com/m/core/store.Store");
    let size = |operand| m.ask(describe(operand)).unwrap().size;
    assert_eq!([size("b_plan9.go:2"), size("b_netbsd.go:2")], [Some(1), Some(2)]);
    assert_eq!(m.implements("../core/store/s_test.go:2", "../core/store/s.go:2"), Ok(true));
    assert_eq!(meaning(&m, "b.go:99"), "b.go:99: no type, method or value is named there");
    assert_eq!(meaning(&m, "../go.mod:1"), "../go.mod:1: no build that was loaded has this file");
}

#[test]
fn a_short_name_prefers_the_folder_and_then_own_code() {
    let tree = repository();
    let (root, in_b) = (load(&tree, ""), load(&tree, "b"));
    assert_eq!(meaning(&root, "store.Store"), "ex.com/m/core/store.Store");
    assert_eq!(meaning(&root, "store.Item"), "ex.com/dep/store.Item");
    assert!(meaning(&root, "Item").starts_with("Item is ambiguous"));
    assert_eq!(meaning(&in_b, "map[Item]Store"), "map[ex.com/m/b.Item]ex.com/m/core/store.Store");
    assert_eq!(meaning(&root, "dep/store.Store"), "ex.com/dep/store.Store");
    assert_eq!(meaning(&in_b, "map[./.Item]*../a.Item"), "map[ex.com/m/b.Item]*ex.com/m/a.Item");
    assert!(meaning(&root, "./c.Item").ends_with("no package that was loaded is in that folder"));
    assert!(meaning(&root, "ore/store.Store").starts_with("no type named"));
}

#[test]
fn a_function_type_lists_the_functions_and_methods_that_fit() {
    expect![[r#"
        Count <- Make s.go:20:6 Function
        Count <- Server.Get s.go:12:15 Method
        Count <- Stub.Get s.go:9:13 Method
        Count <- Zero s.go:19:6 Function
        Count <- fake.Get s_test.go:3:13 Method test
    "#]]
    .assert_eq(&rows(&load(&repository(), ""), implementers("Count")));
}
