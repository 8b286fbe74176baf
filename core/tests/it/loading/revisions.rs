//! Git revisions, read in place of the working tree.

use std::process::Command;

use itab_core::source::{Changes, Config, RevisionError};
use itab_core::types::{Origin, Types};
use itab_core::workspace::{Revision, Snapshot, Workspace};

use super::repository::{names, own, problems};
use super::tree::{Tree, World};

const GIT_SETTINGS: [(&str, &str); 2] =
    [("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")];

/// Runs a shell script in `dir`. `commit` there commits everything.
fn run(tree: &Tree, dir: &str, script: &str) {
    let commit = "commit() { git init -q; git add -A; git -c user.name=t -c user.email=t@example.com commit -qm step; }";
    let mut shell = Command::new("sh");
    shell.arg("-ec").arg(format!("{commit}\n{script}")).current_dir(tree.root.join(dir));
    shell.env_clear().env("PATH", std::env::var("PATH").unwrap()).envs(GIT_SETTINGS);
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
}

/// With git on `PATH`, and no Go.
fn config(tree: &Tree, dir: &str) -> Config {
    if !tree.root.join("bin").exists() {
        run(tree, "", "mkdir bin; ln -s \"$(command -v git)\" bin/git");
    }
    let mut config = tree.config(dir, "PATH=$ROOT/bin");
    config.env.extend(GIT_SETTINGS.map(|(name, value)| (name.into(), value.into())));
    config
}

fn load(tree: &Tree, dir: &str, name: &str) -> Result<Revision, RevisionError> {
    let mut workspace = Workspace::new(config(tree, dir));
    let working = workspace.load().unwrap();
    workspace.load_revision(&working, name)
}

/// The own types of the last commit, which must have no problems.
fn committed(tree: &Tree, dir: &str) -> String {
    let Revision { snapshot, .. } = load(tree, dir, "HEAD").unwrap();
    assert_eq!(problems(tree, &snapshot), "");
    own(&snapshot)
}

fn project() -> Tree {
    let tree = Tree::new(
        World::WithoutGo,
        r#"r/m/go.mod: module x.io/m | go 1.21
        r/m/a/a.go: package a | import "x.io/m/b" | type A b.B
        r/m/b/b.go: package b | type B int
        r/m/c/c.go: package c | type C int"#,
    );
    run(&tree, "r", "commit; git gc -q");
    tree
}

#[test]
#[ignore = "needs git"]
fn a_revision_has_its_own_files_and_the_workspace_returns_from_it() {
    let tree = project();
    tree.write("r/m/b/b.go", "package b\ntype B int\ntype Edited int");
    tree.write("r/m/b/untracked.go", "package b\ntype Untracked int");
    tree.write("r/n/go.mod", "module x.io/n");
    tree.write("r/n/n.go", "package n\ntype N int");
    run(&tree, "r", "git mv m/c m/moved; rm -r m/a; git add n");
    assert_eq!(committed(&tree, "r/n"), "A B C");

    let mut workspace = Workspace::new(config(&tree, "r/m"));
    let working = workspace.load().unwrap();
    let revision = workspace.load_revision(&working, "HEAD").unwrap();
    let short = |path: &Option<std::path::PathBuf>| {
        path.as_ref().map_or("-".into(), |it| {
            it.strip_prefix(tree.root.join("r")).unwrap().display().to_string()
        })
    };
    let changes =
        revision.changes.iter().map(|it| format!("{}>{}", short(&it.before), short(&it.after)));
    let expected =
        "->m/b/untracked.go ->n/go.mod ->n/n.go m/a/a.go>- m/b/b.go>m/b/b.go m/c/c.go>m/moved/c.go";
    assert_eq!(changes.collect::<Vec<_>>().join(" "), expected);
    let id = |it: &Snapshot| {
        it.program().resolve(&Types::new(it.program().declarations().clone()), "b.B").unwrap()
    };
    assert_eq!(id(&working), id(&revision.snapshot));

    let back = workspace.update(&working, &Changes::Paths([].into())).unwrap().unwrap();
    assert_eq!([&working, &back].map(own), ["B C Edited N Untracked"; 2]);
    assert_eq!(own(&revision.snapshot), "A B C");
}

#[test]
#[ignore = "needs git"]
fn only_files_that_differ_are_parsed_again() {
    let tree = project();
    run(
        &tree,
        "",
        "git -c core.autocrlf=true clone -q -c core.autocrlf=true r crlf; touch -t 200001010000 crlf/m/a/a.go",
    );
    tree.write("crlf/m/c/c.go", "package c\r\ntype D int\r\n");
    // A file that has just been written is always read again.
    std::thread::sleep(std::time::Duration::from_millis(100));
    let mut workspace = Workspace::new(config(&tree, "crlf/m"));
    let working = workspace.load().unwrap();
    let parsed = workspace.progress().parsed();
    let revision = workspace.load_revision(&working, "HEAD").unwrap();
    assert_eq!((&*own(&revision.snapshot), revision.changes.len()), ("A B C", 1));
    assert_eq!(workspace.progress().parsed() - parsed, 1);
}

