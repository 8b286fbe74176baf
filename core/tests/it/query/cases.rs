//! The modules under `tests/cases`, whose rows both itab and the Go compiler must confirm.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use itab_core::source::{Config, Loader, qualified_names};
use itab_core::workspace::Snapshot;

use crate::compiler;

fn verdict(snapshot: &Snapshot, ty: &str, interface: &str) -> String {
    let answer = snapshot.answer(&super::check(ty, interface).into());
    let Ok(check) = answer else { return format!("{answer:?}") };
    match (check.implements, &check.problems[..]) {
        (Some(true), []) => "yes\t-\t-".into(),
        (Some(false), [it]) => {
            format!("no\t{}\t{}", it.reason, it.method.as_deref().unwrap_or("-"))
        }
        _ => format!("{check:?}"),
    }
}

/// The folder of each case, and the text of its table.
fn cases() -> Vec<(PathBuf, String)> {
    let cases = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).unwrap();
    let dirs = cases.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    let cases: Vec<_> = dirs
        .map(|dir| (dir.clone(), fs::read_to_string(dir.join("expect.tsv")).unwrap()))
        .collect();
    let count: usize = cases.iter().map(|(_, table)| table.lines().count()).sum();
    assert!(count > 200, "only {count} rows were found");
    cases
}

/// The type, the interface, and the three columns of the answer.
fn rows(table: &str) -> Vec<[&str; 3]> {
    table.lines().map(|row| Vec::from_iter(row.splitn(3, '\t')).try_into().unwrap()).collect()
}

fn config(dir: &Path, rows: &[[&str; 3]]) -> Config {
    let own = fs::read_to_string(dir.join("env")).unwrap_or_default();
    let settings = ["GOOS=linux", "GOARCH=amd64", "CGO_ENABLED=0", "CC=gcc"];
    let env = settings.into_iter().chain(own.lines()).map(|line| line.split_once('=').unwrap());
    let named = rows
        .iter()
        .flat_map(|row| &row[..2])
        .flat_map(|name| qualified_names(name).into_iter().map(|(path, _)| name[path].to_owned()));
    Config {
        dir: dir.into(),
        patterns: vec!["./...".into()],
        also: BTreeSet::from_iter(named).into_iter().collect(),
        env: env.map(|(name, value)| (name.into(), value.into())).collect(),
        ..Config::default()
    }
}

#[test]
#[ignore = "needs Go"]
fn every_row_gives_its_verdict_reason_and_method() {
    let mut wrong = Vec::new();
    for (dir, table) in cases() {
        let rows = rows(&table);
        let snapshot = Snapshot::from(Loader::new(config(&dir, &rows)).load().unwrap());
        assert_eq!(snapshot.program().diagnostics(), [], "in {}", dir.display());
        for row in rows {
            let got = verdict(&snapshot, row[0], row[1]);
            wrong.extend((got != row[2]).then(|| format!("{row:?} gave {got}")));
        }
    }
    assert_eq!(wrong, Vec::<String>::new());
}

/// Whether the compiler's complaint says what the last three columns of a row do.
fn confirms(complaint: Option<&str>, answer: &str) -> bool {
    let columns: Vec<&str> = answer.split('\t').collect();
    let (Some(complaint), &["no", reason, method]) = (complaint, &columns[..]) else {
        return complaint.is_none() && columns == ["yes", "-", "-"];
    };
    let says = |words: &str| complaint.contains(words);
    (says("does not satisfy") || says("cannot satisfy"))
        && match reason {
            "missing" | "wrong-case" => says(&format!("(missing method {method})")),
            "unexported" => says(&format!("(unexported method {method})")),
            "wrong-signature" => says(&format!("(wrong type for method {method})")),
            "pointer-receiver" => says(&format!("(method {method} has pointer receiver)")),
            "ambiguous" => says("(ambiguous selector ") && says(&format!(".{method})")),
            "field" => says(&format!(".{method} is a field, not a method")),
            "pointer-to-interface" => says("is pointer to interface"),
            "not-in-type-set" => !says("method"),
            _ => false,
        }
}

/// The rows that the compiler does not confirm, each with what it says.
fn disputed(dir: &Path, rows: &[[&str; 3]]) -> Vec<String> {
    let config = config(dir, rows);
    let mut imports: Vec<(String, String)> =
        config.also.iter().zip(0..).map(|(path, n)| (format!("p{n}"), path.clone())).collect();
    // One path may be the start or the end of another.
    imports.sort_by_key(|(_, path)| Reverse(path.len()));
    let in_go = |name: &str| {
        let qualify = |text: String, (name, path): &(String, String)| {
            text.replace(&format!("{path}."), &format!("{name}."))
        };
        imports.iter().fold(name.to_owned(), qualify)
    };
    let numbered = rows.iter().enumerate();
    let declarations: Vec<String> = numbered
        .map(|(n, row)| compiler::satisfaction(n, &in_go(row[0]), &in_go(row[1])))
        .collect();
    let judged = rows.iter().zip(compiler::complaints(&config, &imports, &declarations));
    let disputed = judged.filter(|(row, complaint)| !confirms(complaint.as_deref(), row[2]));
    disputed.map(|(row, complaint)| format!("{row:?}: {complaint:?}")).collect()
}

#[test]
#[ignore = "needs Go and gcc"]
fn the_compiler_confirms_every_row() {
    let disputed: Vec<String> =
        cases().iter().flat_map(|(dir, table)| disputed(dir, &rows(table))).collect();
    assert!(disputed.is_empty(), "{disputed:#?}");
}

#[test]
#[ignore = "needs Go"]
fn the_compiler_disputes_a_wrong_verdict_reason_or_method() {
    let wrong = [
        ["bytes.Buffer", "io.Reader", "yes\t-\t-"],
        ["*bytes.Buffer", "io.Reader", "no\tmissing\tRead"],
        ["bytes.Buffer", "io.Reader", "no\tmissing\tRead"],
        ["bytes.Buffer", "io.Reader", "no\tpointer-receiver\tWrite"],
        ["bytes.Typo", "comparable", "no\tnot-in-type-set\t-"],
    ];
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/wrong-case");
    assert_eq!(disputed(&dir, &wrong).len(), wrong.len());
}
