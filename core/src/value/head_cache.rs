//! What each assertion or conversion of a runtime has come to: a map from (dynamic type, target
//! type) to the head of the result.
//!
//! It is made of the table's slots, and follows its protocol. Unlike the table it also has concrete
//! targets and empty interfaces, so a hit is one probe with no rule to check. It frees no old array,
//! so a reader needs no guard.

use crossbeam_utils::CachePadded;

use super::word::Head;
use crate::itab::lock::lock;
use crate::itab::retained::RetainedSlots;
use crate::itab::slots::{Entry, Key, SlotsWriter};
use crate::sync::Mutex;

pub(super) struct HeadCache {
    arrays: RetainedSlots<Head>,
    writer: CachePadded<Mutex<SlotsWriter<Head>>>,
}

fn head_of(entry: Entry<Head>) -> Head {
    match entry {
        Entry::Packed(code) => Head::from_code(code),
        Entry::Record(head) => head,
    }
}

impl HeadCache {
    pub(super) fn new() -> HeadCache {
        let (arrays, writer) = (RetainedSlots::new(), SlotsWriter::new());
        arrays.push(writer.slots());
        HeadCache { arrays, writer: Mutex::new(writer).into() }
    }

    /// Like [`HeadCache::get`], but it looks in one place, which nearly always is enough.
    #[inline(always)]
    pub(super) fn peek(&self, key: Key) -> Option<Head> {
        self.arrays.peek(key).map(Head::from_code)
    }

    #[inline]
    pub(super) fn get(&self, key: Key) -> Option<Head> {
        self.arrays.newest()?.find(key).map(head_of)
    }

    /// The head for `key`. `make` runs under the lock, so it succeeds at most once for a key.
    pub(super) fn get_or_insert_with(
        &self,
        key: Key,
        make: impl FnOnce() -> Option<Head>,
    ) -> Option<Head> {
        let mut writer = lock(&self.writer);
        if let Some(raced) = writer.slots().find(key) {
            return Some(head_of(raced));
        }
        if writer.is_full() {
            let mut doubled = SlotsWriter::doubling(writer.slots());
            doubled.copy_from(writer.slots());
            self.arrays.push(doubled.slots());
            *writer = doubled;
        }
        let head = make()?;
        writer.insert(key, Some(head.code().into()), head);
        Some(head)
    }
}
