//! The parts of the command line's grammar that no question declares.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueHint};
use itab_core::source::Config;

use crate::{mcp, service};

/// Does this Go type implement that interface, why not, and which types do?
#[derive(Debug, Parser)]
#[command(
    name = "itab",
    version,
    subcommand_required = true,
    arg_required_else_help = true,
    max_term_width = 100,
    after_help = "\
Examples:
  itab check '*bytes.Buffer' io.Writer     yes, or every reason why not
  itab implementers io.Reader --only ./... which of my types are readers?
  itab near json.Marshaler                 which types almost are marshalers?
  itab diff --base HEAD                    what do my edits break that still compiles?

A type is a Go type expression. Qualify names by import path (net/http.Handler), or where only
one type fits, by package name (http.Handler) or not at all (Handler). FILE:LINE[:COLUMN] stands
for the type that is declared or used there.

Exit status: 0 yes or done, 1 no or lost pairs, 2 an error or an answer that cannot be known."
)]
pub struct Cli;

// The subcommands that are not questions.
#[derive(Debug, Subcommand)]
#[allow(clippy::large_enum_variant, reason = "a process has one")]
pub enum OtherCommand {
    /// Answer over TCP, to any Redis client
    #[command(after_help = "\
Example:
  itab serve &
  valkey-cli -p 4822 IMPLEMENTS '*bytes.Buffer' io.Writer")]
    Serve {
        #[command(flatten)]
        options: service::Options,
        #[command(flatten)]
        source: Source,
    },
    /// Answer a coding agent, over the Model Context Protocol on standard input and output
    #[command(after_help = "Example:\n  claude mcp add itab -- itab mcp")]
    Mcp {
        #[command(flatten)]
        options: mcp::Options,
        #[command(flatten)]
        source: Source,
    },
    /// Print a shell completion script
    #[command(
        after_help = "Example:\n  itab completions bash > ~/.local/share/bash-completion/completions/itab"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Clone, Debug, Args)]
pub struct Common {
    /// Print one JSON object a line
    #[arg(long)]
    pub json: bool,
    /// Ask a running `itab serve` instead of reading source
    #[arg(long, value_name = "ADDR", conflicts_with_all = ["dir", "binary", "patterns", "tags", "tests", "no_tests", "platforms", "overlay"])]
    pub server: Option<String>,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Choosing source")]
pub struct Source {
    /// Work in this folder
    #[arg(short = 'C', value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub dir: Option<PathBuf>,
    /// Read this compiled Go program instead of source
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with_all = ["patterns", "tags", "tests", "no_tests", "platforms"])]
    binary: Option<PathBuf>,
    /// Load one build of the packages that match, as for `go list` (repeatable) [default: the
    /// whole repository in all its builds, and std]
    #[arg(short = 'p', long = "packages", value_name = "PATTERN")]
    patterns: Vec<String>,
    /// Build tags to satisfy
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    tags: Vec<String>,
    /// With -p, also read _test.go files
    #[arg(long)]
    tests: bool,
    /// Leave out the repository's _test.go files
    #[arg(long, conflicts_with = "tests")]
    no_tests: bool,
    /// Read the repository for this platform only (repeatable)
    #[arg(long = "platform", value_name = "GOOS[/GOARCH]")]
    platforms: Vec<String>,
    /// Replace, add and delete files as this JSON says, as with `go build -overlay`
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with = "binary")]
    overlay: Option<PathBuf>,
    /// Stop `go`, `git` or a packages driver after this long [default: 15s]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    tool_timeout: Option<std::time::Duration>,
}

impl From<Source> for Config {
    fn from(source: Source) -> Config {
        Config {
            dir: source.dir.unwrap_or_default(),
            binary: source.binary,
            patterns: source.patterns,
            tags: source.tags,
            tests: source.tests,
            no_tests: source.no_tests,
            platforms: source.platforms,
            overlay: source.overlay,
            go_timeout: source.tool_timeout,
            ..Config::default()
        }
    }
}
