//! What the function bodies of each build add to its declarations: types, and asserted interfaces.

use std::cell::LazyCell;
use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

pub(crate) use super::body_caches::{Asserted, AssertedLiterals, BodyTypes, Coverage};
use super::index::{Entry, Index};
use super::{Build, Snapshot};
use crate::source::{FileSites, GoFile};
use crate::types::{Decl, Origin, Type, TypeId, Types};

fn listing_order<'a>(file: &GoFile<'a>) -> (Origin, &'a std::ffi::OsStr) {
    (file.origin, file.path.as_os_str())
}

impl Snapshot {
    /// The files that a secondary build is the first to read, or to read as the user's own.
    pub(crate) fn added_paths(&self, build: &Build) -> &HashSet<Arc<Path>> {
        let all = self.in_bodies.added.get_or_init(|| {
            let (mut packages, mut paths) = (HashSet::default(), HashSet::default());
            let each = self.builds().map(|build| {
                let read = build.program().sources().packages();
                let files = read.filter(|it| packages.insert(it.serial)).flat_map(|package| {
                    package.files.iter().map(|file| (&file.path, package.origin == Origin::Own))
                });
                let new = files.filter(|&(path, is_own)| paths.insert((path.as_os_str(), is_own)));
                new.filter(|_| !build.is_primary()).map(|(path, _)| path.clone()).collect()
            });
            each.collect()
        });
        &all[build.number()]
    }

    /// A program that was loaded without its bodies has none.
    pub(crate) fn files<'a>(&self, build: &'a Build, coverage: Coverage) -> Vec<GoFile<'a>> {
        let Ok(bodies) = build.program().bodies(build.types()) else { return Vec::new() };
        if coverage == Coverage::All || build.is_primary() {
            return bodies.files().collect();
        }
        let (added, sources) = (self.added_paths(build), build.program().sources());
        let read = bodies.files().filter(|file| sources.get(file.package).is_some());
        read.filter(|file| added.contains(file.path)).collect()
    }

    /// The sites of the files that `keep` wants, the user's own first and then by path.
    pub(crate) fn sites<'a>(
        &self,
        build: &'a Build,
        coverage: Coverage,
        keep: impl FnMut(&GoFile<'a>) -> bool,
    ) -> Vec<(GoFile<'a>, Arc<FileSites>)> {
        let files = self.files(build, coverage).into_iter().filter(keep);
        let bodies = build.program().bodies(build.types());
        let mut found = bodies.map(|it| it.sites(files)).unwrap_or_default();
        found.sort_unstable_by_key(|(file, _)| listing_order(file));
        found
    }

    pub(crate) fn body_types(&self, build: &Build, coverage: Coverage) -> &BodyTypes {
        self.in_bodies.of(build, coverage).types.get_or_init(|| {
            let (types, files) = (build.types(), self.files(build, coverage));
            let mut found = build.program().bodies(types).map_or(Vec::new(), |it| it.types(files));
            found.sort_unstable_by_key(|(file, _)| listing_order(file));
            let (mut entries, mut literals) = (Vec::new(), HashMap::default());
            for (file, in_file) in &found {
                let named = in_file.named.iter().filter_map(|&ty| types.decl(ty));
                entries.extend(named.map(|decl| Entry::new(types, decl)));
                for &(ty, position) in &in_file.literals {
                    literals.entry(ty).or_insert_with(|| {
                        entries.push(Entry::literal(types, ty, file.origin));
                        position
                    });
                }
            }
            let nested = nested_literals(types, build.indexed(self)).into_iter();
            let nested = nested.filter(|(ty, _)| !literals.contains_key(ty));
            entries.extend(nested.map(|(ty, origin)| Entry::literal(types, ty, origin)));
            let problems = found.iter().flat_map(|(_, it)| &it.problems).cloned().collect();
            BodyTypes { index: Index::of_entries(types, entries), literals, problems }
        })
    }

    pub(crate) fn asserted(&self, build: &Build, coverage: Coverage) -> &Asserted {
        self.in_bodies.of(build, coverage).asserted.get_or_init(|| {
            group_by_target(build.types(), self.sites(build, coverage, |_| true), |_| true)
        })
    }

    pub(crate) fn asserted_literals(&self, build: &Build, coverage: Coverage) -> &AssertedLiterals {
        self.in_bodies.of(build, coverage).literals.get_or_init(|| {
            let types = build.types();
            let is_literal = |ty| matches!(types.get(ty), Type::Interface(_));
            let aliases = LazyCell::new(|| {
                let declared = types.packages().flat_map(|(id, _)| types.declared_in(id));
                let named = declared.filter(|decl| {
                    decl.target.is_some_and(|it| is_literal(it) && has_methods(types, it))
                });
                named.map(|decl| types.text(decl.name)).collect()
            });
            let sites = self.sites(build, coverage, |file| file.may_ask_for_literal(&aliases));
            let Asserted { by_target, targets } = group_by_target(types, sites, is_literal);
            let entries = targets.into_iter().map(|ty| {
                let first = by_target[&ty][0].position.file.package;
                Entry::literal(types, ty, types.package(first).origin)
            });
            AssertedLiterals { index: Index::of_entries(types, entries.collect()), by_target }
        })
    }
}

fn has_methods(types: &Types, ty: TypeId) -> bool {
    matches!(types.as_interface(ty), Ok(Some(it)) if !it.methods().is_empty())
}

fn group_by_target(
    types: &Types,
    files: Vec<(GoFile<'_>, Arc<FileSites>)>,
    is_wanted: impl Fn(TypeId) -> bool,
) -> Asserted {
    let (mut by_target, mut targets) = (HashMap::<_, Vec<_>>::default(), Vec::new());
    let sites = files.iter().flat_map(|(_, found)| &found.sites);
    for site in sites.filter(|it| is_wanted(it.target) && has_methods(types, it.target)) {
        let sites = by_target.entry(site.target).or_default();
        targets.extend(sites.is_empty().then_some(site.target));
        sites.push(*site);
    }
    Asserted { by_target, targets }
}

/// The struct types that embed, among the parts of `decls`.
fn nested_literals(types: &Types, decls: Vec<&Decl>) -> HashMap<TypeId, Origin> {
    let (mut found, mut seen, mut pending) = (HashMap::default(), HashSet::default(), Vec::new());
    for decl in decls {
        let Some((package, underlying)) = decl.package.zip(decl.underlying) else { continue };
        if types.has_embedding(underlying) {
            types.get(underlying).for_each_part(|part| pending.push(part));
        }
        while let Some(ty) = pending.pop() {
            let shape = types.get(ty);
            if !types.has_embedding(ty) || !seen.insert(ty) {
                continue;
            }
            if matches!(shape, Type::Struct(fields) if fields.iter().any(|it| it.embedded)) {
                found.insert(ty, types.package(package).origin);
            }
            shape.for_each_part(|part| pending.push(part));
        }
    }
    found
}
