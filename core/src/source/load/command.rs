//! Runs another program so that it cannot hold up a load for long.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use super::config::Config;
use crate::source::fs::{Disk, FileSystem};

/// Most commands that a load runs take some milliseconds.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(15);

/// How long a killed command gets to end. One that is stuck on a dead mount never does.
const KILL_TIMEOUT: Duration = Duration::from_secs(1);

/// Enough for `go`'s settings, and for any complaint.
pub(super) const SHORT_OUTPUT_BYTES: u64 = 1 << 20;

/// Enough for the packages or the changed files of any repository.
pub(super) const LONG_OUTPUT_BYTES: u64 = 1 << 30;

/// The program `name` on `PATH`, or else in `GOROOT`. Like Go, this trusts no relative folder on
/// `PATH`.
pub(super) fn find(config: &Config, name: &str) -> Option<PathBuf> {
    let path = config.var("PATH");
    let folders =
        std::env::split_paths(&path).chain([Path::new(&config.var("GOROOT")).join("bin")]);
    let mut programs = folders.filter(|dir| dir.is_absolute()).map(|dir| program_in(&dir, name));
    programs.find(|program| Disk.is_file(program))
}

pub(super) fn program_in(dir: &Path, name: &str) -> PathBuf {
    dir.join([name, std::env::consts::EXE_SUFFIX].concat())
}

/// `program`, to run in `dir` with the configured environment.
pub(super) fn prepare(program: &Path, config: &Config, dir: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(dir).envs(config.env.iter().map(|(name, value)| (name, value)));
    command
}

/// A program at work. Dropping it kills the program. Errors are messages for the user.
#[derive(Debug)]
pub(super) struct Process {
    child: Child,
    timeout: Duration,
}

impl Process {
    /// Starts `command` with `input` as its standard input.
    pub fn start(
        command: &mut Command,
        input: Vec<u8>,
        config: &Config,
    ) -> Result<Process, String> {
        let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
        let child = command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let failed = |error: io::Error| format!("{}: {error}", command.get_program().display());
        let timeout = config.go_timeout.unwrap_or(DEFAULT_TIMEOUT);
        let mut process = Process { child: child.map_err(failed)?, timeout };
        if let Some(mut pipe) = process.child.stdin.take() {
            // A program need not read its input.
            thread::Builder::new().spawn(move || drop(pipe.write_all(&input))).map_err(failed)?;
        }
        Ok(process)
    }

    /// Waits for what the program prints, which may have `limit` bytes.
    pub fn output(mut self, limit: u64) -> Result<Vec<u8>, String> {
        match self.finish(limit) {
            Ok((status, output, _)) if status.success() => Ok(output),
            Ok((status, _, complaint)) if complaint.trim_ascii().is_empty() => {
                Err(status.to_string())
            }
            Ok((_, _, complaint)) => Err(String::from_utf8_lossy(&complaint).trim().to_owned()),
            Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                Err(format!("it did not finish within {:?}, and was stopped", self.timeout))
            }
            Err(error) => Err(error.to_string()),
        }
    }

    /// The exit status, the standard output and the standard error.
    fn finish(&mut self, limit: u64) -> io::Result<(ExitStatus, Vec<u8>, Vec<u8>)> {
        let (start, timeout) = (Instant::now(), self.timeout);
        let left = || timeout.saturating_sub(start.elapsed());
        let pipes = [
            drain(self.child.stdout.take(), limit)?,
            drain(self.child.stderr.take(), SHORT_OUTPUT_BYTES)?,
        ];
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

impl Drop for Process {
    fn drop(&mut self) {
        // Neither step touches a process that has been waited for.
        drop(self.child.kill().and_then(|()| self.wait(KILL_TIMEOUT)));
    }
}

/// Reads a pipe on a thread that nobody joins, since a process that the command started can keep
/// the pipe open after the command is killed.
fn drain(
    pipe: Option<impl Read + Send + 'static>,
    limit: u64,
) -> io::Result<Receiver<io::Result<Vec<u8>>>> {
    let mut pipe = pipe.ok_or(io::ErrorKind::BrokenPipe)?.take(limit);
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        let read = pipe.read_to_end(&mut bytes);
        drop(sender.send(read.map(|_| bytes)));
    })?;
    Ok(receiver)
}
