//! The commands between `MULTI` and `EXEC`.

use std::sync::Arc;
use std::time::Instant;

use super::WorkClass;
use super::command::Command;
use super::error::CommandError;
use crate::resp::{Protocol, ReplyWriter, Request};
use crate::service::Limits;
use crate::service::held_sources::SourceHold;

#[derive(Default)]
pub(super) struct Transaction {
    /// The requests, encoded as arrays.
    pub(super) queue: Vec<u8>,
    pub(super) commands: usize,
    /// Whether a command was refused, so that `EXEC` will run none.
    pub(super) aborted: bool,
    slowest: WorkClass,
    /// When `EXEC` must be done by, once it has arrived.
    pub(super) deadline: Option<Instant>,
    /// The source that `EXEC` began on. A generation would keep a whole cache alive.
    pub(super) source: Option<Arc<SourceHold>>,
    /// The protocol that it began with, which a queued `HELLO` may change.
    pub(super) protocol: Protocol,
    /// How many bytes of the queue have run, and their replies.
    pub(super) done: usize,
    pub(super) replies: Vec<u8>,
}

impl Transaction {
    pub(super) fn push(
        &mut self,
        command: Command,
        request: &Request,
        limits: &Limits,
    ) -> Result<(), CommandError> {
        if let Command::Reload = command {
            return Err(CommandError::reply("ERR RELOAD is not allowed inside a transaction"));
        }
        if self.aborted {
            return Ok(());
        }
        let Limits { transaction_commands: commands, transaction_bytes: bytes, .. } = *limits;
        if self.commands == commands || self.queue.len() + request.wire_length() > bytes {
            let limit = format!("{commands} commands and {bytes} bytes");
            return Err(CommandError::reply(format_args!(
                "ERR a transaction holds at most {limit}"
            )));
        }
        let mut writer = ReplyWriter::new(&mut self.queue, Protocol::Resp2);
        writer.array(request.len());
        request.arguments(0).for_each(|argument| writer.bulk(argument));
        self.commands += 1;
        let own = if let Command::Question(class, _) = command { class } else { WorkClass::Short };
        self.slowest = self.slowest.max(own).max(WorkClass::for_size(request.len(), 0));
        Ok(())
    }

    pub(super) fn abort(&mut self) {
        *self = Transaction { aborted: true, ..Transaction::default() };
    }

    pub(super) fn bytes(&self) -> usize {
        self.queue.len() + self.replies.len()
    }

    /// A class of thread on which every one of the commands can run.
    pub(super) fn class(&self) -> WorkClass {
        self.slowest.max(WorkClass::for_size(self.commands, self.queue.len()))
    }
}
