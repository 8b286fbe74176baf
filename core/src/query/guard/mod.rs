//! What has broken between two snapshots that the compiler will not catch?
//!
//! A pair is judged on each side in that side's own types, so a signature that mentions a renamed
//! type needs no rewriting. What remains is to say which type (`matching`), which assertion (`sites`)
//! and which build (`builds`) of today continues which of the base. Only a type that lacks a method
//! that it had, or an interface that asks for a new one, can lose a pair (`comparison`), so no other
//! is judged (`rules`).

mod builds;
mod comparison;
mod fingerprint;
mod likeness;
mod matching;
mod reach;
mod renames;
mod report;
mod rules;
mod saved;
mod sides;
mod sites;

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashSet;

use self::comparison::Comparison;
use self::report::Report;
use self::sides::Both;
use super::completeness::abridge;
use super::context::QueryContext;
use super::filter::DeclSite;
use super::{Cause, Changes, Listing, QueryError};
use crate::source::{Diagnostic, FaultKind};
use crate::types::{Origin, PackageId};
use crate::workspace::Snapshot;
use crate::workspace::build_kind::Content;
use crate::workspace::in_bodies::Coverage;

impl<'a> QueryContext<'a> {
    /// The losses since `base`, which has the same ids.
    pub(super) fn losses_since(&self, base: &'a Snapshot) -> Result<Listing<Changes>, QueryError> {
        let (snapshots, old) = (Both { old: base, new: self.snapshot }, self.in_snapshot(base));
        let ids = |it: &'a Snapshot| &it.program().declarations().ids;
        if !Arc::ptr_eq(ids(base), ids(self.snapshot)) {
            return Err(QueryError::Invalid("the base is of another workspace".into()));
        }
        let renames = matching::find_renames(snapshots);
        let pairs = builds::pair_up(snapshots, &renames);
        let changed = builds::changed_types(snapshots, &pairs);
        let exported = rules::exported(self.snapshot);
        let compare = |&pair| Comparison::new(Both { old: &old, new: self }, pair, &renames);
        let comparisons = self.within_budget(&pairs).map(compare);
        let comparisons =
            Vec::from_iter(comparisons.map(|it| it.with_types(&changed, &exported.aliases)));

        let lost_names = HashSet::from_iter(comparisons.iter().flat_map(Comparison::lost_names));
        let concern = sites::Concern { renames: &renames, changed: &changed, lost_names };
        let assertions = concern.assertions(snapshots, &pairs);
        let interfaces = exported.interfaces.iter().filter(|&&(build, ty)| {
            changed.contains(&ty) || renames.earlier(ty) != ty || concern.asks_for_lost(build, ty)
        });
        let interfaces = BTreeSet::from_iter(interfaces.map(|&(_, ty)| ty));

        // A pair that breaks two rules is reported under the first.
        let mut report = Report::new();
        for comparison in self.within_budget(&comparisons) {
            assertions.iter().for_each(|it| _ = comparison.judge_assertion(it, &mut report));
        }
        for comparison in self.within_budget(&comparisons) {
            interfaces.iter().for_each(|&it| comparison.judge_exported(it, &mut report));
            comparison.judge_overrides(&mut report);
        }

        let (lost, mut causes) = report.finish();
        causes.extend(self.unread_bodies());
        let mut listing = self.listing(Changes { lost, ..Changes::default() }).with_causes(causes);
        listing.add_causes(self.unread_base(&old));
        self.require_matched_patterns(&mut listing, DeclSite::all(base));
        listing.add_causes((!self.has_own_packages()).then_some(Cause::NothingOwn));
        Ok(listing)
    }

    /// The syntax errors that may hide an assertion of the user's own.
    fn unread_bodies(&self) -> Vec<Cause> {
        let each = self.snapshot.builds().flat_map(|build| {
            let found = self.snapshot.sites(build, Coverage::Added, |it| it.origin == Origin::Own);
            self.in_build(build).body_causes(found.iter().flat_map(|(_, it)| &it.problems))
        });
        each.collect()
    }

    /// The problems that only the base has.
    fn unread_base(&self, old: &Self) -> Vec<Cause> {
        let (ours, missing) = (self.problems_of_source(), missing_dependencies(self.snapshot));
        let mut only_missing = missing_dependencies(old.snapshot);
        // A module of tools is never downloaded, and its messages name the version.
        only_missing.retain(|(importer, it)| {
            let is_same = |(package, ours): &(_, Diagnostic)| {
                ours.message == it.message || importer.is_some() && importer == package
            };
            !missing.iter().any(is_same)
        });
        let remedy = (!only_missing.is_empty()).then_some(Cause::BaseNotDownloaded);
        let mut theirs = old.problems_of_source();
        theirs.extend(only_missing.into_iter().map(|it| it.1));
        let in_base = |it| Cause::InBase(old.diagnostic(it).into());
        let mut causes = abridge(theirs.difference(&ours), in_base);
        causes.extend(remedy);
        causes
    }
}

/// Each with the package that imports it, unless that is in the primary build.
fn missing_dependencies(snapshot: &Snapshot) -> BTreeSet<(Option<PackageId>, Diagnostic)> {
    let builds = snapshot.builds().filter(|it| it.kind().content != Content::Scripts);
    let each = builds.flat_map(|build| {
        let missing = build.program().faults().filter(|it| it.kind == FaultKind::MissingDependency);
        missing.map(move |fault| {
            ((!build.is_primary()).then_some(fault.package.id), build.program().cause(fault.cause))
        })
    });
    each.collect()
}
