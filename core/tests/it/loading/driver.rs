//! Packages from `GOPACKAGESDRIVER`, here a script that prints a file.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use itab_core::source::{Changes, Config};
use itab_core::types::Origin;
use itab_core::workspace::Workspace;
use serde_json::{Value, json};

use super::repository::{load, names, own, problems};
use super::tree::{Tree, World};

const NAMED: &str = "GOPACKAGESDRIVER=$ROOT/bin/gopackagesdriver";

/// A project as Bazel lays it out, with a driver that runs `script` in the root of the tree.
fn project(script: &str) -> Tree {
    let tree = Tree::new(
        World::WithoutGo,
        r#"r/MODULE.bazel
        r/a/a.go: package a | import ("x.io/d"; "x.io/r/proto"; "io") | type A struct{ d.D; proto.Message; io.Reader; Generated }
        r/a/any_plan9.go: package a | type Listed int
        r/a/unlisted.go: package a | type Unlisted int
        r/a/a_test.go: package a | type InTest int
        r/a/x_test.go: package a_test | import "x.io/r/a" | type External a.InTest
        r/one/main.go: package main | type One int
        r/two/main.go: package main | type Two int
        out/a/gen.go: package a | type Generated int
        out/proto/p.pb.go: package proto | type Message int
        external/d/d.go: package d | type D int
        sdk/src/io/io.go: package io | type Reader interface{}
        sdk/src/sort/sort.go: package sort | import "io" | type Interface io.Reader
        sdk/src/unsafe/unsafe.go: package unsafe"#,
    );
    let root = tree.root.display();
    tree.link("execroot", "r");
    let record =
        format!("echo \"$PWD $*\" >>{root}/calls; cd {root}; PATH=/usr/bin:/bin; cat >request");
    tree.write("bin/gopackagesdriver", &format!("#!/bin/sh\n{record}\n{script}\n"));
    let executable = std::fs::Permissions::from_mode(0o755);
    std::fs::set_permissions(tree.root.join("bin/gopackagesdriver"), executable).unwrap();
    answer(&tree, &[]);
    tree
}

fn answer(tree: &Tree, more_files: &[&str]) {
    let package = |id: &str, path: &str, files: &[&str]| {
        let files: Vec<_> = files.iter().map(|it| tree.root.join(it)).collect();
        let imports =
            json!({"x.io/d": "@d", "x.io/r/proto": "//proto", "io": "@io", "x.io/r/a": "//a:test"});
        json!({"ID": id, "PkgPath": path, "GoFiles": files, "Imports": imports, "Errors": null})
    };
    let plain = [&["execroot/a/a.go", "r/a/any_plan9.go", "out/a/gen.go"], more_files].concat();
    let response = json!({
        "Compiler": "gc", "Arch": "386",
        "Roots": ["//a", "//a:test", "//a:xtest", "//proto", "//one", "//two"],
        "Packages": [
            package("//a:test", "x.io/r/a", &[&plain[..], &["r/a/a_test.go"]].concat()),
            package("//a", "x.io/r/a", &plain),
            package("//a:xtest", "x.io/r/a_test", &["r/a/x_test.go"]),
            {"ID": "//a:main", "Name": "main", "PkgPath": "x.io/r/a.test", "GoFiles": ["/cache/0a-d"]},
            package("//proto", "x.io/r/proto", &["out/proto/p.pb.go"]),
            package("//one", "main", &["r/one/main.go"]),
            package("//two", "main", &["r/two/main.go"]),
            package("@d", "x.io/d", &["external/d/d.go"]),
            package("@io", "io", &["sdk/src/io/io.go"]),
        ],
    });
    tree.write("response", &response.to_string());
}

fn read(tree: &Tree, path: &str) -> String {
    let text = std::fs::read_to_string(tree.root.join(path)).unwrap();
    text.replace(&format!("{}/", tree.root.display()), "")
}

const OWN: &str = "A External Generated InTest Listed Message One Two";

