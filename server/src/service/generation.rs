//! What requests are answered from, and the one mechanism that bounds its memory.
//!
//! Invariant: a generation is replaced either by one on newer source, or by an empty one on the
//! same source. Clients speak only in names, so they cannot notice the second kind.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use itab_core::itab::{GenerationCache, Generations, ReaderState, Universe};
use itab_core::query::Analysis;
use itab_core::source::Program;
use itab_core::types::TypeId;
use tokio::sync::watch;

use super::memo::Memo;
use super::upkeep::Bell;

/// With more old generations than this unfreed, whoever makes another helps to free them.
const MAX_UNFREED: usize = 4;

pub(super) struct Generation {
    pub(super) number: u64,
    pub(super) analysis: Analysis,
    /// Every spelling of a type that a client has used.
    pub(super) names: Memo<TypeId>,
    /// Except those of types too large for a request thread to spell in an error.
    pub(super) bulky_names: Memo<TypeId>,
    /// The error for each spelling that denotes no type.
    pub(super) refusals: Texts,
    /// The encoded reply to each question.
    pub(super) replies: Texts,
}

impl Generation {
    pub(super) fn bytes(&self) -> usize {
        let texts = self.refusals.memo.bytes() + self.replies.memo.bytes();
        self.analysis.bytes() + self.names.bytes() + self.bulky_names.bytes() + texts
    }
}

/// Text that is worth keeping, but never at the price of the table: it stops at its share.
pub(super) struct Texts {
    memo: Memo<Box<[u8]>>,
    share: usize,
}

impl Texts {
    /// The most that a request thread copies for one reply.
    const MAX_BYTES: usize = 256 << 10;

    fn new(share: usize) -> Texts {
        Texts { memo: Memo::with_root_bytes((share / 64).min(64 << 10)), share }
    }

    pub(super) fn get(&self, key: &[u8]) -> Option<&[u8]> {
        self.memo.get(key).map(|text| &**text)
    }

    pub(super) fn offer(&self, key: &[u8], text: &[u8]) {
        let bytes = key.len() + text.len();
        if bytes <= Texts::MAX_BYTES && self.memo.bytes() + bytes <= self.share {
            self.memo.insert(key, text.into(), text.len());
        }
    }
}

/// Lays out empty generations.
struct Pattern {
    max_memory: usize,
    growth_due: Bell,
}

impl Pattern {
    fn empty(&self, program: Arc<Program>) -> Generation {
        let bell = self.growth_due.clone();
        let declarations = program.declarations().clone();
        let universe = Universe::with_deferred_growth(declarations, move || bell.ring());
        Generation {
            number: 1,
            analysis: Analysis::new(program, universe),
            names: Memo::with_root_bytes((self.max_memory / 64).min(512 << 10)),
            bulky_names: Memo::with_root_bytes(1 << 10),
            refusals: Texts::new(self.max_memory / 16),
            replies: Texts::new(self.max_memory / 4),
        }
    }

    fn prepared(&self, program: Arc<Program>, preload: bool) -> Generation {
        let generation = self.empty(program.clone());
        // The first short name has the program index them all, which no request should wait for.
        let universe = generation.analysis.universe();
        if let Some(decl) = universe.decls().last() {
            let _ = generation.analysis.resolve(universe.text(decl.name));
        }
        if preload {
            generation.analysis.preload();
        }
        let bytes = generation.bytes();
        if bytes <= self.max_memory {
            return generation;
        }
        tracing::warn!(bytes, "the preloaded pairs exceed --max-memory, so the cache starts empty");
        self.empty(program)
    }
}

/// The current generation, and the old ones until they are freed.
pub(super) struct Succession {
    cell: Generations<Generation>,
    pattern: Pattern,
    swapping: Mutex<()>,
    unfreed: AtomicUsize,
    replaced: watch::Sender<()>,
    garbage: Bell,
}

/// What [`Succession::renew`] gave.
pub(super) struct Renewal {
    pub(super) generation: Arc<Generation>,
    /// Whether this call emptied the cache, rather than finding that done.
    pub(super) reset: bool,
}

impl Succession {
    pub(super) fn new(
        program: Program,
        options: &super::Options,
        growth_due: Bell,
        garbage: Bell,
    ) -> Succession {
        let pattern = Pattern { max_memory: options.max_memory, growth_due };
        Succession {
            cell: Generations::new(pattern.prepared(Arc::new(program), options.preload)),
            pattern,
            swapping: Mutex::new(()),
            unfreed: AtomicUsize::new(0),
            replaced: watch::Sender::new(()),
            garbage,
        }
    }

    pub(super) fn current(&self) -> Arc<Generation> {
        self.cell.load()
    }

    pub(super) fn cache(&self) -> GenerationCache<Generation, ReaderState> {
        self.cell.cache()
    }

    /// Changes whenever a worker may be holding a generation or a table that has been replaced.
    pub(super) fn replacements(&self) -> watch::Receiver<()> {
        self.replaced.subscribe()
    }

    /// Answers from `program` from now on. Returns the new generation's number.
    pub(super) fn publish(&self, program: Program, preload: bool) -> u64 {
        let next = self.pattern.prepared(Arc::new(program), preload);
        let _swapping = self.swapping.lock().unwrap_or_else(PoisonError::into_inner);
        self.swap(next)
    }

    /// A generation with room, on the same source as `full`.
    pub(super) fn renew(&self, full: &Arc<Generation>) -> Renewal {
        if self.unfreed.load(Relaxed) > MAX_UNFREED {
            self.collect();
        }
        let program = full.analysis.program();
        let _swapping = self.swapping.lock().unwrap_or_else(PoisonError::into_inner);
        let current = self.current();
        let reset = Arc::ptr_eq(&current, full);
        if reset {
            self.swap(self.pattern.empty(program.clone()));
        } else if !Arc::ptr_eq(current.analysis.program(), program) {
            // The source was reloaded during the caller's request, which must not see that.
            return Renewal { generation: self.aside(program), reset };
        }
        Renewal { generation: self.current(), reset }
    }

    /// An empty generation for one caller, on source that is no longer current.
    pub(super) fn aside(&self, program: &Arc<Program>) -> Arc<Generation> {
        Arc::new(self.pattern.empty(program.clone()))
    }

    fn swap(&self, next: Generation) -> u64 {
        let number = self.current().number + 1;
        self.cell.swap(Generation { number, ..next });
        self.unfreed.fetch_add(1, Relaxed);
        self.announce_garbage();
        number
    }

    pub(super) fn announce_garbage(&self) {
        self.replaced.send_replace(());
        self.garbage.ring();
    }

    /// Frees what has been replaced, and returns how much of that is still in use.
    pub(super) fn collect(&self) -> usize {
        let generations = self.cell.collect();
        self.unfreed.store(generations, Relaxed);
        generations + self.current().analysis.universe().collect()
    }

    /// How many old generations have yet to be freed.
    pub(super) fn unfreed(&self) -> usize {
        self.unfreed.load(Relaxed)
    }
}
