//! Go confirms the generated source, and supplies real source to load.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::Path;
use std::process::Command;

use itab::service::{Options, Service};
use itab_core::source::Config;
use itab_loadgen::{Catalog, GeneratedSource};
use tempfile::TempDir;

use crate::support::{loadgen_at, run};

const ORACLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../core/peers/oracle");

fn output(command: &mut Command, folder: impl AsRef<Path>) -> String {
    let output = command.current_dir(folder).output().expect("Go is installed");
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && errors.is_empty(), "{command:?}: {errors}");
    String::from_utf8(output.stdout).unwrap()
}

/// A folder with the module in `source` and the oracle beside it.
fn workshop(source: &GeneratedSource) -> TempDir {
    let folder = TempDir::new().unwrap();
    source.write(folder.path()).unwrap();
    let oracle = folder.path().join("oracle");
    output(Command::new("go").args(["build", "-buildvcs=false", "-o"]).arg(oracle), ORACLE);
    folder
}

fn oracle(folder: &TempDir, command: &str) -> Command {
    let mut oracle = Command::new(folder.path().join("oracle"));
    oracle.args([command, "./..."]);
    oracle
}

/// The lines of `itab matrix` for concrete types, by construction.
fn matrix(catalog: &Catalog) -> BTreeSet<String> {
    let rows = catalog.interfaces.iter().zip(0..).flat_map(|(interface, index)| {
        let listed = move |&&ty: &&u32| ty % 2 == 0 || !catalog.implements(ty - 1, index);
        let types = interface.implementers.iter().filter(listed);
        types.map(|&ty| format!("{}\t{}", interface.name, catalog.types[ty as usize]))
    });
    rows.collect()
}

#[test]
#[ignore = "needs Go"]
fn go_compiles_generated_source_and_answers_every_pair_alike() {
    for seed in 1..=5 {
        let source = GeneratedSource::new(seed, 2000, 2000);
        let (folder, catalog) = (workshop(&source), &source.catalog);
        output(Command::new("go").args(["build", "./..."]), &folder);
        assert_eq!(output(Command::new("go").args(["fmt", "./..."]), &folder), "");

        let (mut questions, mut expected) = (String::new(), Vec::new());
        for (ty, ty_index) in catalog.types.iter().zip(0..) {
            for (interface, index) in catalog.interfaces.iter().zip(0..) {
                let answer = if catalog.implements(ty_index, index) { "yes" } else { "no" };
                questions += &format!("{ty}\t{}\n", interface.name);
                expected.push(format!("{ty}\t{}\t{answer}", interface.name));
            }
        }
        let path = folder.path().join("questions");
        std::fs::write(&path, questions).unwrap();
        let answers = output(oracle(&folder, "check").stdin(File::open(path).unwrap()), &folder);
        assert_eq!(answers.lines().count(), expected.len());
        answers.lines().zip(expected).for_each(|(go, ours)| assert_eq!(go, ours));
    }
}

#[test]
#[ignore = "needs Go"]
fn go_finds_the_same_matrix_in_the_source_of_a_cold_start() {
    let source = GeneratedSource::new(1, 550_000, 550_000);
    let (folder, catalog) = (workshop(&source), &source.catalog);
    let types: BTreeSet<&str> = catalog.types.iter().map(String::as_str).collect();
    let interfaces: BTreeSet<&str> = catalog.interfaces.iter().map(|it| &*it.name).collect();
    let in_catalog = |line: &&str| {
        line.split_once('\t').is_some_and(|(it, ty)| interfaces.contains(it) && types.contains(ty))
    };
    let lines = output(&mut oracle(&folder, "matrix"), &folder);
    let theirs: BTreeSet<String> = lines.lines().filter(in_catalog).map(String::from).collect();
    assert_eq!(theirs.symmetric_difference(&matrix(catalog)).next(), None);
}

#[test]
#[ignore = "needs Go"]
fn a_thousand_connections_load_the_standard_library() {
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    let listen = "127.0.0.1:0".parse().unwrap();
    let options = Options { listen, password: None, ..Options::default() };
    let config = Config { patterns: vec!["std".into()], ..Config::default() };
    let service = Service::start(options, config).unwrap();
    for mix in ["implements", "mimplements,itab,assert,switch,check"] {
        let arguments = format!("--connections 1000 --duration 2s --mix {mix}");
        let outcome = run(loadgen_at(&service.address().to_string(), &arguments)).passed();
        assert_eq!((outcome.count("load/pairs"), outcome.count("unknown")), (100_000, 0));
        assert!(outcome.count("requests") >= 16_000);
    }
}
