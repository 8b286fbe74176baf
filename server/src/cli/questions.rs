//! Makes a subcommand of each question, from what the question declares.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, ValueHint, value_parser};
use itab_core::query::{
    Answer, Baseline, Check, Diff, Field, Itabs, Parameter, Query, Question, Stubs,
};
use itab_core::workspace::Needs;

use super::args::Common;
use super::backend::Backend;
use super::outcome::{Error, Status};
use super::output::Output;
use super::{batch, input, load, scope_hint, stubs};
use crate::render::Render;

const BASE: &str = "base";
const SARIF: &str = "sarif";

pub struct QuestionSubcommand {
    pub name: &'static str,
    summary: &'static str,
    grammar: fn(Command) -> Command,
    pub run: Run,
}

type Run = fn(&ArgMatches) -> Result<Status, Error>;

impl QuestionSubcommand {
    /// Its arguments are added only if it is the one that runs.
    pub fn command(&self) -> Command {
        Command::new(self.name).about(self.summary).defer(self.grammar)
    }
}

pub fn subcommand<Q: Render>() -> QuestionSubcommand {
    let (grammar, run): (fn(_) -> _, Run) = match Q::NAME {
        Check::NAME => (check_grammar, run_check),
        Diff::NAME => (diff_grammar, run_diff),
        Itabs::NAME => (itabs_grammar, run::<Q>),
        Stubs::NAME => (stubs_grammar, run_stubs),
        _ => (grammar::<Q>, run::<Q>),
    };
    QuestionSubcommand { name: Q::NAME, summary: Q::SUMMARY, grammar, run }
}

fn grammar<Q: Render>(command: Command) -> Command {
    let sarif = Arg::new(SARIF).long(SARIF).action(ArgAction::SetTrue).conflicts_with("json");
    let sarif = Q::SARIF.map(|_| sarif.help("Print the findings as SARIF 2.1.0"));
    let own = command.args(Query::<Q>::default().parameters().iter().map(argument));
    let plural = if Q::EXAMPLES.len() > 1 { "s" } else { "" };
    let examples = format!("Example{plural}:\n  {}", Q::EXAMPLES.join("\n  "));
    Common::augment_args(own.args(sarif)).after_help(examples)
}

fn argument(&Parameter { name, help, ref field }: &Parameter<'_>) -> Arg {
    let argument = Arg::new(name).help(help);
    let operand = || argument.clone().required(true).value_name(&*name.to_uppercase().leak());
    match field {
        Field::Type(_) | Field::Position(_) => operand(),
        Field::OptionalType(_) => operand().required(false),
        Field::Baseline(_) => {
            operand().value_parser(value_parser!(PathBuf)).value_hint(ValueHint::FilePath)
        }
        Field::Flag(_) => argument.long(name).action(ArgAction::SetTrue),
        Field::Count(_) => {
            argument.long(name).value_name("N").value_parser(value_parser!(NonZeroUsize))
        }
        Field::Patterns(_) => argument.long(name).value_name("PATTERN").action(ArgAction::Append),
    }
}

fn common(matches: &ArgMatches) -> Common {
    Common::from_arg_matches(matches).unwrap_or_else(|error| error.exit())
}

fn run<Q: Render>(matches: &ArgMatches) -> Result<Status, Error> {
    let (answer, output) = ask::<Q>(matches)?;
    conclude::<Q>(matches, answer, output)
}

fn conclude<Q: Render>(
    matches: &ArgMatches,
    answer: Q::Answer,
    mut output: Output,
) -> Result<Status, Error> {
    match Q::SARIF.filter(|_| matches.get_flag(SARIF)) {
        Some(log) => {
            let folder = common(matches).source.dir.unwrap_or_default();
            output.show_sarif::<Q>(&log(&answer), &answer, &folder)?;
        }
        None => output.show::<Q>(&answer)?,
    }
    // The process is about to end, which frees everything at once.
    Ok(std::mem::ManuallyDrop::new(answer).verdict().into())
}

