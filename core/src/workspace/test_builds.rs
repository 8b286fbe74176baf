//! Sorts the tests of many packages into a few builds.
//!
//! Go builds each package's tests on their own. Most only add new names, which no other package
//! can see, so they can share one build. Those that add a method to a type of their package change
//! every type that embeds it, and share a build only with tests that never import that package.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::source::{SourceFile, SourcePackage, Sources};
use crate::types::{PackageId, TypeId};

/// The builds that hold the tests of `tested`.
#[derive(Default)]
pub(super) struct TestBuilds {
    /// Every package, with those tests that change no type. `None` if there are no such tests.
    pub shared: Option<Sources>,
    /// Each has only the packages that its tests import.
    pub isolated: Vec<Sources>,
}

/// `plain` and `tested` are one build, without and with test files.
pub(super) fn split(plain: &Sources, tested: Sources) -> TestBuilds {
    let has_tests = |package: &&Arc<SourcePackage>| package.files.iter().any(SourceFile::is_test);
    let external: HashMap<&str, PackageId> = (tested.packages().filter(has_tests))
        .filter_map(|it| Some((it.path.strip_suffix("_test")?, it.id)))
        .collect();
    let mut shared = tested.clone();
    let mut groups: Vec<Group> = Vec::new();
    let mut changing: Vec<_> = tested.packages().filter(|it| changes_types(it)).collect();
    changing.retain(|package| plain.get(package.id).is_some());
    changing.sort_unstable_by_key(|package| &package.path);
    for package in changing {
        let roots: Vec<_> =
            [package.id].into_iter().chain(external.get(&*package.path).copied()).collect();
        roots.iter().for_each(|&id| shared.remove(id));
        plain.get(package.id).into_iter().for_each(|it| shared.insert(it.clone()));
        let new = Group { packages: imported_by(&roots, plain, &tested), roots };
        match groups.iter_mut().find(|group| group.is_apart_from(&new)) {
            Some(group) => group.extend(new),
            None => groups.push(new),
        }
    }
    let isolated = groups.into_iter().map(|group| {
        let mut sources = Sources::default();
        (sources.target, sources.absent) = (tested.target, tested.absent.clone());
        group.packages.into_values().for_each(|package| sources.insert(package));
        sources
    });
    let isolated = isolated.collect();
    let is_needed = shared.packages().any(|it| has_tests(&it) || !it.diagnostics.is_empty());
    TestBuilds { shared: is_needed.then_some(shared), isolated }
}

/// Packages whose tests can be built together.
struct Group {
    roots: Vec<PackageId>,
    packages: HashMap<PackageId, Arc<SourcePackage>>,
}

impl Group {
    fn is_apart_from(&self, other: &Group) -> bool {
        let imports = |a: &Group, b: &Group| b.roots.iter().any(|id| a.packages.contains_key(id));
        !imports(self, other) && !imports(other, self)
    }

    fn extend(&mut self, other: Group) {
        self.roots.extend(other.roots);
        self.packages.extend(other.packages);
    }
}

/// `roots` with their tests, and all that they import without.
fn imported_by(
    roots: &[PackageId],
    plain: &Sources,
    tested: &Sources,
) -> HashMap<PackageId, Arc<SourcePackage>> {
    let (mut pending, mut found) = (roots.to_vec(), HashMap::default());
    while let Some(id) = pending.pop() {
        let package = plain.get(id).filter(|_| !roots.contains(&id)).or(tested.get(id));
        if let Some(package) = package.filter(|_| !found.contains_key(&id)) {
            pending.extend(package.imports.iter().filter_map(|it| it.target.as_ref().ok()));
            found.insert(id, package.clone());
        }
    }
    found
}

/// Whether the test files of `package` may change a type that its other files declare.
fn changes_types(package: &SourcePackage) -> bool {
    let tests = || package.files.iter().filter(|file| file.is_test()).map(|file| &*file.parsed);
    let types =
        || tests().flat_map(|it| it.types.iter().map(|ty| (&it.tree[ty.name.ident], ty.alias)));
    let defined: HashSet<&str> =
        types().filter(|(_, alias)| !alias).map(|(name, _)| name).collect();
    let mut receivers =
        tests().flat_map(|it| it.methods.iter().map(|m| &it.tree[m.receiver.base.ident]));
    receivers.any(|name| !defined.contains(name))
        || types().any(|it| TypeId::predeclared(it.0).is_some())
}
