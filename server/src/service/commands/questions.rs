//! The command line's questions. Each is worked out on a background thread, and its reply is kept
//! for the next client that asks the same of this generation.

use super::WorkClass;
use super::batch::RequestBatch;
use super::command::Handler;
use super::error::CommandError;
use crate::resp::{ReplyWriter, Request};
use crate::service::counters::Count;

/// The longest question whose reply is kept.
const MAX_KEY: usize = 4 << 10;

impl RequestBatch<'_> {
    pub(super) fn question(
        &mut self,
        request: &Request,
        class: WorkClass,
        handler: Handler,
    ) -> Result<(), CommandError> {
        self.answer_pairs();
        let key = (request.wire_length() <= MAX_KEY).then(|| self.key(request));
        if let Some(kept) = key.as_ref().and_then(|key| self.generation.replies.get(key)) {
            self.output.extend_from_slice(kept);
            self.counters.add(Count::RepliesReused, 1);
            return Ok(());
        }
        self.require(class)?;
        self.worked = true;
        let late_reads = |it: &Self| it.generation.snapshot.program().project().late_reads();
        let (start, reads) = (self.output.len(), late_reads(self));
        self.answer(request, handler)?;
        self.make_room();
        if let Some(key) = key.filter(|_| late_reads(self) == reads) {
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

    fn answer(&mut self, request: &Request, handler: Handler) -> Result<(), CommandError> {
        let arguments = Vec::from_iter(request.arguments(1));
        let (snapshot, start) = (&self.generation.snapshot, self.output.len());
        let budget = self.budget();
        let mut reply = ReplyWriter::new(self.output, self.protocol);
        handler(&arguments, snapshot, &budget, &mut reply).map_err(|error| {
            self.state.if_suggesting(|| snapshot.with_suggestions(error.clone())).unwrap_or(error)
        })?;
        self.limit_reply(start)
    }
}
