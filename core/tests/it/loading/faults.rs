//! What users are told when something cannot be found or read.

use expect_test::expect;

use super::tree::{Tree, World};

#[test]
fn patterns_that_match_nothing_are_errors() {
    let tree = Tree::new(
        World::WithoutGo,
        "m/go.mod: module example.com/m | go 1.21 | require x.io/a v1.0.0
        m/m.go\n m/win/w_windows.go\n m/text/a.txt\n m/testdata/t.go\n other/o.go",
    );
    let patterns = "./gone ./gone/... ./text ./text/... ./win ./testdata/... ../other ../other/... \
        ./text/a.txt example.com/m/gone x.io/a/... y.io/b std io";
    let errors = patterns.split_whitespace().map(|pattern| tree.error("m", pattern) + "\n");
    expect![[r#"
        pattern ./gone matches no package: there is no folder m/gone
        pattern ./gone/... matches no package: there is no folder m/gone
        pattern ./text matches no package: there are no Go files in m/text
        pattern ./text/... matches no package: no folder that fits it has Go files for this target
        pattern ./win matches no package: build constraints exclude all Go files in m/win
        pattern ./testdata/... matches no package: no folder that fits it has Go files for this target
        pattern ../other matches no package: other is outside the main module and its dependencies
        pattern ../other/... matches no package: other is outside the main module and its dependencies
        pattern ./text/a.txt matches no package: it names a file that is no Go file
        pattern example.com/m/gone matches no package: there is no folder m/gone
        pattern x.io/a/... matches no package: module x.io/a@v1.0.0 is not downloaded; run `go mod download`
        pattern y.io/b matches no package: no required module provides it; run `go get y.io/b`
        pattern std matches no package: the standard library is not available; install Go, and put `go` on PATH
        pattern io matches no package: the standard library is not available; install Go, and put `go` on PATH
    "#]].assert_eq(&errors.collect::<String>());
    assert!(tree.error("gone", "").starts_with("cannot read gone: "));
    assert!(tree.error("other", "").starts_with("nothing to load: other is in no Go module"));
    assert_eq!(tree.error("m", "GOOS=macos"), r#"unsupported GOOS "macos""#);
    assert_eq!(tree.error("m", "GOARCH=z80"), r#"unsupported GOARCH "z80""#);
}

#[test]
fn a_broken_go_mod_is_an_error_with_its_line() {
    let tree = Tree::new(World::WithoutGo, "m/m.go");
    for (text, expected) in [
        ("module m\n\nrequire x.io/a\n", "m/go.mod:3: malformed require directive"),
        ("module m\nrequire (\n", "m/go.mod:2: the require block is not closed"),
        ("module m\nreplace a => b\n", "m/go.mod:2: malformed replace directive"),
        ("module m\ngo one\n", "m/go.mod:2: malformed go directive"),
        ("module m\n<<<<<<< HEAD\n", r#"m/go.mod:2: unknown directive "<<<<<<<""#),
        ("", "m/go.mod:1: no module directive; add one, such as `module example.com/m`"),
    ] {
        tree.write("m/go.mod", text);
        assert_eq!(tree.error("m", ""), expected);
    }
    tree.write("m/go.mod", "\u{feff}module example.com/m // é\r\ngo 1.99\r\nnovelty x");
    tree.check("m", "", "m/m.go");
}

#[test]
fn missing_imports_name_the_place_and_the_remedy() {
    let imports = "x.io/absent/p x.io/half x.io/moved y.io/other x.io/both/p example.com/m/win \
        example.com/m/tested example.com/m/nested ./relative x.io/../up io";
    let specs: String =
        imports.split_whitespace().map(|path| format!(" | import _ {path:?}")).collect();
    let tree = Tree::new(World::WithoutGo, &format!("
        m/go.mod: module example.com/m | go 1.21 | require ( | x.io/absent v1.0.0 | x.io/half v1.0.0 | x.io/moved v1.0.0 | x.io/both v1.0.0 | x.io/both/p v1.0.0 | ) | replace x.io/moved => ../moved
        m/m.go: package m{specs}
        m/win/w_windows.go\n m/tested/t_test.go\n m/nested/go.mod: module other\n m/nested/n.go
        cache/cache/download/x.io/half/@v/v1.0.0.partial"));
    tree.publish("x.io/half@v1.0.0", "go 1.21", "h.go");
    tree.publish("x.io/both@v1.0.0", "go 1.21", "p/p.go");
    tree.publish("x.io/both/p@v1.0.0", "go 1.21", "p.go");
    expect![[r#"
        m/m.go:2:10: cannot import "x.io/absent/p": module x.io/absent@v1.0.0 is not downloaded; run `go mod download`
        m/m.go:3:10: cannot import "x.io/half": module x.io/half@v1.0.0 is not downloaded; run `go mod download`
        m/m.go:4:10: cannot import "x.io/moved": module x.io/moved is replaced by moved, which does not exist
        m/m.go:5:10: cannot import "y.io/other": no required module provides it; run `go get y.io/other`
        m/m.go:6:10: cannot import "x.io/both/p": it is ambiguous: both x.io/both/p@v1.0.0 and x.io/both@v1.0.0 provide it
        m/m.go:7:10: cannot import "example.com/m/win": build constraints exclude all Go files in m/win
        m/m.go:8:10: cannot import "example.com/m/tested": there are only test files in m/tested
        m/m.go:9:10: cannot import "example.com/m/nested": no required module provides it; run `go get example.com/m/nested`
        m/m.go:10:10: cannot import "./relative": relative imports work only outside modules and GOPATH
        m/m.go:11:10: cannot import "x.io/../up": the import path is malformed
        m/m.go:12:10: cannot import "io": the standard library is not available; install Go, and put `go` on PATH
    "#]].assert_eq(&tree.diagnostics("m", ""));
}

#[test]
fn faulty_files_are_reported_and_the_rest_loads() {
    let tree = Tree::new(
        World::WithoutGo,
        "m/go.mod: module example.com/m
        m/good.go
        m/syntax.go: //go:build linux && | | package p
        m/twice.go: //go:build linux | //go:build amd64 | | package p",
    );
    tree.write("m/deep.go", &format!("//go:build {}\n\npackage p", "(".repeat(100_000)));
    tree.link("m/dangling.go", "nowhere");
    tree.check("m", "", "m/good.go");
    expect![[r#"
        m/dangling.go: cannot read the file: No such file or directory (os error 2)
        m/deep.go:1:1: the //go:build line nests more than 100 deep
        m/syntax.go:1:1: malformed //go:build line
        m/twice.go:2:1: a second //go:build line
    "#]]
    .assert_eq(&tree.diagnostics("m", ""));
}

#[test]
fn doubts_about_the_module_setup_are_reported() {
    let tree = Tree::new(
        World::WithoutGo,
        r#"stale/go.mod: module example.com/m | go 1.23 | require x.io/a v1.1.0
        stale/m.go: package m | import _ "x.io/a/unlisted"
        stale/vendor/modules.txt: # x.io/a v1.0.0 | ## explicit | x.io/a
        stale/vendor/x.io/a/unlisted/u.go
        old/go.mod: module example.com/m | go 1.16 | require x.io/a v1.0.0 | require x.io/b v1.0.0
        old/m.go: package m | import _ "x.io/a"
        w/go.work: go 1.21 | use ./in
        w/in/go.mod: module example.com/in
        w/out/go.mod: module example.com/out
        w/out/o.go
        loose/l.go
        go/src/io/io.go"#,
    );
    tree.publish("x.io/a@v1.0.0", "", "a.go");
    let reports =
        ["stale", "old", "w/out", "loose"].map(|dir| tree.diagnostics(dir, "GOROOT=$ROOT/go"));
    expect![[r#"
        stale/m.go:2:10: cannot import "x.io/a/unlisted": it is not vendored; run `go mod vendor`
        stale/vendor/modules.txt: go.mod requires x.io/a@v1.1.0, but v1.0.0 is vendored; run `go mod vendor`
        old/go.mod: the go.mod of x.io/b@v1.0.0 is missing, and could select other versions; run `go mod download`
        w/out: the Go files here are not loaded: w/out is outside the modules that go.work lists; run `go work use`
        loose: the Go files here are not loaded: there is no go.mod in this folder or above it; run `go mod init`
    "#]].assert_eq(&reports.concat());
}

#[test]
fn excluded_files_beside_tests_are_blamed_on_their_constraints() {
    let tree = Tree::new(
        World::WithoutGo,
        r#"m/go.mod: module x.io/m
        m/m.go: package m | import ( | _ "x.io/m/name" | _ "x.io/m/line" | )
        m/name/a_windows.go
        m/name/a_test.go
        m/line/a.go: //go:build never | | package p
        m/line/a_test.go"#,
    );
    expect![[r#"
        m/m.go:3:3: cannot import "x.io/m/name": build constraints exclude all Go files in m/name
        m/m.go:4:3: cannot import "x.io/m/line": build constraints exclude all Go files in m/line
    "#]]
    .assert_eq(&tree.diagnostics("m", "."));
}
