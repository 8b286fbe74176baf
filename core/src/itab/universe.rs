//! Types, and the table over them.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use super::itabs::Itab;
use super::slots::Key;
use super::table::{Growth, Stats, Table};
use crate::types::{Declarations, NoItab, NotInterface, TypeId, Types};

/// [`Types`], to which it dereferences, and the itab table over them. Threads share it freely.
///
/// Ids of the [`Declarations`] hold in every universe laid on them. An id from anywhere else is
/// safe to pass, but is taken for the type that has its number here, or is
/// [`Unknown`](super::Verdict::Unknown) if none has.
pub struct Universe {
    declarations: Arc<Declarations>,
    pub(super) table: Table,
}

impl Deref for Universe {
    type Target = Types;

    #[inline]
    fn deref(&self) -> &Types {
        self.table.types()
    }
}

impl fmt::Debug for Universe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Universe").field("types", &**self).finish_non_exhaustive()
    }
}

impl Universe {
    /// A universe whose table grows as Go's does: the miss that finds it three quarters full
    /// copies it, while other misses wait and hits go on.
    pub fn new(declarations: Arc<Declarations>) -> Universe {
        Universe::with_table(declarations, Growth::Inline)
    }

    /// A universe in which no lookup copies the table, waits for a copy, or frees an old one.
    ///
    /// The insert that fills five eighths of the slots calls `on_due`. That should only wake
    /// another thread, which calls [`grow`](Self::grow) and later [`collect`](Self::collect).
    /// A miss during the copy, or past three quarters, is answered uncached, and `grow` then adds
    /// up to 65,536 such pairs.
    pub fn with_deferred_growth(
        declarations: Arc<Declarations>,
        on_due: impl Fn() + Send + Sync + 'static,
    ) -> Universe {
        Universe::with_table(declarations, Growth::Deferred(Box::new(on_due)))
    }

    fn with_table(declarations: Arc<Declarations>, growth: Growth) -> Universe {
        let types = Types::new(Arc::clone(&declarations));
        Universe { declarations, table: Table::new(types, growth) }
    }

    /// The frozen layer, on which a fresh universe can be laid.
    pub fn declarations(&self) -> &Arc<Declarations> {
        &self.declarations
    }

    /// [`Reader::getitab`](super::Reader::getitab) with no reader, and no counts.
    ///
    /// A hit is about as fast, because each table that this has read is kept until the universe is
    /// dropped, which at most doubles the memory of the slots. With deferred growth none is kept,
    /// and a hit costs two atomic writes.
    #[inline(always)]
    pub fn getitab(&self, ty: TypeId, interface: TypeId) -> Result<Itab<'_>, NoItab> {
        self.table.getitab(Key::new(ty, interface))
    }

    /// Caches many pairs under one lock, as Go's `itabsinit` does, and returns how many were new.
    ///
    /// The table grows on this thread as needed. Hits go on meanwhile, and misses wait, so `pairs`
    /// must not itself look anything up in this table. An error keeps the pairs before it.
    pub fn preload(
        &self,
        pairs: impl IntoIterator<Item = (TypeId, TypeId)>,
    ) -> Result<usize, NotInterface> {
        self.table.preload(pairs.into_iter())
    }

    /// If deferred growth is due, how many bytes it would add to [`bytes`](Self::bytes). Half as
    /// many come back when the old table is collected.
    pub fn growth_due(&self) -> Option<usize> {
        self.table.growth_due()
    }

    /// Doubles the table on this thread if deferred growth is due, and says whether it was.
    pub fn grow(&self) -> bool {
        self.table.grow()
    }

    /// Frees, on this thread, the tables that deferred growth replaced and no reader still holds.
    /// Returns how many are still held: a reader lets go at its next miss, when it is dropped, or
    /// at the next [`ReaderState::with`](super::ReaderState::with).
    pub fn collect(&self) -> usize {
        self.table.collect()
    }

    /// The size of the table. It takes the lock that misses take.
    pub fn stats(&self) -> Stats {
        self.table.stats()
    }

    /// The memory that this universe has added to its declarations: the table, its itabs, and
    /// [`Types::bytes`]. It takes no lock.
    pub fn bytes(&self) -> usize {
        self.table.bytes() + Types::bytes(self)
    }
}
