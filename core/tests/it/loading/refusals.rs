//! Module setups that Go refuses give no verdict, and those next to them that it accepts do.

use itab_core::source::Loader;

use super::tree::{Tree, World, try_go};

/// Asserts that the error or the diagnostics have `expected`, or are empty like it.
#[track_caller]
fn check(tree: &Tree, world: World, expected: &str) {
    let config = tree.config("m", ".");
    let loads = Loader::new(config.clone()).list().is_ok();
    let report = if loads { tree.diagnostics("m", ".") } else { tree.error("m", ".") };
    assert!(
        report.contains(expected) && report.is_empty() == expected.is_empty(),
        "{expected}: {report}"
    );
    if world == World::WithGo {
        let listed = try_go(&config, &["list", "-deps"]);
        assert_eq!(listed.is_ok(), expected.is_empty(), "{expected}: {listed:?}");
    }
    if loads && !expected.is_empty() {
        assert!(!Loader::new(config).list().unwrap().contains_key("x.io/d"), "{expected}");
    }
}

fn project(world: World) -> Tree {
    Tree::new(
        world,
        r#"m/m.go: package m | import _ "x.io/d"
        one/go.mod: module x.io/d
        one/d.go
        two/go.mod: module x.io/d
        two/d.go"#,
    )
}

fn write(tree: &Tree, path: &str, lines: &str) {
    tree.write(path, &(lines.replace(" | ", "\n") + "\n"));
}

scenarios! {
    fn a_vendor_folder_must_agree_with_go_mod(world) {
        let tree = project(world);
        tree.write("m/vendor/x.io/d/d.go", "package d");
        let plain = "# x.io/d v1.0.0 | ## explicit | x.io/d";
        let replaced = "# x.io/d v1.0.0 => ../one | ## explicit | x.io/d | # x.io/d => ../one";
        let more = format!("{plain} | # x.io/e v1.0.0 | x.io/e");
        for (directives, manifest, expected) in [
            ("go 1.21", plain, ""),
            ("go 1.21 | replace x.io/d => ../one", replaced, ""),
            ("go 1.21 | replace x.io/d => ../one", plain, "the replacement of x.io/d is not"),
            ("go 1.21 | replace x.io/d => ../two", replaced, "the replacement of x.io/d is not"),
            ("go 1.21 | replace x.io/e v1.0.0 => x.io/f v1.0.0", plain, "replacement of x.io/e"),
            ("go 1.21", replaced, "x.io/d is vendored from a replacement that is gone"),
            ("go 1.21 | require x.io/e v1.0.0", plain, "x.io/e@v1.0.0, but that is not recorded"),
            ("go 1.21", &more, "x.io/e@v1.0.0 is vendored, but go.mod does not require it"),
            ("go 1.21 | exclude x.io/d v1.0.0", plain, "go.mod excludes it"),
            ("go 1.16", &more, ""),
            ("go 1.21", "", "x.io/d@v1.0.0, but that is not recorded"),
        ] {
            write(&tree, "m/go.mod", &format!("module x.io/m | require x.io/d v1.0.0 | {directives}"));
            write(&tree, "m/vendor/modules.txt", manifest);
            check(&tree, world, expected);
        }
    }

    fn a_workspace_is_no_older_than_its_modules(world) {
        let tree = project(world);
        for (work, module, expected) in [
            ("go 1.21", "1.21", ""),
            ("go 1.22.0", "1.22", ""),
            ("go 1.18", "1.20", ""),
            ("go 1.21", "1.22", "go.work:1: x.io/m needs go 1.22 in go.work"),
            ("go 1.22", "1.22.0", "needs go 1.22.0"),
            ("", "1.21", "needs go 1.21"),
        ] {
            write(&tree, "go.work", &format!("use ./m | use ./one | {work}"));
            write(&tree, "m/go.mod", &format!("module x.io/m | go {module}"));
            check(&tree, world, expected);
        }
    }

    fn versions_must_be_full_and_agree_with_their_paths(world) {
        let tree = project(world);
        let (major, partial) = ("is not that of major version", "is not a full version");
        for (line, expected) in [
            ("exclude x.io/e v2.0.0+incompatible", ""),
            ("exclude x.io/e/v2 v2.0.0-00010101000000-000000000000", ""),
            ("exclude x.io/vault v1.0.0", ""),
            ("exclude gopkg.in/e.v0 v0.1.0", ""),
            ("exclude gopkg.in/e.v1 v0.0.0-20161208181325-20d25e280405", ""),
            ("exclude gopkg.in/e.v3-unstable v3.0.0", ""),
            ("require x.io/d v2.0.0", "go.mod:3: x.io/d@v2.0.0 is invalid"),
            ("exclude x.io/e/v2 v0.0.0", major),
            ("exclude x.io/e/v1 v1.0.0", major),
            ("exclude x.io/e/v2.1 v2.1.0", major),
            ("exclude gopkg.in/e.v2 v3.0.0", major),
            ("exclude gopkg.in/e v1.0.0", major),
            ("replace x.io/e v2.0.0 => ../two", major),
            ("replace x.io/e => x.io/f v2.0.0", major),
            ("require x.io/d v1.1", partial),
            ("require x.io/d 1.1.0", partial),
            ("require x.io/d v1.1.0+mine", partial),
            ("replace x.io/e => x.io/f master", partial),
        ] {
            let rest = "require x.io/d v1.0.0 | replace x.io/d => ../one";
            write(&tree, "m/go.mod", &format!("module x.io/m | go 1.21 | {line} | {rest}"));
            check(&tree, world, expected);
        }
    }

    fn replacements_must_agree(world) {
        let tree = project(world);
        let [one, two] = ["replace x.io/d => ../one", "replace x.io/d => ../two"];
        let exact = "replace x.io/d v1.0.0 => ../two";
        let conflict = "the workspace's modules replace x.io/d differently";
        for (work, in_m, in_n, expected) in [
            ("", one, one, ""),
            ("", one, two, &*format!("n/go.mod:3: {conflict}")),
            ("replace x.io/d => ./two", one, two, ""),
            ("", one, exact, conflict),
            ("", exact, one, ""),
            ("", &format!("{one} | {two}"), "", "m/go.mod:5: an earlier line replaces x.io/d"),
            ("replace x.io/n => ./one", one, "", "go.work:4: x.io/n is in the workspace"),
            ("use ./one | use ./two", "", "", "go.work:5: module x.io/d is in the workspace twice"),
        ] {
            write(&tree, "go.work", &format!("go 1.21 | use ./m | use ./n | {work}"));
            write(&tree, "m/go.mod", &format!("module x.io/m | go 1.21 | require x.io/d v1.0.0 | {in_m}"));
            write(&tree, "n/go.mod", &format!("module x.io/n | go 1.21 | {in_n}"));
            check(&tree, world, expected);
            if in_m == exact {
                tree.check("m", ".", "x.io/m:m/m.go x.io/d:one/d.go");
            }
        }
    }
}
