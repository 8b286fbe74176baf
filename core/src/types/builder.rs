//! Declares packages, named types and methods, then freezes them.

use std::ops::Deref;
use std::sync::Arc;

use super::id_space::Entry;
use super::interner::Interner;
use super::store::Derived;
use super::{
    Basic, CauseId, Decl, DeclId, Declarations, IdSpace, Interface, Method, MethodDecl, Name,
    Package, PackageDeclarations, PackageId, Position, Receiver, Symbol, Target, Type, TypeError,
    TypeId, TypeParam, Types,
};

/// Builds [`Declarations`]. It dereferences to [`Types`], which makes the composite types.
///
/// A named type is first declared and later defined, so that types can refer to each other.
///
/// ```
/// use itab_core::types::{Builder, Field, Method, Package, Receiver, TypeId, Types};
///
/// let mut builder = Builder::default();
/// let main = builder.add_package(Package::new("main", "main"));
///
/// // type Node struct { next *Node }
/// let node = builder.declare(main, "Node")?;
/// let next = Field::new(builder.name(main, "next"), builder.pointer(node)?);
/// builder.define(node, builder.structure([next])?)?;
///
/// // func (*Node) Error() string
/// let signature = builder.func(&[], &[TypeId::STRING])?;
/// let error = Method { name: builder.name(main, "Error"), signature };
/// builder.add_method(node, Receiver::Pointer, error)?;
///
/// let types = Types::new(builder.finish()?);
/// assert_eq!(types.satisfies(types.pointer(node)?, TypeId::ERROR)?, Ok(true));
/// assert_eq!(types.satisfies(node, TypeId::ERROR)?, Ok(false));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Builder {
    types: Types,
}

impl Deref for Builder {
    type Target = Types;

    fn deref(&self) -> &Types {
        &self.types
    }
}

impl Default for Builder {
    /// A builder for a 64-bit target.
    fn default() -> Builder {
        Builder::new(Target::default())
    }
}

impl Builder {
    /// A builder that holds only the predeclared types.
    pub fn new(target: Target) -> Builder {
        Builder::in_space(Arc::default(), target)
    }

    /// A builder whose declarations will share their ids with all others of `ids`.
    pub(crate) fn in_space(ids: Arc<IdSpace>, target: Target) -> Builder {
        let types = Types::new(Arc::new(Declarations {
            target,
            ids,
            symbol_count: Interner::<Box<str>>::WRITE_THROUGH,
            type_count: Interner::<Entry>::WRITE_THROUGH,
            predeclared: Vec::new(),
            packages: Vec::new(),
            linkage: None,
        }));
        let mut builder = Builder { types };
        builder.predeclare().expect("the predeclared types are valid");
        builder
    }

    /// Interns in the order that the constants of [`TypeId`] promise.
    fn predeclare(&mut self) -> Result<(), TypeError> {
        self.symbol("invalid type");
        for &basic in Basic::ALL {
            self.intern(Type::Basic(basic))?;
        }
        self.interface([])?;
        let error = self.declare_at(None, self.symbol("error"), &[], None)?;
        let comparable = self.declare_at(None, self.symbol("comparable"), &[], None)?;

        let name = self.name_of(None, self.symbol("Error"));
        let method = Method { name, signature: self.func(&[], &[TypeId::STRING])? };
        self.define(error, self.interface([method])?)?;
        let marker = Interface { comparable: true, ..Interface::default() };
        self.define(comparable, self.intern(Type::Interface(Box::new(marker)))?)
    }

    fn base_mut(&mut self) -> &mut Declarations {
        Arc::get_mut(&mut self.types.base).expect("declarations are shared only once finished")
    }

    fn package_mut(&mut self, id: PackageId) -> Result<&mut PackageDeclarations, TypeError> {
        let package = self.base_mut().packages.get_mut(id.index()).and_then(Option::as_mut);
        package.and_then(Arc::get_mut).ok_or(TypeError::ForeignId)
    }

    fn decl_mut(&mut self, named: TypeId) -> Result<&mut Decl, TypeError> {
        let Type::Named(DeclId { package, index }) = *self.get(named) else {
            return Err(TypeError::NotDeclared(self.spell(named)));
        };
        let decl = match package {
            Some(id) => {
                self.package_mut(id)?.decls.get_mut(index as usize).and_then(Option::as_mut)
            }
            None => self.base_mut().predeclared.get_mut(index as usize),
        };
        decl.ok_or(TypeError::ForeignId)
    }

    /// Adds a package.
    pub fn add_package(&mut self, package: Package) -> PackageId {
        let id = match self.find_package(&package.path) {
            Some(_) => self.ids.new_package(),
            None => self.ids.package(&package.path),
        };
        let names = self.ids.declared_names(id);
        // Reversed, so that a name which was declared twice keeps its first place.
        let indexes = names.iter().enumerate().rev().map(|(at, it)| (it.0, at as u32)).collect();
        let decls = vec![None; names.len()];
        drop(names);
        self.share_package(id, Arc::new(PackageDeclarations { package, decls, indexes }));
        id
    }

