//! What a type is made of. Equal shapes are identical types, by Go's rules.

use std::cmp::Ordering;

use smallvec::SmallVec;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use super::{Basic, CauseId, DeclId, PackageId, Symbol, TypeId};

/// One level of a type's structure.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A boolean, number, string or `unsafe.Pointer`.
    Basic(Basic),
    /// `*T`
    Pointer(TypeId),
    /// `[]T`
    Slice(TypeId),
    /// `[len]elem`
    Array {
        /// The number of elements, or [`Type::UNKNOWN_LEN`].
        len: u64,
        /// The element type.
        elem: TypeId,
    },
    /// `map[key]value`
    Map {
        /// The key type.
        key: TypeId,
        /// The element type.
        value: TypeId,
    },
    /// `chan elem`
    Chan {
        /// Which operations the channel allows.
        dir: ChanDir,
        /// The element type.
        elem: TypeId,
    },
    /// `func(...) ...`
    Func(Signature),
    /// `struct{ ... }`
    Struct(Box<[Field]>),
    /// `interface{ ... }`
    Interface(Box<Interface>),
    /// A defined type. If it has type parameters, only its instances have values.
    Named(DeclId),
    /// `origin[args]`
    Instance {
        /// The generic named type, or an unknown type.
        origin: TypeId,
        /// One argument for each of its parameters.
        args: Box<[TypeId]>,
    },
    /// A type parameter, whatever name a receiver gives it.
    Param {
        /// The generic named type that declares it.
        owner: TypeId,
        /// Its place in that type's parameter list.
        index: u32,
    },
    /// The signature of a method with type parameters of its own, which matches no interface.
    GenericMethod {
        /// What follows the method's name in the source.
        spelling: Symbol,
    },
    /// `C.name` in a package that uses cgo.
    C {
        /// Each package has its own C types.
        package: PackageId,
        /// The name after `C.`.
        name: Symbol,
    },
    /// A type that could not be read. It is known to be identical to itself, and nothing more.
    Unknown {
        /// Why it could not be read.
        cause: CauseId,
        /// How to print it.
        spelling: Symbol,
    },
}

impl Type {
    /// The length of an array that [`Types::unknown_array`](super::Types::unknown_array) made.
    /// No real array is this long.
    pub const UNKNOWN_LEN: u64 = u64::MAX;

    /// Calls `visit` on each type that this one mentions, in source order.
    pub fn for_each_part(&self, mut visit: impl FnMut(TypeId)) {
        match self {
            Type::Pointer(elem)
            | Type::Slice(elem)
            | Type::Array { elem, .. }
            | Type::Chan { elem, .. } => visit(*elem),
            Type::Map { key, value } => [*key, *value].into_iter().for_each(visit),
            Type::Func(signature) => signature.types.iter().copied().for_each(visit),
            Type::Struct(fields) => fields.iter().for_each(|field| visit(field.ty)),
            Type::Interface(interface) => {
                interface.methods.iter().for_each(|method| visit(method.signature));
                interface.unions.iter().flatten().for_each(|term| visit(term.ty));
                interface.unreadable.iter().copied().for_each(visit);
            }
            Type::Instance { args, .. } => args.iter().copied().for_each(visit),
            Type::Basic(_)
            | Type::Named(_)
            | Type::Param { .. }
            | Type::GenericMethod { .. }
            | Type::C { .. }
            | Type::Unknown { .. } => {}
        }
    }

    /// The part that got its id last.
    #[inline]
    pub(super) fn newest_part(&self) -> Option<TypeId> {
        let mut newest = None;
        self.for_each_part(|part| newest = newest.max(Some(part)));
        newest
    }

    /// The same shape around other parts, which `replace` gives in source order.
    pub(super) fn map_parts<E>(
        &self,
        mut replace: impl FnMut(TypeId) -> Result<TypeId, E>,
    ) -> Result<Type, E> {
        let mut copy = self.clone();
        let mut update = |part: &mut TypeId| replace(*part).map(|new| *part = new);
        match &mut copy {
            Type::Pointer(elem)
            | Type::Slice(elem)
            | Type::Array { elem, .. }
            | Type::Chan { elem, .. } => update(elem)?,
            Type::Map { key, value } => [key, value].into_iter().try_for_each(update)?,
            Type::Func(signature) => signature.types.iter_mut().try_for_each(update)?,
            Type::Struct(fields) => fields.iter_mut().try_for_each(|f| update(&mut f.ty))?,
            Type::Interface(interface) => {
                interface.methods.iter_mut().try_for_each(|m| update(&mut m.signature))?;
                interface.unions.iter_mut().flatten().try_for_each(|t| update(&mut t.ty))?;
                interface.unreadable.iter_mut().try_for_each(update)?;
            }
            Type::Instance { args, .. } => args.iter_mut().try_for_each(update)?,
            _ => {}
        }
        Ok(copy)
    }

    /// Pairs up the parts of two types that differ in nothing else.
    ///
    /// Types without parts match only themselves.
    pub fn zip_parts(&self, other: &Type) -> Option<Vec<(TypeId, TypeId)>> {
        let mut theirs = Vec::new();
        other.for_each_part(|part| theirs.push(part));
        let mut pairs = Vec::with_capacity(theirs.len());
        let reshaped = self.map_parts(|ours| {
            let part = *theirs.get(pairs.len()).ok_or(())?;
            pairs.push((ours, part));
            Ok::<_, ()>(part)
        });
        (reshaped.as_ref() == Ok(other)).then_some(pairs)
    }

