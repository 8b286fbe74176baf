//! Runs thousands of generated operations in Go and in the library, and compares every line.

mod operations;
mod show;
mod values;

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use itab_core::source::Program;
use itab_core::types::TypeId;
use itab_core::value::Runtime;

use operations::Operations;
use values::Pool;

const MODULE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/values/differential/module");
const DECLARING: [&str; 4] =
    ["types.go", "a/model/model.go", "b/model/model.go", "yaml.v3/yaml.go"];
const OPERATIONS: usize = 6000;

const PRELUDE: &str = r#"package main

import (
	"fmt"
	"math"

	amodel "example.com/v/a/model"
	bmodel "example.com/v/b/model"
	"example.com/v/show"
	yaml "example.com/v/yaml.v3"
)

var (
	_ amodel.User
	_ bmodel.User
	_ yaml.Node

	counts, none = map[any]int{}, map[any]int(nil)
	held         any
)

func ptr[T any](value T) *T { return &value }

func bits(b uint64) float64 { return math.Float64frombits(b) }

func assertNamer[T any](x Namer) T { return x.(T) }
"#;

/// Each must occur, or the generator has stopped reaching something.
const EXPECTED: [&str; 14] = [
    ": missing method ",
    "interface is nil, not",
    "main.Namer is nil, not",
    "(types from different packages)",
    "(types from different scopes)",
    "comparing uncomparable type",
    "runtime error: hash of unhashable type",
    "panic: hash of unhashable type: ",
    "nil pointer dereference",
    "called using nil *",
    "yaml%2ev3",
    "equal true",
    "equal false",
    "clause 2",
];

fn read(file: &str) -> String {
    fs::read_to_string(Path::new(MODULE).join(file)).unwrap()
}

/// The types of `types.go`, with the names that it gives them.
fn listed_types(program: &Program, rt: &Runtime) -> Vec<(TypeId, String)> {
    let source = read("types.go");
    let names = source.lines().filter_map(|line| line.strip_prefix("type ")?.split(' ').next());
    let resolve = |name| program.resolve(rt, &format!("example.com/v.{name}")).unwrap();
    names.filter(|name| !name.contains('[')).map(|name| (resolve(name), name.into())).collect()
}

fn run_in_go(main: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    for file in DECLARING.into_iter().chain(["go.mod", "show/show.go"]) {
        let path = folder.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, read(file)).unwrap();
    }
    fs::write(folder.path().join("main.go"), main).unwrap();
    let mut go = Command::new("go");
    let output = go.args(["run", "."]).current_dir(&folder).output().expect("go is on the PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs Go"]
fn operations_agree_with_go() {
    let files = DECLARING.map(|file| (format!("example.com/v/{file}"), read(file)));
    let program = Program::from_sources(&files.each_ref().map(|(path, text)| (&**path, &**text)));
    let rt = Runtime::new(program.declarations().clone());
    show::attach_all(&rt);

    let pool = Pool::generate(&rt, listed_types(&program, &rt), fastrand::Rng::with_seed(3));
    let operations = Operations::generate(&pool, OPERATIONS, fastrand::Rng::with_seed(4));
    let mut main = format!("{PRELUDE}\n{}\nvar operations = []func() string{{\n", pool.source);
    for (code, _) in &operations {
        writeln!(main, "func() string {{ {code} }},").unwrap();
    }
    main += "}\n\nfunc main() {\n\tfor _, op := range operations {\n\t\tshow.Run(op)\n\t}\n}\n";

    let printed = run_in_go(&main);
    assert_eq!(printed.lines().count(), operations.len());
    let compared = operations.iter().zip(printed.lines());
    let wrong = compared.filter(|((_, ours), go)| ours != go);
    let wrong: Vec<_> =
        wrong.map(|((code, ours), go)| format!("{code}\n  go:   {go}\n  ours: {ours}")).collect();
    assert!(
        wrong.is_empty(),
        "{} differ:\n{}",
        wrong.len(),
        wrong[..wrong.len().min(20)].join("\n")
    );
    for text in EXPECTED {
        assert!(printed.contains(text), "no operation printed {text:?}");
    }
}
