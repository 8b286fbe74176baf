//! Compares today's matrix with a baseline. `guard` compares with an earlier snapshot.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::baseline::FullName;
use super::changes::Row;
use super::completeness::abridge;
use super::context::QueryContext;
use super::filter::{DeclSite, FilterMatch};
use super::loss::Existing;
use super::pair_table::NameId;
use super::{
    Cause, Changes, Field, Listing, Loss, LossReason, PairTable, Parameter, QueryError, Question,
};
use crate::source::{NameError, Project};
use crate::types::{Decl, Origin, TypeId, is_exported, is_internal};
use crate::workspace::index::Entry;
use crate::workspace::{Build, Snapshot};

/// What has broken since an earlier version of the source, or since a saved matrix?
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diff {
    baseline: Arc<PairTable>,
    /// It takes the place of the baseline.
    base: Option<Base>,
    all: bool,
    /// Whether the baseline's packages were looked for, so that one that is not loaded is gone.
    searched: bool,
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
        Diff { baseline: baseline.into(), ..Diff::default() }
    }

    /// Compares with `base` instead: a revision, or another snapshot of the same workspace.
    #[must_use]
    pub fn since(self, base: Snapshot) -> Diff {
        Diff { base: Some(Base(base.into())), ..self }
    }

    /// Lists every lost and gained pair, also those that break nothing.
    #[must_use]
    pub fn all(self) -> Diff {
        Diff { all: true, ..self }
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
            Field::Flag(&mut self.all).named("all", all),
        ]
    }

    fn answer(&self, context: &QueryContext<'_>) -> Result<Self::Answer, QueryError> {
        let Some(Base(base)) = &self.base else { return context.diff(self) };
        let mut listing = context.losses_since(base)?;
        if self.all {
            let baseline = context.in_snapshot(base).pair_table(|_, _| true)?;
            let every = context.diff(&Diff { searched: true, ..Diff::new(baseline).all() })?.items;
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
        let mut wider = ask_again(Diff { searched: true, ..self.clone() }, unloaded)?;
        wider.items.gained = gained;
        Ok(wider)
    }
}

/// A name of a baseline, and what it is today.
struct Side<'a> {
    /// Without the `*`.
    name: Arc<str>,
    pointer: bool,
    package: &'a Package<'a>,
    /// What the filter made of it.
    matched: FilterMatch,
    status: NameStatus,
}

impl Side<'_> {
    fn existing(&self) -> Option<Existing<'_>> {
        let NameStatus::Exists(declared) = self.status else { return None };
        Some(Existing { name: FullName(&self.name), declared, pointer: self.pointer })
    }
}

/// A package that a baseline names.
struct Package<'a> {
    path: &'a str,
    own: bool,
    loaded: bool,
    /// That of any of its declarations.
    declared_site: Option<DeclSite<'a>>,
    /// Going by its path alone.
    folder: Option<PathBuf>,
}

impl Package<'_> {
    fn site(&self) -> DeclSite<'_> {
        let by_path = DeclSite {
            import_path: self.path,
            origin: if self.own { Origin::Own } else { Origin::Dependency },
            folder: self.folder.as_deref(),
            generated: false,
            in_test: true,
        };
        DeclSite { generated: false, ..self.declared_site.unwrap_or(by_path) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum NameStatus {
    Exists(TypeId),
    Gone,
    /// Its package is gone, or no pattern or import leads to it.
    Unloaded,
    /// It is of the standard library, and there is no Go installation.
    NeedsGo,
    /// It was a private part of someone else's code, which nobody could depend on by name.
    Withdrawn,
    /// A compiled program lacks it, perhaps only because the linker dropped it.
    NotLinked,
    Unreadable,
}

fn without_star(name: &str) -> FullName<'_> {
    FullName(name.trim_start_matches('*'))
}

