//! The command line against `go/types`, on large real code.

mod assertions;
mod audit;
mod bodies;
mod builds;
mod corpus;
mod gopls;
mod guard;
mod listings;

use std::collections::BTreeSet;
use std::process::Command;

use corpus::{Corpus, build_oracle, variable};

/// What a command prints, which must be all that it has to say.
fn printed(mut command: Command) -> String {
    let output = command.output().unwrap();
    let complaints = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && complaints.is_empty(), "{command:?}: {complaints}");
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn assert_same(ours: &str, theirs: &str) {
    assert!(theirs.lines().count() > 1000, "the oracle found next to nothing");
    let (our_lines, their_lines) =
        (BTreeSet::from_iter(ours.lines()), BTreeSet::from_iter(theirs.lines()));
    let extra: Vec<_> = our_lines.difference(&their_lines).take(20).collect();
    let missing: Vec<_> = their_lines.difference(&our_lines).take(20).collect();
    assert!(ours == theirs, "extra: {extra:#?}\nmissing: {missing:#?}");
}

/// `types --json` in the form of `oracle layout`, which has no generic types and no constraints.
fn layouts(corpus: &Corpus) -> String {
    let listing = printed(corpus.itab(&["types", "--json"]));
    let types =
        listing.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    // Nor has it local types and literals.
    let types = types.filter(|ty| !ty["type"].as_str().unwrap().contains(['@', '{']));
    let lines = types.filter(|ty| ty["generic"] != true && ty["constraint"] != true).map(|ty| {
        let comparable = u8::from(ty["comparable"].as_bool().unwrap());
        format!("{}\t{}\t{}\t{comparable}\n", ty["type"].as_str().unwrap(), ty["size"], ty["align"])
    });
    let mut lines: Vec<String> = lines.collect();
    lines.sort_unstable();
    lines.concat()
}

fn agree_on(corpus: &Corpus) {
    assert_same(&printed(corpus.itab(&["matrix"])), &printed(corpus.oracle("matrix")));
    assert_same(&layouts(corpus), &printed(corpus.oracle("layout")));
}

#[test]
#[ignore = "needs Go"]
fn the_standard_library() {
    agree_on(&Corpus::new(&["std"]));
}

#[test]
#[ignore = "needs Go"]
fn the_go_commands() {
    agree_on(&Corpus::new(&["cmd"]));
}

#[test]
#[ignore = "needs Go, and aws-sdk-go in CORPUS_GOPATH"]
fn the_aws_sdk() {
    agree_on(&Corpus::aws_sdk());
}

#[test]
#[ignore = "needs Go"]
fn the_standard_library_of_other_targets() {
    for (os, arch) in [("windows", "386"), ("darwin", "arm64"), ("js", "wasm")] {
        agree_on(&Corpus::new(&["std"]).with("GOOS", os).with("GOARCH", arch));
    }
}

/// The library and commands of the Go installation in `root`.
fn release(root: &str) -> Corpus {
    Corpus::new(&["std", "cmd"]).with("PATH", format!("{root}/bin")).with("GOROOT", root)
}

#[test]
#[ignore = "needs Go, and Go 1.19 in OLD_GOROOT"]
fn an_older_release() {
    agree_on(&release(&variable("OLD_GOROOT")));
}

#[test]
#[ignore = "needs Go 1.27 in NEW_GOROOT"]
fn a_newer_release() {
    let root = variable("NEW_GOROOT");
    let mut corpus = release(&root);
    // An older `go/types` cannot read its source.
    corpus.oracle = Some(build_oracle(&format!("{root}/bin/go"), "newer-oracle"));
    agree_on(&corpus);
    agree_on(&corpus.clone().with("GOOS", "windows").with("GOARCH", "386"));
    agree_on(&corpus.with("GOOS", "darwin").with("GOARCH", "arm64"));
}
