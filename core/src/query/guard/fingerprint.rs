//! Hashes that are equal for a type of the base and one of today if renames are all that differs.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;

use super::renames::Renames;
use super::sides::Side;
use crate::types::{Method, Type, TypeId, Types};

pub(super) type Fingerprint = u64;

pub(super) fn hash(value: impl Hash) -> Fingerprint {
    FixedState::default().hash_one(value)
}

/// Takes the fingerprints of one build's types.
#[derive(Clone, Copy)]
pub(super) struct Fingerprinter<'a> {
    pub(super) renames: &'a Renames,
    pub(super) side: Side,
    pub(super) types: &'a Types,
}

impl Fingerprinter<'_> {
    pub(super) fn of_type(self, ty: TypeId) -> Fingerprint {
        let mut hasher = FixedState::default().build_hasher();
        self.write(ty, &mut hasher);
        hasher.finish()
    }

    pub(super) fn of_method(self, Method { name, signature }: Method) -> Fingerprint {
        let package = name.package().map(|it| self.renames.package(self.side, it));
        hash((self.types.name_text(name), package, self.of_type(signature)))
    }

    fn write(self, ty: TypeId, out: &mut impl Hasher) {
        let (types, shape) = (self.types, self.types.get(ty));
        std::mem::discriminant(shape).hash(out);
        match shape {
            Type::Named(_) => match types.decl(ty).filter(|it| it.local_name.is_some()) {
                Some(local) => types.text(local.name).hash(out),
                None => self.renames.identity(self.side, ty).hash(out),
            },
            Type::Instance { origin, .. } => self.write(*origin, out),
            Type::Basic(basic) => basic.hash(out),
            Type::Array { len, .. } => len.hash(out),
            Type::Chan { dir, .. } => dir.hash(out),
            Type::Param { index, .. } => index.hash(out),
            Type::Func(it) => (it.params().len(), it.results().len(), it.is_variadic()).hash(out),
            // An embedded field is renamed with its type.
            Type::Struct(fields) => fields.iter().for_each(|field| {
                (!field.embedded).then(|| types.name_text(field.name)).hash(out);
            }),
            Type::Interface(it) => {
                it.methods().iter().for_each(|it| types.name_text(it.name).hash(out))
            }
            Type::GenericMethod { spelling: text }
            | Type::Unknown { spelling: text, .. }
            | Type::C { name: text, .. } => types.text(*text).hash(out),
            Type::Pointer(_) | Type::Slice(_) | Type::Map { .. } => {}
        }
        shape.for_each_part(|part| self.write(part, out));
    }
}