#[test]
#[ignore = "needs git"]
fn links_worktrees_and_submodules_are_those_of_the_revision() {
    let tree = project();
    tree.write("lib/go.mod", "module x.io/lib");
    tree.write("lib/l.go", "package lib\ntype Lib int");
    tree.write("r/texts/one", "package c\ntype Linked int");
    tree.write("r/texts/two", "package c\ntype Other int");
    run(&tree, "lib", "commit");
    run(
        &tree,
        "r",
        "ln -s ../../texts/one m/c/same.go; ln -s ../../texts/two m/c/gone.go; commit; git worktree add -q ../w",
    );
    assert_eq!(committed(&tree, "w/m"), "A B C Linked Other");
    run(
        &tree,
        "r",
        "git -c protocol.file.allow=always submodule -q add ../lib lib; commit; rm m/c/gone.go",
    );
    tree.write("r/texts/one", "package c\ntype Edited int");
    tree.write("r/lib/l.go", "package lib\ntype Later int");
    run(&tree, "r/lib", "commit");
    assert_eq!(committed(&tree, "r/m"), "A B C Lib Linked Other");
    assert_eq!(own(&load(&tree, "r/m", "HEAD~").unwrap().snapshot), "A B C Linked Other");
}

#[test]
#[ignore = "needs git"]
fn what_git_has_no_record_of_is_borrowed_where_it_fits() {
    let tree = project();
    let generated = "// Code generated by a tool. DO NOT EDIT.\n\n";
    tree.write("r/.gitignore", "*.pb.go\n*_string.go\ngo.work");
    tree.write("r/m/c/use.go", "package c\ntype Use struct{ Ignored; Untracked }");
    run(&tree, "r", "commit");
    tree.write("r/m/c/c.pb.go", "package c\ntype Ignored int");
    tree.write("r/m/c/mock.go", &format!("{generated}package c\ntype Untracked int"));
    tree.write("r/m/b/new.go", "package b\ntype New int");
    tree.write("r/m/b/new_string.go", "package b\nfunc (New) String() string");
    tree.write("r/go.work", "go 1.21\nuse (\n./m\n./n\n)");
    tree.write("r/n/go.mod", "module x.io/n");
    assert_eq!(committed(&tree, "r/m"), "A B C Ignored Untracked Use");
    run(&tree, "r", "mv m/c m/moved; git add m/moved");
    tree.write("r/m/c/mock.go", &format!("{generated}package c\ntype Untracked int"));
    assert_eq!(committed(&tree, "r/m"), "A B C Ignored Untracked Use");
}

#[test]
#[ignore = "needs git"]
fn an_ignored_vendor_folder_serves_while_it_matches() {
    let tree = project();
    let vendor = |version: &str| {
        tree.write("r/m/go.mod", &format!("module x.io/m\ngo 1.21\nrequire x.io/d {version}"));
        tree.write("r/m/vendor/modules.txt", &format!("# x.io/d {version}\n## explicit\nx.io/d\n"));
    };
    tree.publish("x.io/d@v1.0.0", "go 1.21", "d.go: package d | type Cached int");
    tree.write("r/.gitignore", "vendor");
    tree.write("r/m/vendor/x.io/d/d.go", "package d\ntype Vendored int");
    tree.write("r/m/m.go", "package m\nimport _ \"x.io/d\"");
    vendor("v1.0.0");
    run(&tree, "r", "commit");
    let dependencies = || names(&load(&tree, "r/m", "HEAD").unwrap().snapshot, Origin::Dependency);
    assert_eq!(dependencies(), "Vendored");
    vendor("v1.1.0");
    assert_eq!(dependencies(), "Cached");
}

#[test]
#[ignore = "needs git"]
fn a_revision_that_cannot_be_read_is_an_error_of_its_kind() {
    let tree = project();
    tree.write("r/m/c/c.go", "package c");
    tree.write("plain/go.mod", "module x.io/plain");
    run(&tree, "r", "commit; git config uploadpack.allowFilter true");
    run(
        &tree,
        "",
        "git clone -q --depth 1 file://$PWD/r shallow; git clone -q --filter=blob:none file://$PWD/r partial",
    );
    let error = |dir, name| load(&tree, dir, name).unwrap_err();
    for name in ["nowhere", "--all", "", "HEAD:m", "^HEAD", "HEAD~..HEAD"] {
        assert!(matches!(error("r/m", name), RevisionError::Unknown(_)), "{name}");
    }
    assert!(matches!(error("shallow/m", "HEAD~"), RevisionError::Shallow(_)));
    assert!(matches!(error("partial/m", "HEAD~"), RevisionError::MissingFiles(_)));
    assert!(matches!(error("plain", "HEAD"), RevisionError::NoRepository(_)));
}
