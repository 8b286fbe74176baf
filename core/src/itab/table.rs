//! Maps (type, interface) to an itab or a failure, by the protocol of Go's `getitab`.
//!
//! Readers probe the published array without a lock. A writer locks, probes again, and inserts in
//! place. Only growth copies, and one swap publishes the copy.
//!
//! Invariants: a pair gets at most one entry, and its itab lives as long as the table. Nothing is
//! inserted into an array once its copy has begun. A reader of an old array may miss, but never
//! gets a wrong answer, and its miss is checked again under the lock.

#![allow(unsafe_code)]

use std::mem;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crossbeam_utils::CachePadded;

use super::itabs::{Itab, ItabBuilder, ItabIndex, RawItab};
use super::lock::lock;
use super::merge::{Merged, RowBuffer};
use super::retained::RetainedSlots;
use super::retired::Retired;
use super::slots::{self, Entry, Groups, Key};
use super::verdict::Verdict;
use crate::sync::{Arc, ArcSwap, Cache, Mutex};
use crate::types::{NoItab, NotInterface, TypeId, Types};

/// In eighths of the slots, when deferred growth falls due.
const DUE: usize = 5;

/// How many uncached pairs a deferred growth catches up on, and what each takes until then.
const BACKLOG: usize = 1 << 16;
const BACKLOG_BYTES: usize = 2 * size_of::<Key>();

/// A packed slot's code is a row's number with this bit, or a missing method's index without it.
const HAS_ITAB: u32 = 1;

type Answer = Result<RawItab, NoItab>;
type Slots = slots::Slots<Answer>;
type SlotsWriter = slots::SlotsWriter<Answer>;

#[inline(always)]
pub(super) fn verdict_of_code(code: u32) -> Verdict {
    if code & HAS_ITAB == 0 { Verdict::No } else { Verdict::Yes }
}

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
    /// The memory of the slots and the itabs, and of old slots that the table still holds.
    pub bytes: usize,
    /// How many times the table has doubled.
    pub growths: usize,
}

/// What the lock guards.
struct Writer {
    current: SlotsWriter,
    builder: ItabBuilder,
    /// Whether [`Table::grow`] is copying `current`.
    copying: bool,
    /// Pairs that missed while no slot could be had, for [`Table::grow`] to add.
    backlog: Vec<Key>,
    growths: usize,
}

pub(super) struct Table {
    /// Itabs point into its method sets.
    types: Types,
    published: Arc<ArcSwap<Slots>>,
    /// The arrays that [`Table::getitab`] has read. Only the holder of `writer` adds to them.
    retained: RetainedSlots<Answer>,
    itabs: ItabIndex,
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
        let current = SlotsWriter::new();
        let first = Arc::clone(current.slots());
        let builder = ItabBuilder::new();
        let writer = Writer { current, builder, copying: false, backlog: Vec::new(), growths: 0 };
        Table {
            bytes: AtomicUsize::new(first.bytes() + ItabIndex::EMPTY_BYTES),
            published: Arc::new(ArcSwap::new(first)),
            retained: RetainedSlots::new(),
            itabs: ItabIndex::new(),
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
    pub(super) fn cursor(&self, kept: Option<HeldSlots>) -> Cursor<'_> {
        let ours = |kept: &HeldSlots| std::ptr::eq(kept.cache.arc_swap(), &*self.published);
        let held = kept.filter(ours).unwrap_or_else(|| {
            let mut cache = Cache::new(Arc::clone(&self.published));
            HeldSlots { slots: Arc::clone(cache.load()), cache }
        });
        let mut cursor = Cursor { table: self, held };
        cursor.refresh();
        cursor
    }

