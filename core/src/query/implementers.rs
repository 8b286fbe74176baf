//! Which types implement an interface?

use std::sync::Arc;

use foldhash::HashSet;

use super::context::QueryContext;
use super::{Field, Listing, Pair, Parameter, QueryError, Question};
use crate::types::{Basic, Interface, TypeId};
use crate::workspace::index::{Entry, Rank, Role};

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
        context.implementers(&self.interface)
    }
}

impl QueryContext<'_> {
    fn implementers(&self, interface: &str) -> Result<Listing<Vec<Pair>>, QueryError> {
        let interface = self.resolve_interface(interface)?;
        let Ok(Some(wanted)) = self.types.as_interface(interface) else {
            return Ok(self.listing(Vec::new()));
        };
        let name: Arc<str> = self.spell(interface).into();
        let named = self.possible_implementers(interface, wanted).map(|entry| entry.ty);
        let listed = named
            .chain(self.unnamed_members(wanted))
            .filter(|&ty| ty != interface && self.filter.keeps(self.types, ty));
        let rows =
            self.within_budget(listed).filter_map(|ty| self.implementer(ty, interface, &name));
        let mut rows = self.rows_about(&[interface], rows)?;
        if wanted.is_constraint() {
            // A term such as `*T` or `List[int]` is also found through its declaration.
            let mut seen = HashSet::default();
            rows.retain(|row| seen.insert(row.ty.clone()));
        }
        Ok(self.listing(rows))
    }

    fn possible_implementers(
        &self,
        interface: TypeId,
        wanted: &Interface,
    ) -> impl Iterator<Item = &Entry> {
        let index = self.build.index();
        let namesakes = index.namesakes(wanted.methods());
        let mut ranks: Vec<Rank> = if wanted.methods().is_empty() {
            (0..).take(index.entries.len()).collect()
        } else if self.types.is_generic(interface) {
            namesakes.collect()
        } else {
            let generic = namesakes.filter(|&rank| index.entry(rank).generic);
            generic.chain(index.candidates(self.types, wanted.methods())).collect()
        };
        ranks.sort();
        ranks.dedup();
        let entries = ranks.into_iter().map(|rank| index.entry(rank));
        entries.filter(|entry| entry.role != Role::Constraint)
    }

    /// The types without a declaration that may meet a constraint.
    fn unnamed_members(&self, wanted: &Interface) -> Vec<TypeId> {
        if !wanted.is_constraint() {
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

    fn implementer(&self, ty: TypeId, interface: TypeId, name: &Arc<str>) -> Option<Pair> {
        let found = self.implementation(ty, interface).filter(|it| it.ty != it.interface)?;
        let unchanged = found.interface == interface;
        Some(Pair {
            interface: if unchanged {
                name.clone()
            } else {
                self.types.spell(found.interface).into()
            },
            ty: self.types.spell(found.ty).into(),
            position: self.declared_at(ty),
            bindings: self.types.name_bindings(&found),
        })
    }
}
