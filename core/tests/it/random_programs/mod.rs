//! Seeded random programs, judged by `go/types` and by the runtime of a compiled program.

mod found;
mod generator;
mod instances;
mod oracle;
mod runtime;
mod shapes;

use itab_core::source::{Config, Loader};
use itab_core::workspace::Snapshot;

/// The seeds to try. `ITAB_TEST_PROGRAMS` asks for a longer run.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("ITAB_TEST_PROGRAMS").map_or(usual, |count| count.parse().unwrap())
}

/// Loads a program that Go accepts.
fn load(config: &Config) -> Snapshot {
    let program = Loader::new(config.clone()).load().unwrap();
    assert_eq!(program.diagnostics(), [], "in {}", config.dir.display());
    program.into()
}

/// Compares two sets of lines, and shows the program if they differ.
#[track_caller]
fn assert_same_lines(ours: &str, theirs: &str, program: &generator::GoProgram) {
    let only = |a: &str, b: &str| -> Vec<String> {
        let b: std::collections::HashSet<_> = b.lines().collect();
        a.lines().filter(|line| !b.contains(line)).take(5).map(String::from).collect()
    };
    assert!(
        ours == theirs,
        "{}\nonly ours: {:?}\nonly Go's: {:?}",
        program.packages.join("\n"),
        only(ours, theirs),
        only(theirs, ours)
    );
}
