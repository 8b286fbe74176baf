//! `audit` and the types of function bodies, over all builds and through a service.

use serde_json::{Value, json};

use super::{Run, finish, run, without_go};
use crate::service::harness::{Endpoint, Module};

/// With no target set, so that every platform is read.
fn run_everywhere(module: &Module, line: &str) -> Run {
    let mut command = without_go(&module.path(""));
    finish(command.env_remove("GOOS").env_remove("GOARCH").args(line.split(' ')), b"")
}

const SYNC: &str = "package m
type syncer interface{ Sync() }
func Stop(c Closer) { _ = c.(syncer) }
";

#[test]
fn a_type_of_any_build_passes() {
    let module = Module::new();
    module.write("sync.go", SYNC);
    let found = run_everywhere(&module, "audit");
    assert_eq!((found.status, found.err.as_str()), (1, ""));
    assert!(found.out.starts_with("sync.go:3:30: ") && found.out.ends_with(" [dead-assertion]\n"));

    let local = "package m\nfunc f() { type t struct{ Pipe; syncer } }";
    for (path, text) in [
        ("a_windows.go", "package m\nfunc (Pipe) Sync() {}"),
        ("a_test.go", "package m\nfunc (*File) Sync() {}"),
        ("b_test.go", local),
        ("tagged.go", &format!("//go:build integration\n\n{local}")),
        ("other/a.go", "package other\ntype T int\nfunc (T) Sync()\nfunc (T) Close() error"),
    ] {
        module.write("other/go.mod", "module example.com/other\n");
        module.write(path, text);
        assert_eq!(run_everywhere(&module, "audit").status, 0, "{path}");
        std::fs::remove_file(module.path(path)).unwrap();
    }
    module.write("a_windows.go", "package m\ntype T struct {");
    let unsure = run_everywhere(&module, "audit");
    assert_eq!((unsure.status, unsure.out.as_str()), (2, ""));
}

#[test]
fn the_files_that_a_pattern_leaves_out_may_hold_the_type() {
    let module = Module::new();
    module.write("sync.go", SYNC);
    for (path, text, status) in [
        ("a_windows.go", "func (Pipe) Sync() {}", 0),
        ("a_test.go", "type fake struct{ Pipe }\nfunc (fake) Sync() {}", 0),
        ("a_windows.go", "func (Pipe) Flush() {}", 1),
        ("a_windows.go", "func (Pipe) Sync() error", 1),
        // The operand cannot hold it.
        ("a_test.go", "type fake int\nfunc (fake) Sync() {}", 1),
        ("a_windows.go", "func (Plain) Sync() {}", 1),
    ] {
        module.write("plain.go", "package m\ntype Plain int");
        module.write(path, &format!("package m\n{text}"));
        assert_eq!(run(&module, "audit -p ./...").status, status, "{text}");
        std::fs::remove_file(module.path(path)).unwrap();
    }
}

#[test]
fn the_standard_library_counts_under_a_pattern_and_is_not_examined() {
    let (module, goroot) = (Module::new(), Module::new());
    module.write("sync.go", SYNC);
    module.write(
        "go.mod",
        "module example.com/m\ngo 1.22\nrequire x.io/d v0.0.0\nreplace x.io/d => ./d",
    );
    module.write("d/go.mod", "module x.io/d");
    module.write("d/d.go", "package d");
    goroot.write("VERSION", "go1.26.0");
    let dead = "type i interface{ m() }\nfunc F(x any) { _ = x.(i) }";
    let status = |pattern, methods: &str| {
        goroot.write("src/os/file.go", &format!("package os\ntype File int\n{methods}\n{dead}"));
        let mut command = without_go(&module.path(""));
        finish(command.env("GOROOT", goroot.path("")).args(["audit", "-p", pattern]), b"").status
    };
    assert_eq!(status("./...", "func (File) Sync()\nfunc (File) Close() error"), 0);
    assert_eq!([status("./...", ""), status("x.io/d", ""), status("os", "")], [1, 0, 1]);
}

