//! What is found in function bodies.
//!
//! Its ids hold in the [`Types`](crate::types::Types) that it was found with. Its positions hold
//! in the [`Program`](super::Program) that it came from, which alone can locate them.

use super::syntax::Idiom;
use crate::types::{Cause, Method, Position, TypeId};

/// A place where a program asks at run time whether a value has a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    /// The first byte of the target. For `errors.As` and `reflect.TypeOf`, of the pointer to it.
    pub position: Position,
    /// How it asks.
    pub kind: SiteKind,
    /// What it asks for. That may be an unknown type, and may mention type parameters.
    pub target: TypeId,
    /// The static type of the value, which is an interface, or `None` if that is unknown. The
    /// idioms of `errors` look at any `error`, and those of `reflect` at `any`.
    pub operand: Option<TypeId>,
    /// Whether the value is one that `reflect` has handed back, as in `v.Interface().(T)`.
    pub is_reflected: bool,
}

/// How a [`Site`] asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SiteKind {
    /// `x.(T)`
    Assert,
    /// A type that a clause lists. `nil` is none.
    Case {
        /// An index into [`FileSites::switches`].
        switch: usize,
    },
    /// A library call.
    Idiom(Idiom),
}

/// A type switch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeSwitch {
    /// Its `switch` keyword.
    pub position: Position,
    /// As in [`Site::operand`].
    pub operand: Option<TypeId>,
    /// In source order.
    pub clauses: Vec<Clause>,
    /// Whether it has a `default` that starts with a call of `panic`.
    pub default_panics: bool,
}

/// A clause of a [`TypeSwitch`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    /// Its `case` or `default` keyword.
    pub position: Position,
    /// Each type that it lists, or `None` for `nil`. The default lists nothing.
    pub cases: Vec<(Position, Option<TypeId>)>,
}

/// The sites of one file.
#[derive(Debug, Default)]
pub struct FileSites {
    /// In source order.
    pub sites: Vec<Site>,
    /// Every type switch, also those that list no type.
    pub switches: Vec<TypeSwitch>,
    /// The syntax errors that may hide sites. See [`Program::describe`](super::Program::describe).
    pub problems: Vec<Cause>,
}

/// The types that the functions and variables of one file add to its declarations.
#[derive(Debug, Default)]
pub struct FileTypes {
    /// The defined types, in source order. Each has a [`Decl`](crate::types::Decl), with a
    /// [`local_name`](crate::types::Decl::local_name). One in a generic function is generic.
    pub named: Vec<TypeId>,
    /// Each struct type that embeds and defines no named type, once, and where it first stands.
    /// Spell it in [`Dialect::Qualified`](crate::types::Dialect::Qualified).
    pub literals: Vec<(TypeId, Position)>,
    /// The syntax errors that may hide types.
    pub problems: Vec<Cause>,
    /// For each body that may hold types, the type of each of its locals that is one.
    pub(super) declared: Vec<Option<Vec<Option<TypeId>>>>,
}

/// What an identifier stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Denotation {
    /// A type. That of an alias is what it stands for, and a generic one has no arguments.
    Type(TypeId),
    /// A method, where it is declared, listed in an interface, called or otherwise selected.
    Method {
        /// The type that declares it, or that it is selected from, with its `*` if it has one.
        receiver: TypeId,
        /// Its name and signature.
        method: Method,
    },
    /// A variable, field, constant or function of this type.
    Value(TypeId),
}
