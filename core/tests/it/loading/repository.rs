//! Which modules a repository has, and which of them share a build.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use itab_core::source::{Changes, Config, Loader, Program};
use itab_core::types::{Origin, Types};
use itab_core::workspace::{Snapshot, Workspace};

use super::tree::{Tree, World};

pub fn load(config: Config) -> Snapshot {
    Workspace::new(config).load().unwrap()
}

/// The file and the origin of each type, by its name.
fn declared(program: &Program) -> BTreeMap<String, (std::path::PathBuf, Origin)> {
    let types = Types::new(program.declarations().clone());
    let placed = types.decls().filter_map(|decl| {
        let file = program.locate(decl.position?)?.path.to_path_buf();
        Some((types.text(decl.name).to_owned(), (file, types.package(decl.package?).origin)))
    });
    placed.collect()
}

/// The names of the types of this origin in any build.
pub fn names(snapshot: &Snapshot, origin: Origin) -> String {
    let all = snapshot.builds().flat_map(|build| declared(build.program()));
    let names: BTreeSet<_> = all.filter(|it| it.1.1 == origin).map(|it| it.0).collect();
    Vec::from_iter(names).join(" ")
}

pub fn own(snapshot: &Snapshot) -> String {
    names(snapshot, Origin::Own)
}

pub fn problems(tree: &Tree, snapshot: &Snapshot) -> String {
    let all = snapshot.builds().flat_map(|build| build.program().diagnostics());
    let lines: BTreeSet<_> = all.filter(|it| it.incomplete).map(|it| it.to_string()).collect();
    Vec::from_iter(lines).join("\n").replace(&format!("{}/", tree.root.display()), "")
}

/// Writes a module with one type, and gives it `directives`.
fn module(tree: &Tree, dir: &str, name: &str, directives: &str) {
    let path = name.to_lowercase();
    tree.write(&format!("{dir}/go.mod"), &format!("module x.io/{path}\ngo 1.21\n{directives}\n"));
    tree.write(&format!("{dir}/p.go"), &format!("package p\ntype {name} int\n"));
}

#[test]
fn every_module_counts_from_any_folder() {
    let tree = Tree::new(
        World::WithoutGo,
        "r/.git/info/exclude: scratch
        r/.gitignore: /out/ | tmp*
        r/deep/.gitignore: !tmp-kept
        r/docs/go.mod: // Keeps this folder out of the module.
        r/docs/sample.go: package p | type Fenced int
        r/ws/go.work: go 1.21 | use ./listed | use ./inner/both
        r/ws/inner/go.work: go 1.21 | use ./both | use ./only",
    );
    module(&tree, "r/a", "A", "ignore ./assets");
    let counted = [
        ("a/b", "B"),
        ("deep/tmp-kept", "Kept"),
        ("ws/listed", "Listed"),
        ("ws/unlisted", "Unlisted"),
        ("ws/inner/both", "Both"),
        ("ws/inner/only", "Only"),
    ];
    counted.iter().for_each(|(dir, name)| module(&tree, &format!("r/{dir}"), name, ""));
    for dir in [
        "a/testdata/m",
        "deep/vendor/m",
        "_old",
        ".hidden",
        "out/m",
        "deep/tmp1",
        "scratch",
        "a/assets/m",
        "cache/m@v1.0.0",
        "go/misc",
        "../outside",
    ] {
        module(&tree, &format!("r/{dir}"), "Left", "");
    }
    tree.write("r/go/src/unsafe/u.go", "package unsafe");
    let settings = "GOMODCACHE=$ROOT/r/cache GOROOT=$ROOT/r/go";
    let mut folders =
        vec!["r", "r/deep", "r/a", "r/a/b", "r/ws", "r/ws/unlisted", "r/ws/inner/only"];
    #[cfg(unix)]
    {
        tree.link("link", "r/a");
        folders.push("link");
    }
    for dir in folders {
        let snapshot = load(tree.config(dir, &format!("{settings} PWD=$ROOT/{dir}")));
        assert_eq!(own(&snapshot), "A B Both Kept Listed Only Unlisted", "from {dir}");
        let environment = snapshot.program().project().environment();
        assert_eq!(tree.root.join("r"), std::path::Path::new(&environment.root));
        assert_eq!((environment.modules.len(), &*environment.modules["x.io/b"]), (7, "a/b"));
    }
    // A module that is no part of the checkout is a repository of its own.
    for dir in ["r/out/m", "r/a/testdata/m"] {
        assert_eq!(own(&load(tree.config(dir, settings))), "Left");
    }
}

