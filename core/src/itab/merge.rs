//! The work of a miss, which is done before the table is locked.

use super::NoItab;
use super::slots::Key;
use crate::types::{Selection, TypeId, Types};

/// What merging the method lists of a type and an interface found.
pub(super) struct Merged<'a> {
    pub(super) pair: (TypeId, TypeId),
    /// The methods of the type, or why it has no itab.
    pub(super) methods: Result<&'a [Selection], NoItab>,
    /// For each method of the interface, an index into `methods`.
    pub(super) slots: &'a [u32],
}

impl<'a> Merged<'a> {
    /// Merges, noting the slots in `room`. An error is an answer that must not be cached.
    #[inline]
    pub(super) fn new(
        types: &'a Types,
        pair: (TypeId, TypeId),
        room: &'a mut Vec<u32>,
    ) -> Result<Self, NoItab> {
        let (ty, interface) = pair;
        // The number of a foreign id may yet be given to a type.
        types.check_issued(interface).map_err(NoItab::Unknown)?;
        let wanted = types.requirements(interface)?;
        types.check_issued(ty).map_err(NoItab::Unknown)?;

        let set = types.method_set(ty);
        room.resize(wanted.method_count(), 0);
        let mut matched = 0;
        let outcome = types.match_method_set(ty, set, wanted, |slot, index| {
            room[slot] = index as u32;
            matched += 1;
        });
        // A constraint that no type meets satisfies interfaces whose methods it lacks.
        let slots = if matched == room.len() { &room[..] } else { &[] };
        Ok(Merged { pair, methods: outcome.map(|()| set.on_either()), slots })
    }

    #[inline]
    pub(super) fn key(&self) -> Key {
        Key::new(self.pair.0, self.pair.1)
    }
}
