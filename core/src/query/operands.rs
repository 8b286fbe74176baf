//! Settles what the names in a question mean, once for all builds.
//!
//! A name that fits a type of the primary build keeps that meaning. Any other must fit one type
//! among the other builds.

use std::borrow::Cow;

use foldhash::HashMap;

use super::QueryError;
use super::full_name::{quoted_name, quoted_path};
use crate::source::{NameError, WrittenName, names_in};
use crate::types::{Decl, Package, PackageId, TypeId};
use crate::workspace::{Build, Snapshot};

/// Each name that fits no type takes a search of every build, and only constants are valid so.
const MAX_UNMATCHED: usize = 16;

/// The declared types that the operands name. It stays empty where there is only one build.
#[derive(Debug, Default)]
pub(super) struct Operands<'a> {
    /// The method of the only operand, if the question is about one.
    pub(super) method: Option<String>,
    /// The number of the first build that may answer.
    pub(super) earliest: usize,
    meanings: HashMap<WrittenName, NamedDecl<'a>>,
    /// In the order of the operands.
    pub(super) types: Vec<TypeId>,
    /// The full names of those that functions declare, whose ids differ from build to build.
    locals: Vec<(String, PackageId)>,
    /// The module that each package is taken from, where several have its path.
    pub(super) namesakes: Vec<(PackageId, &'a str)>,
}

#[derive(Clone, Copy, Debug)]
struct NamedDecl<'a> {
    package: &'a Package,
    decl: &'a Decl,
}

impl NamedDecl<'_> {
    fn full_name(&self, name: &WrittenName) -> String {
        format!("{}.{}", self.package.path, name.identifier)
    }

    fn denoted(&self) -> TypeId {
        self.decl.target.filter(|_| self.decl.params.is_empty()).unwrap_or(self.decl.ty)
    }
}

impl<'a> Operands<'a> {
    pub(super) fn new(
        snapshot: &'a Snapshot,
        expressions: &[impl AsRef<str>],
    ) -> Result<Operands<'a>, QueryError> {
        let (mut operands, mut unmatched) = (Operands::default(), 0);
        let expressions = expressions.iter().filter(|_| snapshot.builds().nth(1).is_some());
        for (name, _) in expressions.flat_map(|text| names_in(text.as_ref())) {
            if unmatched == MAX_UNMATCHED || operands.meanings.contains_key(&name) {
                continue;
            }
            if name.identifier.contains('@') {
                let full = local_meaning(snapshot, &name);
                unmatched += usize::from(full.is_none());
                operands.locals.extend(full);
                continue;
            }
            match meaning(snapshot, &name)? {
                Some(fit) => {
                    operands.types.push(fit.decl.ty);
                    operands.meanings.insert(name, fit);
                }
                None => unmatched += 1,
            }
        }
        Ok(operands)
    }

    pub(super) fn are_in(&self, snapshot: &Snapshot, build: &Build) -> bool {
        self.types.iter().all(|&ty| build.has(snapshot, ty))
            && self.locals.iter().all(|it| build.program().resolve(build.types(), &it.0).is_ok())
            && self.mean_the_same_in(build)
    }

    /// Whether `build` takes their packages from the modules that were meant, if it has them.
    pub(super) fn mean_the_same_in(&self, build: &Build) -> bool {
        self.namesakes.iter().all(|&(id, name)| build.namesake_of(id).is_none_or(|it| it == name))
    }

    /// An expression for each declared type, with its package.
    pub(super) fn named(&self) -> Vec<(String, PackageId)> {
        let declared = self.meanings.iter().filter_map(|(name, fit)| {
            Some((quoted_name(&fit.package.path, &name.identifier), fit.decl.package?))
        });
        let mut all = Vec::from_iter(declared.chain(self.locals.iter().cloned()));
        all.sort_unstable();
        all
    }

    /// The first build that has them all.
    pub(super) fn first_build<'s>(&self, snapshot: &'s Snapshot) -> Result<&'s Build, QueryError> {
        let mut builds = snapshot.builds().skip(self.earliest);
        builds.find(|build| self.are_in(snapshot, build)).ok_or_else(|| {
            let mut names = Vec::from_iter(self.meanings.iter().map(|it| it.1.full_name(it.0)));
            names.extend(self.locals.iter().map(|it| it.0.clone()));
            names.sort_unstable();
            names.dedup();
            QueryError::NoCommonBuild(names)
        })
    }

    /// With patterns, the tests that were asked for are part of their package. This is the build in
    /// which they change a type that is named.
    pub(super) fn tested_build<'s>(&self, snapshot: &'s Snapshot) -> Option<&'s Build> {
        let mut tests =
            snapshot.builds().skip(self.earliest.max(1)).filter(|_| snapshot.is_by_patterns());
        tests.find(|build| {
            let source = |ty| build.delta(snapshot).changed.get(&ty).copied();
            let is_tested = |ty| source(ty).is_some_and(|it| Some(it) == build.package_of(ty));
            self.types.iter().any(|&ty| is_tested(ty)) && self.are_in(snapshot, build)
        })
    }

    /// `expression` with an import path for each name, so that it means the same in any build.
    pub(super) fn in_full<'t>(&self, expression: &'t str) -> Cow<'t, str> {
        with_paths(expression, |name| Some(self.meanings.get(name)?.package.path.as_str()))
    }
}