#[test]
fn without_version_control_the_governing_file_or_the_working_folder_is_the_root() {
    let tree = Tree::new(World::WithoutGo, "r/a/sub/s.go");
    [("r/a", "A"), ("r/a/n", "N"), ("r/b", "B")]
        .iter()
        .for_each(|it| module(&tree, it.0, it.1, ""));
    assert_eq!(own(&load(tree.config("r/a/sub", ""))), "A N");
    assert_eq!(own(&load(tree.config("r", ""))), "A B N");
    tree.write("r/go.work", "go 1.21\nuse ./a");
    assert_eq!(own(&load(tree.config("r/a/sub", ""))), "A B N");
}

#[test]
fn a_malformed_module_is_a_problem_of_its_own() {
    let tree = Tree::new(World::WithoutGo, "r/template/go.mod: module {{ .Name }}");
    module(&tree, "r", "A", "");
    module(&tree, "r/bad", "Bad", "require");
    module(&tree, "r/good", "Good", "");
    let snapshot = load(tree.config("r", ""));
    assert_eq!(own(&snapshot), "A Good");
    assert_eq!(problems(&tree, &snapshot), "r/bad/go.mod:3: malformed require directive");
}

#[test]
fn a_module_that_replaces_a_dependency_is_own_if_it_is_in_the_repository() {
    let tree = Tree::new(
        World::WithoutGo,
        r#"r/.git/HEAD
        r/a/use.go: package p | import (_ "x.io/b"; _ "x.io/far")"#,
    );
    let requires = "require x.io/b v0.0.0\nrequire x.io/far v0.0.0";
    module(
        &tree,
        "r/a",
        "A",
        &format!("{requires}\nreplace x.io/b => ../b\nreplace x.io/far => ../../far"),
    );
    module(&tree, "r/b", "B", "");
    module(&tree, "far", "Far", "");
    for dir in ["r", "r/a", "r/b"] {
        let snapshot = load(tree.config(dir, ""));
        assert_eq!((&*own(&snapshot), &*names(&snapshot, Origin::Dependency)), ("A B", "Far"));
        let project = snapshot.program().project();
        let modules = ["x.io/b/c", "x.io/a_test", "x.io/far"].map(|it| project.module_of(it));
        assert_eq!(modules, [Some("x.io/b"), Some("x.io/a"), None]);
        assert_eq!(project.folder_of("x.io/b/c"), Some(tree.root.join("r/b/c")));
    }
    assert_eq!(own(&load(tree.config("r/a", "./..."))), "A");
}

#[test]
fn in_gopath_mode_the_repository_is_own() {
    let tree = Tree::new(
        World::WithoutGo,
        r#"gopath/src/x.io/r/.git/HEAD
        gopath/src/x.io/r/a/a.go: package a | import _ "x.io/d" | type A int
        gopath/src/x.io/r/b/b.go: package b | type B int
        gopath/src/x.io/d/d.go: package d | type D int"#,
    );
    let snapshot = load(tree.config("gopath/src/x.io/r/a", "GO111MODULE=off"));
    assert_eq!((&*own(&snapshot), &*names(&snapshot, Origin::Dependency)), ("A B", "D"));
    assert!(snapshot.program().project().owns("x.io/r/b"));
}

#[test]
fn modules_that_claim_the_same_import_paths_are_all_read() {
    let tree = Tree::new(
        World::WithoutGo,
        "r/one/go.mod: module x.io/m
        r/one/p.go: package p | type One int
        r/one/sub/p.go: package p | type OneSub int
        r/two/go.mod: module x.io/m
        r/two/p.go: package p | type Two int
        r/sub/go.mod: module x.io/m/sub
        r/sub/p.go: package p | type Sub int",
    );
    assert_eq!(own(&load(tree.config("r", ""))), "One OneSub Sub Two");
}

#[test]
fn modules_that_agree_on_versions_share_a_build() {
    let tree = Tree::new(World::WithoutGo, "");
    tree.publish("x.io/d@v1.0.0", "go 1.21", "d.go: package d | type Old int");
    tree.publish("x.io/d@v1.1.0", "go 1.21", "d.go: package d | type New int");
    for index in 0..20 {
        let requires = format!("require x.io/d v1.{}.0", index % 2);
        module(&tree, &format!("r/m{index}"), &format!("M{index}"), &requires);
        tree.write(&format!("r/m{index}/use.go"), "package p\nimport _ \"x.io/d\"");
    }
    let snapshot = load(tree.config("r", ""));
    assert_eq!(own(&snapshot).split(' ').count(), 20);
    assert_eq!((snapshot.builds().count(), &*names(&snapshot, Origin::Dependency)), (3, "New Old"));
}

