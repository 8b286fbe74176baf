//! Binds the import declarations of each file to packages.

use foldhash::HashMap;

use super::import_graph::ImportGraph;
use super::report::{Report, position};
use super::scopes::{Imported, Imports, Missing};
use crate::source::input::{Import, SourceFile, SourcePackage};
use crate::source::syntax::ImportName;
use crate::types::{FileId, PackageId, Position, Types};

/// The name that a package at `path` has by convention: `yaml` for `gopkg.in/yaml.v3`, and
/// `redis` for `github.com/x/go-redis/v9`.
pub(super) fn conventional_name(path: &str) -> &str {
    let is_version =
        |element: &str| element.strip_prefix('v').is_some_and(|n| n.parse::<u32>().is_ok());
    let last = match path.rsplit_once('/') {
        Some((parent, last)) if is_version(last) => parent.rsplit('/').next().unwrap_or(parent),
        Some((_, last)) => last,
        None => path,
    };
    let last = last.strip_prefix("go-").unwrap_or(last);
    last.split(['.', '-']).next().unwrap_or(last)
}

pub(super) struct Binder<'a> {
    pub types: &'a Types,
    pub packages: &'a [SourcePackage],
    pub graph: &'a ImportGraph,
    pub report: &'a mut Report,
    /// By path and message. Each is reported once, and its types are the same in every file.
    pub missing: HashMap<(&'a str, String), Missing>,
}

impl<'a> Binder<'a> {
    pub fn bind(&mut self, package: usize, id: FileId, file: &'a SourceFile) -> Imports {
        let (mut imports, tree) = (Imports::default(), &file.parsed.tree);
        for import in &file.parsed.imports {
            let at = position(id, import.pos);
            let Some((imported, own_name)) = self.follow(package, file, &tree[import.path], at)
            else {
                continue;
            };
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
            imports.named.extend(name.map(|name| (self.types.symbol(name), imported)));
        }
        imports.named.sort_by_key(|import| import.0);
        imports
    }

    /// Where an import leads, and the package's own name if that is known.
    fn follow(
        &mut self,
        importer: usize,
        file: &SourceFile,
        path: &'a str,
        at: Position,
    ) -> Option<(Imported, Option<&'a str>)> {
        let package = &self.packages[importer];
        Some(match (path, package.imports.get(path)) {
            ("C", _) => (Imported::C, Some(path)),
            ("unsafe", _) => (Imported::Unsafe, Some(path)),
            (_, Some(&Import::Package(index))) => {
                let id = PackageId::from_index(index);
                let name = Some(&*self.types.package(id).name);
                if !self.graph.is_cyclic(file, importer, index) {
                    return Some((Imported::Package(id), name));
                }
                let message = format!(
                    "import cycle not allowed: {0} imports {path}, which depends on {0}; \
                     remove one import of the cycle",
                    package.path
                );
                (self.missing(path, message, at), name)
            }
            (_, Some(Import::Missing(message))) => (self.missing(path, message.clone(), at), None),
            (_, None) => (self.missing(path, format!("cannot find package {path}"), at), None),
            (_, Some(Import::Unread)) => return None,
        })
    }

    fn missing(&mut self, path: &'a str, message: String, at: Position) -> Imported {
        let entry = self.missing.entry((path, message));
        Imported::Missing(*entry.or_insert_with_key(|(_, message)| Missing {
            path: self.types.symbol(path),
            cause: self.report.problem(Some(at), message.clone()),
        }))
    }
}
