//! What each name of a package or file refers to.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use crate::source::Diagnostic;
use crate::source::syntax::{ParsedFile, TypeDecl};
use crate::types::{CauseId, FileId, PackageId, Symbol, Type, TypeId, Types};

/// The names of a whole program. They keep the parsed files, from which constants and variables
/// are evaluated on demand.
#[derive(Debug, Default)]
pub(in crate::source) struct Scopes {
    /// Indexed by [`PackageId`].
    pub(super) packages: Vec<PackageScope>,
    /// Indexed by [`FileId`].
    pub(super) files: Vec<FileScope>,
    /// Indexed by `DeclId`. The predeclared types have none.
    pub(super) definitions: Vec<Option<Declaration>>,
    pub(super) aliases: Vec<Alias>,
    pub(super) universe: HashMap<Symbol, TypeId>,
    /// Every package by import path, including those that are imported but were not found.
    pub(super) by_path: HashMap<String, Imported>,
    /// Every package by the name in its package clause.
    pub(super) by_name: HashMap<String, Vec<PackageId>>,
    /// Every type name and a package that declares it, sorted. Only bare names need this.
    pub(super) bare_names: OnceLock<Box<[(Symbol, PackageId)]>>,
    /// The loader's diagnostics that are also causes, by the message of the cause.
    pub(in crate::source) load_problems: HashMap<String, Diagnostic>,
}

#[derive(Debug, Default)]
pub(super) struct PackageScope {
    pub files: Range<usize>,
    pub types: HashMap<Symbol, TypeName>,
    /// Why some of its declarations may be missing.
    pub incomplete: Option<CauseId>,
    /// Few packages have an array length that names a value, so this is built on first use.
    values: OnceLock<HashMap<Box<str>, ValueName>>,
}

#[derive(Debug)]
pub(super) struct FileScope {
    pub package: PackageId,
    pub parsed: Arc<ParsedFile>,
    /// Its first syntax error that may hide declarations.
    pub broken: Option<CauseId>,
    pub imports: Imports,
}

/// The packages that one file can name.
#[derive(Debug, Default)]
pub(super) struct Imports {
    /// Sorted by name.
    pub named: Vec<(Symbol, Imported)>,
    pub dotted: Vec<Imported>,
    /// Packages that were not found, and so may have any name.
    pub nameless: Vec<Missing>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Imported {
    Package(PackageId),
    Unsafe,
    C,
    Missing(Missing),
}

/// An import that cannot be followed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Missing {
    pub path: Symbol,
    pub cause: CauseId,
}

/// A `type` declaration.
#[derive(Clone, Copy, Debug)]
pub(super) struct Declaration {
    pub file: FileId,
    pub syntax: TypeDecl,
    /// Set if the package declares the name again, so that its meaning is unknown.
    pub clash: Option<CauseId>,
}

#[derive(Debug)]
pub(super) struct Alias {
    pub declaration: Declaration,
    /// What it stands for. A generic alias has [`Types::placeholder`]s for its parameters.
    pub target: OnceLock<TypeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct AliasId(pub u32);

/// Aliases sort first, and each kind in source order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TypeName {
    Alias(AliasId),
    Defined(TypeId),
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
    pub(super) fn package(&self, id: PackageId) -> &PackageScope {
        &self.packages[id.index()]
    }

    pub(super) fn file(&self, id: FileId) -> &FileScope {
        &self.files[id.index()]
    }

    pub(super) fn alias(&self, id: AliasId) -> &Alias {
        &self.aliases[id.0 as usize]
    }

    pub(super) fn files_of(&self, id: PackageId) -> impl Iterator<Item = (FileId, &ParsedFile)> {
        let indices = self.package(id).files.clone();
        indices.map(|index| (FileId::from_index(index), &*self.files[index].parsed))
    }

    /// The source of a named type.
    pub(super) fn definition(&self, types: &Types, named: TypeId) -> Option<&Declaration> {
        let Type::Named(decl) = types.get(named) else { return None };
        self.definitions.get(decl.index())?.as_ref()
    }

    /// The constant, variable or function that `package` calls `name`.
    pub(super) fn value(&self, package: PackageId, name: &str) -> Option<ValueName> {
        self.package(package).values.get_or_init(|| self.index_values(package)).get(name).copied()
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
