//! Which interfaces does a type implement, and which of those does its wrapper lose?

use super::context::QueryContext;
use super::fit::Fit;
use super::{Listing, Mismatch, Pair, QueryError};
use crate::types::{Type, TypeId};

impl QueryContext<'_> {
    pub(super) fn interfaces(&self, ty: &str) -> Result<Listing<Pair>, QueryError> {
        let ty = self.resolve_generic(ty)?;
        let mut pointer_only = 0;
        let rows = self.implemented(ty).filter_map(|(fit, form)| {
            pointer_only += usize::from(form != fit.ty);
            (form == fit.ty && fit.interface != fit.ty).then(|| self.interface_row(fit.ty, fit))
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
        let lost = self.implemented(inner).filter(|(fit, _)| {
            let kept = self.types.satisfies(wrapper, fit.interface).map(|outcome| outcome.truth());
            kept.is_ok_and(|kept| self.certainly(kept.map(|kept| !kept)))
        });
        let (lost, pointer_only): (Vec<_>, Vec<_>) = lost.partition(|(_, form)| *form == inner);
        let rows = lost.into_iter().map(|(fit, _)| Mismatch {
            problems: self.problems(&subject, fit.interface),
            pair: self.interface_row(wrapper, fit),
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
    fn implemented(&self, ty: TypeId) -> impl Iterator<Item = (Fit, TypeId)> {
        let (index, set) = (self.analysis.index(), self.types.method_set(ty));
        self.certainly(set.doubt().map_or(Ok(true), Err));
        let names = set.on_either().iter().map(|selection| selection.method.name);
        let declared = index.interfaces_for(names).into_iter().map(|rank| index.entry(rank).ty);
        declared.filter(|&it| self.filter.keeps(self.types, it)).filter_map(move |declared| {
            let fit = self.fit(ty, declared).filter(|fit| fit.allowed)?;
            let form =
                self.implementing_form(fit.ty, self.types.requirements(fit.interface).ok()?)?;
            Some((fit, form))
        })
    }

    fn interface_row(&self, ty: TypeId, fit: Fit) -> Pair {
        Pair {
            interface: self.types.spell(fit.interface).into(),
            ty: self.types.spell(ty).into(),
            position: self.declared_at(fit.interface),
            bindings: fit.bindings,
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
