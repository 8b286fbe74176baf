//! `assertions` against `go/types` with bodies.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::Value;

use super::bodies::random_program;
use super::corpus::Corpus;

/// The operand and the target of each site, by its position and kind.
type Sites = BTreeMap<(String, String), (String, String)>;

fn lines(mut command: Command) -> Vec<String> {
    String::from_utf8(command.output().unwrap().stdout).unwrap().lines().map(String::from).collect()
}

fn theirs(oracle: Command) -> Sites {
    let site = |line: &String| {
        let [position, kind, operand, target] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("the oracle printed {line:?}")
        };
        ((position.into(), kind.into()), (operand.into(), target.into()))
    };
    lines(oracle).iter().map(site).collect()
}

fn ours(itab: Command) -> Sites {
    let folder = itab.get_current_dir().unwrap().canonicalize().unwrap();
    let site = |line: &String| {
        let row: Value = serde_json::from_str(line).unwrap();
        let text = |key: &str| row[key].as_str().map(String::from);
        let position = folder.join(text("position").unwrap()).display().to_string();
        let (kind, operand) = (text("via").or(text("kind")), text("operand").unwrap_or("?".into()));
        ((position, kind.unwrap()), (operand, text("target").unwrap()))
    };
    lines(itab).iter().map(site).collect()
}

/// Gives the share of operands that are typed. Where the oracle lacks a package it has no opinion.
#[track_caller]
fn compare(ours: &Sites, theirs: &Sites) -> f64 {
    let (mut faults, mut known, mut typed) = (Vec::new(), 0, 0);
    for (key, (their_operand, their_target)) in theirs {
        let Some((operand, target)) = ours.get(key) else {
            faults.push(format!("missed {key:?}"));
            continue;
        };
        let differs = |ours: &str, theirs: &str| ours != theirs && !theirs.contains('?');
        if differs(target, their_target) || operand != "?" && differs(operand, their_operand) {
            faults
                .push(format!("{key:?}: {operand}.({target}) is {their_operand}.({their_target})"));
        }
        known += usize::from(!their_operand.contains('?'));
        typed += usize::from(!their_operand.contains('?') && operand != "?");
    }
    let extra = ours.keys().filter(|key| !theirs.contains_key(key));
    faults.extend(extra.map(|key| format!("invented {key:?}")));
    assert!(faults.is_empty(), "{} faults: {:#?}", faults.len(), &faults[..faults.len().min(20)]);
    f64::from(typed as u32) / f64::from(known as u32)
}

fn agree_on(corpus: &Corpus) {
    let theirs = theirs(corpus.oracle("assertions"));
    assert!(theirs.len() > 1000, "the oracle found next to nothing");
    let typed = compare(&ours(corpus.itab(&["assertions", "--json"])), &theirs);
    println!("{} sites, {:.2}% typed", theirs.len(), 100.0 * typed);
    assert!(typed >= 0.98, "only {typed} of the operands are typed");
}

#[test]
#[ignore = "needs Go"]
fn the_standard_library_and_the_go_commands() {
    agree_on(&Corpus::new(&["std", "cmd"]));
}

#[test]
#[ignore = "needs Go, and the applications in CORPUS_GOPATH"]
fn large_applications() {
    agree_on(&Corpus::applications());
}

#[test]
#[ignore = "needs Go"]
fn random_programs() {
    let (folder, corpus) = (tempfile::tempdir().unwrap(), Corpus::new(&["."]));
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("go.mod", "module m\ngo 1.26\n");
    let in_folder = |mut command: Command| {
        command.current_dir(folder.path().canonicalize().unwrap());
        command
    };
    for seed in 0..5 {
        write("m.go", &random_program(seed));
        let mut checked = in_folder(corpus.oracle("assertions"));
        let errors = checked.output().unwrap().stderr;
        assert_eq!(String::from_utf8_lossy(&errors), "", "seed {seed} is no valid Go");
        let (ours, theirs) =
            (ours(in_folder(corpus.itab(&["assertions", "--json"]))), theirs(checked));
        assert!(theirs.len() > 1000);
        assert_eq!(compare(&ours, &theirs), 1.0, "seed {seed}");
    }
}
