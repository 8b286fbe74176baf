//! Decides whether a listing may lack rows, and why.
//!
//! Any problem of the primary build counts. Of the others, only damaged files of the user's own do,
//! and the doubts that a question meets, unless they mean that the code is not meant for that build.

use std::collections::{BTreeMap, BTreeSet};

use super::context::QueryContext;
use super::filter::DeclSite;
use super::{Cause, Listing, Note};
use crate::source::{Diagnostic, FaultKind, SourceFault};
use crate::types::{Doubt, Origin, Truth, TypeId};
use crate::workspace::build_kind::Content;
use crate::workspace::index::{Index, Rank};

/// An answer names at most this many problems of one kind.
const MAX_CAUSES: usize = 100;

/// The first few of `problems` as causes, and how many more there are.
pub(super) fn abridge<T>(
    mut problems: impl Iterator<Item = T>,
    cause: impl Fn(T) -> Cause,
) -> Vec<Cause> {
    let mut shown: Vec<Cause> = problems.by_ref().take(MAX_CAUSES).map(cause).collect();
    shown.extend(Some(problems.count()).filter(|&more| more > 0).map(Cause::More));
    shown
}

impl<'a> QueryContext<'a> {
    /// Whether `truth` certainly holds. A doubt may make the listing incomplete.
    pub(super) fn certainly(&self, truth: Truth) -> bool {
        truth.unwrap_or_else(|doubt| {
            self.doubts.borrow_mut().insert((self.build.number(), doubt));
            false
        })
    }

    /// Records that `ty` may have more methods than are known, if it may.
    pub(super) fn record_doubt_of(&self, ty: TypeId) {
        self.certainly(self.types.method_set(ty).doubt().map_or(Ok(true), Err));
    }

    /// The types to try although `index` lacks their methods. The primary build's always count.
    pub(super) fn doubtful<'i>(&self, index: &'i Index) -> &'i [Rank] {
        if self.build.is_primary() { &[] } else { &index.doubtful }
    }

    /// For a question to which any method of the user's own types may matter.
    pub(super) fn record_doubtful_types(&self) {
        let entries = self.doubtful(self.index()).iter().map(|&rank| self.index().entry(rank));
        let own = entries.filter(|it| self.build.owns(it.ty) && self.keeps(it.ty));
        own.for_each(|entry| self.record_doubt_of(entry.denoted));
    }

    /// Whether a doubt that was met in this build leaves an answer unknown.
    pub(super) fn matters(&self, doubt: Doubt) -> bool {
        match doubt {
            _ if self.build.is_primary() || self.snapshot.is_by_patterns() => true,
            Doubt::Unreadable(cause) => {
                self.build.program().faults_behind(cause).any(|fault| self.fault_matters(fault))
            }
            // An inherited package mentions a type that this build lacks.
            Doubt::Undefined(_) => false,
            _ => true,
        }
    }

    pub(super) fn fault_matters(
        &self,
        SourceFault { kind, package, file, .. }: SourceFault<'_>,
    ) -> bool {
        let (build, is_own) = (self.build.kind(), package.origin == Origin::Own);
        let compiles_elsewhere = || {
            let mut programs = self.snapshot.builds().map(|it| it.program());
            file.is_some_and(|file| programs.any(|it| it.compiles(package.id, file)))
        };
        match kind {
            FaultKind::MissingDependency => true,
            _ if build.content == Content::Scripts => false,
            FaultKind::Damaged => true,
            _ if build.is_first() => true,
            FaultKind::Invalid if !build.tags.is_empty() => false,
            FaultKind::Undefined | FaultKind::Invalid => is_own && !compiles_elsewhere(),
        }
    }

    /// The problems that make every listing incomplete, in order of file and line.
    pub(super) fn problems_of_source(&self) -> BTreeSet<Diagnostic> {
        let mut problems = BTreeSet::new();
        for build in self.snapshot.builds().filter(|it| it.kind().content != Content::Scripts) {
            let program = build.program();
            match build.is_primary() || self.snapshot.is_by_patterns() {
                true => problems
                    .extend(program.diagnostics().iter().filter(|it| it.incomplete).cloned()),
                false => problems.extend(program.damage()),
            }
        }
        problems.retain(|it| {
            let manifest = it.path.as_ref().filter(|path| path.ends_with("go.mod"));
            !manifest.and_then(|it| it.parent()).is_some_and(|it| self.filter.excludes_folder(it))
        });
        problems
    }

    /// The first few of those, as causes.
    pub(super) fn causes_of_source(&self) -> Vec<Cause> {
        abridge(self.problems_of_source().iter(), |it| self.diagnostic(it))
    }

    /// The notes on the source, then its problems.
    pub(super) fn warnings(&self) -> Vec<Cause> {
        let notes = self.snapshot.program().diagnostics().iter().filter(|it| !it.incomplete);
        let mut warnings = abridge(notes, |it| self.diagnostic(it));
        warnings.extend(self.causes_of_source());
        warnings
    }

    /// A listing that searched the whole program, and so misses whatever could not be read.
    pub(super) fn listing<R>(&self, items: R) -> Listing<R> {
        let (snapshot, problems) = (self.snapshot, self.problems_of_source());
        let mut causes = abridge(problems.iter(), |it| self.diagnostic(it));
        let mut doubts = self.doubts.take();
        doubts.extend(snapshot.primary().index(snapshot).doubts.iter().map(|&doubt| (0, doubt)));
        let is_reported = snapshot.program().diagnostics().iter().any(|it| it.incomplete);
        let others = doubts.into_iter().filter_map(|(build, doubt)| {
            let context = self.in_build(snapshot.build(build)?);
            let is_known = match doubt {
                Doubt::Unreadable(_) if build == 0 => is_reported,
                Doubt::Unreadable(it) => problems.contains(&context.build.program().cause(it)),
                _ => false,
            };
            (!is_known && context.matters(doubt)).then(|| context.cause_of(doubt))
        });
        let sorted: BTreeMap<String, Cause> = others.map(|it| (it.to_string(), it)).collect();
        causes.extend(abridge(sorted.into_values(), |cause| cause));

        Listing::new(items, causes, self.filter.notes(DeclSite::all(snapshot)))
    }

    /// Turns the note on a pattern that matches no package of today and none of `earlier` into a cause.
    pub(super) fn require_matched_patterns<R>(
        &self,
        listing: &mut Listing<R>,
        earlier: impl Iterator<Item = DeclSite<'a>>,
    ) {
        let snapshot = self.snapshot;
        let packages = snapshot.builds().flat_map(DeclSite::of_packages);
        let sites = DeclSite::all(snapshot).chain(packages).chain(earlier);
        for pattern in self.filter.unmatched_patterns(sites) {
            listing.notes.retain(|note| *note != Note::UnmatchedPattern(pattern.clone()));
            listing.add_causes([Cause::UnmatchedPattern(pattern)]);
        }
    }

    /// Whether any build has read a package of the user's own.
    pub(super) fn has_own_packages(&self) -> bool {
        let mut read = self.snapshot.builds().flat_map(|it| it.program().sources().packages());
        read.any(|package| package.origin == Origin::Own)
    }
}
