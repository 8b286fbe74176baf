//! What has broken? `guard` compares with an earlier snapshot, and `baseline` with a saved matrix.

use std::sync::Arc;

use foldhash::HashSet;

use super::baseline::{Baseline, Scope};
use super::context::QueryContext;
use super::{Changes, Field, Listing, Loss, PairTable, Parameter, QueryError, Question};
use crate::workspace::Snapshot;

/// What has broken since an earlier version of the source, or since a saved matrix?
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diff {
    baseline: Baseline,
    /// It takes the place of the baseline.
    base: Option<Base>,
    scope: Scope,
}

#[derive(Clone, Debug)]
struct Base(Arc<Snapshot>);

impl PartialEq for Base {
    fn eq(&self, other: &Base) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Base {}

impl Diff {
    /// Compares with `baseline`, which [`str::parse`] reads from what `matrix` printed.
    pub fn new(baseline: PairTable) -> Diff {
        Diff { baseline: Baseline::Pairs(baseline.into()), ..Diff::default() }
    }

    /// Compares with `base` instead: a revision, or another snapshot of the same workspace.
    #[must_use]
    pub fn since(self, base: Snapshot) -> Diff {
        Diff { base: Some(Base(base.into())), ..self }
    }

    /// Lists every lost and gained pair, also those that break nothing.
    #[must_use]
    pub fn all(self) -> Diff {
        Diff { scope: Scope { all: true, ..self.scope }, ..self }
    }
}

impl Question for Diff {
    const NAME: &str = "diff";
    const SUMMARY: &str = "Fail if a change breaks what the compiler will not catch";
    const EXAMPLES: &[&str] =
        &["itab diff --base HEAD", "itab diff --base origin/main --sarif", "itab diff itab.tsv"];
    const SEARCHES: bool = true;
    type Answer = Listing<Changes>;

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let help = "A file that `itab matrix` wrote, or - for standard input";
        let all = "List every lost and gained pair, and fail on any that is lost";
        vec![
            Field::Baseline(&mut self.baseline).named("baseline", help),
            Field::Flag(&mut self.scope.all).named("all", all),
        ]
    }

    fn answer(&self, context: &QueryContext<'_>) -> Result<Self::Answer, QueryError> {
        let Some(Base(base)) = &self.base else {
            return context.changes_from(&*self.baseline.pairs()?, self.scope);
        };
        let mut listing = context.losses_since(base)?;
        if self.scope.all {
            let baseline = context.in_snapshot(base).pair_table(|_, _| true)?;
            let every = context.changes_from(&baseline, Scope { all: true, searched: true })?.items;
            let pair = |it: &Loss| (it.interface.clone(), it.ty.clone());
            let listed = HashSet::from_iter(listing.items.lost.iter().map(pair));
            let others = every.lost.into_iter().filter(|it| !listed.contains(&pair(it)));
            listing.items.lost.extend(others.map(|it| Loss::new(it.interface, it.ty, it.reason)));
            listing.items.gained = every.gained;
        }
        Ok(listing)
    }

    /// A package that the patterns and imports no longer reach is not thereby lost. The gains
    /// stay those of the packages that were asked for.
    fn follow_up<E>(
        &self,
        answer: Self::Answer,
        ask_again: impl FnOnce(Self, Vec<String>) -> Result<Self::Answer, E>,
    ) -> Result<Self::Answer, E> {
        if answer.items.unloaded.is_empty() {
            return Ok(answer);
        }
        let Changes { gained, unloaded, .. } = answer.items;
        let scope = Scope { searched: true, ..self.scope };
        let mut wider = ask_again(Diff { scope, ..self.clone() }, unloaded)?;
        wider.items.gained = gained;
        Ok(wider)
    }
}
