//! Why a type cannot be built, and why a question about one cannot be answered.

use super::{CauseId, TypeId};

/// A stated bound on the size of types. Input past one is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Limit {
    /// See [`Limit::NESTING`].
    #[error("a type is nested more than {} levels deep", Limit::NESTING)]
    Nesting,
    /// See [`Limit::PARTS`].
    #[error("a type has more than {} parts when written out", Limit::PARTS)]
    Parts,
    /// See [`Limit::TERMS`].
    #[error("a constraint has more than {} type terms", Limit::TERMS)]
    Terms,
    /// See [`Limit::EMBEDDING`].
    #[error("fields are embedded more than {} levels deep", Limit::EMBEDDING)]
    Embedding,
    /// See [`Limit::INSTANCES`].
    #[error("a type expands to more than {} generic instances", Limit::INSTANCES)]
    Instances,
    /// See [`TypeId::BITS`].
    #[error("there are more than 2^{} distinct types", TypeId::BITS)]
    Types,
}

impl Limit {
    /// How deep a type may nest, counting a named type as one level.
    pub const NESTING: usize = 256;
    /// How many parts a type may have, counting a repeated part each time.
    pub const PARTS: usize = 1 << 22;
    /// Every so many bytes of a tag, or of a field's or method's name, count as one more part.
    pub const BYTES_PER_PART: usize = 32;
    /// How many type terms one interface may have.
    pub const TERMS: usize = 1024;
    /// Through how many embedded fields a method may be promoted.
    pub const EMBEDDING: usize = 256;
    /// How many generic instances one type may embed, or contain by value.
    pub const INSTANCES: usize = 10_000;
    /// How many steps the search for the type arguments of one pair may take.
    pub const INFERENCE_STEPS: usize = 1 << 18;
}

/// Why a type or a declaration was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TypeError {
    /// The type is too big.
    #[error(transparent)]
    Limit(#[from] Limit),
    /// An id was issued by other declarations.
    #[error("an id belongs to another universe")]
    ForeignId,
    /// A struct has two fields of this name.
    #[error("duplicate field {0}")]
    DuplicateField(String),
    /// A type has two methods of this name.
    #[error("duplicate method {0}")]
    DuplicateMethod(String),
    /// The signature of this method is not a function type.
    #[error("the signature of method {0} is not a function type")]
    NotSignature(String),
    /// A variadic function needs a final slice parameter.
    #[error("the last parameter of a variadic function must be a slice")]
    NotVariadic,
    /// The operation needs a type that came from [`Builder::declare`](super::Builder::declare).
    #[error("{0} is not a declared type")]
    NotDeclared(String),
    /// This named type is needed before its definition.
    #[error("{0} has not been defined")]
    Undefined(String),
    /// This named type has a definition already.
    #[error("{0} is already defined")]
    Redefined(String),
    /// Pointer and interface types cannot have methods declared on them.
    #[error("invalid receiver type {0} (pointer or interface type)")]
    InvalidReceiver(String),
    /// A type parameter cannot be a definition, nor an element of an interface.
    #[error("cannot use the type parameter {0} here")]
    MisplacedParam(String),
    /// An interface with methods, or `comparable`, is one of several terms of a union.
    #[error("cannot use {0} in a union")]
    InvalidTerm(String),
    /// A type was given the wrong number of type arguments.
    #[error("wrong number of type arguments for {name}: have {have}, want {want}")]
    ArgumentCount {
        /// The type.
        name: String,
        /// How many arguments it was given.
        have: usize,
        /// How many parameters it has.
        want: usize,
    },
}

/// Why a question has no certain answer. [`Types::describe_doubt`](super::Types::describe_doubt) puts it in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Doubt {
    /// It depends on source that could not be read.
    Unreadable(CauseId),
    /// It depends on what the C compiler makes of this type.
    C(TypeId),
    /// It depends on the argument for this type parameter.
    Param(TypeId),
    /// The search for arguments for this generic type or interface came to no conclusion.
    Arguments(TypeId),
    /// This named type has no definition yet, which only a builder can see.
    Undefined(TypeId),
    /// This type contains itself.
    Recursive(TypeId),
    /// This type does not fit in the target's address space.
    TooLarge(TypeId),
    /// Working it out would pass a limit.
    Limit(Limit),
}

impl From<Limit> for Doubt {
    fn from(limit: Limit) -> Doubt {
        Doubt::Limit(limit)
    }
}

/// Yes, no, or the reason why neither is certain.
pub type Truth = Result<bool, Doubt>;

/// A certain no outweighs any doubt.
pub(super) fn all(truths: impl IntoIterator<Item = Truth>) -> Truth {
    let mut result = Ok(true);
    for truth in truths {
        match truth {
            Ok(true) => {}
            Ok(false) => return truth,
            Err(_) => result = result.and(truth),
        }
    }
    result
}

/// A certain yes outweighs any doubt.
pub(super) fn any(truths: impl IntoIterator<Item = Truth>) -> Truth {
    all(truths.into_iter().map(|truth| truth.map(|holds| !holds))).map(|none| !none)
}
