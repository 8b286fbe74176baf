//! Applies `--only` and `--no-generated`.

use std::cell::RefCell;
use std::path::Path;

use foldhash::HashMap;

use super::{Field, Parameter, Viewpoint};
use crate::source::{GoFile, Pattern, Program};
use crate::types::{Decl, Origin, TypeId, Types};

/// Narrows a listing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    /// If there are any, keep only types of the packages that match one of these patterns.
    pub only: Vec<String>,
    /// Leave out the types of generated files.
    pub no_generated: bool,
}

impl Filter {
    pub(super) fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let only = "Keep only types of packages that match, such as ./... or net/... (repeatable)";
        let no_generated = "Leave out the types of generated files, such as mocks";
        vec![
            Field::Patterns(&mut self.only).named("only", only),
            Field::Flag(&mut self.no_generated).named("no-generated", no_generated),
        ]
    }
}

/// A [`Filter`], ready to test types.
pub(super) struct CompiledFilter<'a> {
    program: &'a Program,
    /// Each pattern as it was written, and as it was read.
    only: Vec<(String, Pattern)>,
    no_generated: bool,
    /// Whether `only` matches, for each import path that was tried, outside tests and in them.
    chosen: [RefCell<HashMap<Box<str>, bool>>; 2],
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
    pub(super) fn of(program: &'a Program, types: &'a Types, decl: &Decl) -> DeclSite<'a> {
        let package = decl.package.map(|id| types.package(id));
        let file = decl.position.and_then(|position| program.locate(position));
        DeclSite {
            import_path: package.map_or("", |package| &package.path),
            origin: package.map_or(Origin::Standard, |package| package.origin),
            folder: file.and_then(|file| file.path.parent()),
            generated: file.is_some_and(|file| file.generated),
            in_test: file.is_some_and(|file| {
                file.path.as_os_str().as_encoded_bytes().ends_with(b"_test.go")
            }),
        }
    }

    pub(super) fn of_file(types: &'a Types, file: GoFile<'a>) -> DeclSite<'a> {
        DeclSite {
            import_path: &types.package(file.package).path,
            origin: file.origin,
            folder: file.path.parent(),
            generated: file.generated,
            in_test: file.path.as_os_str().as_encoded_bytes().ends_with(b"_test.go"),
        }
    }

    /// One for each package that declares a type.
    pub(super) fn all(
        program: &'a Program,
        types: &'a Types,
    ) -> impl Iterator<Item = DeclSite<'a>> {
        let firsts = types.packages().filter_map(|(id, _)| types.declared_in(id).next());
        firsts.chain(types.decl(TypeId::ERROR)).map(|decl| DeclSite::of(program, types, decl))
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
    pub(super) fn new(filter: &Filter, program: &'a Program, viewpoint: &Viewpoint) -> Self {
        let read = |text: &String| (text.clone(), viewpoint.pattern(program.project(), text));
        CompiledFilter {
            program,
            only: filter.only.iter().map(read).collect(),
            no_generated: filter.no_generated,
            chosen: Default::default(),
        }
    }

    /// The patterns that match none of `sites`, and so are likely to be mistyped.
    pub(super) fn idle_patterns<'h>(
        &self,
        sites: impl Iterator<Item = DeclSite<'h>>,
    ) -> impl Iterator<Item = String> {
        let sites: Vec<DeclSite<'_>> = sites.take_while(|_| !self.only.is_empty()).collect();
        let chooses = move |pattern| sites.iter().any(|site| site.matches(pattern));
        self.only.iter().filter(move |(_, pattern)| !chooses(pattern)).map(|(text, _)| text.clone())
    }

    pub(super) fn match_site(&self, site: DeclSite<'_>) -> FilterMatch {
        FilterMatch {
            chosen: self.only.is_empty() || self.chooses(site),
            banned: self.no_generated && site.generated,
        }
    }

    fn chooses(&self, site: DeclSite<'_>) -> bool {
        let mut known = self.chosen[usize::from(site.in_test)].borrow_mut();
        known.get(site.import_path).copied().unwrap_or_else(|| {
            let chosen = self.only.iter().any(|(_, pattern)| site.matches(pattern));
            known.insert(site.import_path.into(), chosen);
            chosen
        })
    }

    pub(super) fn match_type(&self, types: &Types, ty: TypeId) -> FilterMatch {
        let decl = types.decl(types.strip_pointer(ty).0);
        self.match_site(
            decl.map_or(DeclSite::LANGUAGE, |decl| DeclSite::of(self.program, types, decl)),
        )
    }

    pub(super) fn has_patterns(&self) -> bool {
        !self.only.is_empty()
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
