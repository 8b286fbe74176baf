//! Runs the `go` command so that it can download nothing, and cannot hold up a load for long.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use super::config::Config;
use super::error::LoadError;
use crate::source::fs::{Disk, FileSystem};

/// The commands that a load runs take some milliseconds.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(15);

/// How long a killed command gets to end. One that is stuck on a dead mount never does.
const KILL_TIMEOUT: Duration = Duration::from_secs(1);

/// The commands that a load runs print a few kilobytes.
const MAX_OUTPUT_BYTES: u64 = 1 << 20;

/// The program `name` on `PATH`, or else in `GOROOT`. Like Go, this trusts no relative folder on
/// `PATH`.
pub(super) fn find(config: &Config, name: &str) -> Option<PathBuf> {
    let path = config.var("PATH");
    let folders =
        std::env::split_paths(&path).chain([Path::new(&config.var("GOROOT")).join("bin")]);
    let mut programs = folders.filter(|dir| dir.is_absolute()).map(|dir| program_in(&dir, name));
    programs.find(|go| Disk.is_file(go))
}

pub(super) fn program_in(dir: &Path, name: &str) -> PathBuf {
    dir.join([name, std::env::consts::EXE_SUFFIX].concat())
}

/// A `go` command at work. Dropping it kills the command.
#[derive(Debug)]
pub(super) struct Running {
    command: &'static str,
    child: Child,
    timeout: Duration,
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
            .envs([("GOTOOLCHAIN", "local"), ("GOPROXY", "off"), ("GOWORK", "off")])
            .envs(env.iter().copied())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| LoadError::Go {
                command,
                message: format!("{}: {error}", go.display()),
            })?;
        Ok(Running { command, child, timeout: config.go_timeout.unwrap_or(DEFAULT_TIMEOUT) })
    }

    /// Waits for what the command prints.
    pub fn output(mut self) -> Result<String, LoadError> {
        let message = match self.finish() {
            Ok((status, output, _)) if status.success() => return Ok(output),
            Ok((status, _, complaint)) if complaint.trim().is_empty() => status.to_string(),
            Ok((_, _, complaint)) => complaint.trim().to_owned(),
            Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                format!("it did not finish within {:?}, and was stopped", self.timeout)
            }
            Err(error) => error.to_string(),
        };
        Err(LoadError::Go { command: self.command, message })
    }

    /// The exit status, the standard output and the standard error.
    fn finish(&mut self) -> io::Result<(ExitStatus, String, String)> {
        let (start, timeout) = (Instant::now(), self.timeout);
        let left = || timeout.saturating_sub(start.elapsed());
        let pipes = [drain(self.child.stdout.take())?, drain(self.child.stderr.take())?];
        let [output, complaint] = pipes.map(|pipe| {
            pipe.recv_timeout(left()).unwrap_or_else(|_| Err(io::ErrorKind::TimedOut.into()))
        });
        let (output, complaint) = (output?, complaint?);
        Ok((self.wait(left())?, output, complaint))
    }

    /// Polls, since a wait cannot be given up. A command whose pipes are closed is about to end.
    fn wait(&mut self, timeout: Duration) -> io::Result<ExitStatus> {
        let start = Instant::now();
        loop {
            match self.child.try_wait()? {
                Some(status) => return Ok(status),
                None if start.elapsed() >= timeout => return Err(io::ErrorKind::TimedOut.into()),
                None => thread::sleep(start.elapsed() / 8 + Duration::from_micros(20)),
            }
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Neither step touches a process that has been waited for.
        drop(self.child.kill().and_then(|()| self.wait(KILL_TIMEOUT)));
    }
}

/// Reads a pipe on a thread that nobody joins, since a process that the command started can keep
/// the pipe open after the command is killed.
fn drain(pipe: Option<impl Read + Send + 'static>) -> io::Result<Receiver<io::Result<String>>> {
    let mut pipe = pipe.ok_or(io::ErrorKind::BrokenPipe)?.take(MAX_OUTPUT_BYTES);
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        let read = pipe.read_to_end(&mut bytes);
        drop(sender.send(read.map(|_| String::from_utf8_lossy(&bytes).into_owned())));
    })?;
    Ok(receiver)
}
