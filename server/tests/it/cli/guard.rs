//! `diff` against a revision, and what it does when it compares nothing.

use serde_json::Value;

use super::{Module, Run, feed, finish, in_folder, run};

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
fn one_module_of_a_workspace_at_a_new_major_version_is_still_compared() {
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
        assert_eq!(diff().status, 0);
        module.write("b/b.go", "package b\ntype T int");
        assert!(diff().status == 1 && diff().out.contains(&format!("{new}.T")), "{:?}", diff());
    }
}

/// Runs a shell script in the module's folder, where `itab` and `commit` are commands.
fn shell(module: &Module, script: &str) -> Run {
    let commit = "commit() { git init -q; git add -A; git -c user.name=t -c user.email=t@example.com commit -qm step; }";
    let itab = format!("itab() {{ '{}' \"$@\"; }}", env!("CARGO_BIN_EXE_itab"));
    let mut shell = in_folder("sh", &module.path(""));
    shell.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GOMODCACHE", module.path("../cache"));
    finish(shell.args(["-ec", &format!("{commit}\n{itab}\n{script}")]), b"")
}

#[test]
#[ignore = "needs Go and git"]
fn a_loss_since_a_revision_is_shown_in_every_format() {
    let module = Module::new();
    module.write("e.go", "package m\ntype failure struct{ error }\nfunc (failure) Unwrap() error");
    let same = shell(&module, "commit; git mv files.go moved.go; itab diff --base HEAD");
    assert_eq!((same.status, &*same.out, &*same.err), (0, "", ""));

    module.write("e.go", "package m\ntype fault struct{ error }\nfunc (fault) Unwarp() error");
    let text = shell(&module, "itab diff --base HEAD");
    assert_eq!(text.status, 1, "{text:?}");
    for part in
        ["m.fault no longer", "e.go:3:14: missing method Unwrap", "rename Unwarp", "errors/wrap.go"]
    {
        assert!(text.out.contains(part), "{part}: {}", text.out);
    }
    let log: Value =
        serde_json::from_str(&shell(&module, "itab diff --base HEAD --sarif").out).unwrap();
    let result = &log["runs"][0]["results"][0];
    assert_eq!(result["ruleId"], "lost-assertion");
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "e.go");

    let all = shell(&module, "itab diff --base HEAD --all").out;
    for part in ["missing method Unwrap", "m.failure is gone", "gained: example.com/m.fault"] {
        assert!(all.contains(part), "{part}: {all}");
    }
}

#[test]
#[ignore = "needs Go and git"]
fn a_base_that_cannot_be_read_is_no_pass() {
    let module = Module::new();
    module.write("go.mod", "module example.com/m\ngo 1.22\nrequire example.org/absent v1.0.0\n");
    module.write("uses.go", "package m\nimport \"example.org/absent\"\ntype T struct{ absent.T }");
    shell(&module, "commit; rm uses.go; sed -i /require/d go.mod; commit");
    assert_unguarded(shell(&module, "itab diff --base HEAD~"), "go mod download");
    assert_unguarded(shell(&module, "itab diff --base nowhere"), "git fetch");
    assert_unguarded(shell(&module, "itab diff --base HEAD --only ./typo"), "./typo matches no");
    let shallow =
        "git clone -q --depth 1 file://$PWD ../shallow; itab diff --base HEAD~ -C ../shallow";
    assert_unguarded(shell(&module, shallow), "git fetch --unshallow");
}
