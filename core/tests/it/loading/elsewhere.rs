//! Overlays, and files as patterns.

use expect_test::expect;
use itab_core::source::{Changes, Config};
use itab_core::workspace::Workspace;

use super::repository::{own, problems};
use super::tree::{Tree, World};

scenarios! {
    fn an_overlay_replaces_adds_and_deletes_files(world) {
        let tree = Tree::new(
            world,
            r#"m/go.mod: module example.com/old | go 1.21
            m/a/kept.go
            m/a/replaced.go: //go:build never | | package p
            m/a/deleted.go
            m/gone/g.go
            m/tree/under/u.go
            m/fenced/f.go
            out/go.mod: module example.com/m | go 1.21
            out/text: package p"#,
        );
        let replace = r#"{"go.mod": "../out/go.mod", "a/replaced.go": "../out/text",
            "a/added.go": "$ROOT/out/text", "$ROOT/m/new/deep/n.go": "../out/text",
            "a/deleted.go": "", "gone/g.go": "", "tree": "", "fenced/go.mod": "../out/go.mod"}"#;
        let replace = replace.replace("$ROOT", tree.root.to_str().unwrap());
        tree.write("overlay.json", &format!(r#"{{"Replace": {replace}}}"#));
        let expected = "m/a/kept.go m/a/replaced.go m/a/added.go m/new/deep/n.go";
        tree.check("m", "./... GOFLAGS=-overlay=../overlay.json", expected);
    }

    fn named_files_are_one_package_whatever_their_constraints(world) {
        let tree = Tree::new(
            world,
            r#"m/go.mod: module example.com/m | go 1.21
            m/gen.go: //go:build ignore | | package p | import _ "example.com/m/lib"
            m/w_windows.go
            m/other.go
            m/_hidden.go
            m/in_test.go
            m/lib/l.go"#,
        );
        let both = "command-line-arguments:m/gen.go command-line-arguments:m/w_windows.go m/lib/l.go";
        tree.check("m", "gen.go ./w_windows.go _hidden.go in_test.go", both);
        tree.check("m/lib", "$ROOT/m/gen.go $ROOT/m/w_windows.go", both);
        let tested = "command-line-arguments:m/other.go command-line-arguments:m/in_test.go";
        tree.check("m", "other.go in_test.go --tests", tested);
    }
}

#[test]
fn what_go_refuses_is_an_error() {
    let tree = Tree::new(
        World::WithoutGo,
        r#"m/go.mod: module example.com/m
        m/a.go
        m/b/b.go
        syntax.json: {"Replace": []}
        twice.json: {"Replace": {"a.go": "", "./a.go": ""}}
        both.json: {"Replace": {"c": "a.go", "c/c.go": "a.go"}}
        dangling.json: {"Replace": {"c.go": "nowhere"}}"#,
    );
    let overlays = ["syntax", "twice", "both"].map(|it| format!(". GOFLAGS=-overlay=../{it}.json"));
    let words = overlays.iter().map(|it| &**it).chain(["a.go b/b.go", "a.go ./b", "a.go z.go"]);
    expect![[r#"
        malformed overlay syntax.json: invalid type: sequence, expected a map at line 1 column 12
        malformed overlay twice.json: a.go is replaced twice
        malformed overlay both.json: m/c is both a file and a folder
        pattern b/b.go matches no package: named files must all be in one folder
        pattern ./b matches no package: files and packages cannot be named together
        pattern z.go matches no package: there is no such file
    "#]]
    .assert_eq(&words.map(|it| tree.error("m", it) + "\n").collect::<String>());
    assert!(tree.error("m", ". GOFLAGS=-overlay=none").starts_with("cannot read m/none: "));
    let dangling = tree.diagnostics("m", ". GOFLAGS=-overlay=../dangling.json");
    assert!(
        dangling.starts_with("m/c.go: cannot read the file: it is replaced by m/nowhere"),
        "{dangling}"
    );
}

#[test]
fn edits_to_an_overlay_are_noticed() {
    for by_path in [false, true] {
        let tree = Tree::new(
            World::WithoutGo,
            r#"m/go.mod: module example.com/m
            m/a.go: package p | type A int
            out/b.txt: package p | type B int
            out/o.json: {"Replace": {"b.go": "../out/b.txt"}}"#,
        );
        let config = tree.config("m", "GOFLAGS=-overlay=unused.json");
        let mut workspace =
            Workspace::new(Config { overlay: Some("../out/o.json".into()), ..config });
        let mut snapshot = workspace.load().unwrap();
        assert_eq!((&*own(&snapshot), &*problems(&tree, &snapshot)), ("A B", ""));
        let watch = workspace.new_watch().unwrap();
        for (path, text, expected) in [
            ("out/b.txt", "package p\ntype C int", "A C"),
            ("out/o.json", r#"{"Replace": {"a.go": "", "d/d.go": "../out/b.txt"}}"#, "C"),
        ] {
            tree.write(path, text);
            assert!(watch.concerns(&tree.root.join(path)), "{path}");
            let paths = Changes::Paths([tree.root.join(path)].into());
            let changes = if by_path { paths } else { Changes::Editable };
            snapshot = workspace.update(&snapshot, &changes).unwrap().expect(path);
            assert_eq!(own(&snapshot), expected);
        }
    }
}
