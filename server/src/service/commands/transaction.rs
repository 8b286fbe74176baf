//! The commands between `MULTI` and `EXEC`.

use super::Lane;
use super::command::Command;
use super::turn::Halt;
use crate::resp::{Protocol, ReplyWriter, Request};
use crate::service::Limits;

#[derive(Default)]
pub(super) struct Transaction {
    /// The requests, encoded as arrays.
    pub(super) queue: Vec<u8>,
    pub(super) commands: usize,
    /// Whether a command was refused, so that `EXEC` will run none.
    pub(super) aborted: bool,
    dearest: Lane,
}

impl Transaction {
    pub(super) fn push(
        &mut self,
        command: Command,
        request: &Request,
        limits: &Limits,
    ) -> Result<(), Halt> {
        if command == Command::Reload {
            return Err(Halt::error("ERR RELOAD is not allowed inside a transaction"));
        }
        if self.aborted {
            return Ok(());
        }
        let Limits { transaction_commands: commands, transaction_bytes: bytes, .. } = *limits;
        if self.commands == commands || self.queue.len() + request.wire_length() > bytes {
            let limit = format!("{commands} commands and {bytes} bytes");
            return Err(Halt::error(format_args!("ERR a transaction holds at most {limit}")));
        }
        let mut writer = ReplyWriter::new(&mut self.queue, Protocol::Resp2);
        writer.array(request.len());
        request.arguments(0).for_each(|argument| writer.bulk(argument));
        self.commands += 1;
        let own = if let Command::Question(lane) = command { lane } else { Lane::Short };
        self.dearest = self.dearest.max(own).max(Lane::for_size(request.len(), 0));
        Ok(())
    }

    pub(super) fn abort(&mut self) {
        *self = Transaction { aborted: true, ..Transaction::default() };
    }

    /// A lane in which every one of the commands can run.
    pub(super) fn lane(&self) -> Lane {
        self.dearest.max(Lane::for_size(self.commands, self.queue.len()))
    }
}
