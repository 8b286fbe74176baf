//! What each name of a package or file refers to.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use crate::source::input::SourcePackage;
use crate::source::syntax::ParsedFile;
use crate::types::{CauseId, FileId, PackageId, Symbol};

/// The files of a program, from which constants and variables are evaluated on demand. Type
/// names need none of this: they resolve from the declarations.
#[derive(Debug, Default)]
pub(in crate::source) struct Scopes {
    /// Indexed by [`PackageId`].
    packages: Vec<Option<Arc<PackageScope>>>,
    /// The packages that are imported but were not found, by import path.
    pub(super) missing: HashMap<Box<str>, Missing>,
    /// Every package by the name in its package clause. Only short names need this.
    pub(super) by_name: OnceLock<HashMap<String, Vec<PackageId>>>,
    /// Every type name and a package that declares it, sorted. Only bare names need this.
    pub(super) bare_names: OnceLock<Box<[(Symbol, PackageId)]>>,
}

#[derive(Debug)]
pub(super) struct PackageScope {
    pub source: Arc<SourcePackage>,
    pub files: Vec<FileScope>,
    /// Few packages have an array length that names a value, so this is built on first use.
    pub values: OnceLock<HashMap<Box<str>, ValueName>>,
}

#[derive(Debug)]
pub(super) struct FileScope {
    pub parsed: Arc<ParsedFile>,
    /// Its first syntax error that may hide declarations.
    pub broken: Option<CauseId>,
    pub imports: Imports,
}

/// The packages that one file can name.
#[derive(Clone, Debug, Default)]
pub(super) struct Imports {
    /// Sorted by name.
    pub named: Vec<(Box<str>, Imported)>,
    pub dotted: Vec<Imported>,
    /// Packages that were not found, and so may have any name.
    pub nameless: Vec<Missing>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Imported {
    Package(PackageId),
    Unsafe,
    C,
    Missing(Missing),
}

/// An import that cannot be followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::source) struct Missing {
    pub path: Symbol,
    pub cause: CauseId,
}

/// A constant, variable or function, by its place in its file's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ValueId {
    pub file: FileId,
    pub kind: ValueKind,
    pub index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum ValueKind {
    Const,
    Var,
    Func,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum ValueName {
    Unique(ValueId),
    Redeclared,
}

impl Scopes {
    pub(super) fn insert(&mut self, package: Arc<PackageScope>) {
        let index = package.source.id.index();
        self.packages.resize(self.packages.len().max(index + 1), None);
        self.packages[index] = Some(package);
    }

    #[inline]
    fn package(&self, id: PackageId) -> Option<&PackageScope> {
        self.packages.get(id.index())?.as_deref()
    }

    #[inline]
    pub(super) fn file(&self, id: FileId) -> &FileScope {
        &self.package(id.package).expect("the file is of this program").files[id.index as usize]
    }

    pub(super) fn packages(&self) -> impl Iterator<Item = &Arc<PackageScope>> {
        self.packages.iter().flatten()
    }

    pub(in crate::source) fn sources(&self) -> impl Iterator<Item = &SourcePackage> {
        self.packages().map(|scope| &*scope.source)
    }

    pub(in crate::source) fn source(&self, id: PackageId) -> Option<&SourcePackage> {
        Some(&self.package(id)?.source)
    }

    pub(super) fn files_of(
        &self,
        package: PackageId,
    ) -> impl Iterator<Item = (FileId, &ParsedFile)> {
        let files = self.package(package).into_iter().flat_map(|scope| &scope.files);
        files.zip(0..).map(move |(file, index)| (FileId { package, index }, &*file.parsed))
    }

    /// The constant, variable or function that `package` calls `name`.
    pub(super) fn value(&self, package: PackageId, name: &str) -> Option<ValueName> {
        self.package(package)?.values.get_or_init(|| self.index_values(package)).get(name).copied()
    }

    fn index_values(&self, package: PackageId) -> HashMap<Box<str>, ValueName> {
        let mut values = HashMap::default();
        for (file, parsed) in self.files_of(package) {
            let consts = parsed.consts.iter().map(|it| (ValueKind::Const, it.name)).zip(0..);
            let vars = parsed.vars.iter().map(|it| (ValueKind::Var, it.name)).zip(0..);
            let funcs = parsed.funcs.iter().map(|it| (ValueKind::Func, it.name)).zip(0..);
            for ((kind, name), index) in consts.chain(vars).chain(funcs) {
                values
                    .entry(parsed.tree[name.ident].into())
                    .and_modify(|earlier| *earlier = ValueName::Redeclared)
                    .or_insert(ValueName::Unique(ValueId { file, kind, index }));
            }
        }
        values.remove("_");
        values
    }
}
