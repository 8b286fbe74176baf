//! What a thread keeps for answering, and one run of one client's requests on it.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itab_core::itab::{GenerationCache, ReaderState};
use itab_core::query::{Budget, BudgetError, QueryError};
use itab_core::types::TypeId;

use super::WorkClass;
use super::error::CommandError;
use crate::job::JobControl;
use crate::resp::{Protocol, ReplyWriter, RequestParser};
use crate::service::counters::{Count, ThreadCounters};
use crate::service::generation::Generation;
use crate::service::state::State;

/// How long one client may keep a thread before the others get their turn.
const INLINE_SLICE: Duration = Duration::from_micros(500);
const BACKGROUND_SLICE: Duration = Duration::from_millis(5);

/// Replies are sent once there are so many bytes of them.
const BATCH_OUTPUT: usize = 128 << 10;

pub(in crate::service) enum ThreadRole {
    Worker(usize),
    Background(WorkClass, JobControl),
}

/// What a thread keeps from one batch to the next.
pub(in crate::service) struct WorkerContext {
    state: Arc<State>,
    role: ThreadRole,
    parser: RequestParser,
    generation: GenerationCache<Generation, ReaderState>,
    pairs: Vec<(TypeId, TypeId)>,
}

impl WorkerContext {
    pub(in crate::service) fn new(state: Arc<State>, role: ThreadRole) -> WorkerContext {
        let generation = state.generations.cache();
        WorkerContext {
            state,
            role,
            parser: RequestParser::default(),
            generation,
            pairs: Vec::new(),
        }
    }

    /// Lets go of the generation until the next batch.
    pub(in crate::service) fn release(&mut self) {
        self.generation.release();
    }

    #[inline]
    pub(super) fn begin<'a>(
        &'a mut self,
        output: &'a mut Vec<u8>,
        protocol: Protocol,
    ) -> (RequestBatch<'a>, &'a mut RequestParser) {
        let (generation, reader) = self.generation.load();
        let (counters, class, job) = match &self.role {
            ThreadRole::Worker(index) => {
                (&self.state.counters.workers[*index], WorkClass::Inline, None)
            }
            ThreadRole::Background(class, job) => {
                (&self.state.counters.background, *class, Some(job))
            }
        };
        // A batch that panicked may have left another client's lookups here.
        self.pairs.clear();
        let batch = RequestBatch {
            state: &self.state,
            counters,
            class,
            job,
            generation: Cow::Borrowed(generation),
            reader,
            pairs: &mut self.pairs,
            output,
            protocol,
            commands: 0,
            worked: false,
            first_work: None,
        };
        (batch, &mut self.parser)
    }
}

/// Requests of one client that are answered in one go. A batch answers from the source that was current when it began.
pub(super) struct RequestBatch<'a> {
    pub(super) state: &'a State,
    pub(super) counters: &'a ThreadCounters,
    pub(super) class: WorkClass,
    job: Option<&'a JobControl>,
    pub(super) generation: Cow<'a, Arc<Generation>>,
    pub(super) reader: &'a mut ReaderState,
    /// Lookups whose replies come next, held back so that their slots are fetched together.
    pub(super) pairs: &'a mut Vec<(TypeId, TypeId)>,
    pub(super) output: &'a mut Vec<u8>,
    pub(super) protocol: Protocol,
    pub(super) commands: u64,
    /// Whether anything but hits has happened since the last look at the memory and the clock.
    pub(super) worked: bool,
    first_work: Option<Instant>,
}

impl RequestBatch<'_> {
    /// The writer for the next reply, after those of the lookups held back.
    pub(super) fn reply(&mut self) -> ReplyWriter<'_> {
        self.answer_pairs();
        ReplyWriter::new(self.output, self.protocol)
    }

    pub(super) fn require(&self, class: WorkClass) -> Result<(), CommandError> {
        if class <= self.class { Ok(()) } else { Err(CommandError::TooSlow(class)) }
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.job.is_some_and(JobControl::is_cancelled)
    }

    /// What the answer to one question may cost.
    pub(super) fn budget(&self) -> Budget {
        let budget = Budget::new(self.state.options.limits.client_buffer_bytes);
        match self.job {
            Some(job) => job.govern(budget),
            None => budget,
        }
    }

    /// Moves to an empty generation if this one is full, and says whether it did. Ids from before
    /// mean nothing after that.
    pub(super) fn make_room(&mut self) -> bool {
        self.answer_pairs();
        self.worked = false;
        let Some(next) = self.state.enforce_memory_limit(&self.generation, 0) else { return false };
        self.generation = Cow::Owned(next);
        true
    }

    /// Takes back the reply that begins at `start` if it is larger than a client's buffer.
    pub(super) fn limit_reply(&mut self, start: usize) -> Result<(), CommandError> {
        let limit = self.state.options.limits.client_buffer_bytes;
        if self.output.len() - start <= limit {
            return Ok(());
        }
        self.take_back(start);
        Err(QueryError::from(BudgetError::TooLong(limit)).into())
    }

    /// Drops the unfinished reply that begins at `start`.
    pub(super) fn take_back(&mut self, start: usize) {
        self.pairs.clear();
        self.output.truncate(start);
        self.output.shrink_to_fit();
    }

    /// Called between requests. A run of hits is bounded by the size of a read instead.
    #[inline]
    pub(super) fn is_over(&mut self) -> bool {
        self.worked && self.slice_is_spent() || self.output.len() >= BATCH_OUTPUT
    }

    fn slice_is_spent(&mut self) -> bool {
        self.make_room();
        let slice = if self.class == WorkClass::Inline { INLINE_SLICE } else { BACKGROUND_SLICE };
        let now = Instant::now();
        now - *self.first_work.get_or_insert(now) > slice
    }

    /// Writes the replies that are still owed, and adds this batch's counts to the thread's.
    #[inline]
    pub(super) fn flush(&mut self) {
        self.answer_pairs();
        if self.worked {
            self.make_room();
        }
        self.counters.add(Count::Commands, std::mem::take(&mut self.commands));
    }
}
