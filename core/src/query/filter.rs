//! Applies `--only`, `--exclude` and `--no-generated`.

use std::cell::RefCell;
use std::num::NonZeroUsize;
use std::path::Path;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::{Field, ImplementerKind, Parameter, Viewpoint};
use crate::source::{GoFile, Pattern, is_test_file};
use crate::types::{Decl, Origin, TypeId, Types};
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

/// A [`Filter`], ready to test the types of one build.
pub(super) struct CompiledFilter<'a> {
    snapshot: &'a Snapshot,
    build: &'a Build,
    rules: Rc<Rules>,
}

type MatchesByPath = RefCell<HashMap<Box<str>, FilterMatch>>;

struct Rules {
    /// Each pattern as it was written, and as it was read.
    only: Vec<(String, Pattern)>,
    exclude: Vec<(String, Pattern)>,
    no_generated: bool,
    no_interfaces: bool,
    no_embedders: bool,
    /// What the patterns make of each import path that was tried, by whether it was in tests and
    /// whether it was the user's own.
    known: [[MatchesByPath; 2]; 2],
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

    /// One for each package that declares a type, and each origin that builds give it.
    pub(super) fn all(snapshot: &'a Snapshot) -> impl Iterator<Item = DeclSite<'a>> {
        let read = snapshot.builds().flat_map(|build| {
            let program = build.program();
            let read = program.sources().packages().map(|it| (it.id, it.origin));
            let linked = program.binary().into_iter().flat_map(|_| build.types().packages());
            read.chain(linked.map(|(id, it)| (id, it.origin))).map(move |package| (build, package))
        });
        let mut seen = HashSet::default();
        let sites = read.filter_map(move |(build, (id, origin))| {
            let first = build.types().declared_in(id).next()?;
            seen.insert((id, origin)).then(|| DeclSite::of(snapshot, build, first))
        });
        sites.chain([DeclSite::LANGUAGE])
    }

    /// One for each package that was read, even if it declares no type.
    pub(super) fn of_packages(snapshot: &'a Snapshot) -> impl Iterator<Item = DeclSite<'a>> {
        let read = snapshot.builds().flat_map(|build| build.program().sources().packages());
        read.map(|package| DeclSite {
            import_path: &package.path,
            origin: package.origin,
            folder: package.files.first().and_then(|file| file.path.parent()),
            generated: false,
            in_test: true,
        })
    }

    fn matches(self, pattern: &Pattern) -> bool {
        // External tests go with the package that they test, as they do for `-p`.
        let mut paths = [self.import_path]
            .into_iter()
            .chain(self.import_path.strip_suffix("_test").filter(|_| self.in_test));
        paths.any(|path| pattern.matches_package(path, self.origin, self.folder))
    }

    /// The site of predeclared and unnamed types.
    const LANGUAGE: DeclSite<'static> = DeclSite {
        import_path: "",
        origin: Origin::Standard,
        folder: None,
        generated: false,
        in_test: false,
    };
}

impl<'a> CompiledFilter<'a> {
    pub(super) fn new(filter: &Filter, snapshot: &'a Snapshot, viewpoint: &Viewpoint) -> Self {
        let project = snapshot.program().project();
        let read = |text: &String| (text.clone(), viewpoint.pattern(project, text));
        let [only, exclude] =
            [&filter.only, &filter.exclude].map(|it| it.iter().map(read).collect());
        let &Filter { no_generated, no_interfaces, no_embedders, .. } = filter;
        let rules = Rules {
            only,
            exclude,
            no_generated,
            no_interfaces,
            no_embedders,
            known: Default::default(),
        };
        CompiledFilter { snapshot, build: snapshot.primary(), rules: Rc::new(rules) }
    }

    pub(super) fn in_build(&self, build: &'a Build) -> Self {
        CompiledFilter { snapshot: self.snapshot, build, rules: self.rules.clone() }
    }

    pub(super) fn in_snapshot(&self, snapshot: &'a Snapshot) -> Self {
        CompiledFilter { snapshot, build: snapshot.primary(), rules: self.rules.clone() }
    }

    /// The patterns of `--only` that match none of `sites`, and so are likely to be mistyped.
    pub(super) fn idle_patterns<'h>(
        &self,
        mut sites: impl Iterator<Item = DeclSite<'h>>,
    ) -> impl Iterator<Item = String> {
        let mut idle = Vec::from_iter(&self.rules.only);
        while !idle.is_empty()
            && let Some(site) = sites.next()
        {
            idle.retain(|(_, pattern)| !site.matches(pattern));
        }
        idle.into_iter().map(|(text, _)| text.clone())
    }

    pub(super) fn match_site(&self, site: DeclSite<'_>) -> FilterMatch {
        let Rules { only, exclude, no_generated, known, .. } = &*self.rules;
        let known = &known[usize::from(site.in_test)][usize::from(site.origin == Origin::Own)];
        let mut known = known.borrow_mut();
        let matched = known.get(site.import_path).copied().unwrap_or_else(|| {
            let any = |all: &[(String, Pattern)]| all.iter().any(|it| site.matches(&it.1));
            let matched =
                FilterMatch { chosen: only.is_empty() || any(only), banned: any(exclude) };
            known.insert(site.import_path.into(), matched);
            matched
        });
        FilterMatch { banned: matched.banned || *no_generated && site.generated, ..matched }
    }

    pub(super) fn match_type(&self, types: &Types, ty: TypeId) -> FilterMatch {
        let Rules { only, exclude, no_generated, .. } = &*self.rules;
        if only.is_empty() && exclude.is_empty() && !no_generated {
            return FilterMatch { chosen: true, banned: false };
        }
        let site = |decl| DeclSite::of(self.snapshot, self.build, decl);
        self.match_site(types.decl(types.strip_pointer(ty).0).map_or(DeclSite::LANGUAGE, site))
    }

    pub(super) fn keeps_kind(&self, kind: Option<ImplementerKind>) -> bool {
        match kind {
            Some(ImplementerKind::Interface) => !self.rules.no_interfaces,
            Some(ImplementerKind::Embedder) => !self.rules.no_embedders,
            _ => true,
        }
    }

    /// Whether a pattern of folders leaves out `folder`, whatever its import path.
    pub(super) fn excludes_folder(&self, folder: &Path) -> bool {
        let site = DeclSite { origin: Origin::Own, folder: Some(folder), ..DeclSite::LANGUAGE };
        self.rules.exclude.iter().any(|it| site.matches(&it.1))
    }

    pub(super) fn has_patterns(&self) -> bool {
        !self.rules.only.is_empty()
    }

    pub(super) fn keeps_site(&self, site: DeclSite<'_>) -> bool {
        let matched = self.match_site(site);
        matched.keeps_pair(matched)
    }

    /// Whether a row about `ty` belongs in a listing.
    pub(super) fn keeps(&self, types: &Types, ty: TypeId) -> bool {
        let matched = self.match_type(types, ty);
        matched.keeps_pair(matched)
    }
}

/// What a filter makes of one type.
#[derive(Clone, Copy)]
pub(super) struct FilterMatch {
    chosen: bool,
    banned: bool,
}

impl FilterMatch {
    /// A pair counts if either side is chosen and neither is banned.
    pub(super) fn keeps_pair(self, other: FilterMatch) -> bool {
        (self.chosen || other.chosen) && !(self.banned || other.banned)
    }
}