impl<'a> QueryContext<'a> {
    fn diff(
        &self,
        &Diff { ref baseline, all, searched, .. }: &Diff,
    ) -> Result<Listing<Changes>, QueryError> {
        let moved = self.in_todays_major_versions(baseline);
        let baseline = moved.as_ref().unwrap_or(baseline);
        let (gained, holds) = self.gains(baseline)?;
        let packages = self.packages_of(baseline, searched);
        let is_whole = self.problems_of_source().is_empty();
        let side =
            |it: &Arc<str>| self.side(it, &packages[without_star(it).import_path()], is_whole);
        let sides: Vec<Side<'_>> = self.within_budget(&baseline.names).map(side).collect();
        self.budget.check()?;

        let (mut missing, mut has_own, mut has_kept) = (Vec::new(), false, false);
        let mut is_implemented = vec![false; sides.len()];
        for (&pair, holds) in baseline.pairs.iter().zip(holds) {
            let (interface, ty) = (&sides[pair.0 as usize], &sides[pair.1 as usize]);
            let own = interface.package.own || ty.package.own;
            let kept = own && interface.matched.keeps_pair(ty.matched);
            (has_own, has_kept) = (has_own || own, has_kept || kept);
            is_implemented[pair.0 as usize] |= holds && ty.package.own;
            missing.extend((kept && !holds).then_some(pair));
        }
        let order = |id: NameId| (&sides[id as usize].name, sides[id as usize].pointer);
        missing.sort_unstable_by_key(|&(interface, ty)| (interface, order(ty)));

        let (mut lost, mut unloaded, mut needs_go) = (Vec::new(), BTreeSet::new(), false);
        let mut not_linked = BTreeSet::new();
        for (interface, ty) in self.within_budget(missing) {
            let both = [&sides[ty as usize], &sides[interface as usize]];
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
                    if let [Some(left), Some(right)] = both.map(Side::existing)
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
        self.point_out_idle(&mut listing, packages.values().map(Package::site));
        let why = if has_own { Cause::FilteredBaseline } else { Cause::ForeignBaseline };
        listing.add_causes((!guards).then_some(why));
        Ok(listing)
    }

    /// Whether some of the user's packages are loaded and have no pair, whatever the filter keeps.
    /// Only then is an empty baseline the right one.
    fn has_nothing_to_lose(&self) -> Result<bool, QueryError> {
        let mut packages = self.snapshot.builds().flat_map(|it| it.program().sources().packages());
        Ok(packages.any(|package| package.origin == Origin::Own)
            && self.unfiltered().gains(&PairTable::default())?.0.pairs.is_empty())
    }

    /// The baseline with the paths of today, if an own module has moved to another major version.
    fn in_todays_major_versions(&self, baseline: &PairTable) -> Option<PairTable> {
        let mut paths = HashMap::default();
        let moved = baseline.names.iter().map(|name| {
            let path = without_star(name).import_path();
            let today = || self.projects().find_map(|it| it.in_own_major_version(path));
            Some(name.replacen(path, paths.entry(path).or_insert_with(today).as_ref()?, 1))
        });
        let moved = Vec::from_iter(moved);
        let name = |id: NameId| moved[id as usize].as_deref().unwrap_or(baseline.name(id));
        let pairs =
            baseline.pairs.iter().map(|&(interface, ty)| (name(interface), name(ty), &[][..]));
        moved.iter().any(Option::is_some).then(|| pairs.collect())
    }

    /// The pairs of the user's own that the baseline lacks, and which of its pairs today's matrix
    /// has.
    fn gains(&self, baseline: &PairTable) -> Result<(PairTable, Vec<bool>), QueryError> {
        let (mut holds, mut known) = (vec![false; baseline.pairs.len()], HashMap::default());
        let gained = self.pair_table(|context, cell| {
            let describe = |it: &Entry| {
                let origin =
                    context.build.named(it.ty).map(|it| self.snapshot.origin(context.build, it));
                let forms = [baseline.id(&it.name), baseline.id(&format!("*{}", it.name))];
                (forms, origin == Some(Origin::Own))
            };
            let [(interface, own_interface), (ty, own_type)] = [cell.interface, cell.ty]
                .map(|entry| *known.entry(entry.ty).or_insert_with(|| describe(entry)));
            let find = |pointer: bool| {
                baseline.pairs.binary_search(&(interface[0]?, ty[usize::from(pointer)]?)).ok()
            };
            let before = find(cell.pointer).inspect(|&line| holds[line] = true);
            // `*T` in place of `T` is that pair's loss, and no gain.
            before.or_else(|| find(false)).is_none() && (own_interface || own_type)
        })?;
        Ok((gained, holds))
    }

    fn projects(&self) -> impl Iterator<Item = &'a Project> + use<'a> {
        self.snapshot.firsts().map(|build| build.program().project())
    }

    /// Every package that the baseline names.
    fn packages_of(
        &self,
        baseline: &'a PairTable,
        searched: bool,
    ) -> HashMap<&'a str, Package<'a>> {
        let mut sites = HashMap::default();
        for site in DeclSite::all(self.snapshot) {
            let known: &mut DeclSite<'_> = sites.entry(site.import_path).or_insert(site);
            *known = std::cmp::min_by_key(*known, site, |it| it.origin);
        }
        let package = |path: &'a str| {
            let origin_in = |build: &Build| {
                build.types().find_package(path).map(|id| build.types().package(id).origin)
            };
            let origin = self.snapshot.builds().filter_map(origin_in).min();
            let owner = self.projects().find(|project| project.owns(path));
            let own = origin.map_or(owner.is_some(), |origin| origin == Origin::Own);
            // Another build may have read a dependency for another platform only.
            let is_enough = own || searched || origin_in(self.build).is_some();
            Package {
                path,
                own: own && !path.is_empty(),
                loaded: path.is_empty() || origin.is_some() && is_enough,
                declared_site: sites.get(path).copied(),
                folder: owner.and_then(|project| project.folder_of(path)),
            }
        };
        let mut packages = HashMap::default();
        for path in baseline.names.iter().map(|name| without_star(name).import_path()) {
            packages.entry(path).or_insert_with(|| package(path));
        }
        packages
    }

