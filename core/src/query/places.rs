//! Says where declarations and problems are, in the asker's paths.

use std::path::{Path, PathBuf};

use super::context::{Declared, QueryContext};
use super::{Cause, Place};
use crate::source::{Diagnostic, Pattern};
use crate::types::{Doubt, Name, Position, Type, TypeId};

impl QueryContext<'_> {
    pub(super) fn path(&self, path: &Path) -> PathBuf {
        let may_climb = !self.snapshot.is_by_patterns();
        self.viewpoint.show(self.snapshot.program().project(), path, may_climb)
    }

    /// The one way from a position to a path, a line and a column.
    pub(super) fn place(&self, position: Position) -> Option<Place> {
        let at = self.build.program().locate(position)?;
        let path = self
            .paths
            .borrow_mut()
            .entry(position.file)
            .or_insert_with(|| self.path(at.path))
            .clone();
        Some(Place { path, line: at.line, column: at.column })
    }

    /// What matches the packages in a folder of the asker's.
    pub(super) fn folder_pattern(&self, folder: &str) -> Pattern {
        self.viewpoint.pattern(self.snapshot.program().project(), folder)
    }

    /// Where the named type behind `ty` or `*ty` is declared, or else can be edited.
    pub(super) fn declared_at(&self, ty: TypeId) -> Option<Place> {
        let decl = self.types.decl(self.types.strip_pointer(ty).0)?;
        match self.snapshot.editable(self.build, decl) {
            Some((build, editable)) => self.in_build(build).place(editable.position?),
            None => self.place(decl.position?),
        }
    }

    /// The named type that spells out the method or field `name`, which `owner` has without
    /// promotion, and where.
    pub(super) fn locate(&self, owner: TypeId, name: Name) -> Option<(TypeId, Place)> {
        let (declarer, position) = self.member(owner, name)?;
        let editable = self.snapshot.editable(self.build, self.types.decl(declarer)?);
        let edited = editable.and_then(|(build, decl)| {
            let context = self.in_build(build);
            context.place(context.member(decl.ty, name)?.1)
        });
        Some((declarer, edited.or_else(|| self.place(position))?))
    }

    pub(super) fn member(&self, owner: TypeId, name: Name) -> Option<Declared> {
        let decl = self.types.decl(owner)?;
        if let Ok(index) = decl.methods.binary_search_by_key(&name, |it| it.method.name) {
            return Some((decl.ty, decl.methods[index].position?));
        }
        let mut members = self.members.borrow_mut();
        members
            .entry(decl.ty)
            .or_insert_with(|| self.types.locate_members(owner))
            .get(&name)
            .copied()
    }

    pub(super) fn diagnostic(&self, diagnostic: &Diagnostic) -> Cause {
        let path = diagnostic.path.as_deref().map(|path| self.path(path));
        Cause::Source(Diagnostic { path, ..diagnostic.clone() }.into())
    }

    pub(super) fn cause_of(&self, doubt: Doubt) -> Cause {
        let message = match doubt {
            Doubt::Unreadable(cause) => {
                return self.diagnostic(&self.build.program().cause(cause));
            }
            Doubt::C(ty) if let Type::C { package, .. } = self.types.get(ty) => {
                let path = &self.types.package(*package).path;
                format!("{} in {path}", self.types.describe_doubt(doubt))
            }
            _ => self.types.describe_doubt(doubt),
        };
        Cause::Source(Diagnostic::problem(message).into())
    }
}
