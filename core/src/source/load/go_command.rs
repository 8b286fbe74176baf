//! Runs the `go` command so that it can download nothing.

use std::path::Path;

use super::command::{self, Process, SHORT_OUTPUT_BYTES};
use super::config::Config;
use super::error::LoadError;

/// A `go` command at work. Dropping it kills the command.
#[derive(Debug)]
pub(super) struct Running {
    command: &'static str,
    process: Process,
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
        let mut go = command::prepare(go, config, dir);
        go.arg(command)
            .args(arguments)
            .envs([("GOTOOLCHAIN", "local"), ("GOPROXY", "off"), ("GOWORK", "off")])
            .envs(env.iter().copied());
        let process = Process::start(&mut go, Vec::new(), config);
        Ok(Running {
            command,
            process: process.map_err(|message| LoadError::Go { command, message })?,
        })
    }

    /// Waits for what the command prints.
    pub fn output(self) -> Result<String, LoadError> {
        match self.process.output(SHORT_OUTPUT_BYTES) {
            Ok(output) => Ok(String::from_utf8_lossy(&output).into_owned()),
            Err(message) => Err(LoadError::Go { command: self.command, message }),
        }
    }
}
