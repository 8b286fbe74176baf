//! Maps (type, interface) to an itab or a failure, by the protocol of Go's `getitab`.
//!
//! Readers probe the published array without a lock. A writer locks, probes again, and inserts in
//! place. Only growth copies, and one swap publishes the copy.
//!
//! Invariants: a pair gets at most one itab, which lives as long as the table. Nothing is
//! inserted into an array once its copy has begun. A reader of an old array may miss, but never
//! gets a wrong answer, and its miss is settled under the lock.

#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::mem;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crossbeam_utils::CachePadded;

use super::arena::{Arena, RawItab};
use super::merge::Merged;
use super::retired::Retired;
use super::slots::{Entry, Hit, Key, Slots, SlotsWriter};
use super::{Itab, NoItab, Verdict, lock};
use crate::sync::{Arc, ArcSwap, Cache, FIRST_SLOTS, Mutex, random_seed};
use crate::types::{NotInterface, Selection, TypeId, Types};

/// In eighths of the slots: when deferred growth falls due, and when an array takes no more.
const DUE: usize = 5;
const FULL: usize = 6;

/// The arena's largest chunk. A huge page speeds up the reading of itabs, but the miss that maps
/// one may wait for the kernel to assemble it, so a table that defers growth does without.
const INLINE_CHUNK: usize = 2 << 20;
const DEFERRED_CHUNK: usize = 64 << 10;

/// What an entry of [`Writer::spilled`] takes, with its node half full.
const SPILLED_BYTES: usize = 2 * size_of::<(Key, RawItab)>();

/// How many uncached pairs a deferred growth catches up on, and what each takes until then.
const BACKLOG: usize = 1 << 16;
const BACKLOG_BYTES: usize = 2 * size_of::<Key>();

/// Who copies the table when it fills.
pub(super) enum Growth {
    /// The miss that finds it full.
    Inline,
    /// Whoever calls [`Table::grow`]. The function is called when that falls due.
    Deferred(Box<dyn Fn() + Send + Sync>),
}

/// The size of a universe's table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// How many pairs are cached, failures included.
    pub entries: usize,
    /// How many slots the table has.
    pub slots: usize,
    /// The memory of the slots and the itabs, and of old slots that await collection.
    pub bytes: usize,
    /// How many times the table has doubled.
    pub growths: usize,
}

/// What the lock guards.
struct Writer {
    current: SlotsWriter,
    arena: Arena,
    /// Whether [`Table::grow`] is copying `current`.
    copying: bool,
    /// Pairs that missed while no slot could be had, for [`Table::grow`] to add.
    backlog: Vec<Key>,
    /// The itabs that were needed meanwhile, each until its pair gets a slot. It is a tree, since
    /// a hash map would make a lookup wait for a rehash.
    spilled: BTreeMap<Key, RawItab>,
    growths: usize,
}

pub(super) struct Table {
    /// Itabs point into its method sets.
    types: Types,
    published: Arc<ArcSwap<Slots>>,
    /// Padded, so that misses write no cache line that readers load.
    writer: CachePadded<Mutex<Writer>>,
    growth: Growth,
    /// Taken before `writer` by whoever may replace the array of a table that defers growth.
    grower: Mutex<()>,
    retired: Retired<Slots>,
    /// A statistic, which orders nothing.
    bytes: AtomicUsize,
}

impl Table {
    pub(super) fn new(types: Types, growth: Growth) -> Table {
        let current = SlotsWriter::new(FIRST_SLOTS, random_seed());
        let arena = Arena::new(match growth {
            Growth::Inline => INLINE_CHUNK,
            Growth::Deferred(_) => DEFERRED_CHUNK,
        });
        let first = Arc::clone(current.slots());
        let writer = Writer {
            current,
            arena,
            copying: false,
            backlog: Vec::new(),
            spilled: BTreeMap::new(),
            growths: 0,
        };
        Table {
            bytes: AtomicUsize::new(first.bytes()),
            published: Arc::new(ArcSwap::new(first)),
            writer: CachePadded::new(Mutex::new(writer)),
            growth,
            grower: Mutex::new(()),
            retired: Retired::new(),
            types,
        }
    }

    #[inline]
    pub(super) fn types(&self) -> &Types {
        &self.types
    }

