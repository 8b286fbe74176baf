//! Which interfaces does a type implement, and which of those does its wrapper lose?

use super::context::QueryContext;
use super::{Listing, Mismatch, Pair, QueryError};
use crate::types::{Instantiation, Type, TypeId};

impl QueryContext<'_> {
    pub(super) fn interfaces(&self, ty: &str) -> Result<Listing<Pair>, QueryError> {
        let ty = self.resolve_generic(ty)?;
        let mut pointer_only = 0;
        let rows = self.implemented(ty).filter_map(|found| {
            pointer_only += usize::from(found.needs_pointer);
            (!found.needs_pointer && found.interface != found.ty)
                .then(|| self.interface_row(found.ty, &found))
        });
        let mut listing = self.listing(self.rows_about(&[ty], rows)?);
        if pointer_only > 0 {
            listing.notes.push(format!("*{} implements {pointer_only} more", self.spell(ty)));
        }
        Ok(listing)
    }

    pub(super) fn lost(&self, wrapper: &str, inner: &str) -> Result<Listing<Mismatch>, QueryError> {
        let (wrapper, inner) = (self.resolve(wrapper)?, self.resolve(inner)?);
        let subject = self.subject(wrapper);
        let lost = self.implemented(inner).filter(|found| {
            let kept = self.types.satisfies(wrapper, found.interface);
            kept.is_ok_and(|kept| self.certainly(kept.map(|kept| !kept)))
        });
        let (lost, pointer_only): (Vec<_>, Vec<_>) = lost.partition(|found| !found.needs_pointer);
        let rows = lost.into_iter().map(|found| Mismatch {
            problems: self.problems(&subject, found.interface),
            pair: self.interface_row(wrapper, &found),
        });
        let mut listing = self.listing(self.rows_about(&[wrapper, inner], rows)?);
        if let more @ 1.. = pointer_only.len() {
            let inner = self.spell(inner);
            listing
                .notes
                .push(format!("*{inner} implements {more} more that the wrapper does not"));
        }
        if self.holds(inner, wrapper) && !self.holds(wrapper, inner) {
            let (wrapper, inner) = (self.spell(wrapper), self.spell(inner));
            listing.notes.push(format!("{inner} wraps {wrapper}; are they swapped?"));
        }
        Ok(listing)
    }

    /// Each interface that `ty` or its pointer implements, and which of the two it takes.
    fn implemented(&self, ty: TypeId) -> impl Iterator<Item = Instantiation> {
        let (index, set) = (self.analysis.index(), self.types.method_set(ty));
        self.certainly(set.doubt().map_or(Ok(true), Err));
        let names = set.on_either().iter().map(|selection| selection.method.name);
        let declared = index.interfaces_for(names).into_iter().map(|rank| index.entry(rank).ty);
        declared
            .filter(|&it| self.filter.keeps(self.types, it))
            .filter_map(move |declared| self.implementation(ty, declared))
    }

    fn interface_row(&self, ty: TypeId, found: &Instantiation) -> Pair {
        Pair {
            interface: self.types.spell(found.interface).into(),
            ty: self.types.spell(ty).into(),
            position: self.declared_at(found.interface),
            bindings: self.types.name_bindings(found),
        }
    }

    /// Whether the struct behind `outer` has a field for a value of `inner`.
    fn holds(&self, outer: TypeId, inner: TypeId) -> bool {
        let types = self.types;
        let underlying = types.underlying(types.strip_pointer(outer).0);
        let Ok(Type::Struct(fields)) = underlying.map(|ty| types.get(ty)) else { return false };
        fields.iter().any(|field| types.strip_pointer(field.ty).0 == types.strip_pointer(inner).0)
    }
}
