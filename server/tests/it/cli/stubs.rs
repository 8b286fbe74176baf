//! `itab stubs`: what it prints, and what `--write` does to files.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use super::run;
use crate::service::harness::Module;

const API: &str = "package api
import (
\t\"example.com/m/api/internal/wire\"
\t. \"example.com/m/model\"
)
type Frame = wire.Frame
type Base interface{ Close() error }
type Store interface {
\tPut(s string, a, b Order, raw ...any) (n int, err error)
\tEach(visit func(key []uint8, r rune) bool, _ interface{})
\tBase
}
type Framer interface{ Next(byte) *wire.Frame }
type Linked interface{ Next() Base }
type Leaky interface{ Peek() wire.Secret }
type Sealed interface{ Base; sealed() }
type Source[T any] interface{ Next(E int) (T, bool) }
";

fn module(own: &str) -> Module {
    let module = Module::new();
    module.write("api/api.go", API);
    module.write("api/internal/wire/w.go", "package wire\ntype Frame int\ntype Secret int\n");
    module.write("model/model.go", "package model\ntype Order int\n");
    module.write("own/own.go", own);
    module
}

/// The lines that start imports, functions and remarks.
#[track_caller]
fn check(own: &str, operands: &str, expected: &[&str]) {
    let printed = run(&module(&format!("package own\n{own}\n")), &format!("stubs {operands}"));
    let is_shown = |line: &&str| ["import", "func", "//  "].iter().any(|it| line.starts_with(it));
    let lines = printed.out.lines().filter(is_shown).map(|it| it.trim_start_matches(['/', ' ']));
    assert_eq!(Vec::from_iter(lines), expected, "{printed:?}");
    assert_eq!(printed.status, i32::from(printed.out.contains("left for you")), "{printed:?}");
}

#[test]
fn methods_have_the_interfaces_names_and_the_types_receiver() {
    check(
        "type T struct{}\nfunc (s *T) Close() error { return nil }",
        "own.T api.Store",
        &[
            "import \"example.com/m/model\"",
            "func (s *T) Put(s2 string, a, b model.Order, raw ...any) (n int, err error) {",
            "func (s *T) Each(visit func(key []uint8, r rune) bool, _ interface{}) {",
        ],
    );
    check("type T int\nfunc (T) M() {}", "*own.T api.Base", &["func (T) Close() error {"]);
    check("type T int", "*own.T api.Base", &["func (t *T) Close() error {"]);
    check("type T int", "own.T error", &["func (t T) Error() string {"]);
}

#[test]
fn imports_have_the_files_own_names() {
    let framer = |own: &str, expected: &[&str]| check(own, "own.T Framer", expected);
    framer("import a \"example.com/m/api\"\ntype T a.Frame", &["func (t T) Next(byte) *a.Frame {"]);
    framer("import . \"example.com/m/api\"\ntype T Frame", &["func (t T) Next(byte) *Frame {"]);
    framer(
        "import _ \"example.com/m/api\"\ntype T int\ntype byte int\nvar api, mapi int",
        &["import api2 \"example.com/m/api\"", "func (t T) Next(uint8) *api2.Frame {"],
    );
}

#[test]
fn generic_types_keep_their_parameters() {
    let own = "type Q[E any] []E";
    check(own, "own.Q api.Source", &["func (q Q[E]) Next(E2 int) (E, bool) {"]);
    check(own, "*own.Q api.Source[[]E]", &["func (q *Q[E]) Next(E2 int) ([]E, bool) {"]);
    check(
        "type Q[bool any] int",
        "own.Q api.Source",
        &["func (q Q[bool2]) Next(E int) (bool2, bool) {"],
    );
    let printed = run(&module("package own\ntype T int\n"), "stubs own.T api.Source");
    assert!(printed.status == 2 && printed.err.contains("give it type arguments"), "{printed:?}");
}

