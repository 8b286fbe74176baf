//! Method sets as sparse bit sets, which match a large interface 64 methods at a time.
//!
//! A merge costs a step a method, so a chain of `n` embedded interfaces would cost `n³` for its
//! `n²` pairs.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::types::{Method, TypeId, Types};

/// Smaller interfaces are merged, which is as quick.
const LARGE: usize = 32;

/// The words of a bit set that are not zero, each after its index, in order.
type Words = Vec<(u32, u64)>;

fn words(bits: impl Iterator<Item = u32>) -> Words {
    let mut bits: Vec<u32> = bits.collect();
    bits.sort_unstable();
    let word = |run: &[u32]| (run[0] / 64, run.iter().fold(0, |word, bit| word | 1 << (bit % 64)));
    bits.chunk_by(|a, b| a / 64 == b / 64).map(word).collect()
}

fn includes(have: &Words, wanted: &Words) -> bool {
    let mut have = have.iter();
    wanted.iter().all(|&(index, bits)| {
        have.find(|word| word.0 >= index).is_some_and(|word| word.0 == index && bits & !word.1 == 0)
    })
}

/// What a large interface asks for.
pub(super) struct Wanted(Words);

/// Numbers the methods of large interfaces, and keeps the bits of each type that was tried.
pub(super) struct MethodBits<'a> {
    types: &'a Types,
    numbers: HashMap<Method, u32>,
    /// Those of the type and those of its pointer, unless something about it is unreadable.
    known: HashMap<TypeId, Option<[Words; 2]>>,
}

impl<'a> MethodBits<'a> {
    pub(super) fn new(types: &'a Types, interfaces: impl Iterator<Item = TypeId>) -> Self {
        let mut large: Vec<&[Method]> =
            interfaces.filter_map(|it| large_methods(types, it)).collect();
        // The largest come first, so that each family of interfaces gets adjacent bits.
        large.sort_by_key(|methods| Reverse(methods.len()));
        let mut numbers = HashMap::default();
        for &method in large.into_iter().flatten() {
            let next = numbers.len() as u32;
            numbers.entry(method).or_insert(next);
        }
        MethodBits { types, numbers, known: HashMap::default() }
    }

    /// The bits of `interface`, if it is large and equal ids are all that it takes to match it.
    pub(super) fn wanted(&self, interface: TypeId) -> Option<Wanted> {
        let methods = large_methods(self.types, interface)?;
        self.of_type(interface)?;
        Some(Wanted(words(methods.iter().map(|method| self.numbers[method]))))
    }

    fn of_type(&self, ty: TypeId) -> Option<[Words; 2]> {
        let set = self.types.method_set(ty);
        let is_opaque = set.on_either().iter().any(|it| self.types.has_opaque(it.method.signature));
        (set.doubt().is_none() && !is_opaque).then(|| {
            [set, self.types.pointer_method_set(ty)]
                .map(|set| words(set.iter().filter_map(|it| self.numbers.get(&it.method).copied())))
        })
    }

    /// Whether `ty` implements the interface and whether its pointer does, if the bits can tell.
    pub(super) fn implements(&mut self, ty: TypeId, wanted: &Wanted) -> Option<[bool; 2]> {
        if !self.known.contains_key(&ty) {
            self.known.insert(ty, self.of_type(ty));
        }
        Some(self.known[&ty].as_ref()?.each_ref().map(|have| includes(have, &wanted.0)))
    }
}

fn large_methods(types: &Types, interface: TypeId) -> Option<&[Method]> {
    Some(types.as_interface(interface).ok()??.methods()).filter(|methods| methods.len() >= LARGE)
}
