//! The work of a miss, which is done before the table is locked.

use smallvec::SmallVec;

use super::slots::Key;
use crate::types::{NoItab, Selection, Types};

/// How many methods an interface has, then the index of each among the methods of a type.
pub(super) type Row = SmallVec<[u32; 16]>;

/// What merging the method lists of a type and an interface found.
pub(super) struct Merged<'a> {
    pub(super) key: Key,
    /// The methods of the type, or why it has no itab.
    pub(super) methods: Result<&'a [Selection], NoItab>,
    pub(super) row: &'a [u32],
}

impl<'a> Merged<'a> {
    /// Merges, writing to `row`. An error is an answer that must not be cached.
    #[inline]
    pub(super) fn new(types: &'a Types, key: Key, row: &'a mut Row) -> Result<Self, NoItab> {
        let Key { ty, interface } = key;
        // The number of a foreign id may yet be given to a type.
        types.check_issued(interface).map_err(NoItab::Unknown)?;
        let wanted = types.requirements(interface)?;
        types.check_issued(ty).map_err(NoItab::Unknown)?;

        let (set, len) = (types.method_set(ty), wanted.method_count());
        *row = Row::from_elem(len as u32, 1 + len);
        let (indexes, mut matched) = (&mut row[1..], 0);
        let outcome = types.match_method_set(ty, set, wanted, |slot, index| {
            indexes[slot] = index as u32;
            matched += 1;
        });
        // A constraint that no type meets satisfies interfaces whose methods it lacks.
        let row = if matched == len { &row[..] } else { &[0] };
        Ok(Merged { key, methods: outcome.map(|()| set.on_either()), row })
    }
}
