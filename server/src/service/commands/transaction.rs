//! The commands between `MULTI` and `EXEC`.

use std::borrow::Cow;
use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itab_core::source::Program;

use super::command::Command;
use super::turn::{Halt, Turn};
use super::{Lane, Session};
use crate::resp::{Progress, Protocol, ReplyWriter, Request, RequestLimits, RequestParser};
use crate::service::Limits;

/// How long a transaction runs before it goes to the back of its lane.
const SLICE: Duration = Duration::from_millis(50);

/// The service wrote these itself, from requests that were within the limits.
const QUEUED: RequestLimits =
    RequestLimits { arguments: usize::MAX, line_bytes: 0, request_bytes: usize::MAX / 2 };

#[derive(Default)]
pub(super) struct Transaction {
    /// The requests, encoded as arrays.
    queue: Vec<u8>,
    commands: usize,
    /// Whether a command was refused, so that `EXEC` will run none.
    aborted: bool,
    dearest: Lane,
    /// The source that `EXEC` began on. A generation would keep a whole cache alive.
    source: Option<Arc<Program>>,
    /// How many bytes of the queue have run, their replies, and the time that they took.
    done: usize,
    replies: Vec<u8>,
    spent: Duration,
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

    pub(super) fn bytes(&self) -> usize {
        self.queue.len() + self.replies.len()
    }

    /// A lane in which every one of the commands can run.
    fn lane(&self) -> Lane {
        self.dearest.max(Lane::for_size(self.commands, self.queue.len()))
    }
}

impl Session {
    pub(super) fn multi(&mut self, turn: &mut Turn) -> Result<(), Halt> {
        if self.transaction.is_some() {
            return Err(Halt::error("ERR MULTI calls can not be nested"));
        }
        self.transaction = Some(Box::default());
        turn.reply().status("OK");
        Ok(())
    }

    /// Runs a slice of the queue. If more is left, the same `EXEC` is to be run again.
    pub(super) fn exec(&mut self, turn: &mut Turn) -> Result<(), Halt> {
        turn.require(self.transaction.as_ref().map_or(Lane::Inline, |queued| queued.lane()))?;
        let mut queued =
            self.transaction.take().ok_or_else(|| Halt::error("ERR EXEC without MULTI"))?;
        if queued.aborted {
            return Err(Halt::error("EXECABORT Transaction discarded because of previous errors."));
        }
        turn.answer_pairs();
        let own = turn.generation.clone();
        let source = queued.source.get_or_insert_with(|| own.analysis.program().clone());
        if !Arc::ptr_eq(source, own.analysis.program()) {
            turn.generation = Cow::Owned(turn.state.generations.aside(source));
        }
        mem::swap(turn.output, &mut queued.replies);
        let outcome = self.run_slice(turn, &mut queued);
        turn.answer_pairs();
        mem::swap(turn.output, &mut queued.replies);
        if !Arc::ptr_eq(turn.generation.analysis.program(), own.analysis.program()) {
            turn.generation = own;
        }
        outcome?;
        if queued.done < queued.queue.len() {
            return Err(Halt::Needs(self.transaction.insert(queued).lane()));
        }
        turn.reply().array(queued.commands);
        turn.reply().encoded(&queued.replies);
        Ok(())
    }

    fn run_slice(&mut self, turn: &mut Turn, queued: &mut Transaction) -> Result<(), Halt> {
        let limit = turn.state.options.limits.transaction_time;
        if queued.spent > limit {
            return Err(Halt::error(format_args!("ERR the transaction ran for over {limit:?}")));
        }
        let (start, mut parser) = (Instant::now(), RequestParser::default());
        while let Ok(Some(request)) =
            parser.parse(&queued.queue[queued.done..], &mut Progress::default(), &QUEUED)
        {
            queued.done += request.wire_length();
            if let Err(error) = self.execute(turn, &request) {
                turn.reply_error(error);
            }
            if turn.worked {
                turn.make_room();
            }
            turn.limit_reply(0)?;
            if start.elapsed() > SLICE {
                break;
            }
        }
        queued.spent += start.elapsed();
        Ok(())
    }
}
