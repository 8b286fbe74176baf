//! Real installations of Go, and real code.

use itab_core::source::{Config, Loader};

use super::tree::{Tree, World, assert_lists_as_go, go};

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} must be set"))
}

#[test]
#[ignore = "needs Go"]
fn the_standard_library_lists_as_in_go() {
    let tree = Tree::new(World::WithGo, "");
    for words in [
        "std",
        "cmd",
        "std GO111MODULE=off",
        "std GOOS=windows GOARCH=386",
        "std GOOS=darwin GOARCH=arm64 CGO_ENABLED=1",
        "std GOOS=js GOARCH=wasm",
        "std GOAMD64=v3 GOEXPERIMENT=boringcrypto,jsonv2 CGO_ENABLED=1 GOFLAGS=-race --tags=netgo,purego",
        "cmd/gofmt GOARCH=arm",
        "net/... crypto/.../internal... vendor/... --tests",
    ] {
        assert_lists_as_go(&tree.config("", words));
    }
    let goroot = go(&tree.config("", ""), &["env", "GOROOT"]);
    assert_lists_as_go(&tree.config(&format!("{}/src/net", goroot.trim()), "./..."));
    assert_lists_as_go(&tree.config(&format!("{}/src/cmd/vet", goroot.trim()), "."));
}

#[test]
#[ignore = "needs Go 1.19 in OLD_GOROOT"]
fn an_older_go_lists_as_it_does_itself() {
    let old = variable("OLD_GOROOT");
    let tree = Tree::new(World::WithGo, "");
    assert_lists_as_go(&tree.config("", &format!("std cmd GOROOT={old} PATH={old}/bin")));
}

#[test]
#[ignore = "needs Go, and aws-sdk-go in CORPUS_GOPATH"]
fn a_large_gopath_lists_as_in_go() {
    let words = format!("github.com/aws/... GO111MODULE=off GOPATH={}", variable("CORPUS_GOPATH"));
    assert_lists_as_go(&Tree::new(World::WithGo, "").config("", &words));
}

#[test]
#[ignore = "needs Go"]
fn a_newer_toolchain_is_read_only_if_it_is_in_the_cache() {
    let tree = Tree::new(
        World::WithGo,
        r#"m/go.mod: module example.com/m | go 1.21 | toolchain go1.99.2
        m/m.go: package m | import _ "unicode/utf8"
        m/new.go: //go:build go1.99 | | package m"#,
    );
    let note = tree.diagnostics("m", ".");
    assert!(
        note.starts_with("m/go.mod: Go 1.99.2 is wanted but not downloaded; reading"),
        "{note}"
    );
    assert!(!tree.root.join("cache").exists(), "nothing is downloaded");

    let host =
        go(&tree.config("", ""), &["env", "GOHOSTOS", "GOHOSTARCH"]).trim().replace('\n', "-");
    let cached = format!("cache/golang.org/toolchain@v0.0.1-go1.99.2.{host}/src/unicode/utf8/u.go");
    tree.write(&cached, "package utf8");
    let listed = Loader::new(tree.config("m", ".")).list().unwrap();
    assert_eq!(listed["unicode/utf8"], [tree.root.join(cached)]);
    assert_eq!(listed["example.com/m"].len(), 2);
    let note = "m/go.mod: reading the standard library of Go 1.99.2 from the module cache\n";
    assert_eq!(tree.diagnostics("m", "."), note);
    tree.check("m", ". GOTOOLCHAIN=local", "m/m.go");
}

#[test]
#[ignore = "needs Go"]
fn a_module_that_the_proxy_has_is_not_downloaded() {
    let tree = Tree::new(
        World::WithGo,
        r#"m/go.mod: module example.com/m | go 1.21 | require x.io/a v1.0.0
        m/m.go: package m | import _ "x.io/a""#,
    );
    tree.publish("x.io/a@v1.0.0", "go 1.21", "a.go");
    std::fs::remove_dir_all(tree.root.join("cache")).unwrap();
    assert!(tree.diagnostics("m", ". GOFLAGS=-mod=mod").ends_with("run `go mod download`\n"));
    assert!(!tree.root.join("cache").exists() && !tree.root.join("m/go.sum").exists());
}

#[test]
#[ignore = "needs Go"]
fn what_go_refuses_is_an_error_in_its_words() {
    let env = vec![("GOEXPERIMENT".into(), "nosuchthing".into())];
    let error = Loader::new(Config { env, ..Config::default() }).list().unwrap_err();
    assert!(error.to_string().contains("unknown GOEXPERIMENT"), "{error}");
}

/// The built-in lists would hide a failure to read the real ones, so names in them are changed.
#[test]
#[ignore = "needs Go, and Go 1.19 in OLD_GOROOT"]
fn platforms_and_directives_are_read_from_real_releases() {
    let current = go(&Tree::new(World::WithGo, "").config("", ""), &["env", "GOROOT"]);
    for goroot in [current.trim(), &variable("OLD_GOROOT")] {
        let tree = Tree::new(
            World::WithoutGo,
            "m/go.mod: module example.com/m | novelty x
            m/a_newos_new32.go: //go:build unix | | package p
            m/b_linux.go",
        );
        for file in [
            "internal/syslist/syslist.go",
            "go/build/syslist.go",
            "go/types/sizes.go",
            "cmd/vendor/golang.org/x/mod/modfile/rule.go",
        ] {
            let text = std::fs::read_to_string(format!("{goroot}/src/{file}")).unwrap_or_default();
            let text = text.replace("aix", "newos").replace("mipsle", "new32");
            tree.write(&format!("go/src/{file}"), &text.replace("retract", "novelty"));
        }
        tree.check("m", ". GOROOT=$ROOT/go GOOS=newos GOARCH=new32", "m/a_newos_new32.go");
    }
}