    pub(super) fn heap_bytes(&self) -> usize {
        match self {
            Type::Func(signature) if signature.types.spilled() => size_of_val(&*signature.types),
            Type::Struct(fields) => size_of_val(&**fields),
            Type::Instance { args, .. } => size_of_val(&**args),
            Type::Interface(interface) => {
                let terms = interface.unions.iter().map(|union| size_of_val(&**union));
                size_of::<Interface>()
                    + size_of_val(&*interface.methods)
                    + size_of_val(&*interface.unions)
                    + size_of_val(&*interface.unreadable)
                    + terms.sum::<usize>()
            }
            _ => 0,
        }
    }
}

/// What `reflect.Kind` calls a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Each basic type is a kind of its own.
    Basic(Basic),
    /// A pointer.
    Pointer,
    /// A slice.
    Slice,
    /// An array.
    Array,
    /// A map.
    Map,
    /// A channel.
    Chan,
    /// A function.
    Func,
    /// A struct.
    Struct,
    /// An interface.
    Interface,
}

impl Kind {
    /// The kind as `reflect.Kind.String` spells it.
    pub const fn name(self) -> &'static str {
        match self {
            Kind::Basic(basic) => basic.name(),
            Kind::Pointer => "ptr",
            Kind::Slice => "slice",
            Kind::Array => "array",
            Kind::Map => "map",
            Kind::Chan => "chan",
            Kind::Func => "func",
            Kind::Struct => "struct",
            Kind::Interface => "interface",
        }
    }
}

/// The direction of a channel type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChanDir {
    /// `chan T`
    Both,
    /// `chan<- T`
    Send,
    /// `<-chan T`
    Receive,
}

/// The name of a field or method. Unexported names of different packages are different names.
///
/// Its order is cheap and arbitrary; [`Types::compare_names`](super::Types::compare_names)
/// gives Go's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    pub(super) text: Symbol,
    pub(super) package: Option<PackageId>,
}

impl Name {
    /// The identifier.
    pub fn text(self) -> Symbol {
        self.text
    }

    /// The package that an unexported name belongs to.
    pub fn package(self) -> Option<PackageId> {
        self.package
    }

    /// One integer that sorts as the name does.
    #[inline]
    pub(crate) fn rank(self) -> u64 {
        let package = self.package.map_or(0, |package| package.index() + 1);
        (self.text.index() as u64 + 1) << u32::BITS | package as u64
    }
}

impl Ord for Name {
    #[inline]
    fn cmp(&self, other: &Name) -> Ordering {
        self.rank().cmp(&other.rank())
    }
}

impl PartialOrd for Name {
    #[inline]
    fn partial_cmp(&self, other: &Name) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Whether an identifier starts with an upper-case letter, as Go defines one.
#[inline]
pub(crate) fn is_exported(identifier: &str) -> bool {
    identifier.chars().next().is_some_and(|first| {
        first.is_ascii_uppercase()
            || !first.is_ascii() && first.general_category() == GeneralCategory::UppercaseLetter
    })
}

/// A method's identity: a type has what an interface asks for when the two are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Method {
    /// Its name.
    pub name: Name,
    /// Its function type, without the receiver.
    pub signature: TypeId,
}

/// A field of a struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// Its name; an embedded field has the name that its type was written with.
    pub name: Name,
    /// Its type.
    pub ty: TypeId,
    /// Whether its own fields and methods are promoted.
    pub embedded: bool,
    /// The value of its tag, if that is not empty.
    pub tag: Option<Symbol>,
}

impl Field {
    /// An ordinary field with no tag.
    pub fn new(name: Name, ty: TypeId) -> Field {
        Field { name, ty, embedded: false, tag: None }
    }

    /// An embedded field with no tag.
    pub fn embedded(name: Name, ty: TypeId) -> Field {
        Field { embedded: true, ..Field::new(name, ty) }
    }
}

/// The parameters and results of a function type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub(super) types: SmallVec<[TypeId; 4]>,
    pub(super) params: u32,
    pub(super) variadic: bool,
}

impl Signature {
    /// The parameter types. A final `...T` appears as `[]T`.
    pub fn params(&self) -> &[TypeId] {
        &self.types[..self.params as usize]
    }

    /// The result types.
    pub fn results(&self) -> &[TypeId] {
        &self.types[self.params as usize..]
    }

    /// Whether the last parameter is written `...T`.
    pub fn is_variadic(&self) -> bool {
        self.variadic
    }
}

/// `T` or `~T` in a constraint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term {
    /// The type.
    pub ty: TypeId,
    /// Whether the term covers every type whose underlying type is `ty`.
    pub tilde: bool,
}

/// An interface type, with everything that it embeds merged in.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Interface {
    pub(super) methods: Box<[Method]>,
    pub(super) unions: Box<[Box<[Term]>]>,
    pub(super) unreadable: Box<[TypeId]>,
    pub(super) comparable: bool,
}

impl Interface {
    /// Its methods in Go's order, which is the order of an itab's slots.
    pub fn methods(&self) -> &[Method] {
        &self.methods
    }

    /// Its type terms: a member matches a term of every union.
    pub fn unions(&self) -> &[Box<[Term]>] {
        &self.unions
    }

    /// The embedded types that could not be read, and so may ask for anything.
    pub fn unreadable(&self) -> &[TypeId] {
        &self.unreadable
    }

    /// Whether it embeds `comparable`.
    pub fn requires_comparable(&self) -> bool {
        self.comparable
    }

    /// Whether it asks for more than methods, and so can only constrain a type parameter.
    pub fn is_constraint(&self) -> bool {
        self.comparable || !self.unions.is_empty()
    }
}
