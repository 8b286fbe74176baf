//! Applies `--only`, `--exclude` and `--no-generated`.

use std::cell::RefCell;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::{Field, ImplementerKind, Note, Parameter, Viewpoint};
use crate::source::{GoFile, Pattern, Project, is_test_file};
use crate::types::{Decl, Origin, Types};
use crate::workspace::{Build, Snapshot};

/// Narrows a listing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    /// If there are any, keep only types of the packages that match one of these patterns.
    pub only: Vec<String>,
    /// Leave out the types of the packages that match one of these patterns.
    pub exclude: Vec<String>,
    /// Leave out the types of generated files.
    pub no_generated: bool,
    /// Leave out the implementers that are interfaces themselves.
    pub no_interfaces: bool,
    /// Leave out the implementers that embed the interface.
    pub no_embedders: bool,
    /// Keep only the first so many rows.
    pub limit: Option<NonZeroUsize>,
}

impl Filter {
    pub(super) fn parameters(&mut self, by_kind: bool) -> Vec<Parameter<'_>> {
        let only =
            "Keep only types of packages that match, such as ./..., net/... or work (repeatable)";
        let exclude = "Leave out the types of packages that match (repeatable)";
        let no_generated = "Leave out the types of generated files, such as mocks";
        let kinds = [
            Field::Flag(&mut self.no_interfaces)
                .named("no-interfaces", "Leave out those that are interfaces themselves"),
            Field::Flag(&mut self.no_embedders)
                .named("no-embedders", "Leave out those that embed the interface"),
        ];
        let common = [
            Field::Patterns(&mut self.only).named("only", only),
            Field::Patterns(&mut self.exclude).named("exclude", exclude),
            Field::Flag(&mut self.no_generated).named("no-generated", no_generated),
            Field::Count(&mut self.limit).named("limit", "Keep only the first N rows"),
        ];
        common.into_iter().chain(kinds.into_iter().filter(|_| by_kind)).collect()
    }
}

/// A [`Filter`] whose patterns have been read.
#[derive(Default)]
pub(super) struct CompiledFilter {
    /// Each pattern as it was written, and as it was read.
    only: Vec<(String, Pattern)>,
    exclude: Vec<(String, Pattern)>,
    no_generated: bool,
    no_interfaces: bool,
    no_embedders: bool,
    /// What the patterns have made of the sites of each import path. Two modules may have one
    /// path, and so may a package and a copy of it.
    known: RefCell<HashMap<Box<str>, Vec<KnownSite>>>,
}

/// What patterns go by besides the import path, and what they made of it.
struct KnownSite {
    origin: Origin,
    folder: Option<OsString>,
    in_test: bool,
    matched: FilterMatch,
}

/// What a filter goes by.
#[derive(Clone, Copy)]
pub(super) struct DeclSite<'a> {
    pub(super) import_path: &'a str,
    pub(super) origin: Origin,
    pub(super) folder: Option<&'a Path>,
    pub(super) generated: bool,
    pub(super) in_test: bool,
}

impl<'a> DeclSite<'a> {
    /// That of a copy of an own type is where the type can be edited.
    pub(super) fn of(snapshot: &'a Snapshot, build: &'a Build, decl: &'a Decl) -> DeclSite<'a> {
        let (build, decl) = snapshot.editable(build, decl).unwrap_or((build, decl));
        let package = decl.package.map(|id| build.types().package(id));
        let file = decl.position.and_then(|position| build.program().locate(position));
        DeclSite {
            import_path: package.map_or("", |package| &package.path),
            origin: package.map_or(Origin::Standard, |package| package.origin),
            folder: file.and_then(|file| file.path.parent()),
            generated: file.is_some_and(|file| file.generated),
            in_test: file.is_some_and(|file| is_test_file(file.path)),
        }
    }

    pub(super) fn of_file(types: &'a Types, file: GoFile<'a>) -> DeclSite<'a> {
        DeclSite {
            import_path: &types.package(file.package).path,
            origin: file.origin,
            folder: file.path.parent(),
            generated: file.generated,
            in_test: is_test_file(file.path),
        }
    }

