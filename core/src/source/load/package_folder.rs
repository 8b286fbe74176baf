//! Makes packages of the files that a build chose in one folder.

use std::sync::{Arc, OnceLock, Weak};

use foldhash::{HashMap, HashSet};

use super::files::Chosen;
use super::finder::Finder;
use super::location::Location;
use super::mentions::needed_imports;
use crate::source::Diagnostic;
use crate::source::input::{SourceFile, SourcePackage, is_test_file};
use crate::types::{IdSpace, Origin, PackageId};

/// The packages of a folder, for one choice of its files.
#[derive(Debug)]
pub(super) struct Variant {
    pub chosen: Chosen,
    pub package: Option<Arc<SourcePackage>>,
    /// The package `x_test` beside `x`.
    pub external_tests: Option<Arc<SourcePackage>>,
    /// Where the imports of the two lead.
    imported: Vec<(PackageId, Origin)>,
    mentioned: OnceLock<Vec<PackageId>>,
    /// Whether the load under way has asked for it.
    pub used: bool,
}

impl Variant {
    /// Also gives the location of each package that it imports.
    pub fn new(
        chosen: Chosen,
        from: &Location,
        finder: &Finder,
        ids: &IdSpace,
    ) -> (Variant, Vec<(PackageId, Location)>) {
        let mut locations = Vec::new();
        let mut make = |path: String, files: Vec<SourceFile>, problems: Vec<Diagnostic>| {
            let find = |written: &str| match finder.import(written, Some(from)) {
                Ok(location) => {
                    let id = ids.package(&location.path);
                    locations.push((id, location));
                    Ok(id)
                }
                Err(why) => Err(format!("cannot import {written:?}: {why}").into()),
            };
            (files.len() + problems.len() > 0).then(|| {
                let problems = problems.into_iter().map(|it| it.in_package(&path)).collect();
                let identity = (ids.package(&path), path, from.origin);
                Arc::new(SourcePackage::new(identity, files, problems, find))
            })
        };
        let (files, external) = split_off_external_tests(&chosen.files);
        let doubtful = if external.is_empty() { Vec::new() } else { unreadable_tests(&chosen) };
        let package = make(from.path.clone(), files, chosen.problems.clone());
        let external_tests = make(format!("{}_test", from.path), external, doubtful);
        let mut imported: Vec<_> = locations.iter().map(|(id, at)| (*id, at.origin)).collect();
        imported.sort_unstable();
        let mentioned = OnceLock::new();
        (Variant { chosen, package, external_tests, imported, mentioned, used: true }, locations)
    }

    pub fn packages(&self) -> impl Iterator<Item = &Arc<SourcePackage>> {
        self.package.iter().chain(&self.external_tests)
    }

    pub fn imported(&self) -> impl Iterator<Item = PackageId> {
        self.imported.iter().map(|import| import.0)
    }

    /// The imports that declarations mention, and all of the user's own code, which may form a cycle.
    pub fn mentioned(&self) -> &[PackageId] {
        let origin =
            |id| Some(self.imported[self.imported.binary_search_by_key(&id, |it| it.0).ok()?].1);
        self.mentioned.get_or_init(|| {
            let own = self.imported.iter().filter(|it| it.1 == Origin::Own);
            let mut needed: HashSet<_> = own.map(|it| it.0).collect();
            for package in self.packages() {
                let target =
                    |path: &str| package.imports[package.import_index(path)?].target.clone().ok();
                let is_standard =
                    |it: &str| it == "C" || target(it).and_then(origin) == Some(Origin::Standard);
                let paths =
                    package.files.iter().flat_map(|it| needed_imports(&it.parsed, is_standard));
                needed.extend(paths.filter_map(target));
            }
            needed.into_iter().collect()
        })
    }
}

fn split_off_external_tests(files: &[SourceFile]) -> (Vec<SourceFile>, Vec<SourceFile>) {
    let name = files.iter().filter(|it| !it.is_test()).find_map(|it| it.parsed.package_name());
    files.iter().cloned().partition(|file| {
        let clause = file.parsed.package_name().filter(|_| file.is_test());
        !clause.is_some_and(|clause| clause.ends_with("_test") && name != Some(clause))
    })
}

/// A test file whose package clause is unknown may belong to either package.
fn unreadable_tests(chosen: &Chosen) -> Vec<Diagnostic> {
    let nameless = chosen.files.iter().filter(|file| file.parsed.package.is_none());
    let failed = chosen.problems.iter().filter_map(|problem| problem.path.as_deref());
    let unreadable = nameless.map(|file| &*file.path).chain(failed).filter(|it| is_test_file(it));
    let problem = Diagnostic::problem("this damaged file may belong to the external tests");
    unreadable.map(|path| problem.clone().in_file(path)).collect()
}

/// Makes equal packages one, so that each is linked once, whichever module or load found it.
#[derive(Debug, Default)]
pub(super) struct PackagePool(HashMap<PackageId, Vec<Weak<SourcePackage>>>);

impl PackagePool {
    pub fn share(&mut self, package: &mut Arc<SourcePackage>) {
        let known = self.0.entry(package.id).or_default();
        known.retain(|it| it.strong_count() > 0);
        match known.iter().filter_map(Weak::upgrade).find(|it| it.is_same_as(package)) {
            Some(same) => *package = same,
            None => known.push(Arc::downgrade(package)),
        }
    }
}
