//! Projects that are reached through symbolic links, or whose folders have unusual names.

use itab_core::query::Diff;
use itab_core::source::Loader;
use itab_core::types::Origin;
use itab_core::workspace::Snapshot;

use super::tree::{Tree, World, go};

fn linked_checkout(world: World) -> Tree {
    let tree = Tree::new(
        world,
        r#"real/app/go.mod: module x.io/app | go 1.21 | require x.io/lib v0.0.0 | replace x.io/lib => ../lib
        real/app/a.go: package app | import _ "x.io/lib"
        real/lib/go.mod: module x.io/lib
        real/lib/l.go
        links/lib/go.mod: module x.io/lib
        links/lib/l.go
        loose/l.go
        work/go.work: go 1.21 | use ./member"#,
    );
    tree.link("links/app", "../real/app");
    tree.link("real/app/inner", "../../loose");
    tree.link("work/member", "../real/lib");
    tree
}

scenarios! {
    fn relative_paths_start_where_the_shell_is(world) {
        let tree = linked_checkout(world);
        let beside_link = "x.io/lib:links/lib/l.go";
        tree.check("links/app", ". PWD=$ROOT/links/app", &format!("x.io/app:real/app/a.go {beside_link}"));
        tree.check("links/app", "../lib PWD=$ROOT/links/app", beside_link);
        // As with `go -C links/app`.
        tree.check("links/app", "x.io/lib PWD=$ROOT", "x.io/lib:real/lib/l.go");
    }

    fn the_module_and_the_workspace_are_sought_above_the_link(world) {
        let tree = linked_checkout(world);
        tree.check("loose", ". PWD=$ROOT/real/app/inner", "x.io/app/inner:real/app/inner/l.go");
        tree.check("work", "./member/... PWD=$ROOT/work", "x.io/lib:real/lib/l.go");
        tree.write("work/go.work", "go 1.21\nuse ./member\nuse ../real/app");
        let both = "x.io/app:real/app/a.go x.io/lib:real/lib/l.go";
        tree.check("work/member", "x.io/app PWD=$ROOT/work/member", both);
    }

    fn a_folder_outside_gopath_gets_a_valid_import_path(world) {
        let tree = Tree::new(world, "");
        tree.write("my (old) code/a.go", "package a");
        let config = tree.config("my (old) code", ". GO111MODULE=off");
        let listed = Loader::new(config.clone()).list().unwrap();
        assert!(listed.keys().any(|path| path.ends_with("/my__old__code")), "{listed:?}");
        if world == World::WithGo {
            let path = go(&config, &["list"]);
            assert!(listed.contains_key(path.trim()));
        }
    }
}

#[test]
fn a_pattern_of_folders_matches_through_links() {
    let tree = linked_checkout(World::WithoutGo);
    tree.check("work", "./...", "x.io/lib:real/lib/l.go");
    for (dir, shell, pattern, expected) in [
        ("links/app", "links/app", "./...", "real/app"),
        ("links/app", "links/app", "../lib", "links/lib"),
        ("links/app", "links/app", "../...", "real/app links/lib"),
        ("links/app", "", "./...", "real/app"),
        ("links/app", "", "../lib", "real/lib"),
        ("links/app", "", "$ROOT/links/app/...", "real/app"),
        ("work", "", "./...", "real/lib"),
        ("work", "work", "./member", "real/lib"),
    ] {
        let config = tree.config(dir, &format!("PWD=$ROOT/{shell}"));
        let program = Loader::new(config).load().unwrap();
        let (project, text) =
            (program.project(), pattern.replace("$ROOT", tree.root.to_str().unwrap()));
        let read = project.pattern(&text, project.dir());
        let mut folders = vec!["real/app", "real/lib", "links/lib"];
        folders.retain(|it| read.matches_package("", Origin::Own, Some(&tree.root.join(it))));
        assert_eq!(folders.join(" "), expected, "{pattern} in {dir}");
    }
}

#[test]
fn a_baseline_names_any_folder_of_a_gopath() {
    let names = (' '..='~').filter(|c| !c.is_alphanumeric() && *c != '/').chain(['é', '€']);
    for name in names.map(|c| format!("a{c}b")) {
        let tree = Tree::new(World::WithoutGo, "");
        let changes = |methods: &str| {
            let source = format!("package p; type I interface{{ M() }}; type T int; {methods}");
            tree.write(&format!("gopath/src/{name}/p.go"), &source);
            let config = tree.config("gopath/src", "./... GO111MODULE=off");
            let snapshot = Snapshot::from(Loader::new(config).load().unwrap());
            let question = Diff::new(format!("{name}.I\t{name}.T # why\n").parse().unwrap());
            let listing = snapshot.ask(question).unwrap();
            assert_eq!(listing.items.gained.iter().len(), 0);
            listing.items.lost.iter().map(|it| it.reason.problems().len()).collect::<Vec<_>>()
        };
        assert_eq!((changes("func (T) M() {}"), changes("")), (vec![], vec![1]), "{name}");
    }
}
