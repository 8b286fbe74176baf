//! Makes one listing of the rows of all builds.

use std::hash::Hash;
use std::sync::Arc;

use serde::Serialize;

use super::context::QueryContext;
use super::labels::LabelledRows;
use super::{Listing, Mismatch, Pair, Place, QueryError};
use crate::types::TypeId;
use crate::workspace::Build;

/// A row that several builds may give.
pub(super) trait MergedRow: Serialize {
    /// Equal for the rows that count as one.
    type Key: Eq + Hash;

    fn key(&self) -> Self::Key;

    fn builds_mut(&mut self) -> &mut Vec<String>;
}

impl MergedRow for Pair {
    /// Builds may each have their own code for a method.
    type Key = ([Arc<str>; 2], Option<Place>);

    fn key(&self) -> Self::Key {
        (
            [self.interface.clone(), self.ty.clone()],
            self.method.as_ref().and_then(|_| self.position.clone()),
        )
    }

    fn builds_mut(&mut self) -> &mut Vec<String> {
        &mut self.builds
    }
}

impl MergedRow for Mismatch {
    type Key = <Pair as MergedRow>::Key;

    fn key(&self) -> Self::Key {
        self.pair.key()
    }

    fn builds_mut(&mut self) -> &mut Vec<String> {
        &mut self.pair.builds
    }
}

/// A row of one build. Rows are ordered by `weight`, then the user's own first, then by name.
#[derive(Serialize)]
#[serde(transparent, bound = "R: Serialize")]
pub(super) struct Found<R, W = ()> {
    /// The type that the row lists.
    #[serde(skip)]
    pub(super) listed: TypeId,
    #[serde(skip)]
    pub(super) weight: W,
    /// Rows are large, and are moved several times on their way to a listing.
    pub(super) row: Box<R>,
}

impl<R> Found<R> {
    pub(super) fn new(listed: TypeId, row: R) -> Found<R> {
        Found { listed, weight: (), row: row.into() }
    }
}

impl<'a> QueryContext<'a> {
    /// A context for each later build that has the operands, and declares otherwise than its parent.
    pub(super) fn later_builds(&self) -> impl Iterator<Item = QueryContext<'a>> {
        self.later_builds_or(|_| false)
    }

    /// The same, and for those that declare the same but `matter` anyway.
    fn later_builds_or(
        &self,
        matter: impl Fn(&Build) -> bool,
    ) -> impl Iterator<Item = QueryContext<'a>> {
        let snapshot = self.snapshot;
        let later = self.within_budget(snapshot.builds().skip(self.build.number() + 1));
        later
            .filter(move |build| self.operands.are_in(snapshot, build))
            .filter(move |build| !build.delta(snapshot).changed.is_empty() || matter(build))
            .map(|build| self.in_build(build))
    }

    /// The rows that `find` gives in this build and in each later one. A later one in which
    /// `resolve` fails, as when a name is no interface there, has none.
    pub(super) fn merged<O, R: MergedRow, W: Ord>(
        &self,
        resolve: impl Fn(&Self) -> Result<O, QueryError>,
        mut find: impl FnMut(&Self, O) -> Result<Vec<Found<R, W>>, QueryError>,
    ) -> Result<Listing<Vec<R>>, QueryError> {
        let (mut rows, mut problems) = (LabelledRows::new(), Vec::new());
        let mut add = |context: &Self, operands| {
            problems.extend(context.body_causes(&context.body_types().problems));
            let found = find(context, operands)?;
            rows.reserve(found.len());
            for Found { listed, weight, row } in found {
                rows.add((row.key(), context.namesake(listed)), context.label(&[listed]), || {
                    let origin = context.origin_of(listed);
                    ((weight, origin.is_none(), origin, context.types.spell(listed)), row)
                });
            }
            Ok::<_, QueryError>(())
        };
        add(self, resolve(self)?)?;
        for context in self.later_builds_or(|it| !self.snapshot.added_paths(it).is_empty()) {
            if let Ok(operands) = resolve(&context) {
                add(&context, operands)?;
            }
        }
        let labelled = rows.sorted().map(|(mut row, builds)| {
            *row.builds_mut() = builds;
            *row
        });
        Ok(self.listing(labelled.collect()).with_causes(problems))
    }
}
