//! The types that a secondary build has otherwise than its parent.
//!
//! Invariant: a pair of types of which neither is changed has the same verdict in both builds.

use foldhash::{HashMap, HashSet};

use super::build_kind::Content;
use super::postings::run;
use super::{Build, Snapshot};
use crate::types::{Decl, MethodDecl, PackageId, Type, TypeId, Types};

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
    held: TypeId,
    holder: TypeId,
    /// Whether the holder gets its methods too.
    promotes: bool,
}

impl Delta {
    pub(super) fn new(snapshot: &Snapshot, build: &Build) -> Delta {
        let Some(parent) = snapshot.parent(build) else { return Delta::default() };
        let (mut delta, mut modified) = (Delta::default(), Vec::new());
        let (ours, theirs) = (build.program().declarations(), parent.program().declarations());
        for id in build.program().sources().packages().map(|package| package.id) {
            let (Some(new), old) = (ours.of_package(id), theirs.of_package(id)) else { continue };
            if old.is_some_and(|old| std::sync::Arc::ptr_eq(old, new)) {
                continue;
            }
            let is_as_whole = old.is_some_and(|old| {
                old.package.incomplete.is_some() == new.package.incomplete.is_some()
            });
            for decl in new.iter() {
                let before = old.and_then(|old| old.lookup(decl.name));
                if !before.is_some_and(|before| is_as_whole && means_the_same(before, decl)) {
                    delta.changed.insert(decl.ty, id);
                    modified.extend(before.map(|_| (decl.ty, id, true)));
                }
            }
        }
        if !modified.is_empty() {
            delta.add_holders(snapshot, build, modified);
        }
        delta
    }

    /// A declaration that is the same in both builds holds what it held in some earlier build.
    fn add_holders(
        &mut self,
        snapshot: &Snapshot,
        build: &Build,
        mut pending: Vec<(TypeId, PackageId, bool)>,
    ) {
        let earlier = Vec::from_iter(snapshot.related(build).map(|it| it.holdings(snapshot)));
        let is_isolated = matches!(build.kind().content, Content::IsolatedTests(_));
        let mut seen = HashSet::default();
        while let Some((held, source, promoted)) = pending.pop() {
            for holding in earlier.iter().flat_map(|all| run(all, held, |it| it.held)) {
                let (holder, promoted) = (holding.holder, promoted && holding.promotes);
                let Some(package) = build.named(holder).and_then(|decl| decl.package) else {
                    continue;
                };
                if !seen.insert((holder, promoted)) {
                    continue;
                }
                pending.push((holder, source, promoted));
                if build.program().sources().get(package).is_some() {
                    self.changed.entry(holder).or_insert(source);
                } else if is_isolated && promoted {
                    self.left_out.insert(holder);
                }
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.changed.capacity() * (size_of::<(TypeId, PackageId)>() + 1)
            + self.left_out.capacity() * (size_of::<TypeId>() + 1)
    }
}

fn means_the_same(a: &Decl, b: &Decl) -> bool {
    let meaning = |it: &MethodDecl| (it.method, it.receiver);
    (a.underlying, a.target, &a.params) == (b.underlying, b.target, &b.params)
        && a.methods.iter().map(meaning).eq(b.methods.iter().map(meaning))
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
