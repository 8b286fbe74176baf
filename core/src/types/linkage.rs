//! The rules for declarations that were read from a compiled program.
//!
//! There each named type lists its whole method set, each instance is a named type of its own, and
//! a method that nothing calls may have lost its signature.

use foldhash::HashSet;

use super::{CauseId, Decl, Name, Type, TypeError, TypeId, Types};

/// What a compiled program's declarations leave open, and why.
#[cfg_attr(not(feature = "source"), allow(dead_code))]
pub(crate) struct Linkage {
    /// The unknown type in the place of each signature that the linker dropped.
    pub dropped_signature: TypeId,
    /// The function types that have descriptors.
    pub kept_signatures: HashSet<TypeId>,
    /// Why an instance is unknown.
    pub no_instance: CauseId,
    /// Why it is unknown which of two methods a struct promotes.
    pub unknown_depth: CauseId,
}

impl Linkage {
    /// The linker keeps a method's signature if anything in the program has that type. So one that
    /// it dropped is none of those that it kept.
    pub(super) fn tells_apart(&self, a: TypeId, b: TypeId) -> bool {
        let differ = |a, b| a == self.dropped_signature && self.kept_signatures.contains(&b);
        differ(a, b) || differ(b, a)
    }
}

impl Types {
    #[inline]
    pub(super) fn linkage(&self) -> Option<&Linkage> {
        self.base.linkage.as_deref()
    }

    /// The named type that is `generic[args]`, or else an unknown type.
    pub(super) fn linked_instance(
        &self,
        linkage: &Linkage,
        generic: &Decl,
        args: &[TypeId],
    ) -> Result<TypeId, TypeError> {
        // This holds the arguments to the limits before they are spelled out.
        let instance =
            self.intern_checked(Type::Instance { origin: generic.ty, args: args.into() })?;
        let spelling = self.spell(instance);
        let declared = generic.package.and_then(|package| {
            let name = spelling.get(self.package(package).path.len() + 1..)?;
            self.lookup(package, self.declared_symbol(name)?)
        });
        declared.map_or_else(|| self.unknown(linkage.no_instance, &spelling), |decl| Ok(decl.ty))
    }

    /// The names that several embedded fields of the unnamed struct `ty` have, where one may have
    /// it from a depth that the program does not record.
    pub(super) fn contested_names(&self, ty: TypeId) -> Vec<Name> {
        let Type::Struct(fields) = self.get(ty) else { return Vec::new() };
        let mut offers = Vec::new();
        for field in fields.iter().filter(|field| field.embedded) {
            let inner = self.walk_selectors(self.strip_pointer(field.ty).0, None);
            let promotes = inner.holders().nth(1).is_some();
            let namesakes = inner.members().chunk_by(|a, b| a.name == b.name);
            offers.extend(namesakes.map(|members| (members[0].name, promotes)));
        }
        offers.sort_unstable();
        let rivals = offers.chunk_by(|a, b| a.0 == b.0);
        rivals.filter(|it| it.len() > 1 && it.iter().any(|it| it.1)).map(|it| it[0].0).collect()
    }
}