/// Most `go.mod` files here are untidy, so that what they say misleads.
fn random_repository(rng: &mut Rng) -> Tree {
    let tree = Tree::new(World::WithoutGo, "");
    let text = |rng: &mut Rng, name: &str, first: usize| {
        let mut directives = format!("go 1.{}", if rng.u8(..5) == 0 { 16 } else { 21 });
        let (mut imports, mut fields) = (String::new(), String::new());
        for other in first..4 {
            if rng.bool() {
                directives +=
                    &format!(" | require x.io/d{other} v1.{}.0", u8::from(rng.u8(..5) == 0));
                if rng.bool() {
                    imports += &format!("import d{other} \"x.io/d{other}\"; ");
                    fields += &format!("F{other} d{other}.D{other}; ");
                }
            }
        }
        (directives, format!("package p; {imports}type {name} struct {{ {fields} }}"))
    };
    for (index, minor) in (0..4).flat_map(|index| [(index, 0), (index, 1)]) {
        let (directives, source) = text(rng, &format!("D{index}"), index + 1);
        tree.publish(
            &format!("x.io/d{index}@v1.{minor}.0"),
            &directives,
            &format!("p.go: {source}"),
        );
    }
    for index in 0..6 {
        let (directives, source) = text(rng, &format!("M{index}"), 0);
        let go_mod = format!("module x.io/m{index}\n{}", directives.replace(" | ", "\n"));
        tree.write(&format!("r/m{index}/go.mod"), &go_mod);
        tree.write(&format!("r/m{index}/p.go"), &source);
    }
    tree
}

#[test]
fn sharing_a_build_never_changes_where_an_import_leads() {
    let mut shared = 0;
    for seed in 0..60 {
        let tree = random_repository(&mut Rng::with_seed(seed));
        let snapshot = load(tree.config("r", ""));
        shared += 7 - snapshot.builds().count();
        let builds: Vec<_> = snapshot.builds().map(|it| declared(it.program())).collect();
        for index in 0..6 {
            let alone = Loader::new(tree.config(&format!("r/m{index}"), ".")).load().unwrap();
            let build = builds.iter().find(|it| it.contains_key(&format!("M{index}"))).unwrap();
            for (name, place) in declared(&alone) {
                assert_eq!(build.get(&name), Some(&place), "seed {seed}, module {index}");
            }
            let all = problems(&tree, &snapshot);
            assert!(
                !all.is_empty() || alone.diagnostics().iter().all(|it| !it.incomplete),
                "seed {seed}"
            );
        }
    }
    assert!(shared > 60, "only {shared} modules shared a build");
}

#[test]
fn modules_that_come_go_and_change_are_noticed() {
    for by_path in [false, true] {
        let tree = Tree::new(World::WithoutGo, "r/.git/HEAD\n r/docs/readme");
        module(&tree, "r/a", "A", "");
        let mut workspace = Workspace::new(tree.config("r/a", ""));
        let mut snapshot = workspace.load().unwrap();
        let mut after = |path: &str, expected: &str| {
            let paths = Changes::Paths([tree.root.join(path)].into());
            let changes = if by_path { paths } else { Changes::Editable };
            snapshot = workspace.update(&snapshot, &changes).unwrap().expect(path);
            assert_eq!(own(&snapshot), expected, "{path}");
        };
        module(&tree, "r/docs/new/b", "B", "");
        after("r/docs/new/b/go.mod", "A B");
        tree.write("r/docs/.gitignore", "new");
        after("r/docs/.gitignore", "A");
        tree.write("r/docs/.gitignore", "old");
        after("r/docs/.gitignore", "A B");
        tree.write("r/docs/new/b/go.mod", "module");
        after("r/docs/new/b/go.mod", "A");
        module(&tree, "r/docs/new/b", "C", "");
        after("r/docs/new/b/go.mod", "A C");
        std::fs::remove_dir_all(tree.root.join("r/docs/new")).unwrap();
        after("r/docs/new", "A");
    }
}
