//! The declarations of a Go file, and the expressions in them.
//!
//! Nodes are small `Copy` values that point into a [`Tree`]. Types and values share one
//! [`Expr`], since only name resolution can tell `*p` from `*T`, or `f(x)` from `T(x)`.
//! Parentheses and parameter names leave no trace.

use std::ops::Deref;

use super::error::SyntaxError;
use super::tree::{ExprId, Ident, List, Tree};
use crate::types::ChanDir;

/// A place in a file. Both numbers count from 1, and columns count bytes, as Go's do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pos {
    /// The line.
    pub line: u32,
    /// The byte within the line.
    pub column: u32,
}

/// An identifier where it is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Declared {
    /// Its text, which may be [`Ident::BLANK`].
    pub ident: Ident,
    /// Where it starts.
    pub pos: Pos,
}

/// The package-level declarations of one file, each kind in source order.
///
/// A declaration that breaks off after its name is kept, with [`Expr::Invalid`] for the rest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParsedFile {
    /// The name in the package clause, if that could be read.
    pub package: Option<Declared>,
    /// Whether a `// Code generated ... DO NOT EDIT.` line precedes the package clause.
    pub generated: bool,
    /// The imports.
    pub imports: Vec<Import>,
    /// Type definitions and aliases.
    pub types: Vec<TypeDecl>,
    /// Methods.
    pub methods: Vec<MethodDecl>,
    /// Functions.
    pub funcs: Vec<FuncDecl>,
    /// Constants, one for each name.
    pub consts: Vec<ConstDecl>,
    /// Variables, one for each name.
    pub vars: Vec<VarDecl>,
    /// What could not be read.
    pub errors: Vec<SyntaxError>,
    /// The nodes and names that the declarations point to.
    pub tree: Tree,
}

impl ParsedFile {
    /// The name in the package clause, if that could be read.
    pub fn package_name(&self) -> Option<&str> {
        self.package.map(|name| &self.tree[name.ident])
    }

    /// The import paths, as written.
    pub fn import_paths(&self) -> impl Iterator<Item = &str> {
        self.imports.iter().map(|import| &self.tree[import.path])
    }

    pub(super) fn declares_anything(&self) -> bool {
        self.types.len()
            + self.methods.len()
            + self.funcs.len()
            + self.consts.len()
            + self.vars.len()
            > 0
    }

    /// Empties the file, and keeps its buffers.
    pub(super) fn clear(&mut self) {
        self.package = None;
        self.imports.clear();
        self.types.clear();
        self.methods.clear();
        self.funcs.clear();
        self.consts.clear();
        self.vars.clear();
        self.errors.clear();
        self.tree.clear();
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.imports.shrink_to_fit();
        self.types.shrink_to_fit();
        self.methods.shrink_to_fit();
        self.funcs.shrink_to_fit();
        self.consts.shrink_to_fit();
        self.vars.shrink_to_fit();
        self.tree.shrink_to_fit();
    }
}

impl Deref for ParsedFile {
    type Target = Tree;

    fn deref(&self) -> &Tree {
        &self.tree
    }
}

/// A type expression on its own, whose qualifiers are import paths.
#[derive(Clone, Debug, PartialEq)]
pub struct TypeExpr {
    /// The whole expression. No node under it is [`Expr::Invalid`].
    pub root: ExprId,
    /// Its nodes and names.
    pub tree: Tree,
}

/// `import name "path"`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Import {
    /// What the file calls the package.
    pub name: ImportName,
    /// The path, without its quotes.
    pub path: Ident,
    /// Where the path starts.
    pub pos: Pos,
}

/// What a file calls a package that it imports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImportName {
    /// The name in the package's own clause.
    Default,
    /// `.`
    Dot,
    /// `_`
    Blank,
    /// Another name.
    Renamed(Ident),
}

/// `type name[params] ty`, or `type name[params] = ty`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeDecl {
    /// The name.
    pub name: Declared,
    /// The type parameters.
    pub params: List<TypeParam>,
    /// Whether there is an `=`.
    pub alias: bool,
    /// The right-hand side.
    pub ty: ExprId,
}

/// A type parameter. Those of `[A, B any]` share their constraint's node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeParam {
    /// The name.
    pub name: Declared,
    /// A type, or an [`Expr::Union`].
    pub constraint: ExprId,
}

/// `func (receiver) name signature`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MethodDecl {
    /// The receiver's type.
    pub receiver: Receiver,
    /// The name.
    pub name: Declared,
    /// An [`Expr::Func`], an [`Expr::GenericMethod`] or [`Expr::Invalid`].
    pub signature: ExprId,
}

/// `*base[params]`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Receiver {
    /// Whether there is a `*`.
    pub pointer: bool,
    /// The name of a defined type or an alias.
    pub base: Declared,
    /// What this method calls the type's parameters.
    pub params: List<Ident>,
}

/// `func name[params] signature`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FuncDecl {
    /// The name.
    pub name: Declared,
    /// The type parameters.
    pub params: List<TypeParam>,
    /// An [`Expr::Func`] or [`Expr::Invalid`].
    pub signature: ExprId,
}

