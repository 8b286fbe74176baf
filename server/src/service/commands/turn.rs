//! One thread's means of answering, and one stretch of answering for one client.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itab_core::itab::{GenerationCache, ReaderState};
use itab_core::query::QueryError;
use itab_core::types::TypeId;

use super::Lane;
use crate::resp::{Protocol, ReplyWriter, RequestParser};
use crate::service::counters::{Count, Tally};
use crate::service::generation::Generation;
use crate::service::state::State;

/// How long one client may keep a thread before the others get their turn.
const INLINE_SLICE: Duration = Duration::from_micros(500);
const BACKGROUND_SLICE: Duration = Duration::from_millis(5);

/// Replies are sent once there are so many bytes of them.
const TURN_OUTPUT: usize = 128 << 10;

#[derive(Clone, Copy)]
pub(in crate::service) enum Seat {
    Worker(usize),
    Background(Lane),
}

/// What a thread keeps from turn to turn.
pub(in crate::service) struct Desk {
    state: Arc<State>,
    seat: Seat,
    parser: RequestParser,
    generation: GenerationCache<Generation, ReaderState>,
    pairs: Vec<(TypeId, TypeId)>,
}

impl Desk {
    pub(in crate::service) fn new(state: Arc<State>, seat: Seat) -> Desk {
        let generation = state.generations.cache();
        Desk { state, seat, parser: RequestParser::default(), generation, pairs: Vec::new() }
    }

    /// Lets go of the generation until the next turn.
    pub(in crate::service) fn release(&mut self) {
        self.generation.release();
    }

    #[inline]
    pub(super) fn begin<'a>(
        &'a mut self,
        output: &'a mut Vec<u8>,
        protocol: Protocol,
    ) -> (Turn<'a>, &'a mut RequestParser) {
        let (generation, reader) = self.generation.load();
        let (tally, lane) = match self.seat {
            Seat::Worker(index) => (&self.state.counters.workers[index], Lane::Inline),
            Seat::Background(lane) => (&self.state.counters.background, lane),
        };
        // A turn that panicked may have left another client's lookups here.
        self.pairs.clear();
        let turn = Turn {
            state: &self.state,
            tally,
            lane,
            generation: Cow::Borrowed(generation),
            reader,
            pairs: &mut self.pairs,
            output,
            protocol,
            commands: 0,
            worked: false,
            first_work: None,
        };
        (turn, &mut self.parser)
    }
}

/// Why a command gave no answer of its own.
pub(super) enum Halt {
    /// It is too slow for this thread, and has written nothing.
    Needs(Lane),
    /// The text of the error to reply with.
    Error(Box<str>),
}

impl Halt {
    pub(super) fn error(text: impl ToString) -> Halt {
        Halt::Error(text.to_string().into())
    }
}

impl From<QueryError> for Halt {
    fn from(error: QueryError) -> Halt {
        Halt::error(format_args!("{} {error}", error.code()))
    }
}

/// A turn answers from the source that was current when it began.
pub(super) struct Turn<'a> {
    pub(super) state: &'a State,
    pub(super) tally: &'a Tally,
    pub(super) lane: Lane,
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

impl Turn<'_> {
    /// The writer for the next reply, after those of the lookups held back.
    pub(super) fn reply(&mut self) -> ReplyWriter<'_> {
        self.answer_pairs();
        ReplyWriter::new(self.output, self.protocol)
    }

    pub(super) fn require(&self, lane: Lane) -> Result<(), Halt> {
        if lane <= self.lane { Ok(()) } else { Err(Halt::Needs(lane)) }
    }

    /// Moves to an empty generation if this one is full, and says whether it did. Ids from before
    /// mean nothing after that.
    pub(super) fn make_room(&mut self) -> bool {
        self.answer_pairs();
        self.worked = false;
        let full = self.generation.bytes() > self.state.options.max_memory;
        if full {
            self.generation = Cow::Owned(self.state.renew(&self.generation));
        }
        full
    }

    /// Called between requests. A run of hits is bounded by the size of a read instead.
    #[inline]
    pub(super) fn is_over(&mut self) -> bool {
        self.worked && self.take_stock() || self.output.len() >= TURN_OUTPUT
    }

    fn take_stock(&mut self) -> bool {
        self.make_room();
        let slice = if self.lane == Lane::Inline { INLINE_SLICE } else { BACKGROUND_SLICE };
        let now = Instant::now();
        now - *self.first_work.get_or_insert(now) > slice
    }

    /// Writes the replies that are still owed, and adds this turn's counts to the thread's.
    #[inline]
    pub(super) fn settle(&mut self) {
        self.answer_pairs();
        if self.worked {
            self.make_room();
        }
        self.tally.add(Count::Commands, std::mem::take(&mut self.commands));
    }
}
