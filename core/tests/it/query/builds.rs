//! Questions about a repository with several builds. The systems are none that tests run on.

use expect_test::expect;
use itab_core::source::Config;
use itab_core::workspace::Workspace;

use super::*;
use crate::loading::tree::{Tree, World};

pub(super) fn repository(files: &str) -> Tree {
    let tree = Tree::new(World::WithoutGo, files);
    tree.write(".git/HEAD", "");
    tree.write("go.mod", "module m\ngo 1.26\n");
    tree
}

fn config(tree: &Tree, dir: &str, words: &str) -> Config {
    tree.config(dir, &format!("GOOS= GOARCH= {words}"))
}

pub(super) fn load(tree: &Tree, dir: &str, words: &str) -> Snapshot {
    Workspace::new(config(tree, dir, words)).load().unwrap()
}

const LEDGERS: &str = r#"
    port/port.go: package port | type Ledger interface{ Post() }
    db/db.go: package db | type SQL struct{} | func (SQL) Post() {} | type Plain struct{} | type Wrap struct{ *Plain }
    db/db_test.go: package db | type fake struct{ SQL }
    db/db_plan9.go: package db | type Registry struct{ SQL } | func (Plain) Post() {}
    db/db_netbsd.go: package db | type Registry struct{ SQL }
    db/db_netbsd_riscv64.go: package db | type Wide struct{ SQL }
    db/db_plan9_test.go: package db | type fakeRegistry struct{ Registry }
    db/slow.go: //go:build integration |  | package db | type Slow struct{ SQL }
    db/c.go: package db | import "C" | type Native struct{ SQL }
    db/gen.go: //go:build ignore |  | package main | import "m/db" | type emitter struct{ db.SQL }
    db/tools.go: //go:build tools |  | package tools | import _ "ex.com/absent"
    kafka/go.mod: module ex.com/kafka | go 1.26 | require m v0.0.0 | replace m => ../
    kafka/k.go: package kafka | type Topic struct{} | func (*Topic) Post() {} | type Poster interface{ Post() }
    kafka/k_test.go: package kafka | type fakeTopic struct{ *Topic }
"#;

