//! Runs git's plumbing commands, which write nothing, and reads what they print.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::RevisionError;
use crate::source::load::command::{self, LONG_OUTPUT_BYTES, Process};
use crate::source::load::config::Config;

/// Git sets these for its hooks, in a form that holds only in the folder where the hook starts.
const HOOK_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"];

/// Git, in one folder.
#[derive(Clone, Debug)]
pub(super) struct Git<'a> {
    program: PathBuf,
    config: &'a Config,
    pub dir: PathBuf,
}

/// A command at work.
pub(super) struct Asked(&'static str, Process);

impl Asked {
    pub fn output(self) -> Result<Vec<u8>, RevisionError> {
        let Asked(command, process) = self;
        process.output(LONG_OUTPUT_BYTES).map_err(|message| RevisionError::Git { command, message })
    }

    /// The one line that it prints.
    pub fn line(self) -> Result<String, RevisionError> {
        Ok(String::from_utf8_lossy(&self.output()?).trim_end_matches(['\r', '\n']).into())
    }
}

impl<'a> Git<'a> {
    pub fn new(config: &'a Config, dir: &Path) -> Result<Git<'a>, RevisionError> {
        let program = command::find(config, "git").ok_or(RevisionError::NoGit)?;
        Ok(Git { program, config, dir: dir.into() })
    }

    pub fn in_folder(&self, dir: PathBuf) -> Git<'a> {
        Git { dir, ..self.clone() }
    }

    pub fn ask(&self, command: &'static str, arguments: &[&str]) -> Result<Asked, RevisionError> {
        self.start(command, arguments, Vec::new())
    }

    fn start(
        &self,
        command: &'static str,
        arguments: &[&str],
        input: Vec<u8>,
    ) -> Result<Asked, RevisionError> {
        let mut git = command::prepare(&self.program, self.config, &self.dir);
        git.arg(command)
            .args(arguments)
            .envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_OPTIONAL_LOCKS", "0")]);
        for name in HOOK_VARIABLES {
            git.env_remove(name);
        }
        let process = Process::start(&mut git, input, self.config);
        Ok(Asked(command, process.map_err(|message| RevisionError::Git { command, message })?))
    }

    /// The id of the commit that `name` means.
    pub fn commit(&self, name: &str) -> Result<String, RevisionError> {
        let id =
            self.ask("rev-parse", &["--verify", "--quiet", &format!("{name}^{{commit}}")])?.line();
        match id {
            Ok(id) if !id.is_empty() && id.bytes().all(|it| it.is_ascii_hexdigit()) => Ok(id),
            // This also fails, and says why, if git refuses the repository.
            _ if self.ask("rev-parse", &["--is-shallow-repository"])?.line()? == "true" => {
                Err(RevisionError::Shallow(name.into()))
            }
            _ => Err(RevisionError::Unknown(name.into())),
        }
    }

    /// The content of each blob, or `None` if any is missing.
    pub fn blobs(&self, ids: &[&str]) -> Result<Option<Vec<Arc<[u8]>>>, RevisionError> {
        if ids.is_empty() {
            return Ok(Some(Vec::new()));
        }
        let output =
            self.start("cat-file", &["--batch"], (ids.join("\n") + "\n").into())?.output()?;
        let mut rest = &output[..];
        let mut next = || {
            let (header, after) = rest.split_at(memchr::memchr(b'\n', rest)?);
            let (_, size) = str::from_utf8(header).ok()?.split_once(" blob ")?;
            let (blob, after) = after[1..].split_at_checked(size.parse().ok()?)?;
            rest = after.get(1..)?;
            Some(Arc::from(blob))
        };
        Ok(ids.iter().map(|_| next()).collect())
    }
}

/// The fields of output that `-z` asked for. Go cannot import a path that is not UTF-8.
pub(super) fn fields(output: &[u8]) -> impl Iterator<Item = &str> {
    output.split(|&byte| byte == 0).map(|field| str::from_utf8(field).unwrap_or_default())
}
