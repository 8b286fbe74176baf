//! What an operand of the form `FILE:LINE[:COLUMN]` stands for.

use std::path::Path;

use super::QueryError;
use super::baseline::quoted_path;
use super::context::QueryContext;
use super::operand_forms::Settled;
use crate::source::{BodyError, Denotation};
use crate::types::{Dialect, TypeId};
use crate::workspace::Build;

impl<'a> QueryContext<'a> {
    /// A value stands for its type, and a method for its receiver unless the question takes one.
    pub(super) fn at_position(
        &self,
        written: &str,
        (file, line, column): (&Path, u32, Option<u32>),
        takes_method: bool,
    ) -> Result<Settled, QueryError> {
        let refuse = |error: BodyError| QueryError::Position { position: written.into(), error };
        self.build.program().bodies(self.types).map_err(refuse)?;
        let (build, path) = self.loaded_file(file).ok_or_else(|| refuse(BodyError::NoFile))?;
        let (home, types) = (self.in_build(build), build.types());
        let denoted =
            build.program().bodies(types).and_then(|it| it.denotation(path, line, column));
        let (ty, method) = match denoted.map_err(refuse)? {
            Denotation::Type(ty) | Denotation::Value(ty) => (ty, None),
            Denotation::Method { receiver, method } => {
                (receiver, takes_method.then(|| types.name_text(method.name)))
            }
        };
        let expression = home.expression_for(ty, written.starts_with('*')).ok_or_else(|| {
            let ty = types.spell(ty);
            QueryError::Invalid(format!("{written}: {ty} needs type arguments; name an instance"))
        })?;
        // Another build may declare the same name in another file.
        let declarations = |context: &Self| {
            let ty = context.resolve_generic(&expression).ok()?;
            let method = method.and_then(|it| context.method_named(ty, it));
            let method_at =
                method.map(|it| context.locate(it.holder, it.method.name).map(|it| it.1));
            Some((context.declared_at(ty), method_at))
        };
        let meant = declarations(&home);
        let mut earlier = self.snapshot.builds().take(build.number());
        let first = earlier.find(|&it| declarations(&self.in_build(it)) == meant);
        let earliest = first.unwrap_or(build).number();
        Ok(Settled { expression, method: method.map(String::from), earliest })
    }

    /// The first build that has loaded the file that the asker calls `written`, and its path.
    fn loaded_file(&self, written: &Path) -> Option<(&'a Build, &'a Path)> {
        let folder = self.folder_pattern(Path::new(".").join(written.parent()?).to_str()?);
        self.snapshot.builds().find_map(|build| {
            let path = build.program().sources().packages().find_map(|package| {
                package.files.iter().map(|file| &*file.path).find(|&path| {
                    path.file_name() == written.file_name()
                        && (path == written
                            || folder.matches_package(&package.path, package.origin, path.parent()))
                })
            });
            Some((build, path?))
        })
    }

    /// A type parameter goes by its constraint, and an instance that has one by its generic type.
    fn expression_for(&self, ty: TypeId, as_pointer: bool) -> Option<String> {
        let types = self.types;
        let (base, is_pointer) = types.strip_pointer(types.constraint(ty).unwrap_or(ty));
        let star = if is_pointer || as_pointer { "*" } else { "" };
        let named = types.decl(base).filter(|decl| decl.ty == base || types.has_params(base));
        match named.and_then(|decl| Some((decl, types.package(decl.package?)))) {
            Some((decl, package)) => {
                let name = types.text(decl.local_name.unwrap_or(decl.name));
                Some(format!("{star}{}.{name}", quoted_path(&package.path)))
            }
            None if types.has_params(base) => None,
            None => Some(format!("{star}{}", types.display(base).dialect(Dialect::Qualified))),
        }
    }
}
