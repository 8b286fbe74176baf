//! A `diff` that compares nothing does not pass.

use super::{Module, Run, feed, run};

fn assert_unguarded(run: Run, why: &str) {
    assert!(run.status == 2 && run.err.contains(why), "{run:?}");
}

#[test]
fn options_that_leave_nothing_to_compare_fail() {
    let module = Module::new();
    module.write("plain/plain.go", "package plain\ntype T int");
    module.write("tool/main.go", "package main");
    let baseline = run(&module, "matrix").out;
    let diff = |options| feed(&module, &format!("diff - {options}"), baseline.as_bytes());
    assert_unguarded(diff("--only ./typo/..."), "./typo/... matches no package");
    assert_unguarded(diff("--only . --only example.com/n"), "example.com/n matches no package");
    assert_unguarded(diff("--only ./plain"), "the options leave the baseline no pair");
    assert_eq!(diff("--only . --only ./plain --only ./tool").status, 0);
}

#[test]
fn an_empty_baseline_passes_only_while_there_is_no_pair() {
    let module = Module::new();
    module.write("plain/plain.go", "package plain\ntype T int");
    assert_eq!(run(&module, "matrix --only ./plain").out, "");
    assert_eq!(run(&module, "diff - -p ./plain").status, 0);
    assert_unguarded(run(&module, "diff - --only ./plain"), "no pair of your own modules");
    assert_unguarded(run(&module, "diff -"), "no pair of your own modules");
    assert_unguarded(run(&module, "diff - --only ./typo"), "./typo matches no package");
}

#[test]
fn a_baseline_of_another_module_path_fails() {
    let module = Module::new();
    let baseline = run(&module, "matrix").out;
    module.write("go.mod", "module example.com/renamed\n");
    assert_unguarded(feed(&module, "diff -", baseline.as_bytes()), "no pair of your own modules");
}

#[test]
fn one_module_of_a_workspace_at_a_new_major_version_fails() {
    for (old, new) in
        [("a.io/b", "a.io/b/v2"), ("a.io/b/v9", "a.io/b/v10"), ("gopkg.in/b.v1", "gopkg.in/b.v2")]
    {
        let module = Module::new();
        module.write("go.work", "go 1.22\nuse (\n.\n./b\n)\n");
        module.write("b/go.mod", &format!("module {old}\n"));
        module.write("b/b.go", "package b\ntype T int\nfunc (T) Error() string");
        let baseline = run(&module, "matrix -p ./... -p ./b").out;
        let diff = || feed(&module, "diff - -p ./... -p ./b", baseline.as_bytes());
        assert_eq!(diff().status, 0);
        module.write("b/go.mod", &format!("module {new}\n"));
        assert_unguarded(diff(), &format!("another major version of {new}"));
    }
}
