//! A child process that ends with its owner.

use std::io::BufReader;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use super::Result;

/// A process that is killed when this is dropped.
pub(super) struct Running(pub(super) Child);

impl Running {
    /// Starts a program that is spoken to on its standard input and output.
    pub(super) fn piped(
        command: &mut Command,
    ) -> Result<(Running, ChildStdin, BufReader<ChildStdout>)> {
        let mut process = Running(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?);
        let (input, output) =
            process.0.stdin.take().zip(process.0.stdout.take()).ok_or("no pipes")?;
        Ok((process, input, BufReader::new(output)))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
