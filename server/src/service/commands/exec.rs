//! `MULTI`, and the running of `EXEC`.

use std::borrow::Cow;
use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Session;
use super::batch::RequestBatch;
use super::error::CommandError;
use super::transaction::Transaction;
use crate::resp::{Progress, RequestLimits, RequestParser};

/// How long a transaction runs before it goes to the back of its queue.
const SLICE: Duration = Duration::from_millis(50);

/// The service wrote these itself, from requests that were within the limits.
const QUEUED: RequestLimits =
    RequestLimits { arguments: usize::MAX, line_bytes: 0, request_bytes: usize::MAX / 2 };

impl Session {
    pub(super) fn multi(&mut self, batch: &mut RequestBatch) -> Result<(), CommandError> {
        if self.transaction.is_some() {
            return Err(CommandError::reply("ERR MULTI calls can not be nested"));
        }
        self.transaction = Some(Box::default());
        batch.reply().status("OK");
        Ok(())
    }

    /// Runs a slice of the queue. If more is left, the same `EXEC` is to be run again.
    pub(super) fn exec(&mut self, batch: &mut RequestBatch) -> Result<(), CommandError> {
        let mut queued =
            self.transaction.take().ok_or_else(|| CommandError::reply("ERR EXEC without MULTI"))?;
        if queued.aborted {
            return Err(CommandError::reply(
                "EXECABORT Transaction discarded because of previous errors.",
            ));
        }
        let (now, limit) = (Instant::now(), batch.state.options.limits.transaction_time);
        queued.deadline = queued.deadline.or(now.checked_add(limit));
        if queued.deadline.is_some_and(|deadline| now >= deadline) {
            return Err(CommandError::reply(format_args!(
                "ERR the transaction ran for over {limit:?}"
            )));
        }
        if batch.require(queued.class()).is_ok() {
            self.run_on_first_source(batch, &mut queued)?;
        }
        if queued.done < queued.queue.len() {
            return Err(CommandError::TooSlow(self.transaction.insert(queued).class()));
        }
        batch.reply().array(queued.commands);
        batch.reply().encoded(&queued.replies);
        Ok(())
    }

    /// If the source that it began on was given up, it starts again on the current one.
    fn run_on_first_source(
        &mut self,
        batch: &mut RequestBatch,
        queued: &mut Transaction,
    ) -> Result<(), CommandError> {
        batch.answer_pairs();
        let own = batch.generation.clone();
        match queued.source.as_ref().map(|hold| hold.get()) {
            None => queued.protocol = batch.protocol,
            Some(None) => {
                (queued.source, queued.done, queued.replies) = (None, 0, Vec::new());
                batch.protocol = queued.protocol;
            }
            Some(Some(source)) if source.has_source_of(&own.snapshot) => {}
            Some(Some(source)) => {
                batch.generation = Cow::Owned(Arc::new(batch.state.empty_generation(&source)))
            }
        }
        mem::swap(batch.output, &mut queued.replies);
        let outcome = self.run_slice(batch, queued);
        batch.answer_pairs();
        mem::swap(batch.output, &mut queued.replies);
        if !batch.generation.snapshot.has_source_of(&own.snapshot) {
            batch.generation = own;
        } else if queued.source.is_none() && outcome.is_ok() && queued.done < queued.queue.len() {
            queued.source = Some(batch.state.held_sources.hold(&own.snapshot));
        }
        outcome
    }

    fn run_slice(
        &mut self,
        batch: &mut RequestBatch,
        queued: &mut Transaction,
    ) -> Result<(), CommandError> {
        let (start, mut parser) = (Instant::now(), RequestParser::default());
        while let Ok(Some(request)) =
            parser.parse(&queued.queue[queued.done..], &mut Progress::default(), &QUEUED)
        {
            match self.execute(batch, &request) {
                Ok(_) => {}
                Err(CommandError::Cancelled) => break,
                Err(error) => batch.reply_error(error),
            }
            queued.done += request.wire_length();
            if batch.worked {
                batch.make_room();
            }
            batch.limit_reply(0)?;
            if start.elapsed() > SLICE || batch.is_cancelled() {
                break;
            }
        }
        Ok(())
    }
}
