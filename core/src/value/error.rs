//! Go's run-time panics, and the mistakes that Go's compiler would have caught.

use super::limits::{MAX_FORWARDS, MAX_PARTS};
use super::{TypeAssertionError, Value};
use crate::types::{Dialect, Doubt, Name, Type, TypeError, TypeId, Types};

/// The result of an operation on values.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A run-time panic of Go. Its text is what `Error()` gives on the recovered value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Panic {
    /// `x.(T)` failed.
    #[error(transparent)]
    TypeAssertion(Box<TypeAssertionError>),
    /// `==` met two values of this type.
    #[error("runtime error: comparing uncomparable type {0}")]
    Uncomparable(String),
    /// A map key holds a value of this type.
    #[error("runtime error: hash of unhashable type {0}")]
    Unhashable(String),
    /// The same, in a read or a deletion from an empty map.
    #[error("hash of unhashable type: {0}")]
    UnhashableInEmptyMap(String),
    /// A nil pointer was followed, or a method of a nil interface was called.
    #[error("runtime error: invalid memory address or nil pointer dereference")]
    NilDereference,
    /// A method with a value receiver was called through an interface that holds a nil pointer.
    #[error("value method {package}.{ty}.{method} called using nil *{ty} pointer")]
    NilReceiver {
        /// The package that declares the method.
        package: Box<str>,
        /// The receiver's type, without its package.
        ty: Box<str>,
        /// The method.
        method: Box<str>,
    },
    /// An array has no such element.
    #[error("runtime error: index out of range [{index}] with length {len}")]
    IndexOutOfRange {
        /// The element that was asked for.
        index: usize,
        /// How many there are.
        len: usize,
    },
}

/// Why an operation gave no result. Types are spelled in full.
///
/// Only [`Error::Panic`] and [`Error::Raised`] can happen to a Go program that compiles.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Go would panic here.
    #[error(transparent)]
    Panic(#[from] Panic),
    /// For a method's code to return: Go's `panic(value)`.
    #[error("panic with a value of the program's own")]
    Raised(Value),
    /// For a method's code to return: an error of the embedder's own.
    #[error(transparent)]
    Host(#[from] Box<dyn std::error::Error + Send + Sync>),
    /// A type could not be built.
    #[error(transparent)]
    Type(#[from] TypeError),
    /// The answer depends on something that could not be read.
    #[error("{message}")]
    Unknown {
        /// What that is.
        doubt: Doubt,
        /// The same in words.
        message: String,
    },
    /// A value, slot or call site was made by another [`Runtime`](super::Runtime).
    #[error("the {0} belongs to another runtime")]
    Foreign(Handle),
    /// A type cannot play this part.
    #[error("{ty} is not {want}")]
    WrongKind {
        /// The type, or `nil`.
        ty: String,
        /// What was needed.
        want: Wanted,
    },
    /// A constraint was used as the type of a value.
    #[error("cannot use type {0} outside a type constraint: interface contains type constraints")]
    Constraint(String),
    /// A generic type or a type parameter was used as the type of a value.
    #[error("cannot use generic type {0} without instantiation")]
    Generic(String),
    /// A value is not assignable, or not convertible, to a type.
    #[error("cannot use a value of type {have} as {want}")]
    Mismatch {
        /// The value's type, or `nil`.
        have: String,
        /// The other type.
        want: String,
    },
    /// A value cannot be held by an interface.
    #[error("{ty} does not implement {interface} (missing method {method})")]
    NotImplemented {
        /// The value's type.
        ty: Box<str>,
        /// The interface.
        interface: Box<str>,
        /// The method that Go would name.
        method: Box<str>,
    },
    /// A Rust value does not fit a Go type, or the reverse.
    #[error("a value of type {ty} and this Rust {payload} do not match")]
    Payload {
        /// The Go type.
        ty: String,
        /// The Rust type.
        payload: &'static str,
    },
    /// A pointer of this type was followed, but it stands for an object.
    #[error("this {0} holds an object, and points to no variable")]
    Opaque(String),
    /// A list of parts, arguments or results has the wrong length.
    #[error("{ty} takes {want} values here, not {have}")]
    Count {
        /// The struct, array or function type.
        ty: String,
        /// How many were given.
        have: usize,
        /// How many are needed.
        want: usize,
    },
    /// A name or an index selects no field or method, or several.
    #[error("{ty} has no single field or method {name}")]
    NoMember {
        /// The type.
        ty: String,
        /// The name or index.
        name: String,
    },
    /// This method has no code attached.
    #[error("method {0} has no code")]
    NoCode(String),
    /// This method has code already.
    #[error("method {0} has code already")]
    CodeAttached(String),
    /// A method's code is not of the Rust type that was asked for.
    #[error("the method's code is not a {0}")]
    WrongCode(&'static str),
    /// This struct or array has more than [`Runtime::MAX_PARTS`](super::Runtime::MAX_PARTS) parts.
    #[error("{0} has more than {MAX_PARTS} parts")]
    TooLarge(String),
    /// The runtime has more itabs than the first word of a value can number.
    #[error("there are more than 2^{} itabs", TypeId::BITS)]
    TooManyItabs,
    /// A call passed through more than [`Runtime::MAX_FORWARDS`](super::Runtime::MAX_FORWARDS)
    /// embedded interfaces, as it does when a value is embedded in itself.
    #[error("a call was forwarded by more than {MAX_FORWARDS} embedded interfaces")]
    EndlessForwarding,
}

/// The things that only one [`Runtime`](super::Runtime) understands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Handle {
    /// A [`Value`].
    #[error("value")]
    Value,
    /// A [`Slot`](super::Slot).
    #[error("slot")]
    Slot,
    /// An [`AssertSite`](super::AssertSite) or a [`SwitchSite`](super::SwitchSite).
    #[error("call site")]
    Site,
}

/// The sort of type that an operation needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Wanted {
    /// An interface.
    #[error("an interface")]
    Interface,
    /// Anything else, as the dynamic type of an interface value is.
    #[error("a concrete type, as a dynamic type must be")]
    Concrete,
    /// A pointer.
    #[error("a pointer")]
    Pointer,
    /// A struct or an array.
    #[error("a struct or an array")]
    Composite,
}

impl From<TypeAssertionError> for Error {
    fn from(error: TypeAssertionError) -> Error {
        Panic::TypeAssertion(Box::new(error)).into()
    }
}

impl Error {
    #[cold]
    pub(super) fn unknown(types: &Types, doubt: Doubt) -> Error {
        Error::Unknown { doubt, message: types.describe_doubt(doubt) }
    }
}

/// The panic of `ty`'s value method `method`, called on a nil `*ty`.
#[cold]
pub(super) fn nil_receiver(types: &Types, ty: TypeId, method: Name) -> Panic {
    let (origin, arguments) = match types.get(ty) {
        Type::Instance { origin, .. } => (*origin, "[...]"),
        _ => (ty, ""),
    };
    // Go cuts the text out of the wrapper's symbol, where the path is escaped.
    let symbol = types.display(origin).dialect(Dialect::RuntimeArgument).to_string();
    let (package, name) = symbol.rsplit_once('.').unwrap_or(("", &symbol));
    Panic::NilReceiver {
        package: package.into(),
        ty: format!("{name}{arguments}").into(),
        method: types.name_text(method).into(),
    }
}
