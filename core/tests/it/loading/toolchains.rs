//! Choosing a Go release, learning from it, and surviving a `go` that hangs.

use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, Instant};

use itab_core::source::{Config, Loader};
use itab_core::types::Types;

use super::tree::{Tree, World};

fn script(tree: &Tree, path: &str, body: &str) {
    // A child writes it: a handle of ours could leak into a process that another test starts,
    // and make the script too busy to run.
    tree.write(&format!("{path}.txt"), &format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{body}\n"));
    let path = tree.root.join(path);
    let text = format!("{}.txt", path.display());
    assert!(std::process::Command::new("cp").arg(text).arg(&path).status().unwrap().success());
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

/// Puts a stand-in for `go` at `bin/PROGRAM`, whose source is in the folder `release`.
fn install(tree: &Tree, program: &str, release: &str) {
    let root = tree.root.display();
    let settings = format!(
        r#"{{"GOROOT": "{root}/{release}", "GOVERSION": "{release}", "GOENV": "{root}/saved",
        "GOOS": "$GOOS", "GOARCH": "$GOARCH", "GOHOSTOS": "linux", "GOHOSTARCH": "amd64",
        "GOMODCACHE": "$GOMODCACHE"}}"#
    );
    let body = format!("[ $1 = list ] && echo '[] [go1.1]' && exit\ncat <<END\n{settings}\nEND");
    script(tree, &format!("bin/{program}"), &body);
    tree.write(&format!("{release}/src/io/io.go"), "package io");
    tree.write(&format!("{release}/go.env"), "# Defaults\nGOTOOLCHAIN=auto\n");
}

#[test]
fn gotoolchain_comes_from_the_environment_then_the_saved_file_then_the_installation() {
    let tree = Tree::new(
        World::WithoutGo,
        "m/go.mod: module example.com/m | go 1.21 | toolchain go1.28.0
        cache/golang.org/toolchain@v0.0.1-go1.28.0.linux-amd64/src/io/io.go
        cache/golang.org/toolchain@v0.0.1-go1.22.1.linux-amd64/src/io/io.go",
    );
    install(&tree, "go", "go1.26.0");
    install(&tree, "go1.29.1-custom", "go1.29.1");
    let cached = |release| format!("cache/golang.org/toolchain@v0.0.1-{release}.linux-amd64");
    for (saved, environment, expected) in [
        ("", "", cached("go1.28.0")),
        ("local", "", "go1.26.0".into()),
        ("local", "auto", cached("go1.28.0")),
        ("go1.22.1", "", cached("go1.22.1")),
        ("go1.22.1+auto", "", cached("go1.28.0")),
        ("go1.29.1-custom+path", "", "go1.29.1".into()),
    ] {
        let line = format!("GOTOOLCHAIN={saved}\n");
        tree.write("saved", if saved.is_empty() { "" } else { &line });
        let words = format!("io PATH=$ROOT/bin GOTOOLCHAIN={environment}");
        tree.check("m", &words, &format!("io:{expected}/src/io/io.go"));
    }
    tree.write("saved", "GOTOOLCHAIN=go1.22.1\n");
    let outside = format!("io:{}/src/io/io.go", cached("go1.22.1"));
    tree.check("", "io PATH=$ROOT/bin", &outside);
}

#[test]
#[ignore = "needs Go"]
fn gotoolchain_is_read_where_go_saves_it() {
    let tree = Tree::new(
        World::WithGo,
        "m/go.mod: module example.com/m | go 1.21 | toolchain go1.99.2\n m/m.go",
    );
    assert!(tree.diagnostics("m", ". GOENV=$ROOT/saved").contains("Go 1.99.2 is wanted"));
    super::tree::go(&tree.config("", "GOENV=$ROOT/saved"), &["env", "-w", "GOTOOLCHAIN=local"]);
    assert_eq!(tree.diagnostics("m", ". GOENV=$ROOT/saved"), "");
}

#[test]
fn a_later_release_brings_its_own_platforms() {
    let tree = Tree::new(
        World::WithoutGo,
        r#"m/go.mod: module example.com/m | go 1.21
        m/m.go
        m/a_newos.go
        m/b_new32.go
        m/c_linux_new32.go
        m/unix.go: //go:build unix | | package p
        go/src/internal/syslist/syslist.go: package syslist | var KnownOS = map[string]bool{ | "linux": true, | "newos": true, | } | var UnixOS = map[string]bool{ | "newos": true, | } | var KnownArch = map[string]bool{ | "amd64": true, | "new32": true, | }
        go/src/go/types/sizes.go: package types | var gcArchSizes = map[string]*gcSizes{ | "new32": {4, 4}, | }"#,
    );
    tree.check("m", ". GOROOT=$ROOT/go", "m/m.go");
    let words = ". GOROOT=$ROOT/go GOOS=newos GOARCH=new32";
    tree.check("m", words, "m/m.go m/a_newos.go m/b_new32.go m/unix.go");
    let program = Loader::new(tree.config("m", words)).load().unwrap();
    assert_eq!(Types::new(program.declarations().clone()).target().word_size(), 4);
}

#[test]
fn a_later_release_brings_its_own_directives() {
    let tree = Tree::new(
        World::WithoutGo,
        r#"m/m.go
        go1.30.0/src/cmd/vendor/golang.org/x/mod/modfile/rule.go: switch verb { | case "require", "novelty": | }"#,
    );
    install(&tree, "go", "go1.30.0");
    tree.write("m/go.mod", "module example.com/m\nnovelty (\nx\n)\ngo 1.21\n");
    tree.check("m", ". PATH=$ROOT/bin", "m/m.go");
    assert_eq!(tree.error("m", "."), r#"m/go.mod:3: unknown directive "novelty""#);
    tree.write("m/go.mod", "module example.com/m\ngo 1.30\nreplaec a => ./b\n");
    assert_eq!(tree.error("m", ". PATH=$ROOT/bin"), r#"m/go.mod:3: unknown directive "replaec""#);
}

#[test]
fn a_go_that_hangs_is_killed() {
    let tree = Tree::new(World::WithoutGo, "m/go.mod: module example.com/m\n m/m.go");
    // It holds the pipes until the test's folder is gone, or for a minute.
    let child = "(for i in $(seq 600); do [ -e $0 ] || exit; sleep 0.1; done) &";
    for (command, body) in [
        ("env", "exec sleep 60".to_owned()),
        ("env", "exec sleep 60 >&- 2>&-".to_owned()),
        ("env", format!("{child}\nexec sleep 60")),
        ("env", format!("{child}\necho {{}}")),
        (
            "list",
            r#"[ $1 = list ] && exec sleep 60; echo '{"GOOS":"linux","GOARCH":"386"}'"#.into(),
        ),
    ] {
        script(&tree, "bin/go", &format!("echo $$ >>{}/ids\n{body}", tree.root.display()));
        let go_timeout = Some(Duration::from_millis(if command == "env" { 300 } else { 2000 }));
        let config = Config { go_timeout, ..tree.config("m", "PATH=$ROOT/bin") };
        let start = Instant::now();
        let error = Loader::new(config).load().err().unwrap().to_string();
        assert!(error.starts_with(&format!("`go {command}` failed: it did not finish")), "{error}");
        assert!(start.elapsed() < Duration::from_secs(40), "{body}");
    }
    for id in std::fs::read_to_string(tree.root.join("ids")).unwrap().lines() {
        let probe =
            std::process::Command::new("sh").args(["-c", &format!("kill -0 {id}")]).output();
        assert!(!probe.unwrap().status.success(), "{id} is still there");
    }
}
