//! The loops that are timed on the table. Each returns how many pairs of its stream are positive.

use itab_core::itab::{Universe, Verdict};
use itab_core::types::{Selection, Types};

use super::workload::{Pair, Program};

const BATCH: usize = 64;
const INTERFACE: &str = "it is an interface";

/// Reads a word of the method, as the Go program reads its address from the itab.
#[inline(always)]
fn is_found(program: &Program, method: Option<&Selection>) -> bool {
    method.is_some_and(|found| found.method.signature == program.signature)
}

/// Gets each itab, and reads its second method. Calls `between` after each pair.
#[inline(never)]
pub fn itabs(
    universe: &Universe,
    program: &Program,
    stream: &[Pair],
    mut between: impl FnMut(),
) -> usize {
    let (mut reader, mut positive) = (universe.reader(), 0);
    for &pair in stream {
        let (ty, interface) = program.ids(pair);
        let method = reader.getitab(ty, interface).ok().and_then(|itab| itab.method(1));
        positive += usize::from(is_found(program, method));
        between();
    }
    positive
}

#[inline(never)]
pub fn itabs_without_reader(universe: &Universe, program: &Program, stream: &[Pair]) -> usize {
    let pairs = stream.iter().map(|&pair| program.ids(pair));
    let itabs = pairs.filter_map(|(ty, interface)| universe.getitab(ty, interface).ok());
    itabs.filter(|itab| is_found(program, itab.method(1))).count()
}

/// Finds the same method by merging the two method lists every time.
#[inline(never)]
pub fn merges(types: &Types, program: &Program, stream: &[Pair]) -> usize {
    let pairs = stream.iter().map(|&pair| program.ids(pair));
    let has_itab = |&(ty, interface): &_| {
        let wanted = types.requirements(interface).expect(INTERFACE);
        let mut methods = [None; 3];
        let truth = types.match_methods(ty, wanted, |slot, found| methods[slot] = Some(found));
        truth == Ok(true) && is_found(program, methods[1])
    };
    pairs.filter(has_itab).count()
}

#[inline(never)]
pub fn verdicts(universe: &Universe, program: &Program, stream: &[Pair]) -> usize {
    let mut reader = universe.reader();
    let pairs = stream.iter().map(|&pair| program.ids(pair));
    pairs
        .filter(|&(ty, interface)| {
            reader.implements(ty, interface).expect(INTERFACE) == Verdict::Yes
        })
        .count()
}

#[inline(never)]
pub fn batches(universe: &Universe, program: &Program, stream: &[Pair]) -> usize {
    let (mut reader, mut batch, mut positive) = (universe.reader(), Vec::new(), 0);
    for pairs in stream.chunks(BATCH) {
        batch.clear();
        batch.extend(pairs.iter().map(|&pair| program.ids(pair)));
        reader.implements_batch(&batch, |answer| {
            positive += usize::from(answer.expect(INTERFACE) == Verdict::Yes);
        });
    }
    positive
}
