//! Which interfaces does a type implement, and which of those does its wrapper lose?

use super::context::QueryContext;
use super::{Field, Listing, Mismatch, Note, Pair, Parameter, QueryError, Question};
use crate::types::{Instantiation, Type, TypeId};

/// Which interfaces does the type implement?
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Interfaces {
    /// The type.
    pub ty: String,
}

impl Question for Interfaces {
    const NAME: &str = "interfaces";
    const SUMMARY: &str = "List the interfaces that a type implements";
    const EXAMPLES: &[&str] =
        &["itab interfaces '*os.File'", "itab interfaces time.Time --only encoding/..."];
    const SEARCHES: bool = true;
    type Answer = Listing<Vec<Pair>>;

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![Field::Type(&mut self.ty).named("type", "The type; T and *T differ")]
    }

    fn answer(&self, context: &QueryContext<'_>) -> Result<Self::Answer, QueryError> {
        context.interfaces(&self.ty)
    }
}

/// Which interfaces does the inner type implement that its wrapper does not?
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lost {
    /// The type that should stand in for the other.
    pub wrapper: String,
    /// The type that it wraps.
    pub inner: String,
}

impl Question for Lost {
    const NAME: &str = "lost";
    const SUMMARY: &str = "List the interfaces that a type implements and its wrapper does not";
    const EXAMPLES: &[&str] = &["itab lost '*web.Recorder' '*net/http.response'"];
    const SEARCHES: bool = true;
    type Answer = Listing<Vec<Mismatch>>;

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Field::Type(&mut self.wrapper)
                .named("wrapper", "The type that stands in for the other"),
            Field::Type(&mut self.inner).named("inner", "The type that it wraps"),
        ]
    }

    fn answer(&self, context: &QueryContext<'_>) -> Result<Self::Answer, QueryError> {
        context.lost(&self.wrapper, &self.inner)
    }
}

impl QueryContext<'_> {
    fn interfaces(&self, ty: &str) -> Result<Listing<Vec<Pair>>, QueryError> {
        let ty = self.resolve_generic(ty)?;
        let mut pointer_only = 0;
        let rows = self.implemented(ty).filter_map(|found| {
            pointer_only += usize::from(found.needs_pointer);
            (!found.needs_pointer && found.interface != found.ty)
                .then(|| self.interface_row(found.ty, &found))
        });
        let mut listing = self.listing(self.rows_about(&[ty], rows)?);
        if pointer_only > 0 {
            listing.notes.push(Note::PointerImplements { ty: self.spell(ty), more: pointer_only });
        }
        Ok(listing)
    }

    fn lost(&self, wrapper: &str, inner: &str) -> Result<Listing<Vec<Mismatch>>, QueryError> {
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
            listing.notes.push(Note::PointerLoses { inner: self.spell(inner), more });
        }
        if self.holds(inner, wrapper) && !self.holds(wrapper, inner) {
            let (wrapper, inner) = (self.spell(wrapper), self.spell(inner));
            listing.notes.push(Note::WrapsInReverse { wrapper, inner });
        }
        Ok(listing)
    }

    /// Each interface that `ty` or its pointer implements, and which of the two it takes.
    fn implemented(&self, ty: TypeId) -> impl Iterator<Item = Instantiation> {
        let (index, set) = (self.build.index(), self.types.method_set(ty));
        self.certainly(set.doubt().map_or(Ok(true), Err));
        let names = set.on_either().iter().map(|selection| selection.method.name);
        let declared = index.interfaces_for(names).into_iter().map(|rank| index.entry(rank).ty);
        self.within_budget(declared)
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