    /// One for each package that declares a type, and each origin and folder that builds give it.
    pub(super) fn all(snapshot: &'a Snapshot) -> impl Iterator<Item = DeclSite<'a>> {
        let read = snapshot.builds().flat_map(|build| {
            let program = build.program();
            let read = program.sources().packages().map(|it| (it.id, it.origin, it.folder()));
            let linked = program.binary().into_iter().flat_map(|_| build.types().packages());
            let linked = linked.map(|(id, it)| (id, it.origin, None));
            read.chain(linked).map(move |package| (build, package))
        });
        let mut seen = HashSet::default();
        let sites = read.filter_map(move |(build, (id, origin, folder))| {
            let first = build.types().declared_in(id).next()?;
            let is_new = seen.insert((id, origin, folder.map(Path::as_os_str)));
            is_new.then(|| DeclSite::of(snapshot, build, first))
        });
        sites.chain([DeclSite::LANGUAGE])
    }

    /// One for each package that was read, even if it declares no type.
    pub(super) fn of_packages(build: &'a Build) -> impl Iterator<Item = DeclSite<'a>> {
        build.program().sources().packages().map(|package| DeclSite {
            import_path: &package.path,
            origin: package.origin,
            folder: package.folder(),
            generated: false,
            in_test: true,
        })
    }

    pub(super) fn matches(self, pattern: &Pattern) -> bool {
        // External tests go with the package that they test, as they do for `-p`.
        let mut paths = [self.import_path]
            .into_iter()
            .chain(self.import_path.strip_suffix("_test").filter(|_| self.in_test));
        paths.any(|path| pattern.matches_package(path, self.origin, self.folder))
    }

    /// The site of predeclared and unnamed types.
    pub(super) const LANGUAGE: DeclSite<'static> = DeclSite {
        import_path: "",
        origin: Origin::Standard,
        folder: None,
        generated: false,
        in_test: false,
    };
}

impl CompiledFilter {
    pub(super) fn new(filter: &Filter, project: &Project, viewpoint: &Viewpoint) -> Self {
        let read = |text: &String| (text.clone(), viewpoint.pattern(project, text));
        let [only, exclude] =
            [&filter.only, &filter.exclude].map(|it| it.iter().map(read).collect());
        let &Filter { no_generated, no_interfaces, no_embedders, .. } = filter;
        let known = RefCell::default();
        CompiledFilter { only, exclude, no_generated, no_interfaces, no_embedders, known }
    }

    /// The patterns of `--only` that match none of `sites`, and so are likely to be mistyped.
    pub(super) fn unmatched_patterns<'h>(
        &self,
        mut sites: impl Iterator<Item = DeclSite<'h>>,
    ) -> impl Iterator<Item = String> {
        let mut unmatched = Vec::from_iter(&self.only);
        while !unmatched.is_empty()
            && let Some(site) = sites.next()
        {
            unmatched.retain(|(_, pattern)| !site.matches(pattern));
        }
        unmatched.into_iter().map(|(text, _)| text.clone())
    }

    /// A note for each of those.
    pub(super) fn notes<'h>(&self, sites: impl Iterator<Item = DeclSite<'h>>) -> Vec<Note> {
        self.unmatched_patterns(sites).map(Note::UnmatchedPattern).collect()
    }

    /// Whether it may leave out any package or file.
    pub(super) fn narrows_sites(&self) -> bool {
        self.no_generated || self.has_patterns() || !self.exclude.is_empty()
    }

    pub(super) fn match_site(&self, site: DeclSite<'_>) -> FilterMatch {
        if !self.narrows_sites() {
            return FilterMatch::KEPT;
        }
        let FilterMatch { chosen, excluded } = self.match_patterns(site);
        FilterMatch { chosen, excluded: excluded || self.no_generated && site.generated }
    }

    fn match_patterns(&self, site: DeclSite<'_>) -> FilterMatch {
        let CompiledFilter { only, exclude, .. } = self;
        let DeclSite { import_path, origin, in_test, .. } = site;
        let (mut known, folder) = (self.known.borrow_mut(), site.folder.map(Path::as_os_str));
        let is_same = |it: &&KnownSite| {
            (it.origin, it.in_test, it.folder.as_deref()) == (origin, in_test, folder)
        };
        if let Some(same) = known.get(import_path).and_then(|all| all.iter().find(is_same)) {
            return same.matched;
        }
        let any = |all: &[(String, Pattern)]| all.iter().any(|it| site.matches(&it.1));
        let matched = FilterMatch { chosen: only.is_empty() || any(only), excluded: any(exclude) };
        let new = KnownSite { origin, folder: folder.map(Into::into), in_test, matched };
        known.entry(import_path.into()).or_default().push(new);
        matched
    }

    pub(super) fn keeps_kind(&self, kind: Option<ImplementerKind>) -> bool {
        match kind {
            Some(ImplementerKind::Interface) => !self.no_interfaces,
            Some(ImplementerKind::Embedder) => !self.no_embedders,
            _ => true,
        }
    }

    /// Whether a pattern of folders leaves out `folder`, whatever its import path.
    pub(super) fn excludes_folder(&self, folder: &Path) -> bool {
        let site = DeclSite { origin: Origin::Own, folder: Some(folder), ..DeclSite::LANGUAGE };
        self.exclude.iter().any(|it| site.matches(&it.1))
    }

    pub(super) fn has_patterns(&self) -> bool {
        !self.only.is_empty()
    }

    pub(super) fn keeps_site(&self, site: DeclSite<'_>) -> bool {
        self.match_site(site).is_kept()
    }
}

/// What a filter makes of one type.
#[derive(Clone, Copy)]
pub(super) struct FilterMatch {
    chosen: bool,
    excluded: bool,
}

impl FilterMatch {
    pub(super) const KEPT: FilterMatch = FilterMatch { chosen: true, excluded: false };

    pub(super) fn is_kept(self) -> bool {
        self.chosen && !self.excluded
    }

    /// A pair counts if either side is chosen and neither is excluded.
    pub(super) fn keeps_pair(self, other: FilterMatch) -> bool {
        (self.chosen || other.chosen) && !(self.excluded || other.excluded)
    }
}
