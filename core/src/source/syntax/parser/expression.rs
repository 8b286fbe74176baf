//! Values: constants in full, and of the rest as much as settles their type.

use std::mem;

use super::{Kind, Parsed, Parser, Word, error_at};
use crate::source::syntax::{
    BinaryOp, Expr, ExprId, List, Operation, Run, TokenError, UnaryOp, literal,
};
use crate::types::ChanDir;

impl<'a> Parser<'a> {
    pub(super) fn expression(&mut self) -> Parsed<ExprId> {
        self.binary(0)
    }

    pub(super) fn with_strings<T>(&mut self, keep: bool, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.keeps_strings, keep);
        let result = read(self);
        self.keeps_strings = outer;
        result
    }

    /// A chain of the operators that bind more tightly than `floor`.
    fn binary(&mut self, floor: u8) -> Parsed<ExprId> {
        let pos = self.token.pos;
        let first = self.nested(Self::unary)?;
        let rest = self.list(|p| {
            while let Some((op, precedence)) = p.token.kind.binary()
                && precedence > floor
            {
                p.token.advance();
                let operand = p.nested(|p| p.binary(precedence))?;
                p.push(Operation { op, operand });
            }
            Ok(())
        })?;
        Ok(if rest.is_empty() { first } else { self.add(Expr::Binary { first, rest }, pos) })
    }

    fn unary(&mut self) -> Parsed<ExprId> {
        let op = match self.token.kind {
            Kind::Star => None,
            Kind::Not => Some(UnaryOp::Not),
            Kind::Arrow if self.token.peek() == Kind::Chan => return self.arrow_chan(),
            Kind::Arrow => Some(UnaryOp::Receive),
            Kind::Operator(BinaryOp::Add) => Some(UnaryOp::Plus),
            Kind::Operator(BinaryOp::Sub) => Some(UnaryOp::Minus),
            Kind::Operator(BinaryOp::Xor) => Some(UnaryOp::Complement),
            Kind::Operator(BinaryOp::And) => Some(UnaryOp::Address),
            _ => return self.primary(Self::operand),
        };
        let pos = self.take().pos;
        let operand = self.nested(Self::unary)?;
        Ok(self.add(op.map_or(Expr::Star(operand), |op| Expr::Unary { op, operand }), pos))
    }

    /// `<-chan T` is a type, but `<-chan T(x)` receives from `chan T(x)`.
    fn arrow_chan(&mut self) -> Parsed<ExprId> {
        let pos = self.token.pos;
        let ty = self.ty()?;
        match self.file.tree[ty] {
            Expr::Chan { elem, .. } if self.at(Kind::OpenParen) => {
                let both = Expr::Chan { dir: ChanDir::Both, elem };
                let operand = self.primary(|p| Ok(p.add(both, pos)))?;
                Ok(self.add(Expr::Unary { op: UnaryOp::Receive, operand }, pos))
            }
            _ => Ok(ty),
        }
    }

    /// An operand and its suffixes.
    fn primary(&mut self, operand: impl FnOnce(&mut Self) -> Parsed<ExprId>) -> Parsed<ExprId> {
        let pos = self.token.pos;
        let outer = mem::replace(&mut self.deepest, self.depth);
        let mut value = operand(self)?;
        while let Some(expr) = self.suffix(value)? {
            self.reach(self.deepest + 1)?;
            value = self.add(expr, pos);
        }
        self.reach(outer)?;
        Ok(value)
    }

    fn operand(&mut self) -> Parsed<ExprId> {
        let (kind, pos) = (self.token.kind, self.token.pos);
        let expr = match kind {
            Kind::Name => return self.name_operand(),
            Kind::OpenParen => return self.parenthesised(Self::expression),
            Kind::Number | Kind::Rune | Kind::String => {
                let word = self.take();
                self.literal(kind, word).map_err(|error| error_at(pos, error))?
            }
            Kind::OpenBracket if self.token.peek() == Kind::Ellipsis => self.counted_array()?,
            _ if kind.starts_type() => return self.ty(),
            _ => return Err(self.unexpected("an expression")),
        };
        Ok(self.add(expr, pos))
    }

    fn name_operand(&mut self) -> Parsed<ExprId> {
        let first = self.take();
        if !self.at(Kind::Dot) || self.token.peek() == Kind::OpenParen && is_identifier(first) {
            return Ok(self.plain_name(first));
        }
        self.token.advance();
        self.qualified(first)
    }

    fn literal(&mut self, kind: Kind, Word { text, .. }: Word<'a>) -> Result<Expr, TokenError> {
        Ok(match kind {
            Kind::Number => {
                let (kind, text) = literal::number(text)?;
                Expr::Number { kind, text: self.intern(&text) }
            }
            Kind::Rune => Expr::Rune(literal::rune(text)?),
            _ if self.keeps_strings => {
                Expr::String(self.file.tree.add_list(&literal::string(text)?))
            }
            _ => Expr::String(List::EMPTY),
        })
    }

    fn suffix(&mut self, base: ExprId) -> Parsed<Option<Expr>> {
        Ok(Some(if self.at(Kind::OpenBrace) && self.takes_braces(base) {
            self.skip_braces()?;
            Expr::ValueOf(base)
        } else if self.eat(Kind::OpenParen) {
            Expr::Call { callee: base, args: self.arguments()? }
        } else if self.eat(Kind::OpenBracket) {
            self.index(base)?
        } else if !self.eat(Kind::Dot) {
            return Ok(None);
        } else if self.at(Kind::OpenParen) {
            Expr::ValueOf(self.parenthesised(Self::ty)?)
        } else {
            Expr::Select { base, name: self.declared_name()?.ident }
        }))
    }

    /// Braces after anything else belong to a declaration that an unfinished one has run into.
    fn takes_braces(&self, ty: ExprId) -> bool {
        use Expr::*;
        matches!(
            self.file.tree[ty],
            Name(_)
                | Qualified { .. }
                | Index { .. }
                | Slice(_)
                | Array { .. }
                | Map { .. }
                | Func(_)
                | Struct(_)
        )
    }

    fn arguments(&mut self) -> Parsed<List<ExprId>> {
        self.list(|p| {
            p.comma_separated(Kind::CloseParen, |p| {
                p.push_expression()?;
                p.eat(Kind::Ellipsis);
                Ok(())
            })
        })
    }

    pub(super) fn push_expression(&mut self) -> Parsed<()> {
        self.expression().map(|expr| self.push(expr))
    }

    /// The rest of `base[i]`, `base[A, B]` or `base[i:j:k]`.
    fn index(&mut self, base: ExprId) -> Parsed<Expr> {
        let mut sliced = false;
        let args = self.list(|p| {
            if !p.at(Kind::Colon) {
                p.push_expression()?;
            }
            if p.eat(Kind::Comma) {
                return p.comma_separated(Kind::CloseBracket, Self::push_expression);
            }
            while p.eat(Kind::Colon) {
                sliced = true;
                if !p.at(Kind::CloseBracket) {
                    p.expression()?;
                }
            }
            p.expect(Kind::CloseBracket, "]")
        })?;
        Ok(if sliced { Expr::Sliced(base) } else { Expr::Index { base, args } })
    }

    /// `[...]T{a, b, key: c}`. The elements are counted, and only the keys are read.
    fn counted_array(&mut self) -> Parsed<Expr> {
        self.token.advance();
        self.token.advance();
        self.expect(Kind::CloseBracket, "]")?;
        let elem = self.ty()?;
        self.expect(Kind::OpenBrace, "{")?;
        let runs = self.list(|p| {
            let mut run = Run { key: None, count: 0 };
            p.comma_separated(Kind::CloseBrace, |p| {
                if let Some(key) = p.element()? {
                    p.push_run(mem::replace(&mut run, Run { key: Some(key), count: 0 }));
                }
                run.count += 1;
                Ok(())
            })?;
            p.push_run(run);
            Ok(())
        })?;
        Ok(Expr::CountedArray { elem, runs })
    }

    fn push_run(&mut self, run: Run) {
        if run.count > 0 {
            self.push(run);
        }
    }

    /// Jumps over an element, and gives its key.
    fn element(&mut self) -> Parsed<Option<ExprId>> {
        let start = self.token;
        if self.at(Kind::Comma) {
            return Err(self.unexpected("an element or }"));
        }
        self.token.jump_over_element();
        if !self.at(Kind::Colon) {
            return Ok(None);
        }
        self.token = start;
        let key = self.with_strings(true, Self::expression)?;
        self.expect(Kind::Colon, ":")?;
        self.token.jump_over_element();
        Ok(Some(key))
    }
}

/// A quoted import path is scanned as a name too, but must not become one.
fn is_identifier(word: Word<'_>) -> bool {
    !word.text.starts_with('"')
}
