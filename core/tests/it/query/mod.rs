//! The questions, asked of source in memory.

mod cases;
mod check;
mod describe;
mod diff;
mod generics;
mod listings;
mod near;

use expect_test::Expect;
use itab_core::query::{Analysis, Answer, Ask, Pair, Problem, Question};
use itab_core::source::Program;

/// A program of one file, `m/m.go`, whose first line is taken by the package clause.
fn program(declarations: &str) -> Analysis {
    files(&[("m/m.go", &format!("package m{declarations}"))])
}

fn files(files: &[(&str, &str)]) -> Analysis {
    Program::from_sources(files).into()
}

fn expect_answer(analysis: &Analysis, question: impl Into<Question>, expected: Expect) {
    expected.assert_eq(&render(analysis, question));
}

/// The answer in short: a line a row, then what is said beside the rows.
fn render(analysis: &Analysis, question: impl Into<Question>) -> String {
    fn rows<T>(it: itab_core::query::Listing<T>, row: impl Fn(&T) -> String) -> Vec<String> {
        assert_eq!(it.incomplete, !it.causes.is_empty());
        let causes = it.causes.iter().map(|cause| format!("incomplete: {cause}"));
        it.items.iter().map(row).chain(causes).chain(it.notes).collect()
    }
    let lines = match analysis.answer(&question.into()) {
        Err(error) => vec![format!("{} {error}", error.code())],
        Ok(Answer::Pairs(listing)) => rows(listing, pair),
        Ok(Answer::Mismatches(listing)) => {
            rows(listing, |it| pair(&it.pair) + &faults(&it.problems))
        }
        Ok(Answer::Changes(listing)) => rows(listing, |it| {
            let cause = it.cause.as_ref().map(|cause| format!(" ({cause})")).unwrap_or_default();
            format!("{:?} {}{}{cause}", it.change, pair(&it.pair), faults(&it.problems))
        }),
        Ok(Answer::Methods(listing)) => rows(listing, json),
        Ok(Answer::Types(listing)) => rows(listing, |it| it.ty.clone()),
        Ok(Answer::Descriptor(descriptor)) => vec![json(&descriptor)],
        Ok(Answer::Check(it)) => {
            let problems = it.problems.iter().map(json);
            let verdict = json(&it.implements);
            [verdict].into_iter().chain(problems).chain(it.cause).chain(it.notes).collect()
        }
    };
    lines.into_iter().map(|line| line + "\n").collect()
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap()
}

fn pair(pair: &Pair) -> String {
    let bindings = pair.bindings.as_ref().map(|it| format!(" {it:?}")).unwrap_or_default();
    format!("{} <- {}{bindings}", pair.interface, pair.ty)
}

fn faults(problems: &[Problem]) -> String {
    let fault = |it: &Problem| format!(" [{} {}]", it.method.as_deref().unwrap_or("-"), it.reason);
    problems.iter().map(fault).collect()
}

fn check(ty: &str, interface: &str) -> Ask {
    Ask::Check { ty: ty.into(), interface: interface.into() }
}