    /// The first build that declares a name. Another module's copy of an own package does not count.
    fn declaration(&self, name: FullName<'_>, own: bool) -> Option<(&'a Build, &'a Decl)> {
        self.snapshot.builds().find_map(|build| {
            let types = build.types();
            let decl = match name.import_path() {
                "" => types.decl(TypeId::ERROR)?,
                path => types
                    .lookup(types.find_package(path)?, types.declared_symbol(name.identifier())?)?,
            };
            (build.is_primary() || !own || build.owns(decl.ty)).then_some((build, decl))
        })
    }

    /// Whether the part of a package that could not be read may declare `name`.
    fn may_be_unread(&self, name: FullName<'_>) -> bool {
        let is_damaged = |build: &Build| {
            let package = build.types().find_package(name.import_path());
            package.is_some_and(|id| build.types().package(id).incomplete.is_some())
        };
        let resolved = self.build.program().resolve(self.types, &name.quoted());
        matches!(resolved, Err(NameError::Unreadable { .. }))
            || self.snapshot.builds().any(is_damaged)
    }

    fn side<'p>(&self, written: &str, package: &'p Package<'p>, is_whole: bool) -> Side<'p> {
        let (project, name) = (self.build.program().project(), without_star(written));
        let is_private = !is_exported(name.identifier()) || is_internal(package.path);
        let declared = self.declaration(name, package.own);
        let status = match (declared, package.loaded) {
            (Some((_, decl)), _) => NameStatus::Exists(decl.ty),
            (_, true) if self.may_be_unread(name) => NameStatus::Unreadable,
            // The import that brought it in may be in the part that could not be read.
            (_, false) if !is_whole => NameStatus::Unreadable,
            (_, false) if !package.own && project.lacks_standard(package.path) => {
                NameStatus::NeedsGo
            }
            _ if is_private && !package.own => NameStatus::Withdrawn,
            _ if self.build.program().binary().is_some() => NameStatus::NotLinked,
            (_, false) => NameStatus::Unloaded,
            (_, true) => NameStatus::Gone,
        };
        let site =
            declared.map_or(package.site(), |(build, it)| DeclSite::of(self.snapshot, build, it));
        let (pointer, matched) = (written.starts_with('*'), self.filter.match_site(site));
        Side { name: name.0.into(), pointer, package, matched, status }
    }

    /// Why a pair no longer holds, if that is certain. It may well hold and still be missing from
    /// the matrix: `T` may have joined `*T`, or a side may have become an alias.
    fn loss(&self, left: &Side<'_>, right: &Side<'_>) -> Option<LossReason> {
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
