//! What inference takes and gives.

use crate::types::{Method, Receiver, TypeId};

/// A type, and the type parameters in it that may take any argument that their constraints allow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenType {
    /// The type, written in terms of `params`.
    pub ty: TypeId,
    /// Its free parameters. A type that is not generic has none.
    pub params: Vec<TypeId>,
}

/// A type and an interface with inferred arguments. A parameter that nothing binds stands as its
/// own argument.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instantiation {
    /// The type, or its pointer if `needs_pointer`.
    pub ty: TypeId,
    /// Whether only the pointer to the given type implements the interface.
    pub needs_pointer: bool,
    /// The interface.
    pub interface: TypeId,
    /// Each parameter of both sides, with its argument. Empty if neither side was generic.
    pub bindings: Vec<(TypeId, TypeId)>,
}

/// What a witness gives a type parameter. A parameter mentioned in it stands for its own argument.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// This type.
    Type(TypeId),
    /// A type declared for the purpose.
    New {
        /// Its underlying type. Where that is not given, an empty struct will do.
        underlying: Option<TypeId>,
        /// Its methods.
        methods: Vec<(Method, Receiver)>,
    },
}

impl Instantiation {
    pub(super) fn not_generic(ty: TypeId, interface: TypeId) -> Instantiation {
        Instantiation { ty, needs_pointer: false, interface, bindings: Vec::new() }
    }
}
