//! The command line.

mod allocator;
mod args;
mod backend;
mod batch;
mod diff;
mod load;
mod output;
mod table;
mod text;

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use itab_core::query::{Answer, Ask, Filter, QueryError, Question};
use itab_core::source::LoadError;

use crate::client::ClientError;
use crate::service::{self, ServeError};
use args::{AboutInterface, AboutType, Cli, Command, Common, Listing};
use backend::Backend;
use load::Needs;
use output::Output;

/// How a command went. A batch ends with the worst of its lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Yes = 0,
    No = 1,
    Trouble = 2,
}

impl From<Option<bool>> for Status {
    fn from(verdict: Option<bool>) -> Status {
        verdict.map_or(Status::Trouble, |yes| if yes { Status::Yes } else { Status::No })
    }
}

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    Query(#[from] QueryError),
    #[error(transparent)]
    Client(#[from] ClientError),
    #[error(transparent)]
    Serve(#[from] ServeError),
    #[error("cannot read {}: {error}", path.display())]
    Read { path: PathBuf, error: io::Error },
    #[error("cannot write the output: {0}")]
    Write(#[from] io::Error),
}

/// Runs the program on the process's arguments.
pub fn main() -> ExitCode {
    let status = run(Cli::parse().command).unwrap_or_else(|error| {
        output::report("error", &error.to_string());
        Status::Trouble
    });
    ExitCode::from(status as u8)
}

fn run(command: Command) -> Result<Status, Error> {
    let plain = |ask, common| answer(ask, Filter::default(), common);
    let list = |ask, listing: Listing| {
        let (filter, common) = listing.split();
        answer(ask, filter, common)
    };
    match command {
        Command::Check { ty, interface: Some(interface), common } => {
            plain(Ask::Check { ty, interface }, common)
        }
        Command::Check { ty, common, .. } if ty == "-" => {
            batch::check(&read_text(Path::new("-"))?, common)
        }
        Command::Check { .. } => {
            let message = "check needs a TYPE and an INTERFACE, or - to read pairs";
            let mut cli = Cli::command();
            cli.build();
            let mut check = cli.find_subcommand("check").unwrap_or(&cli).clone();
            check.error(ErrorKind::MissingRequiredArgument, message).exit()
        }
        Command::Describe(AboutType { ty, common }) => plain(Ask::Describe(ty), common),
        Command::Methods(AboutType { ty, common }) => plain(Ask::Methods(ty), common),
        Command::Implementers(AboutInterface { interface, listing }) => {
            list(Ask::Implementers(interface), listing)
        }
        Command::Near(AboutInterface { interface, listing }) => list(Ask::Near(interface), listing),
        Command::Interfaces { ty, listing } => list(Ask::Interfaces(ty), listing),
        Command::Lost { wrapper, inner, listing } => list(Ask::Lost { wrapper, inner }, listing),
        Command::Types { generic, listing } => list(Ask::Types { generic }, listing),
        Command::Matrix(listing) => list(Ask::Matrix, listing),
        Command::Diff { baseline, listing } => {
            let (filter, common) = listing.split();
            // As with `go -C`, files are named from the folder that the command works in.
            let dir = common.source.dir.as_deref().filter(|_| baseline != Path::new("-"));
            let text = read_text(&dir.unwrap_or(Path::new("")).join(baseline))?;
            answer(Ask::Diff(text), filter, common)
        }
        Command::Serve { options, source } => {
            allocator::tune_for_service();
            service::run(options, source.into())?;
            Ok(Status::Yes)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "itab", &mut script);
            output::unless_closed(io::stdout().write_all(&script))?;
            Ok(Status::Yes)
        }
    }
}

fn answer(ask: Ask, filter: Filter, common: Common) -> Result<Status, Error> {
    let mut output = Output::new(common.json);
    let mut backend = Backend::open(common.clone(), Needs::of(&ask), &mut output)?;
    let question = Question { filter, ..ask.into() };
    let answer = match (backend.answer(question.clone())?, &backend) {
        (Answer::Changes(changes), Backend::Local(analysis)) => Answer::Changes(
            diff::confirm_losses(changes, analysis, question.clone(), common, &mut output)?,
        ),
        (answer, _) => answer,
    };
    let status = output.show(&question.ask, &answer)?;
    // The process is about to end, which frees everything at once.
    std::mem::forget((backend, answer));
    Ok(status)
}

/// Reads a file, or standard input for `-`. A byte order mark decides the encoding, since
/// PowerShell redirects output as UTF-16.
fn read_text(path: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let read = match path == Path::new("-") {
        true => io::stdin().read_to_end(&mut bytes),
        false => std::fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)),
    };
    read.map_err(|error| Error::Read { path: path.into(), error })?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
