//! Binds the import declarations of each file to packages.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use super::import_graph::Component;
use super::report::position;
use super::scopes::{FileScope, Imported, Imports, Missing, Scopes};
use crate::source::input::{SourceFile, SourceImport, SourcePackage, Sources};
use crate::source::syntax::{Anchor, ImportName};
use crate::types::{Cause, FileId, Position, Types};

/// Every import that could not be followed, by path and message. Each is reported once, and its
/// types are the same in every file.
#[derive(Debug, Default)]
pub(super) struct MissingImports(Mutex<HashMap<PathAndMessage, Missing>>);

type PathAndMessage = (Box<str>, Arc<str>);

impl MissingImports {
    fn get(&self, types: &Types, path: &str, message: Arc<str>) -> Missing {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry((path.into(), message)).or_insert_with_key(|(_, message)| Missing {
            path: types.symbol(path),
            cause: types.add_cause(Cause { message: message.to_string(), position: None }),
        })
    }

    /// Where an import leads in this build, cycles apart. `None` if that was left unread.
    pub fn follow(
        &self,
        types: &Types,
        sources: &Sources,
        import: &SourceImport,
    ) -> Option<Imported> {
        let message = match &import.target {
            _ if &*import.written == "unsafe" => return Some(Imported::Unsafe),
            &Ok(id) if sources.get(id).is_some() => return Some(Imported::Package(id)),
            Ok(id) => {
                format!("cannot import {:?}: {}", import.written, sources.absent.get(id)?).into()
            }
            Err(message) => message.clone(),
        };
        Some(Imported::Missing(self.get(types, &import.written, message)))
    }
}

impl Scopes {
    /// The imports of a file, with those that serve only its bodies. The build that linked it may
    /// have left them unread, where this one has them.
    pub(super) fn imports_of_bodies(&self, id: FileId) -> Imports {
        let FileScope { parsed, imports: bound, .. } = self.file(id);
        let mut imports = bound.clone();
        for import in &parsed.imports {
            let target = self.source(id.package).and_then(|package| {
                let index = package.import_index(&parsed.tree[import.path])?;
                self.source(*package.imports[index].target.as_ref().ok()?)
            });
            let Some(target) = target.filter(|it| it.path != "unsafe") else { continue };
            let (imported, named) = (Imported::Package(target.id), &mut imports.named);
            let name = match import.name {
                ImportName::Default => target.name.as_str(),
                ImportName::Renamed(name) => &parsed.tree[name],
                // Those are always read, or never needed.
                ImportName::Dot | ImportName::Blank => continue,
            };
            if let Err(place) = named.binary_search_by_key(&name, |it| &it.0) {
                named.insert(place, (name.into(), imported));
            }
        }
        imports
    }
}

pub(super) struct Binder<'a> {
    pub types: &'a Types,
    pub sources: &'a Sources,
    pub component: &'a Component<'a>,
    pub missing: &'a MissingImports,
    /// Each import declaration that leads nowhere.
    pub failed: &'a mut Vec<(Missing, Position)>,
}

impl<'a> Binder<'a> {
    pub fn bind(&mut self, package: &SourcePackage, id: FileId, file: &SourceFile) -> Imports {
        let (mut imports, tree) = (Imports::default(), &file.parsed.tree);
        for (import, index) in file.parsed.imports.iter().zip(0..) {
            let Some((imported, own_name)) = self.follow(package, file, &tree[import.path]) else {
                continue;
            };
            if let Imported::Missing(missing) = imported {
                self.failed.push((missing, position(id, Anchor::Import(index))));
            }
            let name = match (import.name, imported) {
                (ImportName::Renamed(name), _) => Some(&tree[name]),
                (ImportName::Default, Imported::Missing(missing)) if own_name.is_none() => {
                    imports.nameless.push(missing);
                    None
                }
                (ImportName::Default, _) => own_name,
                (ImportName::Dot, _) => {
                    imports.dotted.push(imported);
                    None
                }
                (ImportName::Blank, _) => None,
            };
            imports.named.extend(name.map(|name| (name.into(), imported)));
        }
        imports.named.sort_by(|a, b| a.0.cmp(&b.0));
        imports
    }

    /// Where an import leads, and the package's own name if that is known.
    fn follow(
        &mut self,
        package: &SourcePackage,
        file: &SourceFile,
        path: &str,
    ) -> Option<(Imported, Option<&'a str>)> {
        let Some(index) = package.import_index(path) else { return Some((Imported::C, Some("C"))) };
        Some(match self.missing.follow(self.types, self.sources, &package.imports[index])? {
            Imported::Package(id) => {
                let name = self.sources.get(id).map(|imported| &*imported.name);
                if file.is_test() || !self.component.is_cyclic(package.id, id) {
                    return Some((Imported::Package(id), name));
                }
                let message = format!(
                    "import cycle not allowed: {0} imports {path}, which depends on {0}; \
                     remove one import of the cycle",
                    package.path
                );
                (Imported::Missing(self.missing.get(self.types, path, message.into())), name)
            }
            Imported::Unsafe => (Imported::Unsafe, Some("unsafe")),
            missing => (missing, None),
        })
    }
}