    /// A way to read the table, made from `kept` if that is this table's.
    #[inline]
    pub(super) fn cursor(&self, kept: Option<Snapshot>) -> Cursor<'_> {
        let ours = |kept: &Snapshot| std::ptr::eq(kept.cache.arc_swap(), &*self.published);
        let snapshot = kept.filter(ours).unwrap_or_else(|| {
            let mut cache = Cache::new(Arc::clone(&self.published));
            Snapshot { slots: Arc::clone(cache.load()), cache }
        });
        let mut cursor = Cursor { table: self, snapshot };
        cursor.refresh();
        cursor
    }

    /// Answers a miss, and caches it if a slot can be had without waiting for a deferred growth.
    #[inline]
    pub(super) fn settle_verdict(
        &self,
        pair: (TypeId, TypeId),
        room: &mut Vec<u32>,
    ) -> Result<Verdict, NotInterface> {
        match Merged::new(&self.types, pair, room) {
            Ok(merged) => {
                self.add_or(&merged, |_| (), |_| ());
                Ok(Verdict::of(&merged.methods))
            }
            Err(NoItab::NotInterface(error)) => Err(error),
            Err(_) => Ok(Verdict::Unknown),
        }
    }

    /// Like [`Table::settle_verdict`], but gives the pair's one itab, even if it gets no slot.
    #[inline]
    pub(super) fn settle_itab(
        &self,
        pair: (TypeId, TypeId),
        room: &mut Vec<u32>,
    ) -> Result<Itab<'_>, NoItab> {
        let merged = Merged::new(&self.types, pair, room)?;
        self.bind(self.add_or(&merged, |entry| entry, |writer| self.spill(writer, &merged)))
    }

    /// Probes without a [`Cursor`].
    pub(super) fn get(&self, key: Key) -> Option<Result<Itab<'_>, NoItab>> {
        self.published.load().find(key).map(|hit| self.bind(hit.entry()))
    }

    #[inline]
    fn add_or<R>(
        &self,
        merged: &Merged<'_>,
        cached: impl FnOnce(Entry) -> R,
        uncached: impl FnOnce(&mut Writer) -> R,
    ) -> R {
        let mut writer = lock(&self.writer);
        if let Some(raced) = writer.current.slots().find(merged.key()) {
            return cached(raced.entry());
        }
        let Growth::Deferred(signal) = &self.growth else {
            return cached(self.insert(&mut writer, merged));
        };
        if writer.copying || writer.current.has_filled(FULL) {
            if writer.backlog.len() < BACKLOG {
                writer.backlog.push(merged.key());
                self.bytes.fetch_add(BACKLOG_BYTES, Relaxed);
            }
            return uncached(&mut writer);
        }
        let was_due = writer.current.has_filled(DUE);
        let entry = self.insert(&mut writer, merged);
        if !was_due && writer.current.has_filled(DUE) {
            drop(writer);
            signal();
        }
        cached(entry)
    }

    /// Adds pairs under one lock, and returns how many were new. It leaves no growth due, since
    /// it sends no signal.
    pub(super) fn preload(
        &self,
        mut pairs: impl Iterator<Item = (TypeId, TypeId)>,
    ) -> Result<usize, NotInterface> {
        let _grower = lock(&self.grower);
        let mut writer = lock(&self.writer);
        let (before, mut room) = (writer.current.count(), Vec::new());
        let result = pairs.try_for_each(|pair| {
            if writer.current.slots().find(Key::new(pair.0, pair.1)).is_none() {
                match Merged::new(&self.types, pair, &mut room) {
                    Ok(merged) => _ = self.insert(&mut writer, &merged),
                    Err(NoItab::NotInterface(error)) => return Err(error),
                    Err(_) => {}
                }
            }
            Ok(())
        });
        if self.is_due(&writer) {
            self.grow_locked(&mut writer);
        }
        result.map(|()| writer.current.count() - before)
    }

    #[inline]
    fn insert(&self, writer: &mut Writer, merged: &Merged<'_>) -> Entry {
        if writer.current.has_filled(FULL) {
            self.grow_locked(writer);
        }
        let entry = merged.methods.map(|methods| match writer.spilled.remove(&merged.key()) {
            Some(itab) => {
                self.bytes.fetch_sub(SPILLED_BYTES, Relaxed);
                itab
            }
            None => self.build(&mut writer.arena, merged, methods),
        });
        writer.current.insert(merged.key(), entry);
        entry
    }

    #[cold]
    fn spill(&self, writer: &mut Writer, merged: &Merged<'_>) -> Entry {
        let methods = merged.methods?;
        Ok(*writer.spilled.entry(merged.key()).or_insert_with(|| {
            self.bytes.fetch_add(SPILLED_BYTES, Relaxed);
            self.build(&mut writer.arena, merged, methods)
        }))
    }

    #[inline]
    fn build(&self, arena: &mut Arena, merged: &Merged<'_>, methods: &[Selection]) -> RawItab {
        let before = arena.bytes();
        let itab = arena.build(merged.pair, methods, merged.slots);
        if arena.bytes() != before {
            self.bytes.fetch_add(arena.bytes() - before, Relaxed);
        }
        itab
    }

    /// Callers pass only this table's entries.
    #[inline]
    fn bind(&self, entry: Entry) -> Result<Itab<'_>, NoItab> {
        // SAFETY: the itab was built from this table's arena and `types`, which free nothing
        // until the table is dropped.
        entry.map(|itab| unsafe { itab.bind() })
    }

    fn is_due(&self, writer: &Writer) -> bool {
        matches!(self.growth, Growth::Deferred(_)) && writer.current.has_filled(DUE)
    }

    /// How many bytes [`Table::grow`] would allocate, if growth is due.
    pub(super) fn growth_due(&self) -> Option<usize> {
        let writer = lock(&self.writer);
        self.is_due(&writer).then(|| 2 * writer.current.slots().bytes())
    }

    /// Doubles the table if that is due, and does not hold the lock for the copy.
    pub(super) fn grow(&self) -> bool {
        let _grower = lock(&self.grower);
        let old = match &*lock(&self.writer) {
            writer if self.is_due(writer) => Arc::clone(writer.current.slots()),
            _ => return false,
        };
        // Misses are still cached while the kernel provides the pages.
        let mut new = self.allocate_after(&old);
        lock(&self.writer).copying = true;
        new.copy_from(&old);
        self.publish(&mut lock(&self.writer), new);
        self.catch_up();
        true
    }

    /// Adds the backlog a pair at a time, until growth is due again.
    fn catch_up(&self) {
        let mut room = Vec::new();
        while let Some(key) = self.next_in_backlog() {
            let _ = self.settle_verdict(key.pair(), &mut room);
        }
    }

    fn next_in_backlog(&self) -> Option<Key> {
        let mut writer = lock(&self.writer);
        if self.is_due(&writer) {
            return None;
        }
        let key = writer.backlog.pop()?;
        self.bytes.fetch_sub(BACKLOG_BYTES, Relaxed);
        if writer.backlog.is_empty() {
            writer.backlog.shrink_to_fit();
        }
        Some(key)
    }

    #[cold]
    fn grow_locked(&self, writer: &mut Writer) {
        let mut new = self.allocate_after(writer.current.slots());
        new.copy_from(writer.current.slots());
        self.publish(writer, new);
    }

    fn allocate_after(&self, old: &Slots) -> SlotsWriter {
        self.bytes.fetch_add(2 * old.bytes(), Relaxed);
        SlotsWriter::succeeding(old)
    }

    fn publish(&self, writer: &mut Writer, new: SlotsWriter) {
        assert_eq!(new.count(), writer.current.count(), "a copy has every entry");
        let old = self.published.swap(Arc::clone(new.slots()));
        drop(mem::replace(&mut writer.current, new));
        writer.copying = false;
        writer.growths += 1;
        match self.growth {
            Growth::Inline => self.release(old),
            Growth::Deferred(_) => self.retired.push(old),
        }
    }

    /// Frees the old arrays that no reader holds, and returns how many are left.
    pub(super) fn collect(&self) -> usize {
        self.retired.collect(|old| self.release(old))
    }

    fn release(&self, old: Arc<Slots>) {
        self.bytes.fetch_sub(old.bytes(), Relaxed);
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    pub(super) fn stats(&self) -> Stats {
        let Writer { current, growths, .. } = &*lock(&self.writer);
        let (entries, slots) = (current.count(), current.slots().len());
        Stats { entries, slots, bytes: self.bytes(), growths: *growths }
    }
}