    /// A lookup without a [`Cursor`].
    #[inline(always)]
    pub(super) fn getitab(&self, key: Key) -> Result<Itab<'_>, NoItab> {
        self.complete(key, self.retained.peek(key), |failure| {
            self.search_without_cursor(key, failure)
        })
    }

    /// The answer of a lookup whose first probe, in an array of this table, found `code`.
    ///
    /// `search` does the rest out of line, and writes its failure rather than returning it. Its
    /// result then fits in registers, and so hits do not go through memory either.
    #[inline(always)]
    fn complete(
        &self,
        key: Key,
        code: Option<u32>,
        search: impl FnOnce(&mut NoItab) -> Option<RawItab>,
    ) -> Result<Itab<'_>, NoItab> {
        let itab = match code {
            Some(code) => self.unpack(key, Entry::Packed(code))?,
            None => {
                std::hint::cold_path();
                let mut failure = NoItab::NotInTypeSet;
                search(&mut failure).ok_or(failure)?
            }
        };
        // SAFETY: the itab was built by this table's builder from its `types`, which free nothing
        // until the table is dropped.
        Ok(unsafe { itab.bind(key) })
    }

    /// Callers pass only what an array of this table holds for `key`.
    #[inline(always)]
    fn unpack(&self, key: Key, entry: Entry<Answer>) -> Answer {
        match entry {
            Entry::Packed(code) if code & HAS_ITAB == 0 => Err(NoItab::Missing(code >> 1)),
            // SAFETY: `insert` builds the itab before it fills the slot, with a Release store that
            // the probe's Acquire load has seen.
            Entry::Packed(code) => Ok(unsafe { self.itabs.get(key.ty, code as usize >> 1) }),
            Entry::Record(answer) => answer,
        }
    }

    #[inline(never)]
    fn search_without_cursor(&self, key: Key, failure: &mut NoItab) -> Option<RawItab> {
        let retained = self.retained.newest().and_then(|slots| slots.find(key));
        let answer = match retained.or_else(|| self.find_and_retain(key)) {
            Some(entry) => self.unpack(key, entry),
            None => self.itab_on_miss(key),
        };
        answer.map_err(|why| *failure = why).ok()
    }

    /// Searches the published array, and retains it for later lookups unless that means waiting.
    /// A table that defers growth promises to free its old arrays, so it retains none.
    fn find_and_retain(&self, key: Key) -> Option<Entry<Answer>> {
        let published = self.published.load();
        if matches!(self.growth, Growth::Inline)
            && !self.retained.is_newest(&published)
            && let Ok(writer) = self.writer.try_lock()
        {
            self.retained.push(writer.current.slots());
        }
        published.find(key)
    }

    /// Answers a miss, and caches it if a slot can be had without waiting for a deferred growth.
    fn verdict_on_miss(&self, key: Key) -> Result<Verdict, NotInterface> {
        match Merged::new(&self.types, key, &mut RowBuffer::default()) {
            Ok(merged) => {
                self.add_or(&merged, |_| (), |_| ());
                Ok(Verdict::of(&merged.methods))
            }
            Err(NoItab::NotInterface(error)) => Err(error),
            Err(_) => Ok(Verdict::Unknown),
        }
    }

    /// Like [`Table::verdict_on_miss`], but gives the pair's itab, even if it gets no slot.
    fn itab_on_miss(&self, key: Key) -> Answer {
        let mut buffer = RowBuffer::default();
        let merged = Merged::new(&self.types, key, &mut buffer)?;
        self.add_or(&merged, |answer| answer, |writer| self.build(writer, &merged).0)
    }

    #[inline(always)]
    fn add_or<R>(
        &self,
        merged: &Merged<'_>,
        cached: impl FnOnce(Answer) -> R,
        uncached: impl FnOnce(&mut Writer) -> R,
    ) -> R {
        let mut writer = lock(&self.writer);
        if let Some(raced) = writer.current.slots().find(merged.key) {
            return cached(self.unpack(merged.key, raced));
        }
        let Growth::Deferred(signal) = &self.growth else {
            return cached(self.insert(&mut writer, merged));
        };
        if writer.copying || writer.current.is_full() {
            if writer.backlog.len() < BACKLOG {
                writer.backlog.push(merged.key);
                self.bytes.fetch_add(BACKLOG_BYTES, Relaxed);
            }
            return uncached(&mut writer);
        }
        let was_due = writer.current.has_filled(DUE);
        let answer = self.insert(&mut writer, merged);
        if !was_due && writer.current.has_filled(DUE) {
            drop(writer);
            signal();
        }
        cached(answer)
    }

    /// Adds pairs under one lock, and returns how many were new. It leaves no growth due, since
    /// it sends no signal.
    pub(super) fn preload(
        &self,
        pairs: impl Iterator<Item = (TypeId, TypeId)>,
    ) -> Result<usize, NotInterface> {
        let _grower = lock(&self.grower);
        let mut writer = lock(&self.writer);
        let before = writer.current.count();
        let result = pairs.map(|(ty, interface)| Key::new(ty, interface)).try_for_each(|key| {
            if writer.current.slots().find(key).is_none() {
                match Merged::new(&self.types, key, &mut RowBuffer::default()) {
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

    #[inline(always)]
    fn insert(&self, writer: &mut Writer, merged: &Merged<'_>) -> Answer {
        if writer.current.is_full() {
            self.grow_locked(writer);
        }
        let (answer, code) = self.build(writer, merged);
        if let Entry::Record(_) = writer.current.insert(merged.key, code, answer) {
            self.bytes.fetch_add(SlotsWriter::RECORD_BYTES, Relaxed);
        }
        answer
    }

    /// The answer for a pair, and its code if it has one.
    #[inline(always)]
    fn build(&self, writer: &mut Writer, merged: &Merged<'_>) -> (Answer, Option<u64>) {
        let methods = match merged.methods {
            Ok(methods) => methods,
            Err(failure @ NoItab::Missing(index)) => {
                return (Err(failure), Some(u64::from(index) << 1));
            }
            Err(failure) => return (Err(failure), None),
        };
        // SAFETY: the table has one builder, and `types` never changes a method set.
        let built = unsafe { writer.builder.build(&self.itabs, merged.key, methods, merged.row) };
        if built.bytes > 0 {
            self.bytes.fetch_add(built.bytes, Relaxed);
        }
        (Ok(built.itab), built.row_number.map(|row| (row as u64) << 1 | u64::from(HAS_ITAB)))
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
        while let Some(key) = self.next_in_backlog() {
            let _ = self.verdict_on_miss(key);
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
        SlotsWriter::doubling(old)
    }

    fn publish(&self, writer: &mut Writer, new: SlotsWriter) {
        assert_eq!(new.count(), writer.current.count(), "a copy has every entry");
        let old = self.published.swap(Arc::clone(new.slots()));
        drop(mem::replace(&mut writer.current, new));
        writer.copying = false;
        writer.growths += 1;
        match self.growth {
            Growth::Inline if self.retained.is_newest(&old) => {}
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
pub(super) struct HeldSlots {
    slots: Arc<Slots>,
    cache: Cache<Arc<ArcSwap<Slots>>, Arc<Slots>>,
}

/// A [`HeldSlots`] that is known to be of this table, and the lookups through it.
pub(super) struct Cursor<'t> {
    table: &'t Table,
    held: HeldSlots,
}

impl<'t> Cursor<'t> {
    #[inline(always)]
    pub(super) fn groups(&self) -> Groups<'_> {
        self.held.slots.groups()
    }

    /// Moves on to the published array, or to one that was a moment ago.
    #[inline]
    fn refresh(&mut self) -> &Slots {
        let HeldSlots { slots, cache } = &mut self.held;
        let published = cache.load();
        if !Arc::ptr_eq(published, slots) {
            *slots = Arc::clone(published);
        }
        slots
    }

    #[inline(always)]
    pub(super) fn getitab(&mut self, key: Key, misses: &mut u64) -> Result<Itab<'t>, NoItab> {
        let code = self.groups().peek(key);
        self.table.complete(key, code, |failure| self.search_for_itab(key, misses, failure))
    }

    #[inline(never)]
    fn search_for_itab(
        &mut self,
        key: Key,
        misses: &mut u64,
        failure: &mut NoItab,
    ) -> Option<RawItab> {
        let answer = match self.refresh().find(key) {
            Some(entry) => self.table.unpack(key, entry),
            None => {
                *misses += 1;
                self.table.itab_on_miss(key)
            }
        };
        answer.map_err(|why| *failure = why).ok()
    }

    /// The rest of a lookup that [`Groups::peek`] did not answer, out of line so that callers inline
    /// only that. It is `None` if the key's interface is none.
    #[inline(never)]
    pub(super) fn search_for_verdict(&mut self, key: Key, misses: &mut u64) -> Option<Verdict> {
        match self.refresh().find(key) {
            Some(Entry::Packed(code)) => Some(verdict_of_code(code)),
            Some(Entry::Record(answer)) => Some(Verdict::of(&answer)),
            None => {
                *misses += 1;
                self.table.verdict_on_miss(key).ok()
            }
        }
    }

    pub(super) fn into_held(self) -> HeldSlots {
        self.held
    }
}
