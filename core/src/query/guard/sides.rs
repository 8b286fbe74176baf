//! The two sides of a comparison.

use std::sync::Arc;

use crate::source::SourcePackage;
use crate::types::Origin;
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
