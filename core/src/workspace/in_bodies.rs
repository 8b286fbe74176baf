//! What the function bodies of each build add to its declarations: types, and asserted interfaces.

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
            let (mut by_target, mut targets) = (HashMap::<_, Vec<_>>::default(), Vec::new());
            let has_methods = |ty| {
                matches!(build.types().as_interface(ty), Ok(Some(it)) if !it.methods().is_empty())
            };
            for (_, found) in self.sites(build, coverage, |_| true) {
                for site in found.sites.iter().filter(|site| has_methods(site.target)) {
                    let sites = by_target.entry(site.target).or_default();
                    targets.extend(sites.is_empty().then_some(site.target));
                    sites.push(*site);
                }
            }
            Asserted { by_target, targets }
        })
    }

    pub(crate) fn asserted_literals(&self, build: &Build, coverage: Coverage) -> &AssertedLiterals {
        self.in_bodies.of(build, coverage).literals.get_or_init(|| {
            let (types, files) = (build.types(), self.files(build, coverage));
            let bodies = build.program().bodies(types).ok().filter(|_| !files.is_empty());
            let mut found = bodies.map_or(Vec::new(), |it| it.literal_sites(files));
            found.sort_unstable_by_key(|(file, _)| listing_order(file));
            let (mut entries, mut positions) = (Vec::new(), HashMap::<_, Vec<_>>::default());
            for (file, sites) in found {
                for (ty, position) in sites {
                    let known = positions.entry(ty).or_default();
                    entries
                        .extend(known.is_empty().then(|| Entry::literal(types, ty, file.origin)));
                    known.push(position);
                }
            }
            AssertedLiterals { index: Index::of_entries(types, entries), positions }
        })
    }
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
