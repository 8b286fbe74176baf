//! Runs the `go` command so that it can download nothing.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use super::{Config, LoadError};
use crate::source::fs::{Disk, FileSystem};

/// The `go` on `PATH`, or else in `GOROOT`. Like Go, this trusts no relative folder on `PATH`.
pub(super) fn find(config: &Config) -> Option<PathBuf> {
    let path = config.var("PATH");
    let folders =
        std::env::split_paths(&path).chain([Path::new(&config.var("GOROOT")).join("bin")]);
    folders.filter(|dir| dir.is_absolute()).map(|dir| program_in(&dir)).find(|go| Disk.is_file(go))
}

pub(super) fn program_in(dir: &Path) -> PathBuf {
    dir.join("go").with_extension(std::env::consts::EXE_EXTENSION)
}

/// A `go` command at work.
#[derive(Debug)]
pub(super) struct Running {
    command: &'static str,
    child: Option<Child>,
}

impl Running {
    /// Starts `go COMMAND ARGUMENTS` in `dir`, with `env` laid over the configured environment.
    pub fn start(
        go: &Path,
        command: &'static str,
        arguments: &[&str],
        env: &[(&str, &str)],
        config: &Config,
        dir: &Path,
    ) -> Result<Running, LoadError> {
        let child = Command::new(go)
            .arg(command)
            .args(arguments)
            .current_dir(dir)
            .envs(config.env.iter().map(|(name, value)| (name, value)))
            .envs([("GOTOOLCHAIN", "local"), ("GOPROXY", "off")])
            .envs(env.iter().copied())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| LoadError::Go {
                command,
                message: format!("{}: {error}", go.display()),
            })?;
        Ok(Running { command, child: Some(child) })
    }

    /// Waits for what the command prints.
    pub fn output(mut self) -> Result<String, LoadError> {
        let failed = |message| LoadError::Go { command: self.command, message };
        let child = self.child.take().expect("only this method and drop take the child");
        let output = child.wait_with_output().map_err(|error| failed(error.to_string()))?;
        match String::from_utf8_lossy(&output.stderr).trim() {
            _ if output.status.success() => {
                Ok(String::from_utf8_lossy(&output.stdout).into_owned())
            }
            "" => Err(failed(output.status.to_string())),
            complaint => Err(failed(complaint.to_owned())),
        }
    }
}

impl Drop for Running {
    /// Leaves no zombie behind when a load fails early.
    fn drop(&mut self) {
        drop(self.child.take().map(Child::wait_with_output));
    }
}
