//! Loading again, loading only what is named, and what to watch.

use std::time::{Duration, Instant};

use itab_core::source::{Config, LoadError, Loader, NameError, Program};
use itab_core::types::Types;
use itab_core::workspace::{Needs, Snapshot, Workspace};

use super::tree::{Tree, World};

fn project() -> Tree {
    Tree::new(
        World::WithoutGo,
        r#"m/go.mod: module example.com/m | go 1.21 | require x.io/r v1.0.0 | replace x.io/r => ../r
        m/a/a.go: package a | import "example.com/m/b" | type A b.B
        m/b/b.go: package b | type B int
        m/c/c.go: package c | type C int
        m/c/c_test.go: package c_test | type Fake int
        m/testdata/t.go
        r/go.mod: module x.io/r
        r/r.go: package r | type R int"#,
    )
}

/// The names of the program's own types.
pub fn names(program: &Program) -> String {
    let types = Types::new(program.declarations().clone());
    let declared = types.decls().filter(|decl| decl.package.is_some());
    let mut names: Vec<_> = declared.map(|decl| types.text(decl.name)).collect();
    names.sort_unstable();
    names.join(" ")
}

/// Loads until no file is so recent that it must be read again.
fn settle(loader: &mut Loader) {
    let start = Instant::now();
    while loader.list().is_ok() && loader.progress().parsed() > 0 {
        assert!(start.elapsed() < Duration::from_secs(60), "unchanged files are still parsed");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn a_reload_parses_only_what_changed() {
    let tree = project();
    let mut loader = Loader::new(tree.config("m", ""));
    settle(&mut loader);
    tree.write("m/b/b.go", "package b\ntype B int\ntype New int\n");
    std::fs::remove_dir_all(tree.root.join("m/c")).unwrap();
    assert_eq!(names(&loader.load().unwrap()), "A B New");
    assert_eq!((loader.progress().files(), loader.progress().parsed()), (2, 1));
}

#[test]
fn quick_edits_of_the_same_size_and_date_are_seen() {
    let tree = project();
    let mut loader = Loader::new(tree.config("m", "./c"));
    settle(&mut loader);
    let path = tree.root.join("m/c/c.go");
    let date = path.metadata().unwrap().modified().unwrap();
    for name in 'D'..='Z' {
        tree.write("m/c/c.go", &format!("package c\ntype {name} int\n"));
        std::fs::File::open(&path).unwrap().set_modified(date).unwrap();
        assert_eq!(names(&loader.load().unwrap()), name.to_string());
    }
}

#[test]
fn a_file_that_leaves_the_program_is_forgotten() {
    let tree = project();
    let mut loader = Loader::new(tree.config("m", "./a"));
    settle(&mut loader);
    let importing = std::fs::read_to_string(tree.root.join("m/a/a.go")).unwrap();
    tree.write("m/a/a.go", "package a");
    loader.list().unwrap();
    tree.write("m/a/a.go", &importing);
    loader.list().unwrap();
    assert_eq!(loader.progress().parsed(), 2);
}

#[test]
fn a_failed_load_is_followed_by_a_good_one() {
    let tree = project();
    let mut loader = Loader::new(tree.config("m", ""));
    loader.load().unwrap();
    tree.write("m/go.mod", "nonsense");
    assert!(loader.load().is_err());
    assert!(loader.watch().concerns(&tree.root.join("m/go.mod")));
    tree.write("m/go.mod", "module example.com/m");
    assert_eq!(names(&loader.load().unwrap()), "A B C");
}

fn load_for(config: Config, packages: &[&str]) -> Result<Snapshot, LoadError> {
    let packages = packages.iter().map(|&path| path.to_owned()).collect();
    Workspace::new(config).load_for(&Needs { packages, ..Needs::default() })
}

#[test]
fn a_named_package_whose_files_are_all_excluded_cannot_be_known() {
    let tree = project();
    tree.write("m/never/n.go", "//go:build never\n\npackage never\ntype T int");
    tree.write("m/c/uses.go", "package c; import `example.com/m/never`; var v never.T");
    let name = "example.com/m/never.T";
    let needs = Needs { expressions: vec![name], ..Needs::default() };
    let snapshot = Workspace::new(tree.config("m", "./...")).load_for(&needs).unwrap();
    let resolved = snapshot.program().resolve(snapshot.universe(), name);
    let Err(NameError::Unreadable { cause, .. }) = resolved else { panic!("{resolved:?}") };
    assert!(cause.message.contains("build constraints exclude all Go files"), "{cause:?}");
}

#[test]
fn named_packages_load_alone_or_beside_the_patterns() {
    let tree = project();
    let loader = |words: &str, also: &[&str]| {
        let also = also.iter().map(|&path| path.to_owned()).collect();
        Loader::new(Config { also, ..tree.config("m", words) })
    };
    // `None` where the whole project was read.
    let alone = |words, also| {
        let snapshot = load_for(tree.config("m", words), also).unwrap();
        let read = snapshot.builds().map(|build| names(build.program()));
        read.max_by_key(String::len).filter(|names| !names.starts_with("A B C"))
    };
    assert_eq!(alone("", &["example.com/m/a"]).unwrap(), "A B");
    assert_eq!(alone("./c --tests", &["example.com/m/c_test"]).unwrap(), "C Fake");
    assert_eq!(alone("", &["example.com/m/a", "c"]), None);
    assert_eq!(alone("", &[]), None);
    assert_eq!(names(&loader("./c", &["x.io/r", "c"]).load().unwrap()), "C R");
}

#[test]
fn the_watch_covers_own_and_replacing_modules() {
    let tree = project();
    let mut loader = Loader::new(tree.config("m/a", ""));
    loader.load().unwrap();
    let watch = loader.watch();
    let paths = |list: &str| list.split(' ').map(|path| tree.root.join(path)).collect::<Vec<_>>();
    assert_eq!(watch.roots, paths("m r"));
    assert_eq!(Vec::from_iter(watch.folders.clone()), paths("m m/a m/b m/c r"));
    tree.write("m/new/n.go", "package n");
    tree.write("m/.git/x.go", "");
    for path in paths("m/a/new.go m/c m/new m/go.mod m/go.work m/b/go.mod r/r.go") {
        assert!(watch.concerns(&path), "{path:?}");
    }
    for path in paths("m/README.md m/a/.a.go.swp m/a/_a.go m/.git m/.git/x.go m/testdata/t.go") {
        assert!(!watch.concerns(&path), "{path:?}");
    }
}

#[test]
fn named_packages_bring_only_the_imports_that_declarations_mention() {
    let tree = Tree::new(
        World::WithoutGo,
        r#"m/go.mod: module example.com/m | go 1.21 | require x.io/d v1.0.0
        m/a.go: package m | import ("used"; "body"; "rand/v2"; . "dot"; _ "blank") | type A struct{ used.Used; rand.Rand; Dot } | func f() { body.F() }
        m/b.go: package m | import ("used"; "x.io/d/body"; _ "example.com/m/own") | var b used.Used
        m/c.go: package m | import ("x.io/d/odd"; other "body") | const c = named.Size
        m/own/o.go: package own | type Own int
        go/src/used/u.go: package used | type Used int
        go/src/body/b.go: package body | type Body int
        go/src/rand/v2/r.go: package rand | type Rand int
        go/src/dot/d.go: package dot | type Dot int
        go/src/blank/b.go: package blank | type Blank int"#,
    );
    tree.publish(
        "x.io/d@v1.0.0",
        "go 1.21",
        "body/b.go: package body | type Unused int
        odd/o.go: package named | type Odd int | const Size = 1",
    );
    let load = |words| load_for(tree.config("m", words), &["example.com/m"]);
    let program = load("GOROOT=$ROOT/go").unwrap().program().clone();
    assert_eq!(
        (names(&program).as_str(), program.diagnostics()),
        ("A Dot Odd Own Rand Used", &[][..])
    );
    assert!(load("./typo/...").is_err());
}

#[test]
fn import_paths_are_the_users_by_their_innermost_module() {
    let tree =
        Tree::new(World::WithoutGo, "m/go.mod: module x.io/m | require x.io/m/api v1.0.0\n m/m.go");
    let program = Loader::new(tree.config("m", "")).load().unwrap();
    let paths = ["x.io/m", "x.io/m/gone", "x.io/m_test", "x.io/m/api/v", "x.io/more", "io"];
    assert_eq!(
        paths.map(|path| program.project().owns(path)),
        [true, true, true, false, false, false]
    );
}
