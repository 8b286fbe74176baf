//! What requests are answered from: one version of the source, and all that is cached about it.

use std::sync::Arc;

use itab_core::types::TypeId;
use itab_core::workspace::Snapshot;

use super::memo::Memo;
use crate::threads::Wakeup;

pub(super) struct Generation {
    pub(super) number: u64,
    pub(super) snapshot: Snapshot,
    /// Every spelling of a type that a client has used. It is shared along with the table.
    pub(super) names: Arc<Memo<TypeId>>,
    /// Except those whose meaning can change with a constant, while the table stays.
    pub(super) computed_arrays: Memo<TypeId>,
    /// And those of types too large for a request thread to spell in an error.
    pub(super) large_types: Memo<TypeId>,
    /// The error for each spelling that denotes no type.
    pub(super) refusals: TextCache,
    /// The encoded reply to each question.
    pub(super) replies: TextCache,
}

impl Generation {
    /// An empty cache, which wakes `growth_due` when its table should double.
    pub(super) fn new(source: &Snapshot, max_memory: usize, growth_due: Wakeup) -> Generation {
        let names = Memo::with_root_bytes((max_memory / 64).min(512 << 10));
        let snapshot = source.with_deferred_growth(move || growth_due.wake());
        Generation::with_names(snapshot, Arc::new(names), max_memory)
    }

    /// The generation of a `snapshot` that shares this one's table.
    pub(super) fn succeeded_by(&self, snapshot: Snapshot, max_memory: usize) -> Generation {
        Generation::with_names(snapshot, self.names.clone(), max_memory)
    }

    fn with_names(snapshot: Snapshot, names: Arc<Memo<TypeId>>, max_memory: usize) -> Generation {
        Generation {
            number: 1,
            snapshot,
            names,
            computed_arrays: Memo::with_root_bytes(1 << 10),
            large_types: Memo::with_root_bytes(1 << 10),
            refusals: TextCache::new(max_memory / 16),
            replies: TextCache::new(max_memory / 4),
        }
    }

    /// Does, for new source, the work that no request should wait for.
    pub(super) fn warmed(self, preload: bool) -> Generation {
        // The first short name has the program index them all.
        let universe = self.snapshot.universe();
        if let Some(decl) = universe.decls().last() {
            let _ = self.snapshot.resolve(universe.text(decl.name));
        }
        self.snapshot.preload_linked_itabs();
        if preload {
            self.snapshot.preload();
        }
        self
    }

    pub(super) fn bytes(&self) -> usize {
        let texts = self.refusals.memo.bytes() + self.replies.memo.bytes();
        let names = self.names.bytes() + self.computed_arrays.bytes() + self.large_types.bytes();
        self.snapshot.bytes() + names + texts
    }
}

/// Text that is worth keeping, but never at the price of the table: it stops at its share.
pub(super) struct TextCache {
    memo: Memo<Box<[u8]>>,
    share: usize,
}

impl TextCache {
    /// The most that a request thread copies for one reply.
    const MAX_BYTES: usize = 256 << 10;

    fn new(share: usize) -> TextCache {
        TextCache { memo: Memo::with_root_bytes((share / 64).min(64 << 10)), share }
    }

    pub(super) fn get(&self, key: &[u8]) -> Option<&[u8]> {
        self.memo.get(key).map(|text| &**text)
    }

    pub(super) fn offer(&self, key: &[u8], text: &[u8]) {
        let bytes = key.len() + text.len();
        if bytes <= TextCache::MAX_BYTES && self.memo.bytes() + bytes <= self.share {
            self.memo.insert(key, text.into(), text.len());
        }
    }
}
