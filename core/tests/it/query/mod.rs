//! The questions, asked of source in memory.

mod aliases;
mod assertions;
mod audit;
mod bounds;
mod builds;
mod cases;
mod check;
mod describe;
mod diff;
mod generics;
mod in_bodies;
mod listings;
mod namesakes;
mod near;
mod operands;

use expect_test::Expect;
use itab_core::query::*;
use itab_core::source::Program;
use itab_core::workspace::Snapshot;

/// A program of one file, `m/m.go`, whose first line is taken by the package clause.
fn program(declarations: &str) -> Snapshot {
    files(&[("m/m.go", &format!("package m{declarations}"))])
}

fn files(files: &[(&str, &str)]) -> Snapshot {
    Program::from_sources(files).into()
}

/// An answer in short: a line a row, then what is said beside the rows.
trait Lines {
    fn lines(&self) -> Vec<String>;
}

macro_rules! lines {
    ($($ty:ty: |$it:ident| $lines:expr;)*) => {$(
        impl Lines for $ty {
            fn lines(&self) -> Vec<String> {
                let $it = self;
                $lines.into_iter().collect()
            }
        }
    )*};
}

lines! {
    Vec<Pair>: |rows| rows.iter().map(pair);
    Vec<Mismatch>: |rows| rows.iter().map(|it| pair(&it.pair) + &faults(&it.problems));
    Vec<MethodRow>: |rows| rows.iter().map(json);
    Vec<Descriptor>: |rows| rows.iter().map(|it| it.ty.clone() + &labels(" in", &it.builds));
    PairTable: |rows| rows.with_builds().map(|(interface, ty, it)| format!("{interface} <- {ty}{}", labels(" in", it)));
    Changes: |rows| rows.lost.iter().map(loss)
        .chain(rows.gained.lines().iter().map(|line| format!("Gained {line}")));
    Findings: |rows| rows.0.iter().map(|it| format!("{}: {} [{}]", it.position.line, it.message, it.rule));
    Vec<CaseRow>: |rows| rows.iter().map(|it| format!("{} {:?}", it.ty, it.case.as_ref().map(|at| at.line)));
    Descriptor: |it| [json(it)];
    CheckResult: |it| [json(&it.implements) + &labels(" in", &it.builds) + &labels(" but not in", &it.differs_in)].into_iter()
        .chain(it.problems.iter().map(json))
        .chain(it.cause.iter().map(Cause::to_string))
        .chain(it.notes.iter().map(Note::to_string));
}

impl<R: Lines> Lines for Listing<R> {
    fn lines(&self) -> Vec<String> {
        assert_eq!(self.incomplete, !self.causes.is_empty());
        let causes = self.causes.iter().map(|cause| format!("incomplete: {cause}"));
        let notes = self.notes.iter().map(Note::to_string);
        self.items.lines().into_iter().chain(causes).chain(notes).collect()
    }
}

fn expect_answer<Q: Question<Answer: Lines>>(
    snapshot: &Snapshot,
    question: impl Into<Query<Q>>,
    expected: Expect,
) {
    expected.assert_eq(&render(snapshot, question));
}

fn render<Q: Question<Answer: Lines>>(
    snapshot: &Snapshot,
    question: impl Into<Query<Q>>,
) -> String {
    let lines = snapshot
        .answer(&question.into())
        .map_or_else(|error| vec![refusal(&error)], |it| it.lines());
    lines.into_iter().map(|line| line + "\n").collect()
}

fn refusal(error: &QueryError) -> String {
    match error {
        QueryError::NoType { .. } | QueryError::Ambiguous(_) => format!("NOTYPE {error}"),
        QueryError::Unknown(_) => format!("UNKNOWN {error}"),
        _ => format!("ERR {error}"),
    }
}

fn loss(it: &Loss) -> String {
    let cause = it.reason.cause().map(|cause| format!(" ({cause})")).unwrap_or_default();
    format!("Lost {} <- {}{}{cause}", it.interface, it.ty, faults(it.reason.problems()))
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap()
}

fn pair(pair: &Pair) -> String {
    let bindings = pair.bindings.as_ref().map(|it| format!(" {it:?}")).unwrap_or_default();
    format!("{} <- {}{bindings}{}", pair.interface, pair.ty, labels(" in", &pair.builds))
}

fn labels(before: &str, labels: &[String]) -> String {
    if labels.is_empty() { String::new() } else { format!("{before} {}", labels.join(" ")) }
}

fn faults(problems: &[Problem]) -> String {
    let fault = |it: &Problem| format!(" [{} {}]", it.method.as_deref().unwrap_or("-"), it.reason);
    problems.iter().map(fault).collect()
}

fn check(ty: &str, interface: &str) -> Check {
    Check { ty: ty.into(), interface: interface.into() }
}

fn lost(wrapper: impl Into<String>, inner: impl Into<String>) -> Lost {
    Lost { wrapper: wrapper.into(), inner: Some(inner.into()) }
}

fn diff(baseline: impl AsRef<str>) -> Diff {
    Diff::new(baseline.as_ref().parse().unwrap()).all()
}

fn implementers(interface: impl Into<String>) -> Implementers {
    Implementers { interface: interface.into() }
}

fn interfaces(ty: impl Into<String>) -> Interfaces {
    Interfaces { ty: ty.into() }
}

fn near(interface: impl Into<String>) -> Near {
    Near { interface: interface.into() }
}

fn methods(ty: impl Into<String>) -> Methods {
    Methods { ty: ty.into() }
}

fn describe(ty: impl Into<String>) -> Describe {
    Describe { ty: ty.into() }
}
