//! The loops that are timed: on the table, and on the same cache built with `dashmap`.

use std::hint::black_box;
use std::ptr;

use dashmap::DashMap;
use foldhash::fast::RandomState;
use itab_core::itab::{Universe, Verdict};
use itab_core::types::{Selection, TypeId, Types};

use super::workload::{Pair, Program};

const BATCH: usize = 64;

/// A cache of itabs. Each lookup method returns how many pairs of its stream are positive.
pub trait Subject: Sync {
    /// Gets each itab, and the address of its second method. Calls `between` after each pair.
    fn itabs(&self, program: &Program, stream: &[Pair], between: impl FnMut()) -> usize;

    fn verdicts(&self, program: &Program, stream: &[Pair]) -> usize;

    fn batches(&self, program: &Program, stream: &[Pair]) -> usize {
        self.verdicts(program, stream)
    }

    /// What the cache holds, and what its misses added to the types.
    fn bytes(&self) -> usize;
}

/// Keeps the compiler from dropping the reads that give a method's address.
#[derive(Default)]
struct Tally {
    positive: usize,
    addresses: usize,
}

impl Tally {
    #[inline]
    fn add(&mut self, method: Option<&Selection>) {
        if let Some(method) = method {
            self.positive += 1;
            self.addresses ^= ptr::from_ref(method).addr();
        }
    }

    fn positive(self) -> usize {
        black_box(self.addresses);
        self.positive
    }
}

impl Subject for Universe {
    #[inline(never)]
    fn itabs(&self, program: &Program, stream: &[Pair], mut between: impl FnMut()) -> usize {
        let (mut reader, mut tally) = (self.reader(), Tally::default());
        for &pair in stream {
            let (ty, interface) = program.ids(pair);
            tally.add(reader.getitab(ty, interface).ok().and_then(|itab| itab.method(1)));
            between();
        }
        tally.positive()
    }

    #[inline(never)]
    fn verdicts(&self, program: &Program, stream: &[Pair]) -> usize {
        let mut reader = self.reader();
        let pairs = stream.iter().map(|&pair| program.ids(pair));
        pairs
            .filter(|&(ty, interface)| reader.implements(ty, interface) == Ok(Verdict::Yes))
            .count()
    }

    #[inline(never)]
    fn batches(&self, program: &Program, stream: &[Pair]) -> usize {
        let (mut reader, mut batch, mut positive) = (self.reader(), Vec::new(), 0);
        for pairs in stream.chunks(BATCH) {
            batch.clear();
            batch.extend(pairs.iter().map(|&pair| program.ids(pair)));
            reader.implements_batch(&batch, |answer| {
                positive += usize::from(answer == Ok(Verdict::Yes));
            });
        }
        positive
    }

    fn bytes(&self) -> usize {
        Universe::bytes(self)
    }
}

type Methods<'t> = Option<Box<[&'t Selection]>>;

/// A sharded map with a fast hasher, filled by the same merge as the table.
pub struct Sharded<'t> {
    types: &'t Types,
    map: DashMap<(TypeId, TypeId), Methods<'t>, RandomState>,
}

impl<'t> Sharded<'t> {
    pub fn new(types: &'t Types) -> Self {
        Sharded { types, map: DashMap::default() }
    }

    #[inline]
    fn read<R>(&self, key: (TypeId, TypeId), read: impl FnOnce(&Methods<'t>) -> R) -> R {
        match self.map.get(&key) {
            Some(methods) => read(&methods),
            None => read(&self.map.entry(key).or_insert_with(|| self.merge(key))),
        }
    }

    #[inline(never)]
    fn merge(&self, (ty, interface): (TypeId, TypeId)) -> Methods<'t> {
        let wanted = self.types.requirements(interface).ok()?;
        let mut methods =
            vec![self.types.method_set(ty).on_either().first()?; wanted.method_count()];
        let outcome = self.types.match_methods(ty, wanted, |slot, found| methods[slot] = found);
        (outcome == Ok(true)).then(|| methods.into())
    }
}

impl Subject for Sharded<'_> {
    #[inline(never)]
    fn itabs(&self, program: &Program, stream: &[Pair], mut between: impl FnMut()) -> usize {
        let mut tally = Tally::default();
        for &pair in stream {
            tally.add(self.read(program.ids(pair), |methods| methods.as_ref()?.get(1).copied()));
            between();
        }
        tally.positive()
    }

    #[inline(never)]
    fn verdicts(&self, program: &Program, stream: &[Pair]) -> usize {
        stream.iter().filter(|&&pair| self.read(program.ids(pair), Option::is_some)).count()
    }

    /// Leaves out control bytes, the eighth of the buckets kept spare, and the allocator's headers.
    fn bytes(&self) -> usize {
        let buckets = self.map.capacity() * size_of::<((TypeId, TypeId), Methods<'_>)>();
        let itabs = self.map.iter().map(|methods| methods.as_deref().map_or(0, size_of_val));
        buckets + itabs.sum::<usize>() + self.types.bytes()
    }
}
