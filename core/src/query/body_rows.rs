//! How the types and sites of function bodies appear in listings.

use std::path::Path;
use std::sync::Arc;

use super::completeness::abridge;
use super::context::QueryContext;
use super::filter::DeclSite;
use super::labels::spell_labels;
use super::search::Sought;
use super::{Cause, Listing, Place, QueryError};
use crate::source::{FileSites, GoFile};
use crate::types::{self, Dialect, Origin, PackageId, Position, Type, TypeId};
use crate::workspace::build_kind::Content;
use crate::workspace::in_bodies::{Asserted, AssertedLiterals, BodyTypes, Coverage};
use crate::workspace::index::{Entry, Index};

impl<'a> QueryContext<'a> {
    /// The first build that has the operands answers for all its files.
    fn coverage(&self) -> Coverage {
        if self.is_first { Coverage::All } else { Coverage::Added }
    }

    pub(super) fn body_types(&self) -> &'a BodyTypes {
        self.snapshot.body_types(self.build, self.coverage())
    }

    pub(super) fn asserted(&self) -> &'a Asserted {
        self.snapshot.asserted(self.build, self.coverage())
    }

    fn asserted_literals(&self) -> &'a AssertedLiterals {
        self.snapshot.asserted_literals(self.build, self.coverage())
    }

    /// The indexes that a listing searches besides that of the declarations.
    pub(super) fn body_indexes(&self, sought: Sought) -> impl Iterator<Item = &'a Index> {
        let literals =
            matches!(sought, Sought::Interfaces).then(|| &self.asserted_literals().index);
        [&self.body_types().index].into_iter().chain(literals)
    }

    /// Where a local type is declared, where a struct literal first stands, or where an interface
    /// literal is asked for.
    fn positions_in_bodies(&self, ty: TypeId) -> Vec<Position> {
        match self.types.get(ty) {
            Type::Struct(_) => Vec::from_iter(self.body_types().literals.get(&ty).copied()),
            Type::Interface(_) => {
                self.asserted_literals().positions.get(&ty).cloned().unwrap_or_default()
            }
            _ => Vec::from_iter(self.types.decl(ty).and_then(|decl| decl.position)),
        }
    }

    /// The first position of a type of the bodies that the filter keeps.
    pub(super) fn kept_position(&self, ty: TypeId) -> Option<Position> {
        self.positions_in_bodies(ty).into_iter().find(|&position| self.keeps_position(position))
    }

    /// The same, unless the type is a literal that no operand could spell.
    pub(super) fn listed_position(&self, entry: &Entry) -> Option<Position> {
        let is_unspeakable = self.types.has_params(entry.ty) || self.types.has_opaque(entry.ty);
        self.kept_position(entry.ty).filter(|_| !is_unspeakable)
    }

    pub(super) fn file_at(&self, position: Position) -> Option<GoFile<'a>> {
        self.build.program().bodies(self.types).ok()?.file_at(position)
    }

    pub(super) fn keeps_position(&self, position: Position) -> bool {
        let file = self.file_at(position);
        file.is_some_and(|file| self.filter.keeps_site(DeclSite::of_file(self.types, file)))
    }

    fn is_literal(&self, ty: TypeId) -> bool {
        matches!(self.types.get(ty), Type::Struct(_) | Type::Interface(_))
    }

    /// A spelling that denotes `ty` when it is given back.
    pub(super) fn spell_exactly(&self, ty: TypeId) -> String {
        self.types.display(ty).dialect(Dialect::Qualified).to_string()
    }

    /// Like [`QueryContext::spell_as`], for the side of a row that may be a literal.
    pub(super) fn spell_listed(
        &self,
        listed: TypeId,
        instance: TypeId,
        bindings: &[(TypeId, TypeId)],
    ) -> Arc<str> {
        match self.is_literal(listed) {
            true => self.spell_exactly(instance).into(),
            false => self.spell_as(listed, instance, bindings).into(),
        }
    }

    /// Like [`QueryContext::declared_at`], for the same.
    pub(super) fn listed_at(&self, listed: TypeId) -> Option<Place> {
        match self.is_literal(listed) {
            true => self.place(self.kept_position(listed)?),
            false => self.declared_at(listed),
        }
    }

    /// The package that declares a listed type, or in which a literal stands.
    pub(super) fn listed_package(&self, listed: TypeId) -> Option<PackageId> {
        match self.is_literal(listed) {
            true => Some(self.kept_position(listed)?.file.package),
            false => self.build.named_or_local(listed)?.package,
        }
    }

    /// Whose a listed type is, in the repository as a whole.
    pub(super) fn origin_of(&self, listed: TypeId) -> Option<Origin> {
        match self.is_literal(listed) {
            true => Some(self.types.package(self.kept_position(listed)?.file.package).origin),
            false => Some(self.snapshot.origin(self.build, self.build.named_or_local(listed)?)),
        }
    }

    /// Where `listed` is asked for, if it is an interface literal.
    pub(super) fn literal_sites(&self, listed: TypeId) -> Vec<Place> {
        let is_one = matches!(self.types.get(listed), Type::Interface(_));
        let positions = if is_one { self.positions_in_bodies(listed) } else { Vec::new() };
        positions.into_iter().filter_map(|position| self.place(position)).collect()
    }

    /// Whether a question about the user's own code is to leave out the rest. With none of theirs
    /// loaded, as under `-p std`, or with `--only`, what was chosen is what is meant.
    pub(super) fn means_own_code(&self) -> bool {
        !self.filter.has_patterns() && self.has_own_packages()
    }

    /// Refuses a question whose answer would otherwise be wrongly empty.
    pub(super) fn require_bodies(&self) -> Result<(), QueryError> {
        let bodies = self.build.program().bodies(self.types);
        bodies.map(drop).map_err(|it| QueryError::Invalid(it.to_string()))
    }

    /// The text of a file as it is now, if it can be read.
    pub(super) fn text_of(&self, path: &Path) -> Option<String> {
        let bytes = self.build.program().project().read(path).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// The sites of the files that this build answers for and the filter keeps.
    pub(super) fn kept_sites(
        &self,
        only_own: bool,
    ) -> Result<Vec<(GoFile<'a>, Arc<FileSites>)>, QueryError> {
        self.require_bodies()?;
        Ok(self.snapshot.sites(self.build, self.coverage(), |&file| {
            (!only_own || file.origin == Origin::Own)
                && self.filter.keeps_site(DeclSite::of_file(self.types, file))
        }))
    }

    /// The labels of the builds that have a file, unless the primary one has.
    pub(super) fn labels_of_file(&self, package: PackageId, path: &Path) -> Vec<String> {
        let readers = self.snapshot.builds().filter(|build| {
            let read = build.program().sources().get(package);
            read.is_some_and(|it| it.files.iter().any(|it| it.path.as_os_str() == path.as_os_str()))
        });
        let labels = readers.map(|build| self.in_build(build).label_of([package].into_iter()));
        spell_labels(&labels.collect::<Option<Vec<_>>>().unwrap_or_default())
    }

    /// The syntax errors of bodies as causes. A script need not be Go that anyone builds.
    pub(super) fn body_causes<'p>(
        &self,
        problems: impl IntoIterator<Item = &'p types::Cause>,
    ) -> Vec<Cause> {
        let counted =
            problems.into_iter().filter(|_| self.build.kind().content != Content::Scripts);
        counted.map(|it| self.diagnostic(&self.build.program().describe(it))).collect()
    }
}

impl<R> Listing<R> {
    /// Adds the first few of `causes` that it does not have yet.
    pub(super) fn with_causes(mut self, mut causes: Vec<Cause>) -> Listing<R> {
        causes.sort_by_cached_key(Cause::to_string);
        causes.dedup();
        causes.retain(|cause| !self.causes.contains(cause));
        self.add_causes(abridge(causes.into_iter(), |cause| cause));
        self
    }
}
