//! `MULTI`, and the running of `EXEC`.

use std::borrow::Cow;
use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::batch::RequestBatch;
use super::error::CommandError;
use super::transaction::Transaction;
use super::{Session, WorkClass};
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
        batch.require(
            self.transaction.as_ref().map_or(WorkClass::Inline, |queued| queued.class()),
        )?;
        let mut queued =
            self.transaction.take().ok_or_else(|| CommandError::reply("ERR EXEC without MULTI"))?;
        if queued.aborted {
            return Err(CommandError::reply(
                "EXECABORT Transaction discarded because of previous errors.",
            ));
        }
        batch.answer_pairs();
        let own = batch.generation.clone();
        let source = queued.source.get_or_insert_with(|| own.snapshot.program().clone());
        if !Arc::ptr_eq(source, own.snapshot.program()) {
            batch.generation = Cow::Owned(Arc::new(batch.state.empty_generation(source.clone())));
        }
        mem::swap(batch.output, &mut queued.replies);
        let outcome = self.run_slice(batch, &mut queued);
        batch.answer_pairs();
        mem::swap(batch.output, &mut queued.replies);
        if !Arc::ptr_eq(batch.generation.snapshot.program(), own.snapshot.program()) {
            batch.generation = own;
        }
        outcome?;
        if queued.done < queued.queue.len() {
            return Err(CommandError::TooSlow(self.transaction.insert(queued).class()));
        }
        batch.reply().array(queued.commands);
        batch.reply().encoded(&queued.replies);
        Ok(())
    }

    fn run_slice(
        &mut self,
        batch: &mut RequestBatch,
        queued: &mut Transaction,
    ) -> Result<(), CommandError> {
        let limit = batch.state.options.limits.transaction_time;
        if queued.spent > limit {
            return Err(CommandError::reply(format_args!(
                "ERR the transaction ran for over {limit:?}"
            )));
        }
        let (start, mut parser) = (Instant::now(), RequestParser::default());
        while let Ok(Some(request)) =
            parser.parse(&queued.queue[queued.done..], &mut Progress::default(), &QUEUED)
        {
            queued.done += request.wire_length();
            if let Err(error) = self.execute(batch, &request) {
                batch.reply_error(error);
            }
            if batch.worked {
                batch.make_room();
            }
            batch.limit_reply(0)?;
            if start.elapsed() > SLICE {
                break;
            }
        }
        queued.spent += start.elapsed();
        Ok(())
    }
}
