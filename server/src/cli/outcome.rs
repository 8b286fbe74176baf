//! How a command ends: with a status, or with an error.

use std::io;
use std::path::PathBuf;

use itab_core::query::QueryError;
use itab_core::source::{LoadError, RevisionError, SettingConflict};

use crate::client::ClientError;
use crate::service::ServeError;

/// The exit status. It is no verdict: errors are trouble too, and a batch ends with the worst of
/// its lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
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
pub enum Error {
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    Revision(#[from] RevisionError),
    #[error(transparent)]
    Query(#[from] QueryError),
    #[error(transparent)]
    Client(#[from] ClientError),
    #[error(transparent)]
    Serve(#[from] ServeError),
    #[error(
        "{name}={asked} is set here, but the service reads source with {name}={actual}; unset it \
         (with `go env -u` if it is saved), or ask without --server",
        name = .0.name, asked = .0.asked, actual = .0.actual
    )]
    Setting(SettingConflict),
    #[error("no type named {name} is loaded; {remedy} to bring it in")]
    LeftOut { name: String, remedy: String },
    #[error("cannot read {}: {error}", path.display())]
    Read { path: PathBuf, error: io::Error },
    #[error("{} is left as it was: {error}", path.display())]
    Edit { path: PathBuf, error: io::Error },
    #[error("the MCP session failed: {0}")]
    Mcp(io::Error),
    #[error("cannot write the output: {0}")]
    Write(#[from] io::Error),
}
