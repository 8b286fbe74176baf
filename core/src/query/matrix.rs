//! Every pair of a named type and an interface that it implements.

use std::cell::{self, OnceCell};

use super::context::QueryContext;
use super::filter::FilterMatch;
use super::labels::LabelledRows;
use super::method_bits::MethodBits;
use super::pair_table::PairTableBuilder;
use super::search::PairSide;
use super::{Listing, PairTable, QueryError, Question};
use crate::binary::BEYOND_IDENTIFIER;
use crate::types::{IdMap, Requirements, TypeId, truth_of};
use crate::workspace::index::{Entry, Role, in_order};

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

    fn answer(&self, context: &QueryContext<'_>) -> Result<Self::Answer, QueryError> {
        Ok(context.listing(context.pair_table(|_, _| true)?))
    }
}

/// One line of the matrix.
#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    pub(super) interface: &'a Entry,
    pub(super) ty: &'a Entry,
    /// Whether only the type's pointer implements the interface.
    pub(super) pointer: bool,
}

/// A struct that promotes many methods gets a method set of its own only after so many tries.
const TRIES_WITHOUT_METHOD_SET: u8 = 8;

/// What the matrix keeps of each type from one interface to the next.
struct Candidate<'a> {
    matched: FilterMatch,
    side: PairSide<'a>,
    tries_left: cell::Cell<u8>,
}

impl<'a> QueryContext<'a> {
    fn is_in_matrix(&self, entry: &Entry) -> bool {
        // A compiled program also declares instances and local types, which no baseline can name.
        let is_nameless =
            self.build.program().binary().is_some() && entry.name.contains(BEYOND_IDENTIFIER);
        !entry.generic && !entry.is_alias() && !is_nameless
    }

    /// For each interface, the lines that this build adds and the filter keeps.
    fn cells(&self) -> impl Iterator<Item = Vec<Cell<'a>>> {
        self.record_doubtful_types();
        let mut interfaces = self.search(true, |types, index| match self.is_own_layer(types) {
            true => index.ranks(),
            false => index.interfaces_for(self.index().postings.names()),
        });
        interfaces.retain(|entry| entry.role == Role::Interface && self.is_in_matrix(entry));
        let mut bits = MethodBits::new(self.types, interfaces.iter().map(|entry| entry.ty));
        let candidates = IdMap::default();
        self.within_budget(interfaces)
            .map(move |interface| self.cells_of(interface, &candidates, &mut bits))
    }

    fn candidate(&self, ty: TypeId) -> Candidate<'a> {
        Candidate {
            matched: self.match_type(ty),
            side: self.pair_side(ty),
            tries_left: if self.types.is_method_set_costly(ty) {
                TRIES_WITHOUT_METHOD_SET
            } else {
                0
            }
            .into(),
        }
    }

    fn cells_of(
        &self,
        interface: &'a Entry,
        candidates: &IdMap<Option<Candidate<'a>>>,
        bits: &mut MethodBits<'_>,
    ) -> Vec<Cell<'a>> {
        let (types, id) = (self.types, interface.ty);
        let (Ok(Some(shape)), Ok(wanted)) = (types.as_interface(id), types.requirements(id)) else {
            return Vec::new();
        };
        let (wanted_bits, Candidate { matched, side, .. }) = (bits.wanted(id), self.candidate(id));
        let found = self.search(side.changed, |types, index| match self.is_own_layer(types) {
            true => index.candidates(types, shape.methods()),
            false => in_order(index.namesakes(shape.methods())),
        });
        let others = found.into_iter().filter(|entry| entry.ty != id);
        let cells = others.filter_map(|entry| {
            let candidate = candidates
                .get_or_insert_with(entry.ty, || {
                    self.is_in_matrix(entry).then(|| self.candidate(entry.ty))
                })
                .as_ref()?;
            if !candidate.matched.keeps_pair(matched) || !candidate.side.pairs_with(side) {
                return None;
            }
            let pointer = if candidate.tries_left.get() > 0 {
                candidate.tries_left.update(|it| it - 1);
                self.implementation(entry.ty, id)?.needs_pointer
            } else if let Some(wanted) = &wanted_bits
                && let Some([value, pointer]) = bits.implements(entry.ty, wanted)
            {
                (value || pointer).then_some(!value)?
            } else {
                self.needs_pointer(entry, wanted)?
            };
            Some(Cell { interface, ty: entry, pointer })
        });
        cells.collect()
    }

    /// Whether only the pointer to a type implements an interface, or `None` if neither certainly does.
    fn needs_pointer(&self, entry: &Entry, wanted: &Requirements) -> Option<bool> {
        let set = match entry.role {
            Role::Concrete => self.types.pointer_method_set(entry.ty),
            Role::Interface | Role::Constraint => self.types.method_set(entry.ty),
        };
        let mut on_value = true;
        let found = |_, index: usize| on_value &= set.on_either()[index].on_value;
        let outcome = self.types.match_method_set(entry.ty, set, wanted, found);
        self.certainly(truth_of(outcome)).then_some(!on_value)
    }

    /// Names the cells of all builds that `keep` wants, for as long as the budget lasts.
    pub(super) fn pair_table(
        &self,
        mut keep: impl FnMut(&Self, Cell<'a>) -> bool,
    ) -> Result<PairTable, QueryError> {
        let (mut table, ids) = (PairTableBuilder::default(), IdMap::<[OnceCell<_>; 2]>::default());
        let mut labelled = LabelledRows::new();
        for context in [self.in_build(self.build)].into_iter().chain(self.later_builds()) {
            for mut cells in context.cells() {
                cells.retain(|&it| keep(&context, it));
                let bytes = |it: &Cell<'_>| {
                    PairTable::ROW_BYTES + it.interface.name.len() + it.ty.name.len()
                };
                self.budget.spend(cells.iter().map(bytes))?;
                for Cell { interface, ty, pointer } in cells {
                    let label = context.label(&[ty.ty, interface.ty]);
                    let [interface, ty] =
                        [(interface, false), (ty, pointer)].map(|(entry, pointer)| {
                            let name = || match pointer {
                                true => ["*", &entry.name].concat().into(),
                                false => entry.name.clone(),
                            };
                            let forms = ids.get_or_insert_with(entry.ty, Default::default);
                            *forms[usize::from(pointer)].get_or_init(|| table.add_name(name()))
                        });
                    match label {
                        Some(_) => _ = labelled.add((interface, ty), label, || (interface, ty)),
                        None => table.push(interface, ty),
                    }
                }
            }
        }
        labelled.finish().for_each(|(pair, builds)| table.push_labelled(pair, builds));
        Ok(table.finish())
    }

    /// Every pair of this build's matrix as (type, interface), with `*T` wherever it implements too.
    pub(super) fn implementing_pairs(&self) -> Vec<(TypeId, TypeId)> {
        let forms = |Cell { interface, ty: entry, pointer }: Cell<'a>| {
            let value = (!pointer).then_some(entry.ty);
            let pointer =
                self.types.pointer(entry.ty).ok().filter(|_| entry.role == Role::Concrete);
            value.into_iter().chain(pointer).map(move |ty| (ty, interface.ty))
        };
        self.cells().flatten().flat_map(forms).collect()
    }
}
