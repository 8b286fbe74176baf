//! Replaces a whole universe under its readers, to reload source or to bound memory.
//!
//! Invariant: a generation that was swapped out is dropped only by [`Generations::collect`], or
//! with the cell itself, and after all that workers kept beside it.

use std::fmt;

use super::retired::Retired;
use crate::sync::{Arc, ArcSwap, Cache};

/// The current generation of something that holds a [`Universe`](super::Universe), and the old
/// ones that are still in use.
///
/// ```
/// use itab_core::itab::{Generations, ReaderState, Universe, Verdict};
/// use itab_core::types::{Builder, TypeId};
///
/// let declarations = Builder::default().finish()?;
/// let generations = Generations::new(Universe::new(declarations.clone()));
///
/// let mut worker = generations.cache::<ReaderState>();
/// let (universe, state) = worker.load();
/// let verdict = state.with(universe, |reader| reader.implements(TypeId::INT, TypeId::ERROR));
/// assert_eq!(verdict?, Verdict::No);
///
/// generations.swap(Universe::new(declarations));
/// assert_eq!(generations.collect(), 1);
/// worker.release();
/// assert_eq!(generations.collect(), 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Generations<T> {
    current: Arc<ArcSwap<T>>,
    retired: Retired<T>,
}

impl<T> Generations<T> {
    /// A cell that holds `first`.
    pub fn new(first: T) -> Self {
        Generations { current: Arc::new(ArcSwap::new(Arc::new(first))), retired: Retired::new() }
    }

    /// The current generation. This takes no lock but writes its reference count, so a worker
    /// uses a [`cache`](Self::cache).
    pub fn load(&self) -> Arc<T> {
        self.current.load_full()
    }

    /// A way for one worker to load the generation, with an `S` of its own beside it.
    pub fn cache<S: Default>(&self) -> GenerationCache<T, S> {
        GenerationCache { held: None, current: Arc::clone(&self.current) }
    }

    /// Makes `next` the generation for every load that follows. No reader waits, and the old one
    /// is kept for [`collect`](Self::collect).
    pub fn swap(&self, next: T) {
        self.retired.push(self.current.swap(Arc::new(next)));
    }

    /// Drops, on this thread, the old generations that nobody holds. Returns how many are still
    /// held: call it again later until that is zero.
    pub fn collect(&self) -> usize {
        self.retired.collect(drop)
    }
}

impl<T> fmt::Debug for Generations<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Generations").finish_non_exhaustive()
    }
}

/// One worker's hold on a generation, and on what it keeps for that generation alone, such as a
/// [`ReaderState`](super::ReaderState).
pub struct GenerationCache<T, S> {
    held: Option<Held<T, S>>,
    current: Arc<ArcSwap<T>>,
}

/// The fields drop in this order, so the state never has the last reference to a part of the
/// generation.
struct Held<T, S> {
    state: S,
    generation: Arc<T>,
    cache: Cache<Arc<ArcSwap<T>>, Arc<T>>,
}

impl<T, S: Default> GenerationCache<T, S> {
    /// The current generation and the worker's state, which starts afresh with each generation.
    /// Unless the generation changed or was released, this writes no shared memory.
    #[inline]
    pub fn load(&mut self) -> (&Arc<T>, &mut S) {
        self.held.take_if(|held| !Arc::ptr_eq(held.cache.load(), &held.generation));
        let held = self.held.get_or_insert_with(|| {
            let mut cache = Cache::new(Arc::clone(&self.current));
            Held { state: S::default(), generation: Arc::clone(cache.load()), cache }
        });
        (&held.generation, &mut held.state)
    }

    /// Lets go of the generation and drops the state. Call it before the worker goes idle.
    #[inline]
    pub fn release(&mut self) {
        self.held = None;
    }
}

impl<T, S> fmt::Debug for GenerationCache<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GenerationCache")
            .field("held", &self.held.is_some())
            .finish_non_exhaustive()
    }
}