#[test]
fn rows_say_in_which_builds_they_hold() {
    let m = load(&repository(LEDGERS), "", "");
    expect_answer(
        &m,
        implementers("Ledger"),
        expect![[r#"
        m/port.Ledger <- ex.com/kafka.Poster in module=ex.com/kafka
        m/port.Ledger <- *ex.com/kafka.Topic in module=ex.com/kafka
        m/port.Ledger <- ex.com/kafka.fakeTopic in module=ex.com/kafka,test
        m/port.Ledger <- m/db.Native in cgo
        m/port.Ledger <- m/db.Plain in plan9
        m/port.Ledger <- m/db.Registry in netbsd plan9
        m/port.Ledger <- m/db.SQL
        m/port.Ledger <- m/db.Slow in tags=integration
        m/port.Ledger <- m/db.Wide in netbsd/riscv64
        m/port.Ledger <- m/db.Wrap in plan9
        m/port.Ledger <- m/db.fake in test
        m/port.Ledger <- m/db.fakeRegistry in plan9,test
        m/port.Ledger <- m/db/gen.go.emitter in script
    "#]],
    );
    expect_answer(
        &m,
        interfaces("Wrap"),
        expect![[r#"
        ex.com/kafka.Poster <- m/db.Wrap in module=ex.com/kafka,plan9
        m/port.Ledger <- m/db.Wrap in plan9
    "#]],
    );
    expect_answer(
        &m,
        AllTypes::default(),
        expect![[r#"
        ex.com/kafka.Poster in module=ex.com/kafka
        ex.com/kafka.Topic in module=ex.com/kafka
        ex.com/kafka.fakeTopic in module=ex.com/kafka,test
        m/db.Native in cgo
        m/db.Plain
        m/db.Registry in netbsd plan9
        m/db.SQL
        m/db.Slow in tags=integration
        m/db.Wide in netbsd/riscv64
        m/db.Wrap
        m/db.fake in test
        m/db.fakeRegistry in plan9,test
        m/db/gen.go.emitter in script
        m/port.Ledger
        error
    "#]],
    );
}

#[test]
fn what_stands_in_a_function_is_labelled_with_its_own_module() {
    let tree = repository(
        "m.go: package m | type I interface{ Post() }
        a/go.mod: module ex.com/a | go 1.26
        a/a.go: package a
        b/go.mod: module ex.com/b | go 1.26
        b/b.go: package b | func f(x any) { _ = x.(error); _ = struct{ error }{} }",
    );
    let m = load(&tree, "", "");
    expect_answer(
        &m,
        implementers("error"),
        expect![[r#"
        error <- struct{ex.com/b.error = error} in module=ex.com/b
    "#]],
    );
    let sites = m.ask(Assertions::default()).unwrap().items;
    assert_eq!(Vec::from_iter(sites.iter().map(|it| it.builds.join(" "))), ["module=ex.com/b"]);
}

#[test]
fn a_row_is_labelled_with_its_own_module_though_the_primary_build_imports_that() {
    let tree = repository(
        r#"m.go: package m | import "ex.com/z" | type I interface{ Post() } | var _ z.T
        a/go.mod: module ex.com/a | go 1.26
        a/a.go: package a
        z/go.mod: module ex.com/z | go 1.26
        z/z.go: package z | type T struct{} | func (T) Post() {}
        z/z_test.go: package z | type fake struct{ T }"#,
    );
    tree.write("go.mod", "module m\ngo 1.26\nrequire ex.com/z v0.0.0\nreplace ex.com/z => ./z\n");
    expect_answer(
        &load(&tree, "", ""),
        implementers("m.I"),
        expect![[r#"
        m.I <- ex.com/z.T
        m.I <- ex.com/z.fake in module=ex.com/z,test
    "#]],
    );
}

/// What `diff` says once each file of `paths` holds `text`.
pub(super) fn diff_after(tree: &Tree, paths: &[&str], text: &str) -> Listing<Changes> {
    let mut workspace = Workspace::new(config(tree, "", ""));
    let base = workspace.load().unwrap();
    paths.iter().for_each(|path| tree.write(path, text));
    let today = workspace.update(&base, &itab_core::source::Changes::Everything).unwrap().unwrap();
    today.ask(Diff::default().since(base)).unwrap()
}

#[test]
fn a_new_version_of_a_tool_that_was_never_downloaded_leaves_the_base_whole() {
    let tree = repository(
        r#"m.go: package m
        tools/go.mod: module tools | go 1.26 | require ex.com/gen v1.0.0
        tools/t.go: package tools | import _ "ex.com/gen""#,
    );
    let bumped = "module tools\ngo 1.26\nrequire ex.com/gen v1.1.0\n";
    assert_eq!(diff_after(&tree, &["tools/go.mod"], bumped).causes, []);
    let causes = diff_after(&tree, &["tools/t.go"], "package tools").causes;
    assert_eq!(causes.last(), Some(&Cause::BaseNotDownloaded));
}

#[test]
fn a_loss_has_no_label_that_only_adds_to_another() {
    let tree = repository(
        "m.go: package m | type I interface{ Post() } | type T struct{}
        m_netbsd.go: package m | func (T) Post() {}
        m_netbsd_riscv64.go: package m | type wide struct{}",
    );
    let lost = diff_after(&tree, &["m_netbsd.go"], "package m\nfunc (T) Send() {}").items.lost;
    assert_eq!(Vec::from_iter(lost.iter().map(|it| it.builds.join(" "))), ["netbsd"]);
}

#[test]
fn an_unexported_method_is_near_only_in_the_users_own_code() {
    let tree = repository(
        r#"m.go: package m | import "ex.com/d" | type Flusher interface{ Flush() } | var _ d.Private
        own.go: package m | type Private int | func (Private) flush() {}"#,
    );
    tree.write("go.mod", "module m\ngo 1.26\nrequire ex.com/d v1.0.0\n");
    tree.write("cache/go.mod", "module cache\nignore ./ex.com");
    tree.publish(
        "ex.com/d@v1.0.0",
        "go 1.26",
        "d.go: package d | type Private int | func (Private) flush() {} | type Loud int | func (Loud) FLUSH() {}",
    );
    expect_answer(
        &load(&tree, "", ""),
        near("Flusher"),
        expect![[r#"
        m.Flusher <- m.Private [Flush wrong-case]
        m.Flusher <- ex.com/d.Loud [Flush wrong-case]
    "#]],
    );
}

#[test]
#[cfg(unix)]
fn cases_finds_a_file_by_the_link_that_leads_to_the_project() {
    let tree = Tree::new(
        World::WithoutGo,
        "real/go.mod: module m | go 1.26
        real/m.go: package m | type T int | func f(x any) { _ = x.(T) }",
    );
    tree.link("link", "real");
    let m = load(&tree, "link", "PWD=$ROOT/link");
    let absolute = tree.root.join("link/m.go");
    for file in ["m.go", "../link/m.go", "../real/m.go", absolute.to_str().unwrap()] {
        assert_eq!(render(&m, Cases { position: format!("{file}:3") }), "m.T Some(3)\n", "{file}");
    }
}

#[test]
fn the_pairs_are_the_same_from_any_folder() {
    let tree = repository(LEDGERS);
    let pairs = |dir| load(&tree, dir, "").ask(Matrix).unwrap();
    let from_root = pairs("");
    assert!(!from_root.incomplete && from_root.items.iter().len() > 20);
    for dir in ["port", "kafka"] {
        assert_eq!(pairs(dir).items.to_string(), from_root.items.to_string(), "from {dir}");
    }
    let rows = load(&tree, "port", "").ask(implementers("Ledger")).unwrap().items;
    assert!(rows.iter().any(|it| it.position.as_ref().unwrap().to_string() == "../db/db.go:2:6"));
}

#[test]
fn named_types_are_those_of_the_first_build_that_has_them() {
    let m = load(&repository(LEDGERS), "", "");
    let verdict =
        |ty, interface| render(&m, check(ty, interface)).lines().next().unwrap().to_owned();
    assert_eq!(verdict("Wrap", "Ledger"), "false but not in plan9");
    assert_eq!(verdict("Registry", "Ledger"), "true in netbsd plan9");
    assert_eq!(
        verdict("struct{ *db.Slow }", "kafka.Poster"),
        "true in module=ex.com/kafka,tags=integration"
    );
    assert_eq!(
        verdict("Slow", "interface{ Take(Native) }"),
        "ERR no build has both m/db.Native and m/db.Slow"
    );
    assert!(m.implements("fakeTopic", "Ledger").unwrap());
}

#[test]
fn a_short_name_keeps_its_meaning_in_the_primary_build() {
    let tree = repository(
        "a/a.go: package a | type Store interface{ Get() }
         a/a_test.go: package a | type fake struct{} | func (fake) Get() {} | type only struct{ fake }
         b/b_test.go: package b | type Store interface{ Put() } | type fake struct{}",
    );
    let m = load(&tree, "", "");
    expect_answer(
        &m,
        implementers("Store"),
        expect![[r#"
        m/a.Store <- m/a.fake in test
        m/a.Store <- m/a.only in test
    "#]],
    );
    expect_answer(
        &m,
        check("only", "Store"),
        expect![[r#"
        true in test
    "#]],
    );
    expect_answer(
        &m,
        check("fake", "Store"),
        expect![[r#"
        NOTYPE fake is ambiguous: it could be m/a.fake, m/b.fake
    "#]],
    );
}

const HOOKS: &str = r#"
    p/p.go: package p | type Box struct{} | type Resetter interface{ Reset() }
    p/export_test.go: package p | func (Box) Reset() {}
    p/x_test.go: package p_test | import "m/p" | type fake struct{ p.Box } | type local interface{ Reset() }
    q/q.go: package q | import "m/p" | type Wrap struct{ p.Box }
    r/r_test.go: package r | import "m/p" | type leaky struct{ p.Box } | type A struct{} | func (A) Reset() {}
    s/s_test.go: package s | type B interface{ Reset() }
"#;

#[test]
fn a_method_of_a_test_file_is_only_in_its_own_tests() {
    let tree = repository(HOOKS);
    let m = load(&tree, "", "");
    expect_answer(
        &m,
        Matrix,
        expect![[r#"
        m/p.Resetter <- m/p.Box in test
        m/p.Resetter <- m/p_test.fake in test
        m/p.Resetter <- m/p_test.local in test
        m/p.Resetter <- m/r.A in test
        m/p.Resetter <- m/s.B in test
        m/p_test.local <- m/p.Box in test
        m/p_test.local <- m/p.Resetter in test
        m/p_test.local <- m/p_test.fake in test
        m/s.B <- m/p.Resetter in test
    "#]],
    );
    let m = load(&tree, "", "./... --tests");
    expect_answer(
        &m,
        implementers("Resetter"),
        expect![[r#"
        m/p.Resetter <- m/p.Box
        m/p.Resetter <- m/p_test.fake
        m/p.Resetter <- m/p_test.local
        m/p.Resetter <- m/r.A
        m/p.Resetter <- m/s.B
    "#]],
    );
    let verdicts =
        ["p.Box", "fake", "Wrap", "leaky"].map(|ty| m.implements(ty, "Resetter").unwrap());
    assert_eq!(verdicts, [true, true, false, false]);
    assert!(m.resolve_for_table("p.Box").is_none() && m.resolve_for_table("Wrap").is_some());
}

#[test]
fn a_baseline_with_all_tests_in_one_program_loses_nothing() {
    let tree = repository(HOOKS);
    let types = ["m/p.Box", "m/p_test.fake", "m/q.Wrap", "m/r.leaky", "m/r.A"];
    let pairs = ["m/p.Resetter", "m/p_test.local", "m/s.B"]
        .map(|it| types.map(|ty| format!("{it}\t{ty}\n")));
    let baseline = pairs.concat().concat();
    for words in ["", "./... --tests"] {
        let answer = load(&tree, "", words).ask(diff(&baseline)).unwrap();
        assert_eq!((answer.verdict(), answer.items.lost), (Some(true), vec![]), "{words}");
    }
    // Four types fail three interfaces, but no build has both sides of three of those pairs.
    tree.write("p/export_test.go", "package p\nfunc (Box) Other() {}");
    assert_eq!(load(&tree, "", "").ask(diff(&baseline)).unwrap().items.lost.len(), 9);
}

#[test]
fn a_pair_is_lost_only_if_it_holds_in_no_build() {
    let tree = repository(LEDGERS);
    let baseline = load(&tree, "", "").ask(Matrix).unwrap().items.to_string();
    expect_answer(&load(&tree, "kafka", ""), diff(&baseline), expect![[""]]);
    tree.write("db/db_plan9.go", "package db\ntype Registry struct{}");
    let filter = Filter { exclude: vec!["./kafka/...".into()], ..Filter::default() };
    expect_answer(
        &load(&tree, "", ""),
        Query { filter, ..diff(&baseline).into() },
        expect![[r#"
        Lost m/port.Ledger <- m/db.Plain [Post missing]
        Lost m/port.Ledger <- m/db.Wrap [Post missing]
        Lost m/port.Ledger <- m/db.fakeRegistry [Post missing]
    "#]],
    );
}

#[test]
fn a_published_copy_is_shown_where_it_is_edited_and_excuses_no_loss() {
    let tree = repository(
        r#"lib/go.mod: module ex.com/lib | go 1.26
           lib/l.go: package lib |  | type T struct{} | type Doer interface{ Do() }
           app/go.mod: module ex.com/app | go 1.26 | require ex.com/lib v1.0.0
           app/a.go: package app | import "ex.com/lib" | var _ lib.T"#,
    );
    tree.write("cache/go.mod", "module cache\nignore ./ex.com");
    tree.publish(
        "ex.com/lib@v1.0.0",
        "go 1.26",
        "l.go: package lib | type T struct{} | func (T) Do() {} | type Doer interface{ Do() }",
    );
    let filter = Filter { only: vec!["work".into()], ..Filter::default() };
    let rows = load(&tree, "app", "")
        .answer(&Query { filter, ..implementers("Doer").into() })
        .unwrap()
        .items;
    let places = Vec::from_iter(rows.iter().map(|row| row.position.as_ref().unwrap().to_string()));
    assert_eq!(places, ["../lib/l.go:3:6"]);
    let answer = load(&tree, "", "").ask(diff("ex.com/lib.Doer\tex.com/lib.T")).unwrap();
    assert_eq!(answer.items.lost.len(), 1);
}

#[test]
fn only_real_doubts_make_a_listing_incomplete() {
    let causes = |files: &str, exclude: &[&str]| {
        let base =
            "p/p.go: package p | type I interface{ M() } | type T struct{} | func (T) M() {}";
        let m = load(&repository(&format!("{base}\n{files}")), "", "");
        let filter =
            Filter { exclude: exclude.iter().map(|&it| it.into()).collect(), ..Filter::default() };
        let listing = m.answer(&Query { filter, ..implementers("I").into() }).unwrap();
        assert_eq!(listing.items[0].ty.as_ref(), "m/p.T");
        listing.causes.len()
    };
    let tools = "t/go.mod: module t | go 1.26 | require ex.com/gen v1.0.0
        t/t.go: package t | import _ \"ex.com/gen\"";
    let not_on_plan9 = "q/q.go: package q | type U struct{ native }
        q/q_test.go: package q | type V struct{ native }
        q/n.go: //go:build !plan9 |  | package q | type native struct{}
        q/q_plan9.go: package q";
    let broken_script =
        "p/gen.go: //go:build ignore |  | package main | type S struct{ typo } | type (";
    for harmless in [tools, not_on_plan9, broken_script] {
        assert_eq!(causes(harmless, &[]), 0, "{harmless}");
    }
    let missing = "q/q_plan9.go: package q | import \"ex.com/gone\" | type W struct{ gone.T }";
    let typo = "q/q_test.go: package q | type W struct{ typo }";
    for doubtful in [missing, typo] {
        assert_eq!([causes(doubtful, &[]), causes(doubtful, &["./q"])], [1, 0], "{doubtful}");
    }
    assert_eq!(causes("q/q_plan9.go: package q | type (", &[]), 1);
}

#[test]
fn options_narrow_the_builds_and_the_rows() {
    let tree = repository(LEDGERS);
    let narrow =
        Config { no_tests: true, platforms: vec!["netbsd/amd64".into()], ..config(&tree, "", "") };
    let filter = Filter {
        exclude: vec!["ex.com/...".into()],
        limit: 3.try_into().ok(),
        ..Filter::default()
    };
    let m = Workspace::new(narrow).load().unwrap();
    expect_answer(
        &m,
        Query { filter, ..implementers("Ledger").into() },
        expect![[r#"
        m/port.Ledger <- m/db.Native in cgo
        m/port.Ledger <- m/db.Registry
        m/port.Ledger <- m/db.SQL
        --limit left out 2 more rows
    "#]],
    );
    expect_answer(
        &load(&tree, "", "./..."),
        implementers("Ledger"),
        expect![[r#"
        m/port.Ledger <- m/db.SQL
    "#]],
    );
}

#[test]
fn a_file_with_tags_is_built_with_the_files_that_bear_on_its_types() {
    let tree = repository(
        "a/a.go: package a | type I interface{ Post() }
        a/conn.go: //go:build !plan9 |  | package a | type conn struct{}
        a/conn_plan9.go: package a | type conn struct{} | func (conn) Post() {}
        a/fake.go: //go:build integration |  | package a | type Fake struct{ conn }
        a/helper.go: //go:build slow |  | package a | type helper struct{ I }
        a/e2e.go: //go:build e2e |  | package a | type E struct{ helper }",
    );
    expect_answer(
        &load(&tree, "", ""),
        implementers("a.I"),
        expect![[r#"
        m/a.I <- m/a.E in tags=e2e,tags=slow
        m/a.I <- m/a.Fake in plan9,tags=integration
        m/a.I <- m/a.conn in plan9
        m/a.I <- m/a.helper in tags=slow
    "#]],
    );
}

#[test]
fn a_module_that_cannot_be_read_can_be_excluded() {
    let tree = repository(
        "i.go: package m | type I interface{ Post() }\ntpl/go.mod: module {{.Name}} | go {{.V}}\ntpl/t.go",
    );
    let m = load(&tree, "", "");
    assert!(m.ask(implementers("m.I")).unwrap().incomplete);
    let filter = Filter { exclude: vec!["./tpl/...".into()], ..Filter::default() };
    assert_eq!(render(&m, Query { filter, ..implementers("m.I").into() }), "");
}

#[test]
fn audit_leaves_alone_what_the_text_shows_to_be_meant() {
    let source = r#"m.go: package main | import ("errors"; "reflect")
        | type Base struct{} | func (Base) GetURL() string | type W struct{ Base }
        | // Deprecated: use GetURL. | func (w W) GetUrl() string
        | type F struct{ ID int } | func (F) Id() int | type G int | func (G) ID() int
        | func id(x any) { _ = x.(interface{ ID() int }) }
        | type coder interface{ code() int } | type impl int | func (impl) code() int
        | func As(t any) { _ = t.(*coder) } | func find(e error) { var c coder; errors.As(e, &c) }
        | type store interface{ get() } | var key = reflect.TypeFor[store]()"#
        .replace("\n       ", "");
    let findings = |source: &str| {
        let tree = repository(source);
        let listing = load(&tree, "", "").ask(Audit).unwrap();
        Vec::from_iter(listing.items.0.iter().map(|it| it.rule.to_string())).join(" ")
    };
    assert_eq!(findings(&source), "");
    for (old, new, rule) in [
        ("Deprecated:", "Do not", "wrong-case"),
        ("ID int }", "id int }", "wrong-case"),
        ("t.(*coder)", "t", "dead-assertion"),
        ("var key", "func f() { key.Implements(key) }; var key", "dead-assertion"),
    ] {
        assert_eq!(findings(&source.replace(old, new)), rule, "{old}");
    }
}
