//! Which build of today continues which of the base, and which types differ between them?

use std::sync::Arc;

use foldhash::HashSet;

use super::renames::Renames;
use super::sides::{Both, Side, are_namesakes, own_packages};
use crate::source::SourceFile;
use crate::types::{PackageId, TypeId};
use crate::workspace::build_kind::Content;
use crate::workspace::{Build, Snapshot, means_the_same};

pub(super) type BuildPair<'a> = Both<&'a Build>;

/// Whether the two have the same platform, tags and sort of files. Modules move, and the groups of
/// tests are numbered anew.
pub(super) fn are_alike(Both { old, new }: BuildPair<'_>) -> bool {
    let sort = |content| match content {
        Content::IsolatedTests(_) => Content::SharedTests,
        other => other,
    };
    let (a, b) = (old.kind(), new.kind());
    (&a.platform, &a.tags, sort(a.content)) == (&b.platform, &b.tags, sort(b.content))
}

/// The own packages that a build is there for.
fn subjects(build: &Build, side: Side, renames: &Renames) -> HashSet<PackageId> {
    let of_tests = matches!(build.kind().content, Content::SharedTests | Content::IsolatedTests(_));
    let packages =
        own_packages(build).filter(|it| !of_tests || it.files.iter().any(SourceFile::is_test));
    packages.map(|it| renames.package(side, it.id)).collect()
}

/// The pairs to compare, parents before their builds.
pub(super) fn pair_up<'a>(snapshots: Both<&'a Snapshot>, renames: &Renames) -> Vec<BuildPair<'a>> {
    let todays = snapshots.new.builds().map(|it| (it, subjects(it, Side::New, renames)));
    let (todays, mut pairs) = (Vec::from_iter(todays), Vec::<BuildPair<'a>>::new());
    let mut gone = Vec::new();
    for old in snapshots.old.builds() {
        let packages = subjects(old, Side::Old, renames);
        let alike = todays.iter().filter(|&&(new, ref theirs)| {
            let (pair, mut shared) = (Both { old, new }, packages.intersection(theirs));
            are_alike(pair)
                && (old.is_primary() && new.is_primary()
                    || shared.any(|&it| !are_namesakes(pair, it)))
        });
        let mut found = Vec::from_iter(alike.map(|it| it.0));
        // With its last file of its own deleted, a platform has what its parent has.
        if found.is_empty() && old.kind().content == Content::Packages {
            gone.push(old);
            let parent = snapshots.old.parent(old).map(Build::number);
            found
                .extend(pairs.iter().filter(|it| Some(it.old.number()) == parent).map(|it| it.new));
        }
        pairs.extend(found.into_iter().map(|new| Both { old, new }));
    }
    let paired = HashSet::from_iter(pairs.iter().map(|it| it.new.number()));
    for new in snapshots.new.builds().filter(|it| !paired.contains(&it.number())) {
        let kind = new.kind();
        if kind.content != Content::Packages || kind.is_first() {
            continue;
        }
        // The base was loaded for this platform and these tags too, and had what its parent has.
        let parent = snapshots.new.parent(new).map(Build::number);
        let parents =
            pairs.iter().filter(|it| Some(it.new.number()) == parent && it.old.kind().is_first());
        // One tag may have taken the place of another.
        let retagged = gone.iter().copied().filter(|old| {
            let was = old.kind();
            was.platform == kind.platform && !was.tags.is_empty() && !kind.tags.is_empty()
        });
        let earlier = Vec::from_iter(parents.map(|it| it.old).chain(retagged));
        pairs.extend(earlier.into_iter().map(|old| Both { old, new }));
    }
    pairs
}

/// The declarations that both sides of some pair have, and that differ or embed one that does.
pub(super) fn changed_types(
    snapshots: Both<&Snapshot>,
    pairs: &[BuildPair<'_>],
) -> HashSet<TypeId> {
    let (mut changed, mut seen) = (HashSet::default(), HashSet::default());
    for pair in pairs {
        let [old, new] = [pair.old, pair.new].map(|build| build.program().declarations());
        for (id, _) in pair.new.types().packages() {
            let Some((old, new)) = old.of_package(id).zip(new.of_package(id)) else { continue };
            if Arc::ptr_eq(old, new) || !seen.insert([old, new].map(Arc::as_ptr)) {
                continue;
            }
            let differing = new
                .iter()
                .filter(|it| old.lookup(it.name).is_some_and(|old| !means_the_same(old, it)));
            changed.extend(differing.map(|decl| decl.ty));
        }
    }
    snapshots.new.add_embedders(&mut changed);
    changed
}
