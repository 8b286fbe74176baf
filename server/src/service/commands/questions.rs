//! The command line's questions. Each is worked out on a background thread, and its reply is kept
//! for the next client that asks the same of this generation.

use super::Lane;
use super::command::Excerpt;
use super::turn::{Halt, Turn};
use crate::question;
use crate::resp::{ReplyWriter, Request};
use crate::service::counters::Count;

/// The longest question whose reply is kept.
const MAX_KEY: usize = 4 << 10;

impl Turn<'_> {
    pub(super) fn question(&mut self, request: &Request, lane: Lane) -> Result<(), Halt> {
        self.answer_pairs();
        let key = (request.wire_length() <= MAX_KEY).then(|| self.key(request));
        if let Some(kept) = key.as_ref().and_then(|key| self.generation.replies.get(key)) {
            self.output.extend_from_slice(kept);
            self.tally.add(Count::RepliesReused, 1);
            return Ok(());
        }
        self.require(lane)?;
        self.worked = true;
        let start = self.output.len();
        self.answer(request)?;
        self.make_room();
        if let Some(key) = key {
            self.generation.replies.offer(&key, &self.output[start..]);
        }
        Ok(())
    }

    fn key(&self, request: &Request) -> Vec<u8> {
        let mut key = Vec::with_capacity(request.wire_length() + 16);
        key.push(self.protocol as u8);
        let mut writer = ReplyWriter::new(&mut key, self.protocol);
        request.arguments(0).for_each(|argument| writer.bulk(argument));
        key
    }

    fn answer(&mut self, request: &Request) -> Result<(), Halt> {
        let (command, arguments) = (request.argument(0), Vec::from_iter(request.arguments(1)));
        let unknown = || Halt::error(format_args!("ERR unknown command '{}'", Excerpt(command)));
        let question = question::parse(command, &arguments).ok_or_else(unknown)??;
        let analysis = &self.generation.analysis;
        let answer = analysis.answer_plainly(&question).map_err(|error| {
            self.state.if_suggesting(|| analysis.with_suggestions(error.clone())).unwrap_or(error)
        })?;
        let start = self.output.len();
        let written = ReplyWriter::new(self.output, self.protocol).serialize(&answer);
        written.map_err(|error| Halt::error(format_args!("ERR {error}")))?;
        self.limit_reply(start)
    }

    /// Takes back the reply that begins at `start` if it is larger than a client's buffer.
    pub(super) fn limit_reply(&mut self, start: usize) -> Result<(), Halt> {
        let limit = self.state.options.limits.client_buffer_bytes;
        if self.output.len() - start <= limit {
            return Ok(());
        }
        self.pairs.clear();
        self.output.truncate(start);
        self.output.shrink_to_fit();
        Err(Halt::error(format_args!("ERR the reply would be longer than {limit} bytes")))
    }
}