#[test]
fn what_a_new_method_cannot_mend_is_reported() {
    check(
        "type T struct{ Close int }",
        "own.T api.Base",
        &[
            "own/own.go:2:16: Close is a field, not a method [field]",
            "have Close int",
            "want Close() error",
        ],
    );
    let module = module("package own\ntype T int\nfunc (T) Close() {}\ntype U int\ntype V int\n");
    module.write("own/own_plan9.go", "package own\nfunc (V) Close() error { return nil }\n");
    module.write("model/more.go", "package model\ntype Local int\n");
    for (operands, status, reason) in [
        ("own.T api.Base", 1, "Close has another signature"),
        ("own.V api.Base", 1, "own/own_plan9.go:2:10: missing method Close"),
        ("own.U api.Leaky", 1, "cannot name example.com/m/api/internal/wire"),
        ("own.U api.Sealed", 2, "only example.com/m/api can declare this sealed"),
        ("model.Local api.Linked", 1, "importing example.com/m/api would make a cycle"),
        ("api.Base own.U", 2, "seem to be swapped"),
        ("[]int api.Base", 2, "takes no methods"),
    ] {
        let before = fs::read(module.path("own/own.go")).unwrap();
        let printed = run(&module, &format!("stubs {operands} --write"));
        assert!(format!("{printed:?}").contains(reason), "{operands}: {printed:?}");
        assert_eq!(printed.status, status, "{operands}");
        assert_eq!(fs::read(module.path("own/own.go")).unwrap(), before);
    }
}

#[test]
fn writing_keeps_line_endings_the_mark_permissions_and_links() {
    let dress = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let before = dress("package own // é\n\ntype T int // one\n\nvar last int\n");
    let after = dress(
        "package own // é\n\nimport \"example.com/m/api\"\n\ntype T int // one\n\n\
         // Next implements api.Framer.\nfunc (t T) Next(byte) *api.Frame {\n\
         \tpanic(\"not implemented\")\n}\n\nvar last int\n",
    );
    for is_symbolic in [true, false] {
        let module = module("");
        let (real, link) = (module.path("real.txt"), module.path("own/own.go"));
        fs::write(&real, &before).unwrap();
        fs::set_permissions(&real, Permissions::from_mode(0o754)).unwrap();
        fs::remove_file(&link).unwrap();
        if is_symbolic { symlink(&real, &link) } else { fs::hard_link(&real, &link) }.unwrap();
        for said in ["added Next to own/own.go", "already implements"] {
            let printed = run(&module, "stubs own.T api.Framer --write");
            assert!(printed.status == 0 && printed.err.contains(said), "{printed:?}");
            assert_eq!([&real, &link].map(|it| fs::read_to_string(it).unwrap()), [&*after; 2]);
        }
        assert_eq!(link.is_symlink(), is_symbolic);
        assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o754);
        assert_eq!(fs::read_dir(module.path("own")).unwrap().count(), 1);
    }
}

#[test]
fn writing_refuses_files_that_are_not_the_users_to_edit() {
    let module = module("// Code generated by x. DO NOT EDIT.\n\npackage own\n\ntype T int\n");
    module.write("go.mod", "module example.com/m\ngo 1.22\nrequire example.com/dep v1.0.0\n");
    module.write("vendor/modules.txt", "# example.com/dep v1.0.0\n## explicit\nexample.com/dep\n");
    module.write("vendor/example.com/dep/dep.go", "package dep\ntype T int\n");
    module.write("locked/l.go", "package locked\nimport \"example.com/dep\"\ntype T dep.T\n");
    fs::set_permissions(module.path("locked/l.go"), Permissions::from_mode(0o444)).unwrap();
    for (ty, file, reason) in [
        ("own.T", "own/own.go", "it is generated"),
        ("dep.T", "vendor/example.com/dep/dep.go", "it is outside your modules"),
        ("locked.T", "locked/l.go", "it is read-only"),
    ] {
        let before = fs::read(module.path(file)).unwrap();
        let printed = run(&module, &format!("stubs {ty} api.Base --write"));
        assert!(printed.status == 2 && printed.err.contains(reason), "{printed:?}");
        assert!(printed.out.contains("func (t T) Close() error {"));
        assert_eq!(fs::read(module.path(file)).unwrap(), before);
    }
    assert_eq!(run(&module, "stubs own.T api.Base --write --server 127.0.0.1:1").status, 2);
}
