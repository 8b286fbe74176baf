//! Types.

use std::mem;

use super::{Kind, Parsed, Parser, Word, error_at};
use crate::source::syntax::{
    BinaryOp, Declared, Expr, ExprId, Field, Ident, InterfaceItem, List, Term, TypeParam, literal,
};
use crate::types::ChanDir;

const BAR: Kind = Kind::Operator(BinaryOp::Or);

impl<'a> Parser<'a> {
    pub(super) fn ty(&mut self) -> Parsed<ExprId> {
        self.nested(|p| {
            let pos = p.token.pos;
            let expr = match p.token.kind {
                Kind::Name => {
                    let first = p.take();
                    return p.named_type(first);
                }
                Kind::OpenParen => return p.parenthesised(Self::ty),
                _ => p.type_literal()?,
            };
            let ty = p.add(expr, pos);
            p.mention_methods(ty, ty);
            Ok(ty)
        })
    }

    pub(super) fn parenthesised(
        &mut self,
        read: fn(&mut Self) -> Parsed<ExprId>,
    ) -> Parsed<ExprId> {
        self.token.advance();
        let inner = read(self)?;
        self.expect(Kind::CloseParen, ")")?;
        Ok(inner)
    }

    fn type_literal(&mut self) -> Parsed<Expr> {
        let kind = self.token.kind;
        if !kind.starts_type() {
            return Err(self.unexpected("a type"));
        }
        self.token.advance();
        Ok(match kind {
            Kind::Star => Expr::Star(self.ty()?),
            Kind::OpenBracket if self.eat(Kind::CloseBracket) => Expr::Slice(self.ty()?),
            Kind::OpenBracket => Expr::Array { len: self.array_length()?, elem: self.ty()? },
            Kind::Map => {
                self.expect(Kind::OpenBracket, "[")?;
                let key = self.ty()?;
                self.expect(Kind::CloseBracket, "]")?;
                Expr::Map { key, value: self.ty()? }
            }
            Kind::Arrow => {
                self.expect(Kind::Chan, "chan")?;
                Expr::Chan { dir: ChanDir::Receive, elem: self.ty()? }
            }
            Kind::Chan => {
                let dir = if self.eat(Kind::Arrow) { ChanDir::Send } else { ChanDir::Both };
                Expr::Chan { dir, elem: self.ty()? }
            }
            Kind::Struct => Expr::Struct(self.list(|p| p.members(Self::field))?),
            Kind::Interface => Expr::Interface(self.list(|p| p.members(Self::interface_item))?),
            _ => self.signature()?,
        })
    }

    fn array_length(&mut self) -> Parsed<ExprId> {
        let len = self.with_strings(true, Self::expression)?;
        self.expect(Kind::CloseBracket, "]")?;
        Ok(len)
    }

    /// The rest of `T`, `pkg.T` or `pkg.T[A, B]`.
    pub(super) fn named_type(&mut self, first: Word<'a>) -> Parsed<ExprId> {
        let base = match self.eat(Kind::Dot) {
            true => self.qualified(first)?,
            false => self.plain_name(first),
        };
        if !self.eat(Kind::OpenBracket) {
            return Ok(base);
        }
        if self.at(Kind::CloseBracket) {
            return Err(self.unexpected("a type argument"));
        }
        let argument = |p: &mut Self| p.ty().map(|arg| p.push(arg));
        let args = self.list(|p| p.comma_separated(Kind::CloseBracket, argument))?;
        Ok(self.add(Expr::Index { base, args }, first.pos))
    }

    pub(super) fn plain_name(&mut self, word: Word<'a>) -> ExprId {
        let name = self.declare(word);
        self.use_of(name)
    }

    #[inline]
    pub(super) fn use_of(&mut self, used: Declared) -> ExprId {
        let name = used.ident;
        let expr = self.body.binding(name).map_or(Expr::Name(name), |id| Expr::Local { name, id });
        let expr = self.add(expr, used.pos);
        self.mention(used, expr)
    }

