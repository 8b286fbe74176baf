//! The frozen layer: packages, named types and their methods.

use std::fmt;
use std::path::PathBuf;

use foldhash::fast::RandomState;

use super::interner::Interner;
use super::store::Entry;
use super::{CauseId, FileId, Method, Name, PackageId, Symbol, Target, TypeId};

/// Everything that a [`Builder`](super::Builder) declared. It never changes, so any number of
/// [`Types`](super::Types) can be laid on it.
pub struct Declarations {
    pub(super) target: Target,
    pub(super) hasher: RandomState,
    pub(super) symbols: Interner<Box<str>>,
    pub(super) types: Interner<Entry>,
    pub(super) packages: Vec<Package>,
    pub(super) files: Vec<File>,
    pub(super) causes: Vec<Cause>,
    pub(super) decls: Vec<Decl>,
}

impl fmt::Debug for Declarations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Declarations")
            .field("packages", &self.packages.len())
            .field("named_types", &self.decls.len())
            .finish_non_exhaustive()
    }
}

/// Where a package comes from. The order is that of listings: the user's own code first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    /// The user's own modules.
    Own,
    /// A module that they require.
    Dependency,
    /// The Go installation.
    Standard,
}

/// A package.
#[derive(Clone, Debug)]
pub struct Package {
    /// Its import path, as `go list` prints it.
    pub path: String,
    /// The name in its package clause.
    pub name: String,
    /// Whose it is.
    pub origin: Origin,
    /// Set if part of it could not be read, so that its types may have more methods.
    pub incomplete: Option<CauseId>,
}

impl Package {
    /// A complete package of the user's own.
    pub fn new(path: impl Into<String>, name: impl Into<String>) -> Package {
        Package { path: path.into(), name: name.into(), origin: Origin::Own, incomplete: None }
    }
}

/// Whether only the code near a package may import it.
pub fn is_internal(import_path: &str) -> bool {
    import_path.split('/').any(|part| part == "internal" || part == "vendor")
}

/// A source file.
#[derive(Clone, Debug)]
pub struct File {
    /// Its absolute path.
    pub path: PathBuf,
    /// Whether it carries Go's `Code generated ... DO NOT EDIT.` comment.
    pub generated: bool,
}

/// A place in a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// The file.
    pub file: FileId,
    /// The line, from 1.
    pub line: u32,
    /// The column in bytes, from 1.
    pub column: u32,
}

/// Something that could not be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    /// What is wrong, and the remedy if there is one.
    pub message: String,
    /// Where, if it has a place.
    pub position: Option<Position>,
}

/// The declaration of a named type.
#[derive(Clone, Debug)]
pub struct Decl {
    /// The type itself.
    pub ty: TypeId,
    /// Its package; `error` and `comparable` have none.
    pub package: Option<PackageId>,
    /// Its name.
    pub name: Symbol,
    /// Where that name stands.
    pub position: Option<Position>,
    /// Its type parameters.
    pub params: Box<[TypeParam]>,
    /// The methods declared on it, sorted by [`Name`].
    pub methods: Vec<MethodDecl>,
    /// Where the fields or interface methods that it spells out stand, sorted by [`Name`].
    pub members: Box<[(Name, Position)]>,
    /// The named types that spell out its other members: the one that it is defined as, or the
    /// interfaces that it embeds.
    pub inherits: Box<[TypeId]>,
    pub(super) underlying: Option<TypeId>,
}

/// A type parameter of a named type.
#[derive(Clone, Copy, Debug)]
pub struct TypeParam {
    /// Its name in the type's declaration.
    pub name: Symbol,
    /// The parameter as a type.
    pub ty: TypeId,
    /// The interface that its argument must satisfy.
    pub constraint: TypeId,
}

/// How a method takes its receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Receiver {
    /// `func (T) M()`
    Value,
    /// `func (*T) M()`
    Pointer,
}

/// A method declared on a named type.
#[derive(Clone, Copy, Debug)]
pub struct MethodDecl {
    /// Its name and signature, in terms of the type's own parameters.
    pub method: Method,
    /// How it takes its receiver.
    pub receiver: Receiver,
    /// Where its name stands.
    pub position: Option<Position>,
}
