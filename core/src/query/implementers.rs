//! Which types implement an interface?

use std::sync::Arc;

use foldhash::HashSet;

use super::context::QueryContext;
use super::merge::Found;
use super::search::Sought;
use super::{Field, Listing, Pair, Parameter, QueryError, Question};
use crate::types::{Basic, Interface, TypeId, Types};
use crate::workspace::index::{Index, Rank, Role, in_order};

/// Which types implement the interface?
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Implementers {
    /// The interface.
    pub interface: String,
}

impl Question for Implementers {
    const NAME: &str = "implementers";
    const SUMMARY: &str = "List the types that implement an interface";
    const EXAMPLES: &[&str] = &[
        "itab implementers io.Reader",
        "itab implementers store.Store --only ./... --no-generated",
    ];
    const SEARCHES: bool = true;
    type Answer = Listing<Vec<Pair>>;

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Field::Type(&mut self.interface)
                .named("interface", "The interface; a generic one may go without its arguments"),
        ]
    }

    fn answer(&self, context: &QueryContext<'_>) -> Result<Self::Answer, QueryError> {
        context.merged(|it| it.resolve_interface(&self.interface), QueryContext::implementers)
    }
}

impl QueryContext<'_> {
    fn implementers(&self, interface: TypeId) -> Result<Vec<Found<Pair>>, QueryError> {
        let Ok(Some(wanted)) = self.types.as_interface(interface) else { return Ok(Vec::new()) };
        let name: Arc<str> = self.spell(interface).into();
        let find =
            |types: &_, index: &_| self.possible_implementers(types, index, interface, wanted);
        let named = self.candidates(Sought::Types, find).into_iter();
        let named = named.filter(|entry| entry.role != Role::Constraint).map(|entry| entry.ty);
        let unnamed = self.unnamed_members(wanted).into_iter();
        let listed = named
            .chain(unnamed.filter(|&ty| self.filter.keeps(self.types, ty)))
            .filter(|&ty| ty != interface);
        let rows =
            self.within_budget(listed).filter_map(|ty| self.implementer(ty, interface, &name));
        let mut rows = self.rows_about(&[interface], rows)?;
        if wanted.is_constraint() {
            // A term such as `*T` or `List[int]` is also found through its declaration.
            let mut seen = HashSet::default();
            rows.retain(|found| seen.insert(found.row.ty.clone()));
        }
        Ok(rows)
    }

    fn possible_implementers(
        &self,
        types: &Types,
        index: &Index,
        interface: TypeId,
        wanted: &Interface,
    ) -> Vec<Rank> {
        let (namesakes, doubtful) =
            (index.namesakes(wanted.methods()), self.doubtful(index).iter());
        if wanted.methods().is_empty() {
            index.ranks()
        } else if self.types.is_generic(interface) || !self.is_own_layer(types) {
            in_order(namesakes.chain(doubtful.copied()))
        } else {
            let generic = namesakes.filter(|&rank| index.entry(rank).generic);
            in_order(
                generic.chain(index.candidates(types, wanted.methods())).chain(doubtful.copied()),
            )
        }
    }

    /// The types without a declaration that may meet a constraint.
    fn unnamed_members(&self, wanted: &Interface) -> Vec<TypeId> {
        if !wanted.is_constraint() || !self.operand_side().changed {
            return Vec::new();
        }
        let terms = wanted.unions().iter().flatten().map(|term| term.ty);
        let literals = terms.filter(|&ty| self.types.decl(ty).is_none_or(|decl| decl.ty != ty));
        let mut members: Vec<TypeId> = Basic::ALL.iter().map(|basic| basic.id()).collect();
        members.extend(literals.filter(|&ty| !self.types.has_params(ty)));
        members.sort_by_cached_key(|&ty| self.types.spell(ty));
        members.dedup();
        members
    }

    fn implementer(&self, ty: TypeId, interface: TypeId, name: &Arc<str>) -> Option<Found<Pair>> {
        let found = self.implementation(ty, interface).filter(|it| it.ty != it.interface)?;
        let row = Pair {
            interface: match found.interface == interface {
                true => name.clone(),
                false => self.spell_as(interface, found.interface, &found.bindings).into(),
            },
            ty: self.spell_listed(ty, found.ty, &found.bindings),
            position: self.listed_at(ty),
            bindings: self.types.name_bindings(&found),
            asserted_at: Vec::new(),
            builds: Vec::new(),
        };
        Some(Found::new(ty, row))
    }
}
