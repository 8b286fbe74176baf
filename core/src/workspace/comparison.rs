//! Compares a build with the earlier ones of its snapshot, so that only what differs is indexed.

use foldhash::HashSet;

use super::build_kind::Content;
use super::delta::{self, Delta, Holding};
use super::index::Index;
use super::postings::run;
use super::{Build, Snapshot};
use crate::types::{Decl, MethodDecl, PackageId, TypeId};

impl Build {
    /// Whether a named type is part of this build.
    pub(crate) fn has(&self, snapshot: &Snapshot, ty: TypeId) -> bool {
        let is_isolated = matches!(self.kind().content, Content::IsolatedTests(_));
        let is_ours = |decl: &Decl| decl.package.is_none_or(|id| !snapshot.is_foreign(self, id));
        self.named(ty).is_some_and(is_ours)
            && !(is_isolated && self.delta(snapshot).left_out.contains(&ty))
    }

    /// The primary build's is empty.
    pub(crate) fn delta(&self, snapshot: &Snapshot) -> &Delta {
        self.caches.delta.get_or_init(|| Delta::new(snapshot, self))
    }

    /// Every declaration of the primary build, or the changed ones of another.
    pub(super) fn indexed(&self, snapshot: &Snapshot) -> Vec<&Decl> {
        let types = self.types();
        if !self.is_primary() {
            return self.delta(snapshot).changed.keys().filter_map(|&ty| types.decl(ty)).collect();
        }
        let declared = types.packages().flat_map(|(id, _)| types.declared_in(id));
        types.decls().take_while(|decl| decl.package.is_none()).chain(declared).collect()
    }

    /// That of a secondary build has only its changed types.
    pub(crate) fn index(&self, snapshot: &Snapshot) -> &Index {
        self.caches.index.get_or_init(|| Index::new(self.types(), self.indexed(snapshot)))
    }

    pub(super) fn holdings(&self, snapshot: &Snapshot) -> &[Holding] {
        let list = || delta::holdings(self.types(), self.indexed(snapshot).into_iter());
        self.caches.holdings.get_or_init(list)
    }
}

impl Delta {
    fn new(snapshot: &Snapshot, build: &Build) -> Delta {
        let Some(parent) = snapshot.parent(build) else { return Delta::default() };
        let (mut delta, mut modified) = (Delta::default(), Vec::new());
        let (ours, theirs) = (build.program().declarations(), parent.program().declarations());
        for id in build.program().sources().packages().map(|package| package.id) {
            let (Some(new), old) = (ours.of_package(id), theirs.of_package(id)) else { continue };
            let is_same_module = build.agrees_on_module(parent, id);
            if is_same_module && old.is_some_and(|old| std::sync::Arc::ptr_eq(old, new)) {
                continue;
            }
            let is_comparable = old.is_some_and(|old| {
                is_same_module
                    && old.package.incomplete.is_some() == new.package.incomplete.is_some()
            });
            for decl in new.iter() {
                let before = old.and_then(|old| old.lookup(decl.name));
                if !before.is_some_and(|before| is_comparable && means_the_same(before, decl)) {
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
                let Some(package) = build.package_of(holder) else {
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
}

impl Snapshot {
    /// Adds the types that get methods from one of `types`, in any build.
    pub(crate) fn add_embedders(&self, types: &mut HashSet<TypeId>) {
        let mut pending = Vec::from_iter(types.iter().copied());
        while let Some(held) = pending.pop() {
            let holdings = self.builds().flat_map(|it| run(it.holdings(self), held, |it| it.held));
            let embedders = holdings.filter(|it| it.promotes).map(|it| it.holder);
            pending.extend(embedders.filter(|&it| types.insert(it)));
        }
    }
}

/// Whether two versions of a declaration differ at most in where they stand.
pub(crate) fn means_the_same(a: &Decl, b: &Decl) -> bool {
    let meaning = |it: &MethodDecl| (it.method, it.receiver);
    (a.underlying, a.target, &a.params) == (b.underlying, b.target, &b.params)
        && a.methods.iter().map(meaning).eq(b.methods.iter().map(meaning))
}