#[test]
fn the_driver_says_which_packages_and_files_there_are() {
    let tree = project("cat response");
    tree.write("o.json", r#"{"Replace": {"../one/main.go": "../../one.txt"}}"#);
    tree.write("one.txt", "package main;type One int");
    let snapshot =
        load(tree.config("r/a", &format!("{NAMED} --tags=x,y GOFLAGS=-overlay=$ROOT/o.json")));
    assert_eq!((&*own(&snapshot), &*problems(&tree, &snapshot)), (OWN, ""));
    assert_eq!(names(&snapshot, Origin::Dependency), "D");
    assert_eq!(names(&snapshot, Origin::Standard), "Interface Reader");
    assert!(!super::reload::names(snapshot.program()).contains("InTest"));
    let project = snapshot.program().project();
    assert_eq!(project.folder_of("x.io/r/a"), Some(tree.root.join("r/a")));
    assert_eq!(project.environment().goarch, "386");

    assert_eq!(read(&tree, "calls"), "r ./...\n");
    let request: Value = serde_json::from_str(&read(&tree, "request")).unwrap();
    assert_eq!((&request["tests"], &request["build_flags"]), (&json!(true), &json!(["-tags=x,y"])));
    assert_eq!(
        request["overlay"],
        json!({"r/one/main.go": "cGFja2FnZSBtYWluO3R5cGUgT25lIGludA=="})
    );
    assert!(request["env"].as_array().unwrap().contains(&json!("GOOS=linux")));

    // With patterns, only a file in the repository makes a package the user's.
    let snapshot = load(tree.config("r/a", &format!("{NAMED} //a:all a.go")));
    assert_eq!(own(&snapshot), "A Generated Listed One Two");
    assert!(read(&tree, "calls").ends_with("r/a //a:all a.go\n"));
}

#[test]
fn a_driver_is_found_on_path_unless_it_is_off_or_declines() {
    let tree = project("cat response");
    tree.write("r/one/go.mod", "module x.io/one");
    let own_with =
        |setting: &str| own(&load(tree.config("r/one", &format!("PATH=$ROOT/bin {setting}"))));
    assert_eq!(own_with("GOPACKAGESDRIVER="), OWN);
    assert_eq!(own_with("GOPACKAGESDRIVER=off"), "One");
    tree.write("response", r#"{"NotHandled": true, "Packages": null}"#);
    assert_eq!(own_with("GOPACKAGESDRIVER=gopackagesdriver"), "One");
}

#[test]
fn a_driver_that_fails_is_an_error_and_its_packages_errors_are_problems() {
    for (script, expected) in [
        ("echo no workspace >&2; exit 3", "no workspace"),
        ("echo '{'", "its answer is malformed: EOF while parsing an object at line 2 column 0"),
        ("exec sleep 60", "it did not finish within 50ms, and was stopped"),
    ] {
        let tree = project(script);
        let go_timeout = script.contains("sleep").then_some(Duration::from_millis(50));
        let error = Workspace::new(Config { go_timeout, ..tree.config("r", NAMED) }).load();
        let error = error.unwrap_err().to_string();
        assert!(error.ends_with(&format!("bin/gopackagesdriver failed: {expected}")), "{error}");
    }
    let tree = project("cat response");
    let response = json!({"Roots": ["a"], "Packages": [
        {"ID": "a", "PkgPath": "x.io/a", "GoFiles": ["one/main.go", "one/gone.go"],
         "Errors": [{"Pos": "BUILD:3", "Msg": "no such target", "Kind": 1}]},
    ]});
    tree.write("response", &response.to_string());
    let expected =
        "r/one/gone.go: cannot read the file: it does not exist\nBUILD:3: no such target";
    assert_eq!(problems(&tree, &load(tree.config("r", NAMED))), expected);
}

#[test]
fn the_driver_is_asked_again_when_files_or_imports_change() {
    let tree = project("cat response");
    let mut workspace = Workspace::new(tree.config("r", NAMED));
    let mut snapshot = workspace.load().unwrap();
    let mut save = |path: &str, text: &str| {
        tree.write(path, text);
        let changes = Changes::Paths([tree.root.join(path)].into());
        snapshot = workspace.update(&snapshot, &changes).unwrap().expect(path);
        (read(&tree, "calls").lines().count(), own(&snapshot).contains("New"))
    };
    assert_eq!(save("r/one/main.go", "package main\ntype Uno int"), (1, false));
    assert_eq!(
        save("r/one/main.go", "package main\nimport \"io\"\ntype Uno io.Reader"),
        (2, false)
    );
    assert_eq!(save("r/a/new.go", "package a\ntype New int"), (3, false));
    answer(&tree, &["r/a/new.go"]);
    assert_eq!(save("r/a/BUILD.bazel", "srcs = new.go"), (4, true));
    assert_eq!(save("r/fresh/f.go", "package f"), (5, true));
}
