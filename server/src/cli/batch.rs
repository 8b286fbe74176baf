//! `itab check -`: many pairs in one run.

use std::collections::HashSet;

use itab_core::query::CheckResult;
use itab_core::workspace::Needs;
use serde_json::json;

use super::args::Common;
use super::backend::{Backend, Outcome, Refusal};
use super::outcome::{Error, Status};
use super::output::{self, Output};

/// A line of input that is not blank.
struct Line<'a> {
    number: usize,
    text: &'a str,
    pair: Option<(&'a str, &'a str)>,
}

impl<'a> Line<'a> {
    fn new(text: &'a str, number: usize) -> Line<'a> {
        let text = text.trim();
        let pair = text.split_once('\t').filter(|(_, rest)| !rest.contains('\t'));
        Line { number, text, pair }
    }

    fn malformed() -> Refusal {
        Refusal { unknown: false, message: "expected TYPE<TAB>INTERFACE".into() }
    }

    fn report(&self, refusal: &Refusal) {
        output::report(refusal.label(), &format!("line {}: {}", self.number, refusal.message));
    }
}

pub fn check(input: &str, common: Common) -> Result<Status, Error> {
    let lines = input.lines().zip(1..).filter(|(text, _)| !text.trim().is_empty());
    let lines: Vec<Line<'_>> = lines.map(|(text, number)| Line::new(text, number)).collect();
    let pairs: Vec<(&str, &str)> = lines.iter().filter_map(|line| line.pair).collect();
    // A service has loaded all that it will.
    let to_load = pairs.iter().filter(|_| common.server.is_none());
    let distinct: HashSet<&str> = to_load.flat_map(|&(ty, interface)| [ty, interface]).collect();

    let (json, mut output) = (common.json, Output::new(common.json));
    let needs = Needs { expressions: distinct.into_iter().collect(), ..Needs::default() };
    let mut backend = Backend::open(common, needs, &mut output)?;
    let worst = match json {
        true => explain_each(&lines, backend.checks(&pairs), &mut output)?,
        false => add_column(&lines, backend.verdicts(&pairs)?, &mut output)?,
    };
    output.flush()?;
    Ok(worst)
}

fn add_column(
    lines: &[Line<'_>],
    verdicts: Vec<Result<bool, Refusal>>,
    output: &mut Output,
) -> Result<Status, Error> {
    let (mut verdicts, mut worst) = (verdicts.into_iter(), Status::Yes);
    for line in lines {
        let verdict =
            line.pair.and_then(|_| verdicts.next()).unwrap_or_else(|| Err(Line::malformed()));
        let (word, status) = match verdict {
            Ok(true) => ("yes", Status::Yes),
            Ok(false) => ("no", Status::No),
            Err(refusal) => {
                line.report(&refusal);
                (refusal.label().as_str(), Status::Trouble)
            }
        };
        worst = worst.max(status);
        output.line(format_args!("{}\t{word}", line.text))?;
    }
    Ok(worst)
}

fn explain_each(
    lines: &[Line<'_>],
    mut checks: impl Iterator<Item = Outcome<CheckResult>>,
    output: &mut Output,
) -> Result<Status, Error> {
    let mut worst = Status::Yes;
    for line in lines {
        let refusal = match line.pair.and_then(|_| checks.next()).transpose()? {
            Some(Ok(check)) => {
                worst = worst.max(check.implements.into());
                output.json(&check)?;
                continue;
            }
            Some(Err(refusal)) => refusal,
            _ => Line::malformed(),
        };
        worst = Status::Trouble;
        line.report(&refusal);
        let (ty, interface) = line.pair.unwrap_or((line.text, ""));
        output.json(&json!({
            "type": ty, "interface": interface, "implements": null, "problems": [], "error": refusal.message,
        }))?;
    }
    Ok(worst)
}