    /// The name after a qualifier's dot.
    pub(super) fn qualified(&mut self, Word { text, pos }: Word<'a>) -> Parsed<ExprId> {
        let quoted = text.starts_with('"');
        let qualifier = match quoted {
            true => self.intern(&literal::string_as_text(text).map_err(|e| error_at(pos, e))?),
            false => self.intern(text),
        };
        self.token.extend_over_function();
        let name = self.declared_name()?;
        let expr = self.add(Expr::Qualified { qualifier, name: name.ident, quoted }, pos);
        self.mention(Declared { ident: qualifier, pos }, expr);
        Ok(self.mention(name, expr))
    }

    /// The name of a field or method. A client may write `path.name` for an unexported one, which
    /// only what `follows` tells from an embedded type.
    fn qualified_member(&mut self, follows: fn(&Self) -> bool) -> Option<Word<'a>> {
        let start = self.token;
        if self.token.reads_paths() && self.eat(Kind::Name) && self.eat(Kind::Dot) {
            let last = self.token;
            if self.eat(Kind::Name) && follows(self) {
                return Some(start.word_through(last));
            }
        }
        self.token = start;
        None
    }

    /// After a name in a struct or a parameter list: whether a type follows, so that the name is
    /// no type itself. `a [N]T` and `G[T]` differ only after the bracket.
    pub(super) fn type_follows(&self) -> Parsed<bool> {
        if !self.at(Kind::OpenBracket) {
            return Ok(self.token.kind.starts_type());
        }
        if self.token.peek() == Kind::CloseBracket {
            return Ok(true);
        }
        let mut ahead = self.token;
        ahead.jump_to_closing_bracket();
        match ahead.kind {
            Kind::CloseBracket => Ok(ahead.peek().starts_type()),
            _ => Err(ahead.unexpected("]").into()),
        }
    }

    /// `{ member; member }`
    fn members(&mut self, member: fn(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.expect(Kind::OpenBrace, "{")?;
        while !self.eat(Kind::CloseBrace) {
            member(self)?;
            if !self.at(Kind::CloseBrace) {
                self.expect(Kind::Semicolon, "a newline or }")?;
            }
        }
        Ok(())
    }

    fn field(&mut self) -> Parsed<()> {
        let pos = self.token.pos;
        if self.eat(Kind::Star) {
            let first = self.name()?;
            let base = self.named_type(first)?;
            let ty = self.add(Expr::Star(base), pos);
            return self.embedded_field(ty, base);
        }
        let first =
            match self.qualified_member(|p| p.at(Kind::Assign) || p.type_follows() == Ok(true)) {
                Some(qualified) => qualified,
                None => self.name().map_err(|_| self.unexpected("a field or }"))?,
            };
        // How a field that was embedded through an alias is printed, and so sent back.
        let embedded = self.token.reads_paths() && self.eat(Kind::Assign);
        if !embedded && !self.at(Kind::Comma) && !self.type_follows()? {
            let ty = self.named_type(first)?;
            return self.embedded_field(ty, ty);
        }
        let names = self.name_list(first)?;
        let (ty, tag) = (self.ty()?, self.tag()?);
        self.declare_each(names, |p, name| p.push(Field { name, ty, embedded, tag }));
        Ok(())
    }

    fn embedded_field(&mut self, ty: ExprId, named: ExprId) -> Parsed<()> {
        let ident = match self.file.tree[named] {
            Expr::Index { base, .. } => return self.embedded_field(ty, base),
            Expr::Name(name) | Expr::Local { name, .. } | Expr::Qualified { name, .. } => name,
            _ => Ident::BLANK,
        };
        let name = Declared { ident, pos: self.file.tree.pos(named) };
        let tag = self.tag()?;
        self.push(Field { name, ty, embedded: true, tag });
        Ok(())
    }

    fn tag(&mut self) -> Parsed<Option<Ident>> {
        if !self.at(Kind::String) {
            return Ok(None);
        }
        let value = self.string_as_text()?;
        Ok((!value.is_empty()).then(|| self.intern(&value)))
    }

    fn interface_item(&mut self) -> Parsed<()> {
        let qualified = self.qualified_member(|p| p.at(Kind::OpenParen));
        let item = match self.token.kind {
            kind if qualified.is_some()
                || kind == Kind::Name && self.token.peek() == Kind::OpenParen =>
            {
                let word = qualified.unwrap_or_else(|| self.take());
                let name = self.declare(word);
                InterfaceItem::Method { name, signature: self.nested(Self::function_type)? }
            }
            kind if kind == Kind::Tilde || kind.starts_type() => {
                InterfaceItem::Embedded(self.constraint()?)
            }
            _ => return Err(self.unexpected("a method, a type or }")),
        };
        self.push(item);
        Ok(())
    }

    /// A type, or a union of terms.
    fn constraint(&mut self) -> Parsed<ExprId> {
        let pos = self.token.pos;
        let first = self.term()?;
        if !first.tilde && !self.at(BAR) {
            return Ok(first.ty);
        }
        let terms = self.list(|p| {
            p.push(first);
            while p.eat(BAR) {
                p.term().map(|term| p.push(term))?;
            }
            Ok(())
        })?;
        Ok(self.add(Expr::Union(terms), pos))
    }

    fn term(&mut self) -> Parsed<Term> {
        Ok(Term { tilde: self.eat(Kind::Tilde), ty: self.ty()? })
    }

    /// `[A, B any, C ~int]`, if a bracket comes next.
    pub(super) fn type_params(&mut self) -> Parsed<List<TypeParam>> {
        if !self.eat(Kind::OpenBracket) {
            return Ok(List::EMPTY);
        }
        if self.at(Kind::CloseBracket) {
            return Err(self.unexpected("a type parameter"));
        }
        self.list(|p| {
            p.comma_separated(Kind::CloseBracket, |p| {
                let names = p.name().and_then(|first| p.name_list(first))?;
                let constraint = p.constraint()?;
                p.declare_each(names, |p, name| p.push(TypeParam { name, constraint }));
                Ok(())
            })
        })
    }

    /// After `type T`: whether type parameters follow, rather than an array type.
    ///
    /// `[P *C]` and `[P (C)]` read either way. They are lengths, unless a comma follows or a
    /// part can only be a type.
    pub(super) fn type_params_follow(&mut self) -> bool {
        let (start, size) = (self.token, self.file.tree.size());
        // A look ahead declares nothing, and notes nothing.
        let outer = (self.depth, mem::take(&mut self.in_body), self.body.line.take());
        let follow = self.eat(Kind::OpenBracket)
            && self.at(Kind::Name)
            && match self.token.peek() {
                Kind::Star | Kind::OpenParen => match self.expression() {
                    Ok(length) => self.at(Kind::Comma) || self.is_constrained_name(length),
                    Err(_) => true,
                },
                kind => kind.starts_type() || kind == Kind::Comma || kind == Kind::Tilde,
            };
        self.token = start;
        self.pending.clear();
        self.file.tree.truncate(size);
        (self.depth, self.in_body, self.body.line) = outer;
        follow
    }

    fn is_constrained_name(&self, expr: ExprId) -> bool {
        let tree = &self.file.tree;
        match tree[expr] {
            Expr::Call { args, .. } => tree[args].iter().any(|&arg| self.has_type_literal(arg)),
            Expr::Binary { first, .. } => {
                self.is_constrained_name(first) || self.has_type_literal(expr)
            }
            _ => false,
        }
    }

    fn has_type_literal(&self, expr: ExprId) -> bool {
        let tree = &self.file.tree;
        match tree[expr] {
            Expr::Star(operand) => self.has_type_literal(operand),
            Expr::Binary { first, rest } => {
                self.has_type_literal(first)
                    || tree[rest].iter().any(|step| self.has_type_literal(step.operand))
            }
            Expr::Slice(_)
            | Expr::Array { .. }
            | Expr::Map { .. }
            | Expr::Chan { .. }
            | Expr::Func { .. }
            | Expr::Struct(_)
            | Expr::Interface(_) => true,
            _ => false,
        }
    }
}
