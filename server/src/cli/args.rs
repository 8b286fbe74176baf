//! The command line's grammar and help.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueHint};
use itab_core::query::Filter;
use itab_core::source::Config;

use crate::service;

/// Does this Go type implement that interface, why not, and which types do?
#[derive(Debug, Parser)]
#[command(
    name = "itab",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  itab check '*bytes.Buffer' io.Writer     yes, or every reason why not
  itab implementers io.Reader --only ./... which of my types are readers?
  itab near json.Marshaler                 which types almost are marshalers?
  itab matrix > itab.tsv                   save every pair, then in CI:
  itab diff itab.tsv                       fail if one is lost

A type is a Go type expression. Qualify names by import path (net/http.Handler), or where only
one type fits, by package name (http.Handler) or not at all (Handler).

Exit status: 0 yes or done, 1 no or lost pairs, 2 an error or an answer that cannot be known."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Say whether a type implements an interface, and if not, every reason
    #[command(after_help = "\
Examples:
  itab check '*bytes.Buffer' io.Writer
  itab check 'store.List[int]' 'interface{ Len() int }'
  printf 'os.File\\tio.Reader\\n' | itab check -")]
    Check {
        /// The type, or - to read TYPE<TAB>INTERFACE lines from standard input
        #[arg(value_name = "TYPE")]
        ty: String,
        /// The interface, or a constraint
        interface: Option<String>,
        #[command(flatten)]
        common: Common,
    },
    /// List the types that implement an interface
    #[command(after_help = "\
Examples:
  itab implementers io.Reader
  itab implementers store.Store --only ./... --no-generated")]
    Implementers(AboutInterface),
    /// List the interfaces that a type implements
    #[command(after_help = "\
Examples:
  itab interfaces '*os.File'
  itab interfaces time.Time --only encoding/...")]
    Interfaces {
        /// The type; T and *T differ
        #[arg(value_name = "TYPE")]
        ty: String,
        #[command(flatten)]
        listing: Listing,
    },
    /// List the types that almost implement an interface, closest first
    #[command(after_help = "Example:\n  itab near encoding/json.Marshaler --only ./...")]
    Near(AboutInterface),
    /// List the interfaces that a type implements and its wrapper does not
    #[command(after_help = "Example:\n  itab lost '*web.Recorder' '*net/http.response'")]
    Lost {
        /// The type that stands in for the other
        wrapper: String,
        /// The type that it wraps
        inner: String,
        #[command(flatten)]
        listing: Listing,
    },
    /// List a type's methods, and where each comes from
    #[command(after_help = "Example:\n  itab methods bufio.ReadWriter")]
    Methods(AboutType),
    /// Show a type's kind, size, alignment, pointers and fields
    #[command(
        after_help = "Examples:\n  itab describe time.Time\n  GOARCH=386 itab describe 'struct{ a bool; b int64 }'"
    )]
    Describe(AboutType),
    /// List every named type with its kind, size and alignment
    #[command(after_help = "Example:\n  itab types --only ./... --json")]
    Types {
        /// Also list generic types and constraints
        #[arg(long)]
        generic: bool,
        #[command(flatten)]
        listing: Listing,
    },
    /// Print a sorted INTERFACE<TAB>TYPE line for every implementing pair
    #[command(after_help = "Example:\n  itab matrix --only ./... > itab.tsv")]
    Matrix(Listing),
    /// Compare the matrix with a saved one, and fail if a pair is lost
    #[command(after_help = "Example:\n  itab diff itab.tsv --only ./...")]
    Diff {
        /// A file that `itab matrix` wrote, or - for standard input
        #[arg(value_hint = ValueHint::FilePath)]
        baseline: PathBuf,
        #[command(flatten)]
        listing: Listing,
    },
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
    /// Print a shell completion script
    #[command(
        after_help = "Example:\n  itab completions bash > ~/.local/share/bash-completion/completions/itab"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Args)]
pub struct AboutInterface {
    /// The interface; a generic one may go without its arguments
    pub interface: String,
    #[command(flatten)]
    pub listing: Listing,
}

#[derive(Debug, Args)]
pub struct AboutType {
    /// The type
    #[arg(value_name = "TYPE")]
    pub ty: String,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Debug, Args)]
pub struct Listing {
    /// Keep only types of packages that match, such as ./... or net/... (repeatable)
    #[arg(long, value_name = "PATTERN")]
    only: Vec<String>,
    /// Leave out the types of generated files, such as mocks
    #[arg(long)]
    no_generated: bool,
    #[command(flatten)]
    common: Common,
}

impl Listing {
    pub fn split(self) -> (Filter, Common) {
        (Filter { only: self.only, no_generated: self.no_generated }, self.common)
    }
}

#[derive(Clone, Debug, Args)]
pub struct Common {
    /// Print one JSON object a line
    #[arg(long)]
    pub json: bool,
    /// Ask a running `itab serve` instead of reading source
    #[arg(long, value_name = "ADDR", conflicts_with_all = ["dir", "patterns", "tags", "tests"])]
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
    /// Load the packages that match, as for `go list` (repeatable) [default: ./... and std]
    #[arg(short = 'p', long = "packages", value_name = "PATTERN")]
    patterns: Vec<String>,
    /// Build tags to satisfy
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    tags: Vec<String>,
    /// Also read _test.go files
    #[arg(long)]
    tests: bool,
}

impl From<Source> for Config {
    fn from(Source { dir, patterns, tags, tests }: Source) -> Config {
        Config { dir: dir.unwrap_or_default(), patterns, tags, tests, ..Config::default() }
    }
}
