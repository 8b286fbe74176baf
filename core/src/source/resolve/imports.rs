//! Binds the import declarations of each file to packages.

use std::sync::Arc;

use foldhash::HashMap;

use super::import_graph::Component;
use super::report::position;
use super::scopes::{Imported, Imports, Missing};
use crate::source::input::{SourceFile, SourceImport, SourcePackage, Sources};
use crate::source::syntax::{Anchor, ImportName};
use crate::types::{Cause, FileId, Position, Types};

/// Every import that could not be followed, by path and message. Each is reported once, and its
/// types are the same in every file.
#[derive(Debug, Default)]
pub(super) struct MissingImports(HashMap<(Box<str>, Arc<str>), Missing>);

impl MissingImports {
    fn get(&mut self, types: &Types, path: &str, message: Arc<str>) -> Missing {
        *self.0.entry((path.into(), message)).or_insert_with_key(|(_, message)| Missing {
            path: types.symbol(path),
            cause: types.add_cause(Cause { message: message.to_string(), position: None }),
        })
    }

    /// Where an import leads in this build, cycles apart. `None` if that was left unread.
    pub fn follow(
        &mut self,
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

pub(super) struct Binder<'a> {
    pub types: &'a Types,
    pub sources: &'a Sources,
    pub component: &'a Component<'a>,
    pub missing: &'a mut MissingImports,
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
