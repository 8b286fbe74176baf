//! Compares today's matrix with a baseline.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;

use super::baseline::FullName;
use super::changes::Row;
use super::context::{QueryContext, abridge};
use super::filter::{DeclSite, FilterMatch};
use super::pair_table::NameId;
use super::{
    Cause, Changes, Field, Listing, Loss, LossReason, Note, PairTable, Parameter, QueryError,
    Question,
};
use crate::source::NameError;
use crate::types::{Origin, TypeId, is_exported, is_internal};
use crate::workspace::index::Entry;

/// How does the matrix differ from an earlier one?
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diff {
    baseline: Arc<PairTable>,
    /// Whether the baseline's packages were looked for, so that one that is not loaded is gone.
    searched: bool,
}

impl Diff {
    /// Compares with `baseline`, which [`str::parse`] reads from what `matrix` printed.
    pub fn new(baseline: PairTable) -> Diff {
        Diff { baseline: baseline.into(), searched: false }
    }
}

impl Question for Diff {
    const NAME: &str = "diff";
    const SUMMARY: &str = "Compare the matrix with a saved one, and fail if a pair is lost";
    const EXAMPLES: &[&str] = &["itab diff itab.tsv --only ./..."];
    const SEARCHES: bool = true;
    type Answer = Listing<Changes>;

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let help = "A file that `itab matrix` wrote, or - for standard input";
        vec![Field::Baseline(&mut self.baseline).named("baseline", help)]
    }

    fn answer(&self, context: &QueryContext<'_>) -> Result<Self::Answer, QueryError> {
        context.diff(self)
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
    Unreadable,
}

fn without_star(name: &str) -> FullName<'_> {
    FullName(name.trim_start_matches('*'))
}

impl<'a> QueryContext<'a> {
    fn diff(
        &self,
        &Diff { ref baseline, searched }: &Diff,
    ) -> Result<Listing<Changes>, QueryError> {
        let (gained, holds) = self.gains(baseline)?;
        let packages = self.packages_of(baseline);
        let side = |name: &Arc<str>| self.side(name, &packages[without_star(name).import_path()]);
        let sides: Vec<Side<'_>> = self.within_budget(&baseline.names).map(side).collect();
        self.budget.check()?;

        let (mut missing, mut has_own, mut has_kept) = (Vec::new(), false, false);
        for (&pair, holds) in baseline.pairs.iter().zip(holds) {
            let (interface, ty) = (&sides[pair.0 as usize], &sides[pair.1 as usize]);
            let own = interface.package.own || ty.package.own;
            let kept = own && interface.matched.keeps_pair(ty.matched);
            (has_own, has_kept) = (has_own || own, has_kept || kept);
            missing.extend((kept && !holds).then_some(pair));
        }
        let order = |id: NameId| (&sides[id as usize].name, sides[id as usize].pointer);
        missing.sort_unstable_by_key(|&(interface, ty)| (interface, order(ty)));

        let (mut lost, mut unloaded, mut needs_go) = (Vec::new(), BTreeSet::new(), false);
        for (interface, ty) in self.within_budget(missing) {
            let both = [&sides[ty as usize], &sides[interface as usize]];
            needs_go |= both.iter().any(|side| side.status == NameStatus::NeedsGo);
            match self.loss(both[0], both[1]) {
                None => {}
                Some(LossReason::PackageGone(_)) if !searched => {
                    let absent = both.iter().filter(|side| side.status == NameStatus::Unloaded);
                    unloaded.extend(absent.map(|side| side.package.path));
                }
                Some(reason) => {
                    let [interface, ty] = [interface, ty].map(|id| baseline.name(id).clone());
                    let loss = Loss { interface, ty, reason };
                    self.spend_on(&Row::lost(&loss))?;
                    lost.push(loss);
                }
            }
        }

        // Source with no pair of its own has an empty baseline, and nothing to lose.
        let guards = has_kept || baseline.pairs.is_empty() && gained.pairs.is_empty();
        let unloaded: Vec<String> = unloaded.into_iter().map(String::from).collect();
        let not_loaded = abridge(unloaded.iter().cloned(), Cause::NotLoaded);
        let mut listing = self.listing(Changes { lost, gained, unloaded });
        listing.add_causes(not_loaded);
        listing.add_causes(needs_go.then_some(Cause::NeedsGo));
        self.point_out_unguarded(&mut listing, &packages);
        let why = if has_own { Cause::FilteredBaseline } else { Cause::ForeignBaseline };
        listing.add_causes((!guards).then_some(why));
        Ok(listing)
    }

    /// Adds a cause for each pattern and each module for which nothing was compared.
    fn point_out_unguarded(
        &self,
        listing: &mut Listing<Changes>,
        packages: &HashMap<&str, Package<'_>>,
    ) {
        let sites = DeclSite::all(self.build.program(), self.types)
            .chain(packages.values().map(Package::site));
        for pattern in self.filter.idle_patterns(sites) {
            listing.notes.retain(|note| *note != Note::IdlePattern(pattern.clone()));
            listing.add_causes([Cause::IdlePattern(pattern)]);
        }
        let project = self.build.program().project();
        let absent = packages.values().filter(|package| !package.loaded);
        let moved: BTreeSet<&str> =
            absent.filter_map(|it| project.other_major_version(it.path)).collect();
        listing.add_causes(moved.into_iter().map(|module| Cause::MovedModule(module.into())));
    }

