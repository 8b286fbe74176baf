//! How much source an answer depends on.

use super::Snapshot;
use crate::source::{
    NameError, has_bare_names, names_a_place, packages_named, split_method, split_position,
};

/// What an answer depends on, so that a process that gives only that answer can load less.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Needs<'a> {
    /// The type expressions among the operands.
    pub expressions: Vec<&'a str>,
    /// Import paths, or `std`, to load besides theirs.
    pub packages: Vec<String>,
    /// Whether it searches all types.
    pub searches: bool,
    /// Whether it looks into function bodies, apart from what the expressions name.
    pub bodies: bool,
}

impl Needs<'_> {
    pub(super) fn are_declarations_enough(&self) -> bool {
        let is_in_body = |text: &&str| text.contains('@') || split_position(text.trim()).is_some();
        !self.bodies && !self.expressions.iter().any(is_in_body)
    }

    /// The packages to load even if no pattern or import leads to them.
    pub(super) fn import_paths(&self) -> Vec<String> {
        let receivers = self.expressions.iter().filter_map(|text| Some(split_method(text)?.0));
        let types = self.expressions.iter().copied().chain(receivers.filter(|_| self.searches));
        // As a qualifier, `std` can only be the name of a package.
        let named = types.flat_map(packages_named).filter(|path| path != "std");
        let mut paths: Vec<String> = named.chain(self.packages.iter().cloned()).collect();
        paths.sort_unstable();
        paths.dedup();
        paths
    }

    /// A short name is only known to be unique among all packages, and a body may use any import.
    pub(super) fn may_be_met_by_named_packages(&self) -> bool {
        !self.searches
            && self.are_declarations_enough()
            && !self.expressions.iter().any(|text| has_bare_names(text) || names_a_place(text))
    }

    /// What looked like a full name may be a short one: `errors.Mine` is none of the standard
    /// package's, but may be of another of that name. Of several, one that is not loaded may be
    /// the user's own.
    pub(super) fn are_met_by(&self, snapshot: &Snapshot) -> bool {
        let is_unknown = |text: &str| {
            let mut resolved = snapshot.builds().map(|it| it.program().resolve(it.types(), text));
            resolved.all(|it| {
                matches!(it, Err(NameError::Unknown { .. } | NameError::Ambiguous { .. }))
            })
        };
        !self.expressions.iter().any(|text| is_unknown(text))
    }
}
