//! Which types can pass an assertion, given its operand?
//!
//! A dynamic type passes `x.(I)` if it has the methods of `I` and of the static type of `x`. Every
//! build is searched, with its generic, local and literal types. So that the builds need not have
//! the assertion's file, what it asks is translated into the types of each.

use std::cell::Cell;

use foldhash::HashSet;

use super::context::QueryContext;
use crate::types::{Doubt, Instantiation, Method, OpenType, Origin, Translator, TypeId, Types};
use crate::workspace::Build;
use crate::workspace::in_bodies::Coverage;
use crate::workspace::index::{Entry, Index, Role, in_order};

/// A type that has, or may have, all the methods that were asked for.
pub(super) struct Passer<'a> {
    /// The build whose ids the other fields use.
    pub(super) build: &'a Build,
    pub(super) entry: &'a Entry,
    /// The instance that passes, or why it cannot be known whether one does.
    pub(super) found: Result<Instantiation, Doubt>,
}

/// The methods of those of `interfaces` that are readable, each name once. The first to have a name
/// gives its signature.
pub(super) fn methods_of(types: &Types, interfaces: &[TypeId]) -> Vec<Method> {
    let shapes = interfaces.iter().filter_map(|&ty| types.as_interface(ty).ok().flatten());
    let mut methods = Vec::from_iter(shapes.flat_map(|it| it.methods()).copied());
    methods.sort_by_key(|method| method.name);
    methods.dedup_by_key(|method| method.name);
    methods
}

/// A method of `a` that `b` has with another signature, whatever their type arguments.
pub(super) fn conflict(types: &Types, a: TypeId, b: TypeId) -> Option<[Method; 2]> {
    types.as_interface(a).ok()??.methods().iter().find_map(|&ours| {
        let theirs = types.method_set(b).get(ours.name)?.method;
        let is_generic = types.has_params(ours.signature) || types.has_params(theirs.signature);
        let differs = types.identical(ours.signature, theirs.signature) == Ok(false);
        (differs && !is_generic).then_some([ours, theirs])
    })
}

/// One interface of `to` with the methods of all the `interfaces` of `from`. Type parameters are left
/// free. `None` if a signature names a type that `to` lacks.
pub(super) fn combined(from: &Types, interfaces: &[TypeId], to: &Types) -> Option<OpenType> {
    let literal = from.interface(methods_of(from, interfaces)).ok()?;
    Some(with_free_params(to, Translator::new(from, to).translate(literal)?))
}

pub(super) fn with_free_params(types: &Types, ty: TypeId) -> OpenType {
    let mut params = types.params_in(ty);
    params.sort_unstable();
    params.dedup();
    OpenType { ty, params }
}

impl<'a> QueryContext<'a> {
    /// `sides` as this build has them, and as each later one does that declares one otherwise.
    pub(super) fn versions<const N: usize>(
        &self,
        sides: [TypeId; N],
    ) -> Vec<(&'a Types, [TypeId; N])> {
        let (snapshot, types) = (self.snapshot, self.types);
        let decls = sides.map(|ty| types.decl(types.strip_pointer(ty).0));
        let named = || decls.iter().flatten().filter(|it| it.local_name.is_none());
        let later = snapshot.builds().skip(self.build.number() + 1).filter_map(|build| {
            named().find(|it| build.delta(snapshot).changed.contains_key(&it.ty))?;
            let is_same = |id| build.agrees_on_module(self.build, id);
            named().filter_map(|it| it.package).all(is_same).then_some(())?;
            let mut translator = Translator::new(types, build.types());
            let theirs: Option<Vec<_>> = sides.iter().map(|&it| translator.translate(it)).collect();
            Some((build.types(), theirs?.try_into().ok()?))
        });
        [(types, sides)].into_iter().chain(later).collect()
    }

    /// The types of any build that have the methods of all `interfaces`, such as a site's target and
    /// its operand. They are found as they are asked for, and one may come more than once.
    pub(super) fn passers<const N: usize>(
        &self,
        interfaces: [TypeId; N],
    ) -> impl Iterator<Item = Passer<'a>> {
        let versions = self.versions(interfaces);
        let searches = self.snapshot.builds().flat_map(move |build| {
            let in_build = |it: &(&Types, [TypeId; N])| combined(it.0, &it.1, build.types());
            let mut wanted = Vec::from_iter(versions.iter().filter_map(in_build));
            wanted.sort_by_key(|it| it.ty);
            wanted.dedup();
            wanted.into_iter().map(move |wanted| (build, wanted))
        });
        self.within_budget(searches)
            .flat_map(|(build, wanted)| self.in_build(build).passing(wanted))
    }

    /// The indexes of the types that this build adds to the earlier ones, or changes.
    pub(super) fn added_indexes(&self) -> impl Iterator<Item = &'a Index> + use<'a> {
        let (snapshot, build) = (self.snapshot, self.build);
        let in_bodies = move || &snapshot.body_types(build, Coverage::Added).index;
        [self.index()].into_iter().chain(std::iter::once_with(in_bodies))
    }

    fn passing(self, wanted: OpenType) -> impl Iterator<Item = Passer<'a>> {
        let methods = methods_of(self.types, &[wanted.ty]);
        let entries = self.added_indexes().flat_map(move |index| {
            // What is unreadable in others' code is the concern of `audit`.
            let doubtful = index.doubtful.iter().copied();
            let doubtful = doubtful.filter(|&rank| index.entry(rank).origin == Origin::Own);
            let ranks = match methods.is_empty() {
                true => index.ranks(),
                false => in_order(index.namesakes(&methods).chain(doubtful)),
            };
            ranks.into_iter().map(move |rank| index.entry(rank))
        });
        entries.filter(|entry| entry.role == Role::Concrete).filter_map(move |entry| {
            let doubt = Cell::new(None);
            let note = |truth: Result<bool, Doubt>| {
                doubt.set(doubt.get().or(truth.err()));
                truth == Ok(true)
            };
            let found = match self.types.infer_implementation(&self.open(entry.ty), &wanted, note) {
                Some(found) => Ok(found),
                None => Err(doubt.get().filter(|&doubt| self.matters(doubt))?),
            };
            Some(Passer { build: self.build, entry, found })
        })
    }

    /// Whether only a type of the user's own can have the methods of `interfaces`, since they name
    /// something of theirs.
    pub(super) fn needs_own_code(&self, interfaces: &[TypeId]) -> bool {
        let (types, methods) = (self.types, methods_of(self.types, interfaces));
        let is_own = |package| types.package(package).origin == Origin::Own;
        let mut pending = Vec::from_iter(methods.iter().map(|method| method.signature));
        let mut seen = HashSet::default();
        while let Some(ty) = pending.pop() {
            if types.decl(ty).and_then(|decl| decl.package).is_some_and(is_own) {
                return true;
            }
            types.get(ty).for_each_part(|part| pending.extend(seen.insert(part).then_some(part)));
        }
        methods.iter().filter_map(|method| method.name.package()).any(is_own)
    }
}
