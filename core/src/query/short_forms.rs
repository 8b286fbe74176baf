//! Gives an import path to the names that the resolver cannot place: those qualified by a folder or
//! by the tail of a path, and those that fit several types of which one is closer to the asker.

use std::ops::Range;

use super::QueryError;
use super::context::QueryContext;
use super::filter::DeclSite;
use super::full_name::{quoted_name, quoted_path};
use super::operand_forms::Rewritten;
use super::operands::{Operands, with_paths};
use crate::source::{NameError, WrittenName, names_in, relative_name};
use crate::types::{Origin, TypeId};
use crate::workspace::Build;

/// Each takes another attempt at the whole expression.
const MAX_REWRITES: usize = 16;

/// The type that the package at `path` calls `identifier` in `build`.
fn member(build: &Build, path: &str, identifier: &str) -> Option<TypeId> {
    build.program().resolve(build.types(), &quoted_name(path, identifier)).ok()
}

impl<'a> QueryContext<'a> {
    /// Rewrites such names in an operand, and gives what is then still wrong with it. A name that
    /// resolves as it is written is never touched.
    pub(super) fn expand(
        &self,
        Rewritten { expression, home, .. }: &mut Rewritten<'a>,
        prefers_folder: bool,
    ) -> Result<Option<QueryError>, QueryError> {
        let mut rewrites = 0;
        loop {
            let Err(error) = self.resolve_anywhere(expression) else { return Ok(None) };
            let rewritten = match &error {
                _ if rewrites == MAX_REWRITES => None,
                QueryError::Invalid(_) => relative_name(expression)
                    .map(|name| self.with_folder_as_path(expression, name))
                    .transpose()?
                    .map(|(rewritten, reader)| {
                        *home = Some(reader);
                        rewritten
                    }),
                QueryError::NoType { name, .. } => requalify(expression, name, |written| {
                    self.package_by_tail(written, name, prefers_folder)
                })?,
                QueryError::Ambiguous(NameError::Ambiguous { name, candidates }) => {
                    requalify(expression, name, |WrittenName { identifier, .. }| {
                        let paths = candidates.iter().filter_map(|it| {
                            it.strip_suffix(identifier.as_str())?.strip_suffix('.')
                        });
                        Ok(self.closest(&Vec::from_iter(paths), identifier, prefers_folder))
                    })?
                }
                _ => None,
            };
            let Some(rewritten) = rewritten else { return Ok(Some(error)) };
            (*expression, rewrites) = (rewritten, rewrites + 1);
        }
    }

    fn resolve_anywhere(&self, expression: &str) -> Result<TypeId, QueryError> {
        self.resolve_generic(expression).or_else(|error| match self.snapshot.builds().nth(1) {
            None => Err(error),
            Some(_) => {
                let operands = Operands::new(self.snapshot, &[expression])?;
                self.about(operands, true)?.resolve_generic(expression)
            }
        })
    }

    fn member_anywhere(&self, path: &str, identifier: &str) -> Option<TypeId> {
        self.snapshot.builds().find_map(|build| member(build, path, identifier))
    }

    /// The import paths of the packages in a folder of the asker's, each with a build that reads it,
    /// in the order of the builds.
    fn packages_in(&self, folder: &str) -> Vec<(&'a str, &'a Build)> {
        let pattern = self.folder_pattern(folder);
        let inside = self.snapshot.builds().flat_map(|build| {
            let matching = DeclSite::of_packages(build).filter(|it| it.matches(&pattern));
            matching.map(move |package| (package.import_path, build))
        });
        inside.collect()
    }

