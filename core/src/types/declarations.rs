//! The frozen layer: packages, named types and their methods.

use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;

use super::{
    CauseId, DeclId, IdSpace, Linkage, Method, Name, PackageId, Position, Symbol, Target, TypeId,
};

/// Everything that a [`Builder`](super::Builder) declared. It never changes, so any number of
/// [`Types`](super::Types) can be laid on it.
pub struct Declarations {
    pub(super) target: Target,
    pub(crate) ids: Arc<IdSpace>,
    /// How many symbols and types `ids` had when these were finished.
    pub(super) symbol_count: usize,
    pub(super) type_count: usize,
    /// `error` and `comparable`.
    pub(super) predeclared: Vec<Decl>,
    /// Indexed by [`PackageId`], with gaps for the packages of other declarations.
    pub(super) packages: Vec<Option<Arc<PackageDeclarations>>>,
    /// Set if they were read from a compiled program.
    pub(super) linkage: Option<Box<Linkage>>,
}

impl fmt::Debug for Declarations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let packages = self.packages.iter().flatten().count();
        f.debug_struct("Declarations").field("packages", &packages).finish_non_exhaustive()
    }
}

impl Declarations {
    #[inline]
    pub(crate) fn of_package(&self, id: PackageId) -> Option<&Arc<PackageDeclarations>> {
        self.packages.get(id.index())?.as_ref()
    }

    pub(super) fn package(&self, id: PackageId) -> Option<&Package> {
        Some(&self.of_package(id)?.package)
    }

    #[inline]
    pub(super) fn decl(&self, id: DeclId) -> Option<&Decl> {
        match id.package {
            Some(package) => self.of_package(package)?.decls.get(id.index as usize)?.as_ref(),
            None => self.predeclared.get(id.index as usize),
        }
    }

    /// These declarations, with each package as the declarations beside it have it. All must share
    /// their ids.
    #[cfg(feature = "source")]
    pub(crate) fn with_packages<'a>(
        &self,
        replacements: impl Iterator<Item = (PackageId, &'a Declarations)>,
    ) -> Declarations {
        let (predeclared, packages) = (self.predeclared.clone(), self.packages.clone());
        let mut all =
            Declarations { ids: self.ids.clone(), predeclared, packages, linkage: None, ..*self };
        for (id, other) in replacements {
            all.symbol_count = all.symbol_count.max(other.symbol_count);
            all.type_count = all.type_count.max(other.type_count);
            all.packages.resize(all.packages.len().max(id.index() + 1), None);
            all.packages[id.index()] = other.of_package(id).cloned();
        }
        all
    }

    /// Whether the two are made of the very same packages, and so give the same answers.
    #[cfg(feature = "source")]
    pub(crate) fn is_same_as(&self, other: &Declarations) -> bool {
        let (ours, theirs) = (self.packages.iter().flatten(), other.packages.iter().flatten());
        self.target == other.target && ours.map(Arc::as_ptr).eq(theirs.map(Arc::as_ptr))
    }
}

/// What one version of a package declares.
#[derive(Debug)]
pub(crate) struct PackageDeclarations {
    pub(crate) package: Package,
    /// With gaps for the names that only other versions declare.
    pub(super) decls: Vec<Option<Decl>>,
    /// Where each name is in `decls`.
    pub(super) indexes: HashMap<Symbol, u32>,
}

impl PackageDeclarations {
    /// Its named types and aliases.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Decl> {
        self.decls.iter().flatten()
    }

    #[inline]
    pub(crate) fn lookup(&self, name: Symbol) -> Option<&Decl> {
        self.decls[*self.indexes.get(&name)? as usize].as_ref()
    }
}

impl PartialEq for PackageDeclarations {
    fn eq(&self, other: &Self) -> bool {
        self.package == other.package && self.iter().eq(other.iter())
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
#[derive(Clone, Debug, PartialEq, Eq)]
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
#[cfg(feature = "source")]
pub(crate) fn is_internal(import_path: &str) -> bool {
    import_path.split('/').any(|part| part == "internal" || part == "vendor")
}

/// The declaration of a named type, or of an alias.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decl {
    /// The type itself. That of an alias only owns its parameters, and is part of no other type.
    pub ty: TypeId,
    /// Its package; `error` and `comparable` have none.
    pub package: Option<PackageId>,
    /// Its name.
    pub name: Symbol,
    /// For a type that a function declares, what tells it from all others of its package:
    /// `name@Func` or `name@Type.Method`, with `#2` for the second of that name, and so on. In a
    /// generic function it has the function's type parameters before its own.
    pub local_name: Option<Symbol>,
    /// Where its name stands.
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
    /// Whether it is an alias.
    pub is_alias: bool,
    /// What an alias stands for, in terms of its own parameters.
    pub target: Option<TypeId>,
    pub(crate) underlying: Option<TypeId>,
}

impl Decl {
    /// One with no parameters, and no meaning yet.
    pub(super) fn new(
        ty: TypeId,
        package: Option<PackageId>,
        name: Symbol,
        position: Option<Position>,
    ) -> Decl {
        Decl {
            ty,
            package,
            name,
            local_name: None,
            position,
            params: Box::default(),
            methods: Vec::new(),
            members: Box::default(),
            inherits: Box::default(),
            is_alias: false,
            target: None,
            underlying: None,
        }
    }
}

/// A type parameter of a named type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MethodDecl {
    /// Its name and signature, in terms of the type's own parameters.
    pub method: Method,
    /// How it takes its receiver.
    pub receiver: Receiver,
    /// Where its name stands.
    pub position: Option<Position>,
}