    /// Gives a name to a package that was added without one.
    #[cfg(feature = "source")]
    pub(crate) fn name_package(&mut self, id: PackageId, name: &str) -> Result<(), TypeError> {
        if self.package(id).name.is_empty() {
            self.package_mut(id)?.package.name = name.into();
        }
        Ok(())
    }

    /// Makes room for so many declarations in `package`.
    #[cfg(feature = "source")]
    pub(crate) fn reserve(&mut self, package: PackageId, count: usize) {
        if let Ok(PackageDeclarations { decls, indexes, .. }) = self.package_mut(package) {
            decls.reserve_exact(count.saturating_sub(decls.len()));
            indexes.reserve(count.saturating_sub(indexes.len()));
        }
    }

    /// Takes a finished package from other declarations of the same [`IdSpace`].
    pub(crate) fn share_package(&mut self, id: PackageId, package: Arc<PackageDeclarations>) {
        let packages = &mut self.base_mut().packages;
        packages.resize(packages.len().max(id.index() + 1), None);
        packages[id.index()] = Some(package);
    }

    /// What `id` declares. While the result is held, the package cannot be changed.
    #[cfg(feature = "source")]
    pub(crate) fn package_declarations(&self, id: PackageId) -> Option<&Arc<PackageDeclarations>> {
        self.base.of_package(id)
    }

    /// Records that the types of `package` may have methods that were not declared.
    pub fn mark_incomplete(&mut self, package: PackageId, cause: CauseId) -> Result<(), TypeError> {
        self.package_mut(package)?.package.incomplete.get_or_insert(cause);
        self.types.derived.methods.clear();
        Ok(())
    }

    /// Declares a new named type. Declaring a name twice gives two types, as two scopes do in Go.
    pub fn declare(&mut self, package: PackageId, name: &str) -> Result<TypeId, TypeError> {
        self.declare_generic(package, name, &[])
    }

    /// Declares a named type with type parameters, which [`Decl::params`] then lists. Each is
    /// constrained by `any` until [`Builder::constrain`] says otherwise.
    pub fn declare_generic(
        &mut self,
        package: PackageId,
        name: &str,
        params: &[&str],
    ) -> Result<TypeId, TypeError> {
        let params: Vec<Symbol> = params.iter().map(|param| self.symbol(param)).collect();
        self.declare_at(Some(package), self.symbol(name), &params, None)
    }

    /// Like [`Builder::declare_generic`], with interned names and a place in the source.
    pub fn declare_at(
        &mut self,
        package: Option<PackageId>,
        name: Symbol,
        params: &[Symbol],
        position: Option<Position>,
    ) -> Result<TypeId, TypeError> {
        let (index, ty) = match package {
            Some(package) => self.free_place(package, name)?,
            None => {
                let index = self.base.predeclared.len() as u32;
                (index, self.intern(Type::Named(DeclId { package, index }))?)
            }
        };
        let params = (0..).zip(params).map(|(index, &name)| {
            let ty = self.intern(Type::Param { owner: ty, index })?;
            Ok(TypeParam { name, ty, constraint: TypeId::ANY })
        });
        let params = params.collect::<Result<_, TypeError>>()?;
        let decl = Decl { params, ..Decl::new(ty, package, name, position) };
        match package {
            Some(package) => self.package_mut(package)?.decls[index as usize] = Some(decl),
            None => self.base_mut().predeclared.push(decl),
        }
        Ok(ty)
    }

    /// The index and the type that `name` had in other versions of the package, or else new ones.
    fn free_place(&mut self, id: PackageId, name: Symbol) -> Result<(u32, TypeId), TypeError> {
        let package = self.base.of_package(id).ok_or(TypeError::ForeignId)?;
        let mut names = self.ids.declared_names(id);
        if let Some(&index) = package.indexes.get(&name)
            && package.decls[index as usize].is_none()
        {
            return Ok((index, names[index as usize].1));
        }
        let index = names.len() as u32;
        let ty = self.add_unhashed(Type::Named(DeclId { package: Some(id), index }))?;
        names.push((name, ty));
        drop(names);
        let package = self.package_mut(id)?;
        package.decls.resize(index as usize + 1, None);
        package.indexes.entry(name).or_insert(index);
        Ok((index, ty))
    }

    /// Makes a name that was just declared an alias.
    pub fn make_alias(&mut self, alias: TypeId) -> Result<(), TypeError> {
        self.decl_mut(alias).map(|decl| decl.is_alias = true)
    }

    /// `type alias = target`. Call it again if `target` is defined only later.
    pub fn define_alias(&mut self, alias: TypeId, target: TypeId) -> Result<(), TypeError> {
        let underlying = self.underlying_or_unknown(target).unwrap_or(target);
        let decl = self.decl_mut(alias)?;
        (decl.target, decl.underlying) = (Some(target), Some(underlying));
        Ok(())
    }

    /// Sets the interface that the argument for a type parameter must satisfy.
    pub fn constrain(&mut self, param: TypeId, constraint: TypeId) -> Result<(), TypeError> {
        let Type::Param { owner, index } = *self.get(param) else {
            return Err(TypeError::NotDeclared(self.spell(param)));
        };
        self.decl_mut(owner)?.params[index as usize].constraint = constraint;
        self.types.derived.methods.clear();
        self.types.derived.comparable.clear();
        self.types.derived.strictly_comparable.clear();
        Ok(())
    }

