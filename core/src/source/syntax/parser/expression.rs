//! Values: constants in full, and of the rest as much as settles their type.

use std::mem;

use super::{Kind, Parsed, Parser, Word, error_at};
use crate::source::syntax::{
    Assertion, BinaryOp, Declared, Expr, ExprId, List, MAX_NESTING, Operation, Run, TokenError,
    UnaryOp, literal,
};
use crate::types::ChanDir;

impl<'a> Parser<'a> {
    /// An expression that no header of a statement holds, except within brackets.
    pub(super) fn expression(&mut self) -> Parsed<ExprId> {
        let outer = mem::take(&mut self.body.in_header);
        let result = self.binary(0);
        self.body.in_header = outer;
        result
    }

    pub(super) fn with_strings<T>(&mut self, keep: bool, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.keeps_strings, keep);
        let result = read(self);
        self.keeps_strings = outer;
        result
    }

    /// A chain of the operators that bind more tightly than `floor`.
    pub(super) fn binary(&mut self, floor: u8) -> Parsed<ExprId> {
        let pos = self.token.pos;
        let first = self.nested(Self::unary)?;
        let rest = self.list(|p| {
            while let Some((op, precedence)) = p.token.kind.binary()
                && precedence > floor
                && !p.token.precedes_equals()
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
        let mut selected = None;
        while let Some(mut expr) = self.suffix(value, &mut selected)? {
            // A long chain of builder calls is valid. It loses its type, and keeps its assertions.
            if self.in_body && self.deepest >= MAX_NESTING {
                (expr, self.deepest) = (Expr::Invalid, self.depth);
            }
            self.reach(self.deepest + 1)?;
            value = self.add(expr, pos);
            if let Some(name) = selected.take() {
                self.mention(name, value);
            }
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
            Kind::Func if self.in_body => return self.function_operand(),
            _ if kind.starts_type() => return self.ty(),
            _ => return Err(self.unexpected("an expression")),
        };
        Ok(self.add(expr, pos))
    }

    fn name_operand(&mut self) -> Parsed<ExprId> {
        let first = self.take();
        if self.in_body {
            let name = self.declare(first);
            if !self.at(Kind::Dot) || self.body.binding(name.ident).is_some() {
                return Ok(self.use_of(name));
            }
        }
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

    /// If the suffix is a selector, its name goes to `selected`.
    fn suffix(&mut self, base: ExprId, selected: &mut Option<Declared>) -> Parsed<Option<Expr>> {
        Ok(Some(if self.at(Kind::OpenBrace) && self.takes_braces(base) {
            if self.in_body { self.literal_value() } else { self.skip_braces() }?;
            Expr::ValueOf(base)
        } else if self.eat(Kind::OpenParen) {
            self.call(base)?
        } else if self.eat(Kind::OpenBracket) {
            self.index(base)?
        } else if !self.eat(Kind::Dot) {
            return Ok(None);
        } else if self.eat(Kind::OpenParen) {
            self.assertion(base)?
        } else {
            Expr::Select { base, name: selected.insert(self.declared_name()?).ident }
        }))
    }

    /// Braces after anything else belong to a statement, or to a declaration that an unfinished one
    /// has run into.
    fn takes_braces(&self, ty: ExprId) -> bool {
        use Expr::*;
        match self.file.tree[ty] {
            Name(_) | Local { .. } | Qualified { .. } | Index { .. } => !self.body.in_header,
            Slice(_) | Array { .. } | Map { .. } | Func { .. } | Struct(_) => true,
            _ => false,
        }
    }

    /// The rest of `operand.(T)` or `operand.(type)`.
    fn assertion(&mut self, operand: ExprId) -> Parsed<Expr> {
        if self.in_body && self.eat(Kind::Type) {
            return self.expect(Kind::CloseParen, ")").map(|()| Expr::Guard(operand));
        }
        let target = self.target()?;
        self.expect(Kind::CloseParen, ")")?;
        if self.in_body {
            self.body.parsed.assertions.push(Assertion { operand, target });
        }
        Ok(Expr::ValueOf(target.ty))
    }

    fn call(&mut self, callee: ExprId) -> Parsed<Expr> {
        let mut spread = false;
        let args = self.list(|p| {
            p.comma_separated(Kind::CloseParen, |p| {
                p.push_expression()?;
                spread = p.eat(Kind::Ellipsis);
                Ok(())
            })
        })?;
        Ok(Expr::Call { callee, args, spread })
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
                if p.at(Kind::Number) && !p.in_body && !p.token.reads_paths() {
                    run.count += p.token.jump_over_integers();
                }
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
        if self.in_body {
            return self.with_strings(true, Self::keyed_element);
        }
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