/// `const name ty = value`. A line that repeats an earlier one shares that one's nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConstDecl {
    /// The name.
    pub name: Declared,
    /// The type, if one is written.
    pub ty: Option<ExprId>,
    /// The value.
    pub value: ExprId,
    /// What `iota` is in `ty` and `value`.
    pub iota: u32,
}

/// `var name ty = value`. Only its type can matter to another declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VarDecl {
    /// The name.
    pub name: Declared,
    /// Where its type comes from.
    pub ty: VarType,
}

/// Where the type of a variable comes from.
///
/// In an initialiser, strings outside square brackets are kept as `""`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VarType {
    /// It is written out.
    Written(ExprId),
    /// It is the type of this initialiser.
    Of(ExprId),
    /// It is one of several that one initialiser yields: `var a, b = f()`, `var v, ok = m[k]`.
    OfResult {
        /// The initialiser.
        value: ExprId,
        /// Which of its results, from zero.
        index: u32,
    },
}

/// A type or a value. [`Tree::pos`] says where it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expr {
    /// Something that could not be read.
    Invalid,
    /// An identifier.
    Name(Ident),
    /// `qualifier.name`. In a value the qualifier may also be a variable or a type; in a
    /// [`TypeExpr`] it is an import path or a package's name.
    Qualified {
        /// What precedes the dot.
        qualifier: Ident,
        /// What follows it.
        name: Ident,
        /// Whether the qualifier is in quotes, which only a [`TypeExpr`] allows.
        quoted: bool,
    },
    /// `base[args]`: an instance, or an element of a value.
    Index {
        /// What is indexed.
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
        /// The length.
        len: ExprId,
        /// The element type.
        elem: ExprId,
    },
    /// `map[key]value`
    Map {
        /// The key type.
        key: ExprId,
        /// The element type.
        value: ExprId,
    },
    /// `chan elem`
    Chan {
        /// Which operations the channel allows.
        dir: ChanDir,
        /// The element type.
        elem: ExprId,
    },
    /// `func(...) ...`
    Func(Signature),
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
        /// Which kind of literal it is.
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
        /// The operator.
        op: UnaryOp,
        /// What it applies to.
        operand: ExprId,
    },
    /// `first op x op y ...`, to be folded from the left: precedence is already settled. A
    /// chain of any length is one node, so walking it needs no recursion.
    Binary {
        /// The leftmost operand.
        first: ExprId,
        /// At least one operation.
        rest: List<Operation>,
    },
    /// `callee(args)`: a call or a conversion.
    Call {
        /// A function or a type.
        callee: ExprId,
        /// The arguments.
        args: List<ExprId>,
    },
    /// `base.name`, where `base` is more than an identifier.
    Select {
        /// What precedes the dot.
        base: ExprId,
        /// What follows it.
        name: Ident,
    },
    /// `base[:]`, with any bounds.
    Sliced(ExprId),
    /// A value that spells out its type: `T{...}`, `func() {...}` or `x.(T)`.
    ValueOf(ExprId),
    /// `[...]elem{...}`
    CountedArray {
        /// The element type.
        elem: ExprId,
        /// The elements. The length is the greatest `key + count`.
        runs: List<Run>,
    },
}

/// The parameters and results of a function. `(a, b int)` lists the same node twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature {
    /// The parameter types, then the result types. A final `...T` appears as `T`.
    pub types: List<ExprId>,
    /// How many of them are parameters.
    pub params: u32,
    /// Whether the last parameter is written `...T`.
    pub variadic: bool,
}

/// A field of a struct. Those of `a, b int` share their type's node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its name; an embedded field has the name that its type is written with.
    pub name: Declared,
    /// Its type.
    pub ty: ExprId,
    /// Whether it is embedded.
    pub embedded: bool,
    /// The value of its tag, if that is not empty.
    pub tag: Option<Ident>,
}

/// A line of an interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InterfaceItem {
    /// A method.
    Method {
        /// Its name.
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
    /// Whether there is a `~`.
    pub tilde: bool,
    /// The type.
    pub ty: ExprId,
}

/// Consecutive elements of an array literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// The index of the first, if that is written; else it is zero.
    pub key: Option<ExprId>,
    /// How many there are.
    pub count: u32,
}

/// One step of an [`Expr::Binary`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    /// The operator.
    pub op: BinaryOp,
    /// Its right operand.
    pub operand: ExprId,
}

/// The kinds of number literal.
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
    /// `+`
    Plus,
    /// `-`
    Minus,
    /// `!`
    Not,
    /// `^`
    Complement,
    /// `&`
    Address,
    /// `<-`
    Receive,
}

/// The binary operators.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    /// `||`
    LogicalOr,
    /// `&&`
    LogicalAnd,
    /// `==`
    Equal,
    /// `!=`
    NotEqual,
    /// `<`
    Less,
    /// `<=`
    LessEqual,
    /// `>`
    Greater,
    /// `>=`
    GreaterEqual,
    /// `+`
    Add,
    /// `-`
    Sub,
    /// `|`
    Or,
    /// `^`
    Xor,
    /// `*`
    Mul,
    /// `/`
    Div,
    /// `%`
    Rem,
    /// `<<`
    Shl,
    /// `>>`
    Shr,
    /// `&`
    And,
    /// `&^`
    AndNot,
}
