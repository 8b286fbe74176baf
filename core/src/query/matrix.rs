//! Every pair of a named type and an interface that it implements.

use super::context::QueryContext;
use super::filter::FilterMatch;
use super::method_bits::MethodBits;
use super::pair_table::PairTableBuilder;
use super::{Listing, PairTable, Parameter, QueryError, Question};
use crate::types::TypeId;
use crate::workspace::index::{Entry, Rank, Role};

/// Which types implement which interfaces?
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Matrix;

impl Question for Matrix {
    const NAME: &str = "matrix";
    const SUMMARY: &str = "Print a sorted INTERFACE<TAB>TYPE line for every implementing pair";
    const EXAMPLES: &[&str] = &["itab matrix --only ./... > itab.tsv"];
    const SEARCHES: bool = true;
    const READS_BODIES: bool = false;
    type Answer = Listing<PairTable>;

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        Vec::new()
    }

    fn answer(&self, context: &QueryContext<'_>) -> Result<Self::Answer, QueryError> {
        Ok(context.listing(context.pair_table(context.cells())?))
    }
}

/// One line of the matrix.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub(super) interface: Rank,
    pub(super) ty: Rank,
    /// Whether only the type's pointer implements the interface.
    pub(super) pointer: bool,
}

/// A struct that promotes many methods gets a method set of its own only after so many tries.
const TRIES_WITHOUT_METHOD_SET: u8 = 8;

/// What the matrix keeps of each type from one interface to the next.
struct Candidate {
    matched: FilterMatch,
    tries_left: u8,
}

impl QueryContext<'_> {
    /// The lines that the filter keeps, worked out one interface at a time.
    pub(super) fn cells(&self) -> impl Iterator<Item = Cell> {
        let index = self.build.index();
        let candidate = |entry: &Entry| Candidate {
            matched: self.filter.match_type(self.types, entry.ty),
            tries_left: if self.types.promotes_many(entry.ty) {
                TRIES_WITHOUT_METHOD_SET
            } else {
                0
            },
        };
        let mut candidates: Vec<Candidate> = index.entries.iter().map(candidate).collect();
        let entries = index.entries.iter().zip(0..);
        let plain = entries.filter(|(entry, _)| entry.role == Role::Interface && !entry.generic);
        let mut bits = MethodBits::new(self.types, plain.clone().map(|(entry, _)| entry.ty));
        self.within_budget(plain)
            .flat_map(move |(_, rank)| self.cells_of(rank, &mut candidates, &mut bits))
    }

    fn cells_of(
        &self,
        interface: Rank,
        candidates: &mut [Candidate],
        bits: &mut MethodBits<'_>,
    ) -> Vec<Cell> {
        let (types, index) = (self.types, self.build.index());
        let id = index.entry(interface).ty;
        let (Ok(Some(shape)), Ok(wanted)) = (types.as_interface(id), types.requirements(id)) else {
            return Vec::new();
        };
        let (wanted_bits, matched) = (bits.wanted(id), candidates[interface as usize].matched);
        let cells = index.candidates(types, shape.methods()).into_iter().filter_map(|ty| {
            let (entry, candidate) = (index.entry(ty), &mut candidates[ty as usize]);
            if !candidate.matched.keeps_pair(matched) || ty == interface || entry.generic {
                return None;
            }
            let pointer = if candidate.tries_left > 0 {
                candidate.tries_left -= 1;
                self.implementation(entry.ty, id)?.needs_pointer
            } else if let Some(wanted) = &wanted_bits
                && let Some([value, pointer]) = bits.implements(entry.ty, wanted)
            {
                (value || pointer).then_some(!value)?
            } else {
                self.implementing_form(entry.ty, wanted)? != entry.ty
            };
            Some(Cell { interface, ty, pointer })
        });
        cells.collect()
    }

    /// Names the cells, for as long as the budget lasts.
    pub(super) fn pair_table(
        &self,
        cells: impl Iterator<Item = Cell>,
    ) -> Result<PairTable, QueryError> {
        let (index, mut table) = (self.build.index(), PairTableBuilder::default());
        let mut ids = vec![[None; 2]; index.entries.len()];
        let name = |rank| &*index.entry(rank).name;
        for Cell { interface, ty, pointer } in cells {
            self.budget.spend(|| PairTable::ROW_BYTES + name(interface).len() + name(ty).len())?;
            let [interface, ty] = [(interface, false), (ty, pointer)].map(|(rank, pointer)| {
                let intern =
                    || table.intern(&[if pointer { "*" } else { "" }, name(rank)].concat());
                *ids[rank as usize][usize::from(pointer)].get_or_insert_with(intern)
            });
            table.push(interface, ty);
        }
        Ok(table.finish())
    }

    /// Every pair of the matrix as (type, interface), with `*T` wherever it implements too.
    pub(super) fn implementing_pairs(&self) -> Vec<(TypeId, TypeId)> {
        let index = self.build.index();
        let forms = |cell: Cell| {
            let (entry, interface) = (index.entry(cell.ty), index.entry(cell.interface).ty);
            let pointer =
                self.types.pointer(entry.ty).ok().filter(|_| entry.role == Role::Concrete);
            let value = (!cell.pointer).then_some(entry.ty);
            value.into_iter().chain(pointer).map(move |ty| (ty, interface))
        };
        self.cells().flat_map(forms).collect()
    }
}