    /// The pairs of the user's own that the baseline lacks, and which of its pairs today's matrix
    /// has.
    fn gains(&self, baseline: &PairTable) -> Result<(PairTable, Vec<bool>), QueryError> {
        let index = self.build.index();
        let forms = |it: &Entry| [baseline.id(&it.name), baseline.id(&format!("*{}", it.name))];
        let ids: Vec<[Option<NameId>; 2]> = index.entries.iter().map(forms).collect();
        let mut holds = vec![false; baseline.pairs.len()];
        let gained = self.cells().filter(|cell| {
            let find = |pointer: bool| {
                let interface = ids[cell.interface as usize][0]?;
                let ty = ids[cell.ty as usize][usize::from(pointer)]?;
                baseline.pairs.binary_search(&(interface, ty)).ok()
            };
            let before = find(cell.pointer).inspect(|&line| holds[line] = true);
            let own = |rank| index.entry(rank).origin == Origin::Own;
            // `*T` in place of `T` is that pair's loss, and no gain.
            before.or_else(|| find(false)).is_none() && (own(cell.interface) || own(cell.ty))
        });
        Ok((self.pair_table(gained)?, holds))
    }

    /// Every package that is loaded, or that the baseline names.
    fn packages_of(&self, baseline: &'a PairTable) -> HashMap<&'a str, Package<'a>> {
        let project = self.build.program().project();
        let sites: HashMap<&str, DeclSite<'_>> = DeclSite::all(self.build.program(), self.types)
            .map(|site| (site.import_path, site))
            .collect();
        let package = |path, origin: Option<Origin>| Package {
            path,
            own: origin.map_or_else(|| project.owns(path), |origin| origin == Origin::Own),
            loaded: origin.is_some(),
            declared_site: sites.get(path).copied(),
            folder: project.folder_of(path),
        };
        let loaded = self.types.packages().map(|(_, it)| (&*it.path, it.origin));
        let mut packages: HashMap<&str, Package<'_>> = loaded
            .chain([("", Origin::Standard)])
            .map(|(path, origin)| (path, package(path, Some(origin))))
            .collect();
        for path in baseline.names.iter().map(|name| without_star(name).import_path()) {
            packages.entry(path).or_insert_with(|| package(path, None));
        }
        packages
    }

    fn side<'p>(&self, written: &str, package: &'p Package<'p>) -> Side<'p> {
        let (program, name) = (self.build.program(), without_star(written));
        let is_private = !is_exported(name.identifier()) || is_internal(package.path);
        let status = match package.loaded.then(|| program.resolve(self.types, &name.quoted())) {
            Some(Ok(ty)) => NameStatus::Exists(ty),
            Some(Err(NameError::Unreadable { .. })) => NameStatus::Unreadable,
            // The import that brought it in may be in the part that could not be read.
            None if program.diagnostics().iter().any(|it| it.incomplete) => NameStatus::Unreadable,
            None if !package.own && program.project().lacks_standard(package.path) => {
                NameStatus::NeedsGo
            }
            _ if is_private && !package.own => NameStatus::Withdrawn,
            None => NameStatus::Unloaded,
            Some(Err(_)) => NameStatus::Gone,
        };
        let site = match status {
            NameStatus::Exists(ty) if let Some(decl) = self.types.decl(ty) => {
                DeclSite::of(self.build.program(), self.types, decl)
            }
            _ => package.site(),
        };
        let (pointer, matched) = (written.starts_with('*'), self.filter.match_site(site));
        Side { name: name.0.into(), pointer, package, matched, status }
    }

    /// Why a pair no longer holds, if that is certain. It may well hold and still be missing from
    /// the matrix: `T` may have joined `*T`, or a side may have become an alias.
    fn loss(&self, left: &Side<'_>, right: &Side<'_>) -> Option<LossReason> {
        let (ty, interface) = match (left.status, right.status) {
            (NameStatus::Exists(ty), NameStatus::Exists(interface)) => (ty, interface),
            (NameStatus::Withdrawn, _) | (_, NameStatus::Withdrawn) => return None,
            (NameStatus::Gone, _) => return Some(LossReason::Gone(left.name.clone())),
            (_, NameStatus::Gone) => return Some(LossReason::Gone(right.name.clone())),
            (NameStatus::Unloaded, _) => return Some(LossReason::PackageGone(left.name.clone())),
            (_, NameStatus::Unloaded) => return Some(LossReason::PackageGone(right.name.clone())),
            _ => return None,
        };
        if let Some(generic) = [ty, interface].into_iter().find(|&it| self.types.is_generic(it)) {
            return Some(LossReason::Generic(self.spell(generic).into()));
        }
        let ty = if left.pointer { self.types.pointer(ty).ok()? } else { ty };
        let Ok(truth) = self.types.satisfies(ty, interface) else {
            return Some(LossReason::NotInterface(right.name.clone()));
        };
        let fails = self.certainly(truth.map(|holds| !holds));
        fails.then(|| LossReason::Problems(self.problems(&self.subject(ty), interface).into()))
    }
}