/// `expression` with the import path that `path_of` gives in place of each name's qualifier.
pub(super) fn with_paths<'t, 'p>(
    expression: &'t str,
    path_of: impl Fn(&WrittenName) -> Option<&'p str>,
) -> Cow<'t, str> {
    let (mut full, mut copied) = (String::new(), 0);
    for (name, range) in names_in(expression) {
        if let (Some(path), Some(range)) = (path_of(&name), range)
            && let Some(before) = expression.get(copied..range.start)
        {
            let dot = if range.is_empty() { "." } else { "" };
            full.extend([before, &quoted_path(path), dot]);
            copied = range.end;
        }
    }
    if full.is_empty() { expression.into() } else { (full + &expression[copied..]).into() }
}

/// The full name and the package of a local type, by the first build that has one so called.
fn local_meaning(snapshot: &Snapshot, name: &WrittenName) -> Option<(String, PackageId)> {
    let qualifier = name.qualifier.as_deref()?;
    let qualifier = if name.quoted { quoted_path(qualifier) } else { qualifier.to_owned() };
    let written = format!("{qualifier}.{}", name.identifier);
    snapshot.builds().find_map(|build| {
        let types = build.types();
        let package = types.decl(build.program().resolve(types, &written).ok()?)?.package?;
        Some((quoted_name(&types.package(package).path, &name.identifier), package))
    })
}

/// `None` leaves the name to the resolver, which says what is wrong with it.
fn meaning<'a>(
    snapshot: &'a Snapshot,
    name: &WrittenName,
) -> Result<Option<NamedDecl<'a>>, QueryError> {
    let agree = |fits: &[NamedDecl<'_>]| fits.iter().all(|fit| fit.denoted() == fits[0].denoted());
    let primary = fits(snapshot.builds().take(1), name);
    if !primary.is_empty() {
        return Ok(agree(&primary).then_some(primary[0]));
    }
    let others = fits(snapshot.builds().skip(1), name);
    if agree(&others) {
        return Ok(others.first().copied());
    }
    let qualifier = name.qualifier.as_ref().map_or(String::new(), |it| format!("{it}."));
    Err(QueryError::Ambiguous(NameError::Ambiguous {
        name: qualifier + &name.identifier,
        candidates: others.iter().map(|fit| fit.full_name(name)).collect(),
    }))
}

/// One declaration of each package that was read for `builds` and fits. An import path wins.
fn fits<'a>(builds: impl Iterator<Item = &'a Build>, name: &WrittenName) -> Vec<NamedDecl<'a>> {
    let (mut short, qualifier) = (Vec::new(), name.qualifier.as_deref());
    for build in builds {
        let types = build.types();
        let Some(symbol) = types.declared_symbol(&name.identifier) else { continue };
        let fit =
            |id| Some(NamedDecl { decl: types.lookup(id, symbol)?, package: types.package(id) });
        if let Some(exact) = qualifier.and_then(|path| fit(types.find_package(path)?)) {
            return vec![exact];
        }
        let read = build.program().sources().packages().filter(|_| !name.quoted);
        let namesakes = read.filter(|package| qualifier.is_none_or(|it| it == package.name));
        short.extend(namesakes.filter_map(|package| fit(package.id)));
    }
    short.sort_by_key(|fit| (fit.decl.ty, fit.package.origin));
    short.dedup_by_key(|fit| fit.decl.ty);
    short.sort_by_key(|fit| (fit.package.origin, &fit.package.path));
    short
}
