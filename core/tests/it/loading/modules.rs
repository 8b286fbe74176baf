//! Which module, at which version and from which folder, provides a package.

use itab_core::source::{Config, Loader};

use super::tree::{Tree, World};

/// A main module with these directives, whose one file imports these paths under `x.io`.
fn main_module(world: World, directives: &str, imports: &str) -> Tree {
    let tree = Tree::new(world, &format!("m/go.mod: module example.com/m | {directives}"));
    tree.write("m/m.go", &importing(imports));
    tree
}

fn importing(imports: &str) -> String {
    let specs = imports.split_whitespace().map(|path| format!("; import _ \"x.io/{path}\""));
    format!("package p{}", specs.collect::<String>())
}

scenarios! {
    fn module_cache_layout(world) {
        let requires = "go 1.21 | require ( | x.io/Up v1.0.0-RC.1 | \"x.io/a/v2\" v2.1.0 // indirect \
            | x.io/a v1.0.0 | x.io/a/inner v0.0.0-20200101000000-abcdefabcdef | )";
        let tree = main_module(world, requires, "Up a/v2/sub a/inner/x a/inner/outer");
        tree.publish("x.io/Up@v1.0.0-RC.1", "go 1.21", "u.go");
        tree.publish("x.io/a/v2@v2.1.0", "go 1.21", "sub/s.go");
        tree.publish("x.io/a/v2@v2.2.0", "go 1.21", "sub/s.go");
        tree.publish("x.io/a@v1.0.0", "go 1.21", "a.go\n inner/outer/o.go");
        tree.publish("x.io/a/inner@v0.0.0-20200101000000-abcdefabcdef", "go 1.21", "x/x.go");
        tree.write_sums("m");
        let imported = "x.io/Up:cache/x.io/!up@v1.0.0-!r!c.1/u.go x.io/a/v2/sub:cache/x.io/a/v2@v2.1.0/sub/s.go \
            x.io/a/inner/outer:cache/x.io/a@v1.0.0/inner/outer/o.go \
            x.io/a/inner/x:cache/x.io/a/inner@v0.0.0-20200101000000-abcdefabcdef/x/x.go";
        tree.check("m", "./...", &format!("m/m.go {imported}"));
        tree.check("m", "x.io/...", &format!("x.io/a:cache/x.io/a@v1.0.0/a.go {imported}"));
    }

    fn old_modules_select_across_the_whole_graph(world) {
        let directives = "go 1.16 | require x.io/a v1.0.0 | require x.io/b v1.0.0 | exclude x.io/c v1.11.0";
        let tree = main_module(world, directives, "a");
        tree.publish("x.io/a@v1.0.0", "go 1.17 | require x.io/c v1.9.0", &format!("a.go: {}", importing("c")));
        tree.publish("x.io/b@v1.0.0", "go 1.17 | require x.io/d v1.0.0 | require x.io/c v1.11.0", "b.go");
        tree.publish("x.io/d@v1.0.0", "require x.io/c v1.10.0 | replace x.io/c => ./ignored", "d.go");
        for version in ["v1.9.0", "v1.10.0", "v1.11.0", "v1.12.0"] {
            tree.publish(&format!("x.io/c@{version}"), "", "c.go");
        }
        tree.write_sums("m");
        tree.check("m", ".", "m/m.go x.io/a:cache/x.io/a@v1.0.0/a.go x.io/c:cache/x.io/c@v1.10.0/c.go");
    }

    fn new_modules_prune_the_graph(world) {
        let tree = main_module(world, "go 1.21 | require x.io/a v1.0.0 | require x.io/c v1.0.0", "a c");
        tree.publish("x.io/a@v1.0.0", "go 1.21 | require x.io/b v1.0.0", "a.go");
        tree.publish("x.io/b@v1.0.0", "go 1.21 | require x.io/c v1.1.0", "b.go");
        tree.publish("x.io/c@v1.0.0", "go 1.21", "c.go");
        tree.publish("x.io/c@v1.1.0", "go 1.21", "c.go");
        tree.write_sums("m");
        tree.check("m", ".", "m/m.go x.io/a:cache/x.io/a@v1.0.0/a.go x.io/c:cache/x.io/c@v1.0.0/c.go");
    }

    fn go_mod_files_that_a_build_never_fetches_are_not_missed(world) {
        let tree = main_module(world, "go 1.21 | require x.io/old v1.0.0", "old");
        tree.publish("x.io/old@v1.0.0", "require x.io/check v1.0.0", "o.go");
        tree.publish("x.io/check@v1.0.0", "", "c.go");
        tree.write_sums("m");
        std::fs::remove_dir_all(tree.root.join("cache/cache/download/x.io/check")).unwrap();
        tree.check("m", ". GOPROXY=off", "m/m.go x.io/old:cache/x.io/old@v1.0.0/o.go");
        let config = Config { also: vec!["short".into()], ..tree.config("m", "example.com/m/...") };
        assert!(!Loader::new(config).load().unwrap().diagnostics().iter().any(|it| it.incomplete));
        assert!(tree.diagnostics("m", "x.io/old/...").contains("x.io/check@v1.0.0 is missing"));
    }

    fn a_module_that_nothing_imports_raises_no_version(world) {
        let tree = main_module(world, "go 1.21 | require x.io/b v1.0.0", "b");
        tree.publish("x.io/a@v1.0.0", "go 1.21 | require x.io/b v1.1.0", "a.go");
        tree.publish("x.io/b@v1.0.0", "go 1.21", "b.go");
        tree.publish("x.io/b@v1.1.0", "go 1.21", "b.go");
        tree.write_sums("m");
        tree.write("m/go.mod", "module example.com/m\ngo 1.21\nrequire (\nx.io/a v1.0.0\nx.io/b v1.0.0\n)");
        tree.check("m", ".", "m/m.go x.io/b:cache/x.io/b@v1.0.0/b.go");
    }

    fn a_workspace_reads_deeper_under_a_raised_version(world) {
        let tree = main_module(world, "go 1.21 | require x.io/x v1.0.0 | require x.io/z v1.0.0", "z");
        tree.write("n/go.mod", "module example.com/n\ngo 1.21\nrequire x.io/x v1.1.0");
        tree.write("go.work", "go 1.21\nuse ./m\nuse ./n");
        tree.publish("x.io/x@v1.0.0", "go 1.21", "x.go");
        tree.publish("x.io/x@v1.1.0", "go 1.21 | require x.io/y v1.0.0", "x.go");
        tree.publish("x.io/y@v1.0.0", "go 1.21 | require x.io/z v1.2.0", "y.go");
        tree.publish("x.io/z@v1.0.0", "go 1.21", "z.go");
        tree.publish("x.io/z@v1.2.0", "go 1.21", "z.go");
        tree.write_sums("m");
        tree.check("m", ".", "m/m.go x.io/z:cache/x.io/z@v1.2.0/z.go");
    }

    fn replacements(world) {
        let directives = "go 1.21 | require ( | x.io/a v1.0.0 | x.io/b v1.0.0 | x.io/c v1.0.0 | ) \
            | replace ( | x.io/a v1.0.0 => \"../exact\" | x.io/a => ../any | x.io/b => x.io/b v1.1.0 \
            | x.io/c v0.9.0 => ../any | )";
        let tree = main_module(world, directives, "a b c");
        tree.write("exact/go.mod", "module x.io/a\r\ngo 1.21\r\n");
        tree.write("exact/a.go", "package a");
        tree.publish("x.io/b@v1.1.0", "go 1.21", "b.go");
        tree.publish("x.io/c@v1.0.0", "go 1.21", "c.go");
        tree.write_sums("m");
        tree.check("m", ".",
            "m/m.go x.io/a:exact/a.go x.io/b:cache/x.io/b@v1.1.0/b.go x.io/c:cache/x.io/c@v1.0.0/c.go");
    }

    fn workspaces(world) {
        let tree = Tree::new(world, r#"
            w/go.work: go 1.21 | use ( | ./a | ../b | ) | replace x.io/r => ./ours
            w/a/go.mod: module example.com/w/a | go 1.21 | require x.io/c v1.0.0 | require x.io/r v1.0.0 | replace x.io/r => ./theirs
            w/a/a.go: package a | import (_ "x.io/c"; _ "x.io/r")
            w/a/user/u.go: package u | import _ "example.com/b"
            w/a/theirs/go.mod: module x.io/r
            w/a/theirs/r.go
            w/ours/go.mod: module x.io/r
            w/ours/r.go
            b/go.mod: module example.com/b | go 1.21 | require x.io/c v1.1.0
            b/b.go"#);
        tree.publish("x.io/c@v1.0.0", "go 1.21", "c.go");
        tree.publish("x.io/c@v1.1.0", "go 1.21", "c.go");
        tree.write_sums("w/a");
        let all = "w/a/a.go w/a/user/u.go b/b.go x.io/c:cache/x.io/c@v1.1.0/c.go x.io/r:w/ours/r.go";
        tree.check("w/a", "./...", all);
        tree.check("w", "work", all);
        tree.check("b", "work GOWORK=$ROOT/w/go.work", all);
        tree.check("w/a", "x.io/r GOWORK=off", "x.io/r:w/a/theirs/r.go");
        if world == World::WithoutGo {
            tree.check("w", "", all);
        }
    }

    fn vendoring(world) {
        let tree = main_module(world, "go 1.23 | require x.io/a v1.0.0", "a");
        tree.publish("x.io/a@v1.0.0", "go 1.13", "a.go");
        tree.write_sums("m");
        tree.write("m/vendor/modules.txt", "# x.io/a v1.0.0\n## explicit; go 1.21\nx.io/a\n");
        tree.write("m/vendor/x.io/a/a.go", "package a");
        let (vendored, cached) = ("x.io/a:m/vendor/x.io/a/a.go", "x.io/a:cache/x.io/a@v1.0.0/a.go");
        tree.check("m", "./...", &format!("m/m.go {vendored}"));
        tree.check("m", "./vendor/...", vendored);
        tree.check("m", "x.io/...", vendored);
        tree.check("m", "x.io/a GOFLAGS=-mod=mod", cached);
        tree.write("m/old.mod", "module example.com/m\ngo 1.13\nrequire x.io/a v1.0.0\n");
        if world == World::WithGo {
            std::fs::copy(tree.root.join("m/go.sum"), tree.root.join("m/old.sum")).unwrap();
        }
        tree.check("m", "x.io/a GOFLAGS=-modfile=old.mod", cached);
        tree.write("go.work", "go 1.23\nuse ./m\n");
        tree.check("m", "x.io/a", cached);
        tree.write("vendor/modules.txt", "## workspace\n# x.io/a v1.0.0\n## explicit; go 1.21\nx.io/a\n");
        tree.write("vendor/x.io/a/a.go", "package a");
        tree.check("m", "x.io/a", "x.io/a:vendor/x.io/a/a.go");
    }
}

#[test]
fn an_untidy_go_mod_gets_the_version_that_tidying_would_select() {
    let tree = main_module(
        World::WithoutGo,
        "go 1.21 | require x.io/a v1.0.0 | require x.io/b v1.0.0",
        "b c",
    );
    tree.publish("x.io/a@v1.0.0", "go 1.21 | require x.io/b v1.1.0", "a.go");
    tree.publish("x.io/b@v1.0.0", "go 1.21", "b.go");
    tree.publish("x.io/b@v1.1.0", "go 1.21 | require x.io/c v1.0.0", "b.go");
    tree.publish("x.io/c@v1.0.0", "go 1.21", "c.go");
    tree.check("m", ".", "m/m.go x.io/b:cache/x.io/b@v1.1.0/b.go x.io/c:cache/x.io/c@v1.0.0/c.go");
}
