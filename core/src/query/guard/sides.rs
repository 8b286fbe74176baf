//! The two sides of a comparison.

use std::sync::Arc;

use crate::source::SourcePackage;
use crate::types::{Decl, Origin, TypeId};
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

/// The declaration of a type or an alias at the top of a file. Its id may come from either side,
/// where that of a local type means nothing outside its build.
pub(super) fn declared(build: &Build, ty: TypeId) -> Option<&Decl> {
    build.named(ty).filter(|decl| decl.local_name.is_none())
}

/// The user's packages that `build` has read.
pub(super) fn own_packages(build: &Build) -> impl Iterator<Item = &Arc<SourcePackage>> {
    build.program().sources().packages().filter(|package| package.origin == Origin::Own)
}
