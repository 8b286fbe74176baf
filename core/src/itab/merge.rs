//! The work of a miss, which is done before the table is locked.

use super::slots::Key;
use crate::types::{NoItab, Selection, Types};

/// Memory for a row, which is on the stack unless the interface is large.
#[derive(Default)]
pub(super) struct RowBuffer {
    short: [u32; 16],
    long: Vec<u32>,
}

impl RowBuffer {
    #[inline(always)]
    fn with_len(&mut self, len: usize) -> &mut [u32] {
        self.short.get_mut(..len).unwrap_or_else(|| {
            self.long.resize(len, 0);
            &mut self.long
        })
    }
}

/// What merging the method lists of a type and an interface found.
pub(super) struct Merged<'a> {
    pub(super) key: Key,
    /// The methods of the type, or why it has no itab.
    pub(super) methods: Result<&'a [Selection], NoItab>,
    /// How many methods the interface has, then the index of each in `methods`.
    pub(super) row: &'a [u32],
}

impl<'a> Merged<'a> {
    /// Merges, writing to `buffer`. An error is an answer that must not be cached.
    #[inline(always)]
    pub(super) fn new(
        types: &'a Types,
        key: Key,
        buffer: &'a mut RowBuffer,
    ) -> Result<Self, NoItab> {
        let Key { ty, interface } = key;
        // The number of a foreign id may yet be given to a type.
        types.check_issued(interface).map_err(NoItab::Unknown)?;
        let wanted = types.requirements(interface)?;
        types.check_issued(ty).map_err(NoItab::Unknown)?;

        let (set, len) = (types.method_set(ty), wanted.method_count());
        let row = buffer.with_len(1 + len);
        row[0] = len as u32;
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