    /// Also gives the first build that reads the folder.
    /// A folder's name may have dots, and so may what follows it: `./yaml.v3.Node.Decode`.
    fn with_folder_as_path(
        &self,
        expression: &str,
        name: Range<usize>,
    ) -> Result<(String, &'a Build), QueryError> {
        let written = &expression[name.clone()];
        let last_element = written.rfind('/').unwrap_or(0);
        let dots = written.rmatch_indices('.').map(|it| it.0).take_while(|&dot| dot > last_element);
        let found = dots.take(2).find_map(|dot| {
            let paths = self.packages_in(&written[..dot]);
            let identifier = written[dot + 1..].split('.').next()?;
            let &(first, reader) = paths.first()?;
            let mut paths = paths.iter().map(|it| it.0);
            let declaring = paths.find(|it| self.member_anywhere(it, identifier).is_some());
            Some((quoted_path(declaring.unwrap_or(first)), name.start + dot, reader))
        });
        let (path, end, reader) = found.ok_or_else(|| QueryError::NoFolder(written.into()))?;
        Ok(([&expression[..name.start], &path, &expression[end..]].concat(), reader))
    }

    /// The package whose import path ends in the qualifier, and that declares the identifier.
    fn package_by_tail(
        &self,
        WrittenName { qualifier, identifier, .. }: &WrittenName,
        name: &str,
        prefers_folder: bool,
    ) -> Result<Option<String>, QueryError> {
        let Some(qualifier) = qualifier else { return Ok(None) };
        let (tail, mut paths) = (format!("/{qualifier}"), Vec::new());
        for build in self.snapshot.builds() {
            let all = build.types().packages().map(|(_, package)| package.path.as_str());
            paths.extend(
                all.filter(|it| it.ends_with(&tail) && member(build, it, identifier).is_some()),
            );
            if build.is_primary() && !paths.is_empty() {
                break;
            }
        }
        paths.sort_unstable();
        paths.dedup();
        let chosen = self.agreed(paths.iter().copied(), identifier);
        match chosen.or_else(|| self.closest(&paths, identifier, prefers_folder)) {
            None if !paths.is_empty() => Err(QueryError::Ambiguous(NameError::Ambiguous {
                name: name.into(),
                candidates: paths.iter().map(|path| format!("{path}.{identifier}")).collect(),
            })),
            chosen => Ok(chosen),
        }
    }

    /// Of several packages, that of the asker's folder, or else the user's own.
    fn closest(&self, paths: &[&str], identifier: &str, prefers_folder: bool) -> Option<String> {
        let here = if prefers_folder { self.packages_in(".") } else { Vec::new() };
        let is_own = |path: &&str| {
            self.snapshot.builds().map(Build::types).any(|types| {
                types.find_package(path).is_some_and(|id| types.package(id).origin == Origin::Own)
            })
        };
        self.agreed(
            paths.iter().copied().filter(|&path| here.iter().any(|it| it.0 == path)),
            identifier,
        )
        .or_else(|| self.agreed(paths.iter().copied().filter(is_own), identifier))
    }

    /// The first of `paths`, if `identifier` means the same type in all.
    fn agreed<'p>(
        &self,
        mut paths: impl Iterator<Item = &'p str>,
        identifier: &str,
    ) -> Option<String> {
        let first = paths.next()?;
        let ty = self.member_anywhere(first, identifier)?;
        paths.all(|it| self.member_anywhere(it, identifier) == Some(ty)).then(|| first.into())
    }
}

/// `expression` with the import path that `choose` gives, wherever it has the unquoted `name`.
fn requalify(
    expression: &str,
    name: &str,
    choose: impl FnOnce(&WrittenName) -> Result<Option<String>, QueryError>,
) -> Result<Option<String>, QueryError> {
    let is_it = |written: &WrittenName| match &written.qualifier {
        Some(qualifier) => !written.quoted && format!("{qualifier}.{}", written.identifier) == name,
        None => written.identifier == name,
    };
    let Some(written) = names_in(expression).into_iter().map(|it| it.0).find(is_it) else {
        return Ok(None);
    };
    let path = choose(&written)?;
    Ok(path.map(|path| {
        with_paths(expression, |it| (*it == written).then_some(path.as_str())).into_owned()
    }))
}
