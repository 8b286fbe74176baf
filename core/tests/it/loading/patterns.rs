//! Which packages patterns match.

use std::path::Path;

use itab_core::source::Pattern;
use itab_core::types::Origin;

use super::tree::{Tree, World};

scenarios! {
    fn wildcards_skip_what_go_skips(world) {
        let tree = Tree::new(world, "
            m/go.mod: module example.com/m | go 1.25 | ignore ( | ./gen | node_modules | )
            m/m.go\n m/a/a.go\n m/a/gen/g.go\n m/ab/ab.go\n m/a/b/c/c.go\n m/gen/g.go\n m/gen/x/x.go
            m/a/node_modules/n.go\n m/_old/o.go\n m/.git/g.go\n m/testdata/t/t.go\n m/a/vendor/v/v.go
            m/nested/go.mod: module example.com/m/nested
            m/nested/n.go\n m/nested/deep/d.go\n m/win/w_windows.go");
        let under_a = "m/a/a.go m/a/gen/g.go m/a/b/c/c.go";
        let all = format!("m/m.go m/ab/ab.go {under_a}");
        for pattern in ["./...", "example.com/m/...", "example.com/...", "$ROOT/m/...", "work", "all"] {
            tree.check("m", pattern, &all);
        }
        tree.check("m/a/b", "../../...", &all);
        tree.check("m/a", "./...", under_a);
        tree.check("m", "./a...", &format!("{under_a} m/ab/ab.go"));
        tree.check("m/a", "example.com/m/.../c ..", "m/a/b/c/c.go m/m.go");
        tree.check("m", "./testdata/t ./_old/ ./gen", "m/testdata/t/t.go m/_old/o.go m/gen/g.go");
        tree.check("m/nested", "./...", "m/nested/n.go m/nested/deep/d.go");
    }

    fn all_and_tool(world) {
        let tree = Tree::new(world, r#"
            m/go.mod: module example.com/m | go 1.24 | require example.com/d v1.0.0 | replace example.com/d => ../d | tool example.com/d/tool
            m/m.go
            m/m_test.go: package p | import _ "example.com/d"
            d/go.mod: module example.com/d | go 1.24
            d/d.go
            d/d_test.go: package p | import _ "example.com/d/unused"
            d/tool/t.go: package main
            d/unused/u.go"#);
        tree.check("m", "tool", "d/tool/t.go");
        tree.check("m", "all", "m/m.go d/d.go d/tool/t.go");
        tree.check("m", "all --tests", "m/m.go m/m_test.go d/d.go d/d_test.go d/tool/t.go d/unused/u.go");
        tree.check("m", "../d/unused", "d/unused/u.go");
    }

    fn gopath_mode(world) {
        let tree = Tree::new(world, r#"
            gopath/src/x.io/a/a.go: package a | import (_ "y.io/v"; _ "y.io/top"; _ "y.io/late")
            gopath/src/x.io/a/vendor/y.io/v/v.go
            gopath/src/y.io/v/v.go
            gopath/src/vendor/y.io/top/t.go
            gopath/src/x.io/new/go.mod: module x.io/new
            gopath/src/x.io/new/n.go: package n | import _ "y.io/major/v2/sub"
            gopath/src/y.io/major/go.mod: module y.io/major/v2
            gopath/src/y.io/major/sub/s.go
            second/src/y.io/late/l.go
            second/src/x.io/a/hidden.go
            loose/l.go: package l | import _ "./sub"
            loose/sub/s.go"#);
        let env = "GO111MODULE=off GOPATH=$ROOT/gopath:$ROOT/second";
        let a = "x.io/a:gopath/src/x.io/a/a.go x.io/a/vendor/y.io/v:gopath/src/x.io/a/vendor/y.io/v/v.go \
            vendor/y.io/top:gopath/src/vendor/y.io/top/t.go y.io/late:second/src/y.io/late/l.go";
        let new = "x.io/new:gopath/src/x.io/new/n.go y.io/major/sub:gopath/src/y.io/major/sub/s.go";
        tree.check("gopath/src/x.io/a", &format!("{env} ./..."), a);
        tree.check("loose", &format!("{env} x.io/..."), &format!("{a} {new}"));
        tree.check("loose", &format!("{env} GO111MODULE=auto ."), "_$ROOT/loose:loose/l.go _$ROOT/loose/sub:loose/sub/s.go");
    }
}

#[test]
fn the_default_is_the_working_folder_and_the_standard_library() {
    let tree = Tree::new(
        World::WithoutGo,
        r#"go/src/io/io.go: package io | import _ "x.io/v"
        go/src/io/io_test.go: package io
        go/src/vendor/x.io/v/v.go
        go/src/builtin/b.go
        go/src/runtime/cgo/c.go
        go/src/cmd/go/main.go: package main | import _ "x.io/v"
        go/src/cmd/vendor/x.io/v/v.go
        go/src/cmd/vendor/x.io/tool/t.go: package main
        m/go.mod: module example.com/m
        m/m.go
        m/sub/s.go
        m/sub/s_test.go
        empty/x.txt"#,
    );
    let standard = "io:go/src/io/io.go vendor/x.io/v:go/src/vendor/x.io/v/v.go";
    tree.check("empty", "GOROOT=$ROOT/go", standard);
    tree.check(
        "m/sub",
        "GOROOT=$ROOT/go --tests",
        &format!("{standard} m/sub/s.go m/sub/s_test.go"),
    );
    tree.check("m", "", "m/m.go m/sub/s.go");
    let commands = "cmd/go:go/src/cmd/go/main.go cmd/vendor/x.io/v:go/src/cmd/vendor/x.io/v/v.go";
    tree.check("m", "GOROOT=$ROOT/go cmd", commands);
}

#[test]
fn patterns_match_import_paths() {
    for (pattern, yes, no) in [
        ("net", "net", "net/http ne"),
        ("net/...", "net net/http net/vendor", "network net/vendor/x"),
        ("net...", "net network net/http", "internet"),
        ("...", "a a/b vendor myvendor/x", "vendor/a a/vendor/b"),
        (".../x/...", "a/x a/x/b a/b/x/c", "x a/xy"),
        ("a...a", "aa aba", "a ab"),
        ("a/vendor/...", "a/vendor a/vendor/b", "a a/vendor/b/vendor/c"),
        ("std", "io net/http vendor/golang.org/x/net", "cmd/go example.com/m"),
        ("cmd", "cmd/go", "io cmdline"),
    ] {
        let pattern = Pattern::new(pattern);
        yes.split(' ').for_each(|path| assert!(pattern.matches(path), "{pattern:?} {path}"));
        no.split(' ').for_each(|path| assert!(!pattern.matches(path), "{pattern:?} {path}"));
    }
}

#[test]
fn relative_patterns_match_folders() {
    let matches = |pattern: &str, folder: &str| {
        let pattern = Pattern::new(pattern).relative_to(Path::new("/m/a"));
        pattern.matches_package("x", Origin::Own, Some(Path::new(folder)))
    };
    assert!(matches("./...", "/m/a") && matches("./...", "/m/a/b") && matches("../c", "/m/c"));
    assert!(
        !matches("./...", "/m/ab") && !matches(".", "/m/a/b") && !matches("./...", "/m/a/vendor/v")
    );
}
