//! Why a revision cannot be read.

use std::path::PathBuf;

use crate::source::load::error::LoadError;

/// A git revision cannot be read. Each message ends with the remedy, if there is one.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RevisionError {
    /// There is no `git` program.
    #[error("`git` is not on PATH; install it to read a revision")]
    NoGit,
    /// The working folder is in no git checkout.
    #[error("{} is in no git repository; run this in a checkout", .0.display())]
    NoRepository(PathBuf),
    /// The name is that of no commit.
    #[error("unknown revision {0:?}; check its spelling, or run `git fetch`")]
    Unknown(String),
    /// The same, in a clone that has only the latest commits.
    #[error(
        "revision {0:?} is not in this shallow clone; run `git fetch --unshallow` \
         (in GitHub Actions, check out with `fetch-depth: 0`)"
    )]
    Shallow(String),
    /// A partial clone has not fetched the revision's files.
    #[error("this partial clone lacks files of commit {0}; `git diff {0}` fetches them")]
    MissingFiles(String),
    /// A submodule lacks the commit that the revision has it at.
    #[error("submodule {} lacks commit {commit}; run `git fetch` there", path.display())]
    Submodule {
        /// Its folder.
        path: PathBuf,
        /// The commit's id.
        commit: String,
    },
    /// Git failed, or printed something unexpected.
    #[error("`git {command}` failed: {message}")]
    Git {
        /// Its subcommand.
        command: &'static str,
        /// What it said.
        message: String,
    },
    /// The packages come from `GOPACKAGESDRIVER`, which sees only the working tree.
    #[error(
        "the packages driver cannot list the files of another revision; \
         compare with a baseline from `itab matrix`, or set GOPACKAGESDRIVER=off"
    )]
    Driver,
    /// The revision's source does not load.
    #[error("cannot load the revision: {0}")]
    Load(#[from] LoadError),
}
