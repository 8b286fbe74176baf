//! The declarations of a Go file. Nodes are small `Copy` values that point into a [`Tree`].

use std::ops::Deref;
use std::sync::Arc;

#[cfg(doc)]
use super::Expr;
use super::{Declared, ExprId, FileBodies, Ident, List, Pos, SyntaxError, Tree, TypeParam};

/// The package-level declarations of one file, each kind in source order.
///
/// A declaration that breaks off after its name is kept, with [`Expr::Invalid`] for the rest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParsedFile {
    /// The name in the package clause, if that could be read.
    pub package: Option<Declared>,
    /// Whether a `// Code generated ... DO NOT EDIT.` line precedes the package clause.
    pub generated: bool,
    pub imports: Vec<Import>,
    /// Whether one of those is `"C"`, which every build asks.
    pub imports_c: bool,
    /// Type definitions and aliases.
    pub types: Vec<TypeDecl>,
    pub methods: Vec<MethodDecl>,
    pub funcs: Vec<FuncDecl>,
    /// Constants, one for each name.
    pub consts: Vec<ConstDecl>,
    /// Variables, one for each name.
    pub vars: Vec<VarDecl>,
    pub errors: Vec<SyntaxError>,
    /// The nodes and names that the declarations point to.
    pub tree: Tree,
    /// `None` if bodies were not searched.
    pub bodies: Option<Arc<FileBodies>>,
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
        self.imports_c = false;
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
    pub tree: Tree,
}

/// `import name "path"`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Import {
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
    Renamed(Ident),
}

/// `type name[params] ty`, or `type name[params] = ty`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeDecl {
    pub name: Declared,
    pub params: List<TypeParam>,
    pub alias: bool,
    pub ty: ExprId,
}

/// `func (receiver) name signature`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MethodDecl {
    pub receiver: Receiver,
    pub name: Declared,
    /// An [`Expr::Func`], an [`Expr::GenericMethod`] or [`Expr::Invalid`].
    pub signature: ExprId,
}

/// `*base[params]`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Receiver {
    pub pointer: bool,
    /// The name of a defined type or an alias.
    pub base: Declared,
    /// What this method calls the type's parameters.
    pub params: List<Ident>,
}

/// `func name[params] signature`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FuncDecl {
    pub name: Declared,
    pub params: List<TypeParam>,
    /// An [`Expr::Func`] or [`Expr::Invalid`].
    pub signature: ExprId,
}

/// `const name ty = value`. A line that repeats an earlier one shares that one's nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConstDecl {
    pub name: Declared,
    pub ty: Option<ExprId>,
    pub value: ExprId,
    /// What `iota` is in `ty` and `value`.
    pub iota: u32,
}

/// `var name ty = value`. Only its type can matter to another declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VarDecl {
    pub name: Declared,
    pub ty: VarType,
}

/// Where the type of a variable comes from.
///
/// In an initialiser, strings outside square brackets are kept as `""`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VarType {
    Written(ExprId),
    /// It is the type of this initialiser.
    Of(ExprId),
    /// It is one of several that one initialiser yields: `var a, b = f()`, `var v, ok = m[k]`.
    OfResult {
        value: ExprId,
        /// Which of its results, from zero.
        index: u32,
    },
}
