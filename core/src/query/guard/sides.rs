//! The two sides of a comparison.

use std::sync::Arc;

use crate::source::SourcePackage;
use crate::types::{Origin, PackageId};
use crate::workspace::Build;

/// Something as the base has it, and as today's source does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Both<T> {
    pub(super) old: T,
    pub(super) new: T,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Side {
    Old,
    New,
}

/// The user's packages that `build` has read.
pub(super) fn own_packages(build: &Build) -> impl Iterator<Item = &Arc<SourcePackage>> {
    build.program().sources().packages().filter(|package| package.origin == Origin::Own)
}

/// Whether the two builds take a package from different modules that share a path.
pub(super) fn are_namesakes(builds: Both<&Build>, package: PackageId) -> bool {
    let both = [builds.old, builds.new];
    let folders = || both.map(|it| it.program().package(package).and_then(|it| it.folder()));
    both.iter().any(|it| it.namesake_of(package).is_some())
        && matches!(folders(), [Some(old), Some(new)] if old != new)
}
