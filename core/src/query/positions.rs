//! What an operand of the form `FILE:LINE[:COLUMN]` stands for.

use std::path::Path;

use super::QueryError;
use super::context::QueryContext;
use super::full_name::quoted_name;
use super::operand_forms::Rewritten;
use crate::source::{BodyError, Denotation, clean_join};
use crate::types::TypeId;
use crate::workspace::Build;

impl<'a> QueryContext<'a> {
    /// A value stands for its type, and a method for its receiver unless the question takes one.
    pub(super) fn at_position(
        &self,
        written: &str,
        (file, line, column): (&Path, u32, Option<u32>),
        takes_method: bool,
    ) -> Result<Rewritten<'a>, QueryError> {
        let refuse = |error: BodyError| QueryError::Position { position: written.into(), error };
        let (build, path) = self.loaded_file(file).map_err(refuse)?;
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
        Ok(Rewritten { expression, method: method.map(String::from), earliest, home: Some(build) })
    }

    /// The first build that has loaded the file that the asker calls `written`, and its path.
    pub(super) fn loaded_file(&self, written: &Path) -> Result<(&'a Build, &'a Path), BodyError> {
        self.build.program().bodies(self.types)?;
        let folder = Path::new(".").join(written.parent().ok_or(BodyError::NoFile)?);
        let folder = self.folder_pattern(folder.to_str().ok_or(BodyError::NoFile)?);
        // Source in memory has no folder for a pattern to start from.
        let in_memory = clean_join(Path::new(""), written);
        let found = self.snapshot.builds().find_map(|build| {
            let path = build.program().sources().packages().find_map(|package| {
                package.files.iter().map(|file| &*file.path).find(|&path| {
                    path.file_name() == written.file_name()
                        && (path == in_memory
                            || folder.matches_package(&package.path, package.origin, path.parent()))
                })
            });
            Some((build, path?))
        });
        found.ok_or(BodyError::NoFile)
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
                Some(format!("{star}{}", quoted_name(&package.path, name)))
            }
            None if types.has_params(base) => None,
            None => Some(format!("{star}{}", self.spell_exactly(base))),
        }
    }
}
