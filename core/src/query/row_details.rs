//! What a row of `implementers` or `interfaces` says beyond its two names.

use foldhash::HashSet;

use super::context::QueryContext;
use super::{ImplementerKind, Pair, QueryError};
use crate::types::{Name, TypeId};

impl QueryContext<'_> {
    /// What sets `ty` apart from the other implementers of `interface`, if anything does.
    pub(super) fn implementer_kind(
        &self,
        ty: TypeId,
        interface: TypeId,
    ) -> Option<ImplementerKind> {
        let types = self.types;
        if matches!(types.as_interface(ty), Ok(Some(_))) {
            return Some(ImplementerKind::Interface);
        }
        let declared = |ty| types.decl(ty).map_or(ty, |decl| decl.ty);
        let embedded = types.selectors_among(types.strip_pointer(ty).0, Some(&[]));
        let (mut pending, mut seen) =
            (Vec::from_iter(embedded.holders().skip(1)), HashSet::default());
        while let Some(held) = pending.pop() {
            if declared(held) == declared(interface) {
                return Some(ImplementerKind::Embedder);
            }
            let inherited = types.decl(held).into_iter().flat_map(|decl| &decl.inherits);
            pending.extend(inherited.filter(|&&it| seen.insert(it)));
        }
        None
    }

    /// `row` at the method `name` of `ty`, which is the `declared` type that the row lists, an
    /// instance of it or a pointer to that.
    pub(super) fn at_method(&self, row: Pair, declared: TypeId, ty: TypeId, name: Name) -> Pair {
        let Some(selection) = self.types.method_set(ty).get_on_either(name) else { return row };
        let selectors = self.types.selectors_among(self.types.strip_pointer(ty).0, Some(&[name]));
        let method = self.method_row(ty, "", &selectors, selection, false);
        let in_alias = || self.locate(declared, name).map(|it| it.1);
        Pair {
            position: method.position.or_else(in_alias).or(row.position),
            method: Some(method.method.into()),
            promoted_from: method.promoted_from.map(Into::into),
            via: method.via.map(Into::into),
            ..row
        }
    }

    /// The interface that `implementers` is about. A struct's method that is promoted from an
    /// embedded interface stands for that interface's.
    pub(super) fn implemented_operand(&self, written: &str) -> Result<TypeId, QueryError> {
        self.resolve_interface(written).or_else(|error| {
            let method = self.resolve_generic(written).ok().and_then(|ty| self.asked_method(ty));
            let is_interface = |&ty: &TypeId| matches!(self.types.as_interface(ty), Ok(Some(_)));
            method.map(|it| it.holder).filter(is_interface).ok_or(error)
        })
    }
}