/// One thread's reference to the array that it last saw published.
///
/// What an old array says stays true, so a hit need not ask whether there is a newer one.
pub(super) struct Snapshot {
    slots: Arc<Slots>,
    cache: Cache<Arc<ArcSwap<Slots>>, Arc<Slots>>,
}

/// A [`Snapshot`] that is known to be of this table.
pub(super) struct Cursor<'t> {
    table: &'t Table,
    snapshot: Snapshot,
}

impl<'t> Cursor<'t> {
    #[inline(always)]
    pub(super) fn slots(&self) -> &Slots {
        &self.snapshot.slots
    }

    /// Moves on to the published array, or to one that was a moment ago.
    #[inline]
    pub(super) fn refresh(&mut self) -> &Slots {
        let Snapshot { slots, cache } = &mut self.snapshot;
        let published = cache.load();
        if !Arc::ptr_eq(published, slots) {
            *slots = Arc::clone(published);
        }
        slots
    }

    /// The itab or the failure that `probe` finds in this cursor's array.
    #[inline(always)]
    pub(super) fn get(
        &self,
        probe: impl for<'s> FnOnce(&'s Slots) -> Option<Hit<'s>>,
    ) -> Option<Result<Itab<'t>, NoItab>> {
        Some(self.table.bind(probe(self.slots())?.entry()))
    }

    pub(super) fn into_snapshot(self) -> Snapshot {
        self.snapshot
    }
}
