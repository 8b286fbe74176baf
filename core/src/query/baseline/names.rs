//! What the names of a baseline stand for today.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;

use super::loss::Existing;
use crate::query::PairTable;
use crate::query::context::QueryContext;
use crate::query::filter::{DeclSite, FilterMatch};
use crate::query::full_name::FullName;
use crate::query::pair_table::NameId;
use crate::source::{NameError, Project};
use crate::types::{Decl, Origin, TypeId, is_exported, is_internal};
use crate::workspace::Build;

/// A name of a baseline, and what it is today.
pub(super) struct SavedName<'a> {
    /// Without the `*`.
    pub(super) name: Arc<str>,
    pub(super) pointer: bool,
    pub(super) package: &'a Package<'a>,
    /// What the filter made of it.
    pub(super) matched: FilterMatch,
    pub(super) status: NameStatus,
}

impl SavedName<'_> {
    pub(super) fn existing(&self) -> Option<Existing<'_>> {
        let NameStatus::Exists(declared) = self.status else { return None };
        Some(Existing { name: FullName(&self.name), declared, pointer: self.pointer })
    }
}

/// A package that a baseline names.
pub(super) struct Package<'a> {
    pub(super) path: &'a str,
    pub(super) own: bool,
    loaded: bool,
    /// That of any of its declarations.
    declared_site: Option<DeclSite<'a>>,
    /// Going by its path alone.
    folder: Option<PathBuf>,
}

impl Package<'_> {
    pub(super) fn site(&self) -> DeclSite<'_> {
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
pub(super) enum NameStatus {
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

pub(super) fn without_star(name: &str) -> FullName<'_> {
    FullName(name.trim_start_matches('*'))
}

impl<'a> QueryContext<'a> {
    /// The baseline with the paths of today, if an own module has moved to another major version.
    pub(super) fn in_todays_major_versions(&self, baseline: &PairTable) -> Option<PairTable> {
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

    fn projects(&self) -> impl Iterator<Item = &'a Project> + use<'a> {
        self.snapshot.firsts().map(|build| build.program().project())
    }

    /// Every package that the baseline names.
    pub(super) fn packages_of(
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
    pub(super) fn declaration(
        &self,
        name: FullName<'_>,
        own: bool,
    ) -> Option<(&'a Build, &'a Decl)> {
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

    pub(super) fn saved_name<'p>(
        &self,
        written: &str,
        package: &'p Package<'p>,
        is_whole: bool,
    ) -> SavedName<'p> {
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
        SavedName { name: name.0.into(), pointer, package, matched, status }
    }
}
