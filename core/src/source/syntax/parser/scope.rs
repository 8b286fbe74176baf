//! Go's block scopes. They depend on nothing but the text, so names are bound as they are read.

use std::mem;

use super::{Parsed, Parser};
use crate::source::syntax::{
    Declared, Definition, Expr, ExprId, Ident, InterfaceItem, List, Local, LocalId, ParsedBody,
    TypeParam,
};

/// What the parser knows of the body that it is in.
#[derive(Default)]
pub(super) struct BodyState {
    pub parsed: ParsedBody,
    /// The line whose identifiers are to be listed.
    pub line: Option<u32>,
    /// The named parameters and results of the signatures being read, innermost last.
    pub parameters: Vec<Local>,
    /// Whether a `{` after a name opens a block, as in the header of an `if`.
    pub in_header: bool,
    /// Indexed by [`Ident`].
    bindings: Vec<Option<LocalId>>,
    /// What each declaration of an open scope has hidden.
    shadowed: Vec<(Ident, Option<LocalId>)>,
    /// How many locals precede the innermost scope.
    scope_start: usize,
}

impl BodyState {
    #[inline]
    pub fn binding(&self, name: Ident) -> Option<LocalId> {
        *self.bindings.get(name.index())?
    }

    pub fn is_in_innermost_scope(&self, name: Ident) -> bool {
        self.binding(name).is_some_and(|id| id.index() >= self.scope_start)
    }

    /// Opens a scope that ends with the present one.
    pub fn open_scope(&mut self) {
        self.scope_start = self.parsed.locals.len();
    }
}

impl Parser<'_> {
    pub(super) fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let mark = self.body.shadowed.len();
        let outer = mem::replace(&mut self.body.scope_start, self.body.parsed.locals.len());
        let result = read(self);
        for (name, hidden) in self.body.shadowed.drain(mark..).rev() {
            self.body.bindings[name.index()] = hidden;
        }
        self.body.scope_start = outer;
        result
    }

    pub(super) fn declare_local(&mut self, name: Declared, definition: Definition) -> LocalId {
        let BodyState { parsed, bindings, shadowed, .. } = &mut self.body;
        let id = LocalId::from_index(parsed.locals.len());
        parsed.locals.push(Local { name, definition });
        if name.ident != Ident::BLANK {
            bindings.resize(bindings.len().max(name.ident.index() + 1), None);
            shadowed.push((name.ident, bindings[name.ident.index()].replace(id)));
        }
        if !matches!(definition, Definition::Clause { .. } | Definition::Unread) {
            self.mention_as(name, Expr::Local { name: name.ident, id });
        }
        id
    }

    /// Type parameters are in scope in their own list, which is the expressions from `first` on.
    pub(super) fn declare_type_params(&mut self, names: &[Declared], first: usize) {
        let earlier = self.body.parsed.locals.len();
        for &name in names {
            self.declare_local(name, Definition::TypeParam);
        }
        for expr in self.file.tree.exprs_from(first) {
            if let Expr::Name(name) | Expr::Local { name, .. } = *expr
                && let Some(id) = self.body.binding(name).filter(|id| id.index() >= earlier)
            {
                *expr = Expr::Local { name, id };
            }
        }
    }

    /// Reads a list of type parameters with `read`, and declares them.
    pub(super) fn local_type_params(
        &mut self,
        read: fn(&mut Self) -> Parsed<List<TypeParam>>,
    ) -> Parsed<List<TypeParam>> {
        let (first, earlier) = (self.file.tree.size().0, self.body.parsed.locals.len());
        let params = read(self)?;
        if self.body.parsed.locals.len() != earlier {
            return Err(self.unexpected("no function among type parameters"));
        }
        let names: Vec<Declared> = self.file.tree[params].iter().map(|it| it.name).collect();
        self.declare_type_params(&names, first);
        Ok(params)
    }

    /// Notes that `expr` means what the identifier `name` does.
    #[inline]
    pub(super) fn mention(&mut self, name: Declared, expr: ExprId) -> ExprId {
        if self.body.line == Some(name.pos.line) {
            self.body.parsed.mentions.push((name, expr));
        }
        expr
    }

    pub(super) fn mention_as(&mut self, name: Declared, expr: Expr) {
        if self.body.line == Some(name.pos.line) {
            let expr = self.add(expr, name.pos);
            self.mention(name, expr);
        }
    }

    /// Takes back the mention of a key or a label, which was read as a name.
    pub(super) fn forget_mention(&mut self, expr: ExprId) {
        if matches!(self.file.tree[expr], Expr::Name(_) | Expr::Local { .. }) {
            self.body.parsed.mentions.pop_if(|mention| mention.1 == expr);
        }
    }

    /// If `ty` is an interface, notes that the methods that it lists are those of `owner`.
    #[inline]
    pub(super) fn mention_methods(&mut self, ty: ExprId, owner: ExprId) {
        if self.body.line.is_some()
            && let Expr::Interface(items) = self.file.tree[ty]
        {
            for index in 0..items.len() {
                if let InterfaceItem::Method { name, .. } = self.file.tree[items][index] {
                    self.mention_as(name, Expr::Select { base: owner, name: name.ident });
                }
            }
        }
    }
}
