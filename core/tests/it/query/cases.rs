//! The modules under `tests/cases`, each of whose rows the Go compiler has confirmed.

use std::fs;
use std::path::Path;

use itab_core::query::Analysis;
use itab_core::source::{Config, Loader, packages_named};

fn verdict(analysis: &Analysis, ty: &str, interface: &str) -> String {
    let answer = analysis.answer(&super::check(ty, interface).into());
    let Ok(check) = answer else { return format!("{answer:?}") };
    match (check.implements, &check.problems[..]) {
        (Some(true), []) => "yes\t-\t-".into(),
        (Some(false), [it]) => {
            format!("no\t{}\t{}", it.reason, it.method.as_deref().unwrap_or("-"))
        }
        _ => format!("{check:?}"),
    }
}

fn load(dir: &Path, rows: &[Vec<&str>]) -> Analysis {
    let own = fs::read_to_string(dir.join("env")).unwrap_or_default();
    let settings = ["GOOS=linux", "GOARCH=amd64", "CGO_ENABLED=0"].into_iter().chain(own.lines());
    let env = settings.map(|line| line.split_once('=').unwrap());
    let config = Config {
        dir: dir.into(),
        patterns: vec!["./...".into()],
        also: rows.iter().flat_map(|row| &row[..2]).flat_map(|name| packages_named(name)).collect(),
        env: env.map(|(name, value)| (name.into(), value.into())).collect(),
        ..Config::default()
    };
    Loader::new(config).load().unwrap().into()
}

#[test]
#[ignore = "needs Go"]
fn every_row_gives_its_verdict_reason_and_method() {
    let cases = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).unwrap();
    let (mut asked, mut wrong) = (0, Vec::new());
    for dir in cases.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()) {
        let table = fs::read_to_string(dir.join("expect.tsv")).unwrap();
        let rows: Vec<Vec<&str>> = table.lines().map(|row| row.splitn(3, '\t').collect()).collect();
        let analysis = load(&dir, &rows);
        assert_eq!(analysis.program().diagnostics(), [], "in {}", dir.display());
        for row in rows {
            let got = verdict(&analysis, row[0], row[1]);
            wrong.extend((got != row[2]).then(|| format!("{row:?} gave {got}")));
            asked += 1;
        }
    }
    assert_eq!(wrong, Vec::<String>::new());
    assert!(asked > 200, "only {asked} rows were found");
}