fn read_query<Q: Question>(matches: &ArgMatches, common: &Common) -> Result<Query<Q>, Error> {
    let mut query = Query::<Q>::default();
    for Parameter { name, field, .. } in query.parameters() {
        let texts = || matches.get_many::<String>(name).into_iter().flatten().cloned();
        match field {
            Field::Type(expression) | Field::Position(expression) => {
                *expression = texts().collect()
            }
            Field::OptionalType(expression) => *expression = texts().next(),
            Field::Baseline(baseline) => {
                let Some(file) = matches.get_one::<PathBuf>(name) else { continue };
                // As with `go -C`, files are named from the folder that the command works in.
                let dir = common.source.dir.as_deref().filter(|_| file != Path::new("-"));
                let path = dir.unwrap_or(Path::new("")).join(file);
                *baseline = match common.server {
                    Some(_) => Baseline::Text(input::read_text(&path)?.into()),
                    None => Baseline::Pairs(input::read_baseline(&path)?.into()),
                };
            }
            Field::Flag(set) => *set = matches.get_flag(name),
            Field::Count(count) => *count = matches.get_one(name).copied(),
            Field::Patterns(patterns) => patterns.extend(texts()),
        }
    }
    Ok(query)
}

fn ask<Q: Question>(matches: &ArgMatches) -> Result<(Q::Answer, Output), Error> {
    let common = common(matches);
    let (query, mut output) = (read_query::<Q>(matches, &common)?, Output::new(common.json));
    let mut ask = |query: &Query<Q>, packages| {
        let operands = query.type_operands();
        let expressions = operands.iter().map(String::as_str).collect();
        let needs = Needs { expressions, packages, searches: Q::SEARCHES, bodies: Q::READS_BODIES };
        let mut backend = Backend::open(common.clone(), needs, &mut output)?;
        let answer = backend.answer(query);
        // The process is about to end, which frees everything at once.
        std::mem::forget(backend);
        answer
    };
    let standard = Vec::from_iter(Q::COUNTS_STD.then(|| "std".into()));
    let first = ask(&query, standard).map_err(|error| scope_hint::explain(error, &common))?;
    let answer = query.question.follow_up(first, |question, packages| {
        ask(&Query { question, ..query.clone() }, packages)
    })?;
    Ok((answer, output))
}

/// `diff` also takes a git revision in place of its operand.
fn diff_grammar(command: Command) -> Command {
    let base = Arg::new(BASE).long(BASE).value_name("REF");
    let base = base.help("Compare with this git revision instead of a baseline");
    grammar::<Diff>(command)
        .mut_arg("baseline", |argument| argument.required(false).required_unless_present(BASE))
        .arg(base.conflicts_with_all(["baseline", "server", "binary"]).help_heading(None))
}

fn run_diff(matches: &ArgMatches) -> Result<Status, Error> {
    let Some(revision) = matches.get_one::<String>(BASE) else { return run::<Diff>(matches) };
    let common = common(matches);
    let (mut query, mut output) = (read_query::<Diff>(matches, &common)?, Output::new(common.json));
    let (working, base) = load::load_with_revision(common.source.into(), revision)?;
    output.prepare_for(&working);
    query.question = query.question.since(base);
    let answer = working.answer(&query)?;
    // The process is about to end, which frees everything at once.
    std::mem::forget((working, query));
    conclude::<Diff>(matches, answer, output)
}

fn stubs_grammar(command: Command) -> Command {
    stubs::with_write_option(grammar::<Stubs>(command))
}

fn run_stubs(matches: &ArgMatches) -> Result<Status, Error> {
    let (answer, mut output) = ask::<Stubs>(matches)?;
    stubs::conclude(matches, answer, &mut output)
}

fn itabs_grammar(command: Command) -> Command {
    grammar::<Itabs>(command)
        .mut_arg("binary", |argument| argument.required_unless_present("server"))
}

/// `check` also takes `-` in place of its two operands.
fn check_grammar(command: Command) -> Command {
    grammar::<Check>(command).mut_args(|argument| match argument.get_id().as_str() {
        "type" => {
            argument.help("The type, or - to read TYPE<TAB>INTERFACE lines from standard input")
        }
        _ => argument.required(false),
    })
}

fn run_check(matches: &ArgMatches) -> Result<Status, Error> {
    match ["type", "interface"].map(|name| matches.get_one::<String>(name)) {
        [_, Some(_)] => run::<Check>(matches),
        [Some(ty), None] if ty == "-" => {
            batch::check(&input::read_text(Path::new(ty))?, common(matches))
        }
        _ => {
            let message = "check needs a TYPE and an INTERFACE, or - to read pairs";
            check_grammar(Command::new(Check::NAME))
                .bin_name("itab check")
                .error(ErrorKind::MissingRequiredArgument, message)
                .exit()
        }
    }
}
