//! Every pair of a named type and an interface that it implements.

use std::sync::Arc;

use super::context::QueryContext;
use super::filter::Standing;
use super::index::{Entry, Rank, Role};
use super::{Listing, Pair};
use crate::types::TypeId;

/// One line of the matrix.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub(super) interface: Rank,
    pub(super) ty: Rank,
    /// Whether only the type's pointer implements the interface.
    pub(super) pointer: bool,
}

impl QueryContext<'_> {
    pub(super) fn matrix(&self) -> Listing<Pair> {
        self.listing(self.pairs(self.cells()))
    }

    /// The lines that the filter keeps, grouped by interface.
    pub(super) fn cells(&self) -> Vec<Cell> {
        let (types, index) = (self.types, self.analysis.index());
        let standing = |entry: &Entry| self.filter.standing(types, entry.ty);
        let standings: Vec<Standing> = index.entries.iter().map(standing).collect();
        let is_plain = |entry: &Entry| entry.role == Role::Interface && !entry.generic;

        let mut cells = Vec::new();
        for (entry, interface) in index.entries.iter().zip(0..).filter(|(entry, _)| is_plain(entry))
        {
            let (Ok(Some(shape)), Ok(wanted)) =
                (types.as_interface(entry.ty), types.requirements(entry.ty))
            else {
                continue;
            };
            for ty in index.candidates(types, shape.methods()) {
                let candidate = index.entry(ty);
                let kept = standings[ty as usize].keeps_pair(standings[interface as usize]);
                if kept && ty != interface && !candidate.generic {
                    let form = self.implementing_form(candidate.ty, wanted);
                    cells.extend(form.map(|form| Cell {
                        interface,
                        ty,
                        pointer: form != candidate.ty,
                    }));
                }
            }
        }
        cells
    }

    /// Names the cells, in the bytewise order of their lines.
    pub(super) fn pairs(&self, cells: Vec<Cell>) -> Vec<Pair> {
        let index = self.analysis.index();
        let mut starred: Vec<Option<Arc<str>>> = vec![None; index.entries.len()];
        let mut name = |cell: &Cell| {
            let name = &index.entry(cell.ty).name;
            match cell.pointer {
                true => starred[cell.ty as usize]
                    .get_or_insert_with(|| format!("*{name}").into())
                    .clone(),
                false => name.clone(),
            }
        };
        let mut groups: Vec<&[Cell]> = cells.chunk_by(|a, b| a.interface == b.interface).collect();
        groups.sort_by_key(|group| &index.entry(group[0].interface).name);

        let mut pairs: Vec<Pair> = Vec::with_capacity(cells.len());
        for group in groups {
            let start = pairs.len();
            // Stars sort first, so this order leaves the sort only a few runs to merge.
            let (pointers, values) =
                (group.iter().filter(|c| c.pointer), group.iter().filter(|c| !c.pointer));
            pairs.extend(pointers.chain(values).map(|cell| Pair {
                interface: index.entry(cell.interface).name.clone(),
                ty: name(cell),
                position: None,
                bindings: None,
            }));
            pairs[start..].sort_by(|a, b| a.ty.cmp(&b.ty));
        }
        pairs
    }

    /// Every pair of the matrix as (type, interface), with `*T` wherever it implements too.
    pub(super) fn implementing_pairs(&self) -> Vec<(TypeId, TypeId)> {
        let index = self.analysis.index();
        let forms = |cell: Cell| {
            let (entry, interface) = (index.entry(cell.ty), index.entry(cell.interface).ty);
            let pointer =
                self.types.pointer(entry.ty).ok().filter(|_| entry.role == Role::Concrete);
            let value = (!cell.pointer).then_some(entry.ty);
            value.into_iter().chain(pointer).map(move |ty| (ty, interface))
        };
        self.cells().into_iter().flat_map(forms).collect()
    }
}
