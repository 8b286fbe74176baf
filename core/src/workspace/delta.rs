//! The types that a secondary build has otherwise than its parent.
//!
//! Invariant: a pair of types of which neither is changed has the same verdict in both builds.

use foldhash::{HashMap, HashSet};

use crate::types::{Decl, PackageId, Type, TypeId, Types};

/// How a build differs from its parent.
#[derive(Debug, Default)]
pub(crate) struct Delta {
    /// The named types and aliases that are new, differ, or hold one that does. Each has the package
    /// in which the difference is declared.
    pub(crate) changed: HashMap<TypeId, PackageId>,
    /// Types that tests would give more methods, in packages that those tests do not import.
    pub(super) left_out: HashSet<TypeId>,
}

/// That `holder` has `held` by value, as a type argument, or in a constraint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Holding {
    pub(super) held: TypeId,
    pub(super) holder: TypeId,
    /// Whether the holder gets its methods too.
    pub(super) promotes: bool,
}

impl Delta {
    pub(super) fn bytes(&self) -> usize {
        self.changed.capacity() * (size_of::<(TypeId, PackageId)>() + 1)
            + self.left_out.capacity() * (size_of::<TypeId>() + 1)
    }
}

/// What each of `decls` holds, sorted.
pub(super) fn holdings<'a>(types: &Types, decls: impl Iterator<Item = &'a Decl>) -> Box<[Holding]> {
    let (mut found, mut pending, mut seen) = (Vec::new(), Vec::new(), HashSet::default());
    for decl in decls {
        let target = decl.target.map(|target| types.strip_pointer(target).0);
        pending.extend(target.or(decl.underlying).map(|ty| (ty, true)));
        pending.extend(decl.params.iter().map(|param| (param.constraint, false)));
        seen.clear();
        while let Some((ty, promotes)) = pending.pop() {
            match types.get(ty) {
                Type::Named(_) => found.push(Holding { held: ty, holder: decl.ty, promotes }),
                Type::Array { elem, .. } => pending.push((*elem, false)),
                Type::Struct(fields) if seen.insert((ty, promotes)) => {
                    pending.extend(fields.iter().map(|field| match field.embedded {
                        true => (types.strip_pointer(field.ty).0, promotes),
                        false => (field.ty, false),
                    }));
                }
                Type::Instance { origin, args } if seen.insert((ty, promotes)) => {
                    pending.push((*origin, promotes));
                    pending.extend(args.iter().map(|&arg| (arg, false)));
                }
                _ => {}
            }
        }
    }
    found.sort_unstable();
    found.dedup();
    found.into()
}