#[test]
fn a_method_that_a_generator_writes_may_be_anywhere() {
    let module = Module::new();
    module.write("sync.go", SYNC);
    for (path, text, status) in [
        ("gen/a.go", "const text = `\nfunc (x *{{.Name}}) Sync() {\n}`", 0),
        ("gen/a.go", r#"func f(name string) { println("func (", name, ") Sync() {") }"#, 0),
        ("gen/a.go", r#"const text = "(%T) Sync() failed""#, 1),
        ("gen/a.go", "const text = `func (x T) Sync(all bool) {}`", 1),
        ("gen/a.go", "const script = `if (done) Sync() {`", 1),
        ("gen/a.go", "// func (Pipe) Sync() {}", 1),
        ("gen/a_test.go", "const text = `func (T) Sync() {}`", 1),
    ] {
        module.write(path, &format!("package gen\n{text}"));
        assert_eq!(run_everywhere(&module, "audit").status, status, "{text}");
        std::fs::remove_file(module.path(path)).unwrap();
    }
}

#[test]
fn a_site_that_a_missing_dependency_leaves_undecided_is_named() {
    let module = Module::new();
    module.write("sync.go", SYNC);
    module.write("a_windows.go", "package m\nimport _ \"gone.io/x\"");
    let unsure = run_everywhere(&module, "audit");
    assert_eq!((unsure.status, unsure.out.as_str()), (2, ""));
    assert!(unsure.err.contains("gone.io/x") && unsure.err.contains("sync.go:3:30: no type that"));
    assert_eq!(run_everywhere(&module, "audit --platform linux").status, 1);
}

#[test]
fn a_pattern_of_dependencies_leaves_out_what_they_import() {
    let module = Module::new();
    module.write(
        "go.mod",
        "module example.com/m\ngo 1.22\nrequire x.io/d v0.0.0\nreplace x.io/d => ./d",
    );
    module.write("d/go.mod", "module x.io/d");
    let dead = "type i interface{ m() }\nfunc F(x any) { _ = x.(i) }";
    module.write("d/a/a.go", &format!("package a\nimport _ \"x.io/d/b\"\n{dead}"));
    module.write("d/b/b.go", &format!("package b\n{dead}"));
    let found = run(&module, "audit -p x.io/d/a");
    assert_eq!(Vec::from_iter(found.out.lines().map(|it| &it[..8])), ["d/a/a.go"], "{found:?}");
}

#[test]
fn findings_of_other_builds_as_json_and_sarif() {
    let module = Module::new();
    module.write("a b_windows.go", SYNC);
    let row: Value = serde_json::from_str(&run_everywhere(&module, "audit --json").out).unwrap();
    assert_eq!(
        (&row["position"], &row["builds"]),
        (&json!("a b_windows.go:3:30"), &json!(["windows"]))
    );

    let printed = run_everywhere(&module, "audit --sarif");
    let log: Value = serde_json::from_str(&printed.out).unwrap();
    let result = &log["runs"][0]["results"][0];
    assert_eq!((printed.status, &log["version"]), (1, &json!("2.1.0")));
    assert_eq!((&result["ruleId"], &result["message"]["text"]), (&row["rule"], &row["message"]));
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "a%20b_windows.go");
    assert_eq!(place["region"], json!({"startLine": 3, "startColumn": 30}));

    // Six bytes, and three UTF-16 code units.
    module.write("a b_windows.go", &SYNC.replace("{ _ =", "{ /*é😀*/_ ="));
    let log: Value = serde_json::from_str(&run_everywhere(&module, "audit --sarif").out).unwrap();
    let place = &log["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["region"]["startColumn"], 37);
}

#[test]
fn a_service_gives_the_same_answers() {
    let module = Module::new();
    module.write("sync.go", &format!("{SYNC}func Skip(r Reader) {{ _ = r.(Closer) }}"));
    module.write(
        "a_test.go",
        "package m\nfunc f() { type fake struct{ Reader }; _ = struct{ *fake }{} }",
    );
    let served = module.serve(|_| {});
    let address = served.address();
    for (line, expected) in [
        ("audit", "dead-assertion"),
        ("audit --sarif", "dead-assertion"),
        ("cases ./sync.go:4", "*example.com/m.File\tsync.go:4:30"),
        ("lost m.fake@f", "sync.go:4:30: asserted here"),
        ("implementers Reader", "example.com/m.fake@f\ta_test.go:2:17\t\t[test]"),
        ("implementers Reader", "struct{*example.com/m.fake@f}"),
        ("interfaces struct{*example.com/m.fake@f}", "example.com/m.Reader"),
        ("check example.com/m.fake@f Reader", "yes"),
    ] {
        let local = run(&served.module, line);
        assert!(local.out.contains(expected), "{line}: {local:?}");
        assert_eq!(run(&served.module, &format!("{line} --server {address}")), local);
    }
    assert_eq!(served.client().call(&["IMPLEMENTS", "example.com/m.fake@f", "Reader"]).unwrap(), 1);
}

#[test]
fn a_service_follows_saves_that_only_audit_sees() {
    let module = Module::new();
    module.write("sync.go", SYNC);
    let save = |module: &Module, text: &str| {
        module.write("gen.go", &format!("package m\nfunc header() string {{ return `{text}` }}"));
    };
    save(&module, "");
    let served = module.serve(|_| {});
    let audit = format!("audit --server {}", served.address());
    for (text, status) in [("", 1), ("func (T) Sync() {", 0), ("", 1)] {
        save(&served.module, text);
        assert_eq!(run(&served.module, &audit).status, status, "{text}");
    }
}

/// Local types get their ids when bodies are read, after the builds with tests have theirs.
#[test]
fn local_types_do_not_take_the_place_of_another_builds_types() {
    let module = Module::new();
    let each = |count, line: &str| {
        String::from_iter((0..count).map(|n| line.replace('#', &n.to_string())))
    };
    let locals = each(300, "func f#() { type L struct{ Pipe } }\n");
    module.write("a.go", &format!("package m\nfunc F(x any) {{ _ = x.(Closer) }}\n{locals}"));
    module.write("a_test.go", &format!("package m\n{}", each(40, "type T# struct{}\n")));
    module.write("saved.tsv", &each(40, "example.com/m.Closer\texample.com/m.T#\n"));
    for scope in ["", " -p . --tests"] {
        let lost = run(&module, &format!("diff saved.tsv --json{scope}")).out;
        let rows =
            Vec::from_iter(lost.lines().map(|it| serde_json::from_str::<Value>(it).unwrap()));
        let place =
            |row: &Value| row["problems"][0]["position"].as_str().map(|it| it[..10].to_owned());
        assert_eq!(Vec::from_iter(rows.iter().map(place)), vec![Some("a_test.go:".into()); 40]);
    }

    let served = module.serve(|_| {});
    let mut client = served.client();
    client.call(&["IMPLEMENTERS", "Closer"]).unwrap();
    for name in (0..40).map(|n| format!("example.com/m.T{n}")) {
        assert_eq!(client.call(&["DESCRIBE", &name]).unwrap()["type"], name);
    }
}
