//! The command line.

mod args;
mod backend;
mod batch;
mod input;
mod load;
mod outcome;
mod output;
mod questions;
mod scope_hint;
mod stubs;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Subcommand};

use crate::{mcp, service};
use args::{Cli, OtherCommand};
use outcome::{Error, Status};
use output::Label;
use questions::{QuestionSubcommand, subcommand};

/// Runs the program on the process's arguments.
pub fn main() -> ExitCode {
    crate::allocator::use_small_pages();
    let status = run().unwrap_or_else(|error| {
        output::report(Label::Error, &error.to_string());
        Status::Trouble
    });
    ExitCode::from(status as u8)
}

fn run() -> Result<Status, Error> {
    let questions = itab_core::each_question!(subcommand);
    let grammar = Cli::command().subcommands(questions.iter().map(QuestionSubcommand::command));
    let mut grammar = OtherCommand::augment_subcommands(grammar);
    let matches = grammar.get_matches_mut();
    for question in questions {
        if let Some(matches) = matches.subcommand_matches(question.name) {
            return (question.run)(matches);
        }
    }
    match OtherCommand::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()) {
        OtherCommand::Serve { options, source } => {
            service::run(options, source.into())?;
        }
        OtherCommand::Mcp { options, source } => {
            mcp::run(&options, source.into()).map_err(Error::Mcp)?;
        }
        OtherCommand::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut grammar, "itab", &mut script);
            output::unless_closed(io::stdout().write_all(&script))?;
        }
    }
    Ok(Status::Yes)
}
