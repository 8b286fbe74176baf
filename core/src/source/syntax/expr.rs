//! Types and values. They share one [`Expr`], since only name resolution can tell `*p` from
//! `*T`, or `f(x)` from `T(x)`. Parentheses and parameter names leave no trace.

use super::{Declared, ExprId, Ident, List, LocalId};
use crate::types::ChanDir;

/// A type or a value. [`Tree::pos`](super::Tree::pos) says where it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expr {
    /// Something that could not be read.
    Invalid,
    Name(Ident),
    /// An identifier that the function around it declares.
    Local {
        name: Ident,
        id: LocalId,
    },
    /// `qualifier.name`. In a value the qualifier may also be a variable or a type; in a
    /// [`TypeExpr`](super::TypeExpr) it is an import path or a package's name.
    Qualified {
        qualifier: Ident,
        name: Ident,
        /// Whether the qualifier is in quotes, which only a [`TypeExpr`](super::TypeExpr) allows.
        quoted: bool,
    },
    /// `base[args]`: an instance, or an element of a value.
    Index {
        base: ExprId,
        /// At least one argument.
        args: List<ExprId>,
    },
    /// `*x`: a pointer type, or what a pointer points to.
    Star(ExprId),
    /// `[]elem`
    Slice(ExprId),
    /// `[len]elem`
    Array {
        len: ExprId,
        elem: ExprId,
    },
    /// `map[key]value`
    Map {
        key: ExprId,
        value: ExprId,
    },
    /// `chan elem`
    Chan {
        dir: ChanDir,
        elem: ExprId,
    },
    /// `func(...) ...`, in which `(a, b int)` lists the same node twice.
    Func {
        /// The parameter types, then the result types. A final `...T` appears as `T`.
        types: List<ExprId>,
        /// How many of them are parameters.
        params: u32,
        /// Whether the last parameter is written `...T`.
        variadic: bool,
    },
    /// The signature of a method with type parameters of its own, as its source text.
    GenericMethod(Ident),
    /// `struct{ ... }`
    Struct(List<Field>),
    /// `interface{ ... }`
    Interface(List<InterfaceItem>),
    /// `A | ~B`, or a lone `~B`, in an interface or as a constraint.
    Union(List<Term>),

    /// A well-formed number.
    Number {
        kind: NumberKind,
        /// Its text in lower case, without `_` or the final `i`.
        text: Ident,
    },
    /// A rune literal's value.
    Rune(u32),
    /// A string literal's value.
    String(List<u8>),
    /// `op operand`
    Unary {
        op: UnaryOp,
        operand: ExprId,
    },
    /// `first op x op y ...`, to be folded from the left: precedence is already settled. A
    /// chain of any length is one node, so walking it needs no recursion.
    Binary {
        first: ExprId,
        /// At least one operation.
        rest: List<Operation>,
    },
    /// `callee(args)`: a call or a conversion.
    Call {
        /// A function or a type.
        callee: ExprId,
        args: List<ExprId>,
        /// Whether `...` follows the last argument.
        spread: bool,
    },
    /// `base.name`, where `base` is more than an identifier.
    Select {
        base: ExprId,
        name: Ident,
    },
    /// `base[:]`, with any bounds.
    Sliced(ExprId),
    /// A value that spells out its type: `T{...}`, `func() {...}` or `x.(T)`.
    ValueOf(ExprId),
    /// `x.(type)`
    Guard(ExprId),
    /// `[...]elem{...}`
    CountedArray {
        elem: ExprId,
        /// The elements. The length is the greatest `key + count`.
        runs: List<Run>,
    },
}

// Nodes are the largest part of a load's memory.
const _: () = assert!(size_of::<Expr>() == 16);

/// A type parameter. Those of `[A, B any]` share their constraint's node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeParam {
    pub name: Declared,
    /// A type, or an [`Expr::Union`].
    pub constraint: ExprId,
}

/// A field of a struct. Those of `a, b int` share their type's node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its name; an embedded field has the name that its type is written with.
    pub name: Declared,
    pub ty: ExprId,
    pub embedded: bool,
    /// The value of its tag, if that is not empty.
    pub tag: Option<Ident>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InterfaceItem {
    Method {
        name: Declared,
        /// An [`Expr::Func`].
        signature: ExprId,
    },
    /// A type, or an [`Expr::Union`].
    Embedded(ExprId),
}

/// `T` or `~T` in a union.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    pub tilde: bool,
    pub ty: ExprId,
}

/// Consecutive elements of an array literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// The index of the first, if that is written; else it is zero.
    pub key: Option<ExprId>,
    pub count: u32,
}

/// One step of an [`Expr::Binary`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    pub op: BinaryOp,
    pub operand: ExprId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberKind {
    /// `42`, `0x2a`, `0o52`, `052` or `0b101010`
    Int,
    /// `1.5`, `1e3` or `0x1p-2`
    Float,
    /// Either, followed by `i`. Here a leading `0` alone does not mean octal.
    Imaginary,
}

/// The unary operators, except for [`Expr::Star`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Plus,
    Minus,
    Not,
    Complement,
    Address,
    Receive,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    LogicalOr,
    LogicalAnd,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Add,
    Sub,
    Or,
    Xor,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    And,
    AndNot,
}
