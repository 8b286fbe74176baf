//! Type descriptors, one or all.

use super::context::QueryContext;
use super::index::Role;
use super::{Descriptor, FieldLayout, Listing, QueryError};
use crate::types::{Type, TypeId};

/// A pointer mask shows at most this many words.
const MASK_WORDS: usize = 4096;

impl QueryContext<'_> {
    pub(super) fn describe(&self, ty: &str) -> Result<Descriptor, QueryError> {
        Ok(self.descriptor(self.resolve_generic(ty)?))
    }

    pub(super) fn all_types(&self, generic: bool) -> Listing<Descriptor> {
        let entries = self.analysis.index().entries.iter();
        let listed = entries
            .filter(|entry| generic || !(entry.generic || entry.role == Role::Constraint))
            .filter(|entry| self.filter.keeps(self.types, entry.ty));
        self.listing(listed.map(|entry| self.descriptor(entry.ty)).collect())
    }

    fn descriptor(&self, ty: TypeId) -> Descriptor {
        let types = self.types;
        let (layout, comparable) = (types.layout(ty), types.is_comparable(ty));
        let generic = types.is_generic(ty);
        Descriptor {
            ty: self.spell(ty),
            kind: types.kind(ty).ok().map(|kind| kind.name().into()),
            size: layout.ok().map(|layout| layout.size),
            align: layout.ok().map(|layout| layout.align),
            ptrdata: types.ptrdata(ty).ok(),
            comparable: comparable.ok().filter(|_| !generic || layout.is_ok()),
            direct: types.is_direct(ty).ok(),
            pointer_mask: self.pointer_mask(ty),
            methods: types.method_set(ty).iter().count(),
            fields: self.fields(ty),
            generic,
            constraint: matches!(types.as_interface(ty), Ok(Some(it)) if it.is_constraint()),
            position: types.decl(ty).and_then(|_| self.declared_at(ty)),
            cause: layout.err().or(comparable.err()).map(|doubt| self.doubt_text(doubt)),
        }
    }

    fn pointer_mask(&self, ty: TypeId) -> Option<String> {
        let bits = self.types.pointer_mask(ty, MASK_WORDS + 1).ok()?;
        let digits = bits.iter().take(MASK_WORDS).map(|&pointer| if pointer { "1" } else { "0" });
        Some(digits.chain((bits.len() > MASK_WORDS).then_some("...")).collect())
    }

    fn fields(&self, ty: TypeId) -> Vec<FieldLayout> {
        let types = self.types;
        let Ok(Type::Struct(fields)) = types.underlying(ty).map(|ty| types.get(ty)) else {
            return Vec::new();
        };
        let mut offsets = types.field_offsets(ty).unwrap_or_default().into_iter();
        let layouts = fields.iter().map(|field| FieldLayout {
            name: types.name_text(field.name).into(),
            ty: types.spell(field.ty),
            offset: offsets.next(),
            size: types.layout(field.ty).ok().map(|layout| layout.size),
        });
        layouts.collect()
    }
}
