//! Compares today's matrix with a saved one.

mod loss;
mod names;
mod reader;

use std::cell::OnceCell;
use std::collections::BTreeSet;

use foldhash::{HashMap, HashMapExt};

pub(super) use self::loss::Existing;
use self::names::{NameStatus, Package, SavedName, without_star};
pub use self::reader::{Baseline, BaselineReader};
use super::changes::Row;
use super::completeness::abridge;
use super::context::QueryContext;
use super::pair_table::NameId;
use super::{Cause, Changes, Listing, Loss, LossReason, PairTable, QueryError};
use crate::types::{IdMap, Origin};
use crate::workspace::index::Entry;

/// How far a comparison goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Scope {
    /// Whether to list gains too, and the losses that break nothing.
    pub(super) all: bool,
    /// Whether the baseline's packages were looked for, so that one that is not loaded is gone.
    pub(super) searched: bool,
}

impl QueryContext<'_> {
    pub(super) fn changes_from(
        &self,
        baseline: &PairTable,
        Scope { all, searched }: Scope,
    ) -> Result<Listing<Changes>, QueryError> {
        let moved = self.in_todays_major_versions(baseline);
        let baseline = moved.as_ref().unwrap_or(baseline);
        let (gained, holds) = self.gains(baseline)?;
        let packages = self.packages_of(baseline, searched);
        let is_whole = self.problems_of_source().is_empty();
        let in_packages = baseline.names.iter().map(|it| &packages[without_star(it).import_path()]);
        let in_packages = Vec::from_iter(in_packages);
        // Most pairs still hold, and their names need not be looked up.
        let sides = Vec::from_iter(in_packages.iter().map(|_| OnceCell::new()));
        let side = |id: NameId| -> &SavedName<'_> {
            let look_up = || self.saved_name(baseline.name(id), in_packages[id as usize], is_whole);
            sides[id as usize].get_or_init(look_up)
        };
        let is_own = |id: NameId| in_packages[id as usize].own;

        let (mut missing, mut has_own, mut has_kept) = (Vec::new(), false, false);
        let mut is_implemented = vec![false; sides.len()];
        for (&pair @ (interface, ty), holds) in self.within_budget(&baseline.pairs).zip(holds) {
            let own = is_own(interface) || is_own(ty);
            let kept = own
                && (!self.filter.narrows_sites()
                    || side(interface).matched.keeps_pair(side(ty).matched));
            (has_own, has_kept) = (has_own || own, has_kept || kept);
            is_implemented[interface as usize] |= holds && is_own(ty);
            missing.extend((kept && !holds).then_some(pair));
        }
        self.budget.check()?;
        let order = |id: NameId| (&side(id).name, side(id).pointer);
        missing.sort_unstable_by_key(|&(interface, ty)| (interface, order(ty)));

        let (mut lost, mut unloaded, mut needs_go) = (Vec::new(), BTreeSet::new(), false);
        let mut not_linked = BTreeSet::new();
        for (interface, ty) in self.within_budget(missing) {
            let both = [side(ty), side(interface)];
            needs_go |= both.iter().any(|side| side.status == NameStatus::NeedsGo);
            let dropped = both.iter().filter(|side| side.status == NameStatus::NotLinked);
            not_linked.extend(dropped.map(|side| side.name.to_string()));
            match self.loss(both[0], both[1]) {
                None => {}
                Some(LossReason::PackageGone(_)) if !searched => {
                    let absent = both.iter().filter(|side| side.status == NameStatus::Unloaded);
                    unloaded.extend(absent.map(|side| side.package.path));
                }
                Some(reason) => {
                    let names = [interface, ty].map(|id| baseline.name(id).clone());
                    let mut loss = Loss::new(names[0].clone(), names[1].clone(), reason);
                    if let [Some(left), Some(right)] = both.map(SavedName::existing)
                        && let Some((build, _)) = self.declaration(left.name, both[0].package.own)
                    {
                        let is_implemented = is_implemented[interface as usize];
                        self.in_build(build).judge_saved(&mut loss, [left, right], is_implemented);
                    }
                    if all || loss.rule.is_some() {
                        self.spend_on(&Row::lost(&loss))?;
                        lost.push(loss);
                    }
                }
            }
        }

        let guards = has_kept
            || baseline.pairs.is_empty()
                && gained.pairs.is_empty()
                && self.has_nothing_to_lose()?;
        let unloaded: Vec<String> = unloaded.into_iter().map(String::from).collect();
        let not_loaded = abridge(unloaded.iter().cloned(), Cause::NotLoaded);
        let gained = if all { gained } else { PairTable::default() };
        let mut listing = self.listing(Changes { lost, gained, unloaded });
        listing.add_causes(not_loaded);
        listing.add_causes(abridge(not_linked.into_iter(), Cause::NotLinked));
        listing.add_causes(needs_go.then_some(Cause::NeedsGo));
        self.require_matched_patterns(&mut listing, packages.values().map(Package::site));
        let why = if has_own { Cause::FilteredBaseline } else { Cause::ForeignBaseline };
        listing.add_causes((!guards).then_some(why));
        Ok(listing)
    }

    /// Whether some of the user's packages are loaded and have no pair, whatever the filter keeps.
    /// Only then is an empty baseline the right one.
    fn has_nothing_to_lose(&self) -> Result<bool, QueryError> {
        Ok(self.has_own_packages()
            && self.unfiltered().gains(&PairTable::default())?.0.pairs.is_empty())
    }

    /// The pairs of the user's own that the baseline lacks, and which of its pairs today's matrix
    /// has.
    fn gains(&self, baseline: &PairTable) -> Result<(PairTable, Vec<bool>), QueryError> {
        let (mut holds, known) = (vec![false; baseline.pairs.len()], IdMap::default());
        // The ids of `T` and of `*T`.
        let mut saved = HashMap::<&str, [Option<NameId>; 2]>::with_capacity(baseline.names.len());
        for (name, id) in baseline.names.iter().zip(0..) {
            let pointee = name.strip_prefix('*');
            saved.entry(pointee.unwrap_or(name)).or_default()[usize::from(pointee.is_some())] =
                Some(id);
        }
        // Cells come nearly in the order of the lines.
        let mut next_line = 0;
        let gained = self.pair_table(|context, cell| {
            let describe = |it: &Entry| {
                let origin =
                    context.build.named(it.ty).map(|it| self.snapshot.origin(context.build, it));
                let forms = saved.get(&*it.name).copied().unwrap_or_default();
                (forms, origin == Some(Origin::Own))
            };
            let [(interface, own_interface), (ty, own_type)] = [cell.interface, cell.ty]
                .map(|entry| *known.get_or_insert_with(entry.ty, || describe(entry)));
            let guess = next_line;
            let find =
                |pointer: bool| baseline.line_of((interface[0]?, ty[usize::from(pointer)]?), guess);
            let before =
                find(cell.pointer).inspect(|&line| (holds[line], next_line) = (true, line + 1));
            // `*T` in place of `T` is that pair's loss, and no gain.
            before.or_else(|| find(false)).is_none() && (own_interface || own_type)
        })?;
        Ok((gained, holds))
    }

    /// Why a pair no longer holds, if that is certain. It may well hold and still be missing from
    /// the matrix: `T` may have joined `*T`, or a side may have become an alias.
    fn loss(&self, left: &SavedName<'_>, right: &SavedName<'_>) -> Option<LossReason> {
        match (left.status, right.status) {
            (NameStatus::Exists(_), NameStatus::Exists(_)) => {
                self.loss_in_all_builds(left.existing()?, right.existing()?)
            }
            (NameStatus::Withdrawn, _) | (_, NameStatus::Withdrawn) => None,
            (NameStatus::Gone, _) => Some(LossReason::Gone(left.name.clone())),
            (_, NameStatus::Gone) => Some(LossReason::Gone(right.name.clone())),
            (NameStatus::Unloaded, _) => Some(LossReason::PackageGone(left.name.clone())),
            (_, NameStatus::Unloaded) => Some(LossReason::PackageGone(right.name.clone())),
            _ => None,
        }
    }
}