    /// `type named definition`. If `definition` is itself named, it must be defined already.
    pub fn define(&mut self, named: TypeId, definition: TypeId) -> Result<(), TypeError> {
        self.defined_as(definition)?;
        let underlying = self.underlying_or_unknown(definition).unwrap_or(definition);
        let decl = self.decl_mut(named)?;
        if decl.underlying.is_some() {
            return Err(TypeError::Redefined(self.spell(named)));
        }
        if !decl.methods.is_empty() {
            self.check_receiver(named, underlying)?;
        }
        self.decl_mut(named)?.underlying = Some(underlying);
        self.types.derived.methods.clear();
        Ok(())
    }

    /// Withdraws the definitions of types that turned out to be invalid, each for its cause.
    /// Everything derived so far is forgotten, so pass them together.
    pub fn invalidate(
        &mut self,
        invalid: impl IntoIterator<Item = (TypeId, CauseId)>,
    ) -> Result<(), TypeError> {
        self.types.derived = Derived::default();
        for (named, cause) in invalid {
            self.decl_mut(named)?.underlying = Some(self.unknown(cause, &self.spell(named))?);
        }
        Ok(())
    }

    /// Records where the members of `named` stand: see [`Decl::members`] and [`Decl::inherits`].
    pub fn place_members(
        &mut self,
        named: TypeId,
        mut members: Vec<(Name, Position)>,
        inherits: Vec<TypeId>,
    ) -> Result<(), TypeError> {
        members.sort_unstable_by_key(|member| member.0);
        let decl = self.decl_mut(named)?;
        (decl.members, decl.inherits) = (members.into(), inherits.into());
        Ok(())
    }

    /// Declares a method on `named`.
    pub fn add_method(
        &mut self,
        named: TypeId,
        receiver: Receiver,
        method: Method,
    ) -> Result<(), TypeError> {
        self.add_method_decl(named, MethodDecl { method, receiver, position: None })
    }

    /// Like [`Builder::add_method`], with a place in the source. Methods named `_` are dropped.
    /// Adding a type's methods in the order of their [`Name`]s takes linear time.
    pub fn add_method_decl(&mut self, named: TypeId, new: MethodDecl) -> Result<(), TypeError> {
        let name = new.method.name;
        self.check_signature(new.method)?;
        if let Some(underlying) = self.decl(named).and_then(|decl| decl.underlying) {
            self.check_receiver(named, underlying)?;
        }
        if self.name_text(name) == "_" {
            return Ok(());
        }
        self.types.derived.methods.clear();
        let methods = &mut self.decl_mut(named)?.methods;
        match methods.binary_search_by_key(&name, |old| old.method.name) {
            Ok(_) => Err(TypeError::DuplicateMethod(self.name_text(name).into())),
            Err(place) => {
                methods.insert(place, new);
                Ok(())
            }
        }
    }

    /// Gives `named` all its methods at once. They are sorted, each name once and none blank. If one
    /// would be refused, or it has some already, this changes nothing and is false.
    #[cfg(feature = "source")]
    pub(crate) fn set_methods(&mut self, named: TypeId, methods: &[MethodDecl]) -> bool {
        let underlying =
            self.decl(named).filter(|it| it.methods.is_empty()).and_then(|it| it.underlying);
        let is_valid = underlying.is_some_and(|it| self.check_receiver(named, it).is_ok())
            && methods.iter().all(|it| self.check_signature(it.method).is_ok());
        self.types.derived.methods.clear();
        is_valid && self.decl_mut(named).map(|decl| decl.methods = methods.to_vec()).is_ok()
    }

    fn check_receiver(&self, named: TypeId, underlying: TypeId) -> Result<(), TypeError> {
        match self.get(underlying) {
            Type::Pointer(_) | Type::Interface(_) | Type::Basic(Basic::UnsafePointer) => {
                Err(TypeError::InvalidReceiver(self.spell(named)))
            }
            _ => Ok(()),
        }
    }

    /// Freezes the declarations of a compiled program.
    #[cfg(feature = "source")]
    pub(crate) fn finish_linked(
        mut self,
        linkage: super::Linkage,
    ) -> Result<Arc<Declarations>, TypeError> {
        self.base_mut().linkage = Some(Box::new(linkage));
        self.finish()
    }

    /// Freezes the declarations. Every declared type must have been defined.
    pub fn finish(mut self) -> Result<Arc<Declarations>, TypeError> {
        // What is shared was finished before.
        let fresh = self.base.packages.iter().flatten().filter(|it| Arc::strong_count(it) == 1);
        if let Some(decl) = fresh.flat_map(|it| it.iter()).find(|decl| decl.underlying.is_none()) {
            return Err(TypeError::Undefined(self.spell(decl.ty)));
        }
        let base = self.base_mut();
        (base.symbol_count, base.type_count) = (base.ids.symbols.end(), base.ids.types.end());
        Ok(self.types.base)
    }
}
