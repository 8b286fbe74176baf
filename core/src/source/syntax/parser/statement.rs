//! Statements. They are read for the names that they declare and the assertions that they hold.
//!
//! An error costs its statement. Any name in it that it may have declared becomes unknown for the
//! rest of the block, so that no use is bound to an outer declaration by mistake.

use super::{Kind, Parsed, Parser, error_at};
use crate::source::syntax::{
    Declared, Definition, Expr, ExprId, List, SyntaxErrorKind, Target, TypeSwitch, VarType,
};

/// What a simple statement has turned out to be.
#[derive(Clone, Copy)]
enum Simple {
    Expression(ExprId),
    /// `variable := operand.(type)`
    Guard {
        variable: Option<Declared>,
        operand: ExprId,
    },
    Other,
}

impl Parser<'_> {
    pub(super) fn braced_statements(&mut self) -> Parsed<()> {
        self.expect(Kind::OpenBrace, "{")?;
        self.statements()?;
        self.expect(Kind::CloseBrace, "}")
    }

    fn block(&mut self) -> Parsed<()> {
        self.scoped(Self::braced_statements)
    }

    fn statements(&mut self) -> Parsed<()> {
        let (depth, words) = (self.depth, self.words.len());
        while !matches!(self.token.kind, Kind::CloseBrace | Kind::Case | Kind::Default | Kind::End)
        {
            let start = self.token;
            let result = self.nested(Self::statement);
            (self.depth, self.deepest) = (depth, depth);
            match result {
                Ok(()) => {}
                Err(error) if self.at(Kind::End) => return Err(error),
                Err(error) => {
                    let failed_at = self.token.offset();
                    self.token = start;
                    self.pending.clear();
                    self.words.truncate(words);
                    self.body.in_header = false;
                    self.report(*error);
                    self.skip_statement(failed_at);
                }
            }
        }
        Ok(())
    }

    /// Moves from the start of a statement past its first end from `failed_at` on. Only braces are
    /// counted, since an unfinished line often leaves a parenthesis open.
    #[cold]
    fn skip_statement(&mut self, failed_at: usize) {
        let mut in_group =
            self.token.kind.starts_declaration() && self.token.peek() == Kind::OpenParen;
        let (mut braces, mut declares, mut names) = (0_usize, false, Vec::new());
        loop {
            let is_past = self.token.offset() >= failed_at;
            match self.token.kind {
                Kind::End => break,
                Kind::CloseBrace if braces == 0 => break,
                Kind::OpenBrace => braces += 1,
                Kind::CloseBrace => braces -= 1,
                _ if braces > 0 => {}
                Kind::Semicolon if is_past && !in_group => break,
                Kind::CloseParen if is_past && self.token.is_first_on_line() => in_group = false,
                Kind::Name => names.push(self.token.word()),
                Kind::Var | Kind::Const | Kind::Type => declares = true,
                _ => declares |= self.at_define(),
            }
            self.token.advance();
        }
        self.eat(Kind::Semicolon);
        for word in names.into_iter().filter(|_| declares) {
            let name = self.declare(word);
            self.declare_local(name, Definition::Unread);
        }
    }

    fn statement(&mut self) -> Parsed<()> {
        match self.token.kind {
            Kind::Semicolon => {}
            Kind::OpenBrace => self.block()?,
            Kind::Var | Kind::Const | Kind::Type => self.local_declaration()?,
            Kind::If => self.scoped(Self::if_chain)?,
            Kind::For => self.scoped(|p| p.header().and_then(|_| p.block()))?,
            Kind::Switch | Kind::Select => self.scoped(Self::clauses)?,
            Kind::Branch => {
                self.token.advance();
                self.eat(Kind::Name);
            }
            Kind::Return | Kind::Defer => {
                self.token.advance();
                if !self.at(Kind::Semicolon) && !self.at(Kind::CloseBrace) {
                    self.expressions()?;
                }
            }
            _ => {
                if let Simple::Expression(label) = self.simple_statement()?
                    && matches!(self.file.tree[label], Expr::Name(_) | Expr::Local { .. })
                    && self.eat(Kind::Colon)
                {
                    self.forget_mention(label);
                    return Ok(());
                }
            }
        }
        match self.token.kind {
            Kind::CloseBrace => Ok(()),
            _ => self.expect(Kind::Semicolon, "the end of the statement"),
        }
    }

    fn if_chain(&mut self) -> Parsed<()> {
        loop {
            self.body.open_scope();
            self.header()?;
            self.block()?;
            if !self.eat(Kind::Else) {
                return Ok(());
            }
            if !self.at(Kind::If) {
                return self.block();
            }
        }
    }

    /// A keyword and up to three simple statements. Gives the last.
    fn header(&mut self) -> Parsed<Simple> {
        self.token.advance();
        self.body.in_header = true;
        let mut semicolons = 0;
        loop {
            let last = match self.token.kind {
                Kind::Semicolon | Kind::OpenBrace => Simple::Other,
                _ => self.simple_statement()?,
            };
            if self.at(Kind::OpenBrace) {
                self.body.in_header = false;
                return Ok(last);
            }
            semicolons += 1;
            if semicolons > 2 || !self.eat(Kind::Semicolon) {
                return Err(self.unexpected("{"));
            }
        }
    }

    /// A `switch` or a `select`.
    fn clauses(&mut self) -> Parsed<()> {
        let pos = self.token.pos;
        let (header, switch) = (self.header()?, self.body.parsed.switches.len());
        if let Simple::Guard { operand, .. } = header {
            self.body.parsed.switches.push(TypeSwitch {
                pos,
                operand,
                clauses: Vec::new(),
                default_panics: false,
            });
        }
        self.token.advance();
        while !self.eat(Kind::CloseBrace) {
            self.scoped(|p| {
                let (pos, is_case) = (p.token.pos, p.eat(Kind::Case));
                if !is_case {
                    p.expect(Kind::Default, "case, default or }")?;
                }
                if let Simple::Guard { variable, operand } = header {
                    let targets = if is_case { p.targets()? } else { Vec::new() };
                    let only = targets.first().filter(|_| targets.len() == 1).map(|it| it.ty);
                    p.body.parsed.switches[switch].clauses.push((pos, targets));
                    if let Some(name) = variable {
                        p.declare_local(name, Definition::Clause { operand, only });
                    }
                } else if is_case {
                    p.simple_statement()?;
                }
                p.expect(Kind::Colon, ":")?;
                if !is_case && matches!(header, Simple::Guard { .. }) {
                    p.body.parsed.switches[switch].default_panics =
                        p.token.word().text == "panic" && p.token.peek() == Kind::OpenParen;
                }
                p.statements()
            })?;
        }
        Ok(())
    }

    fn targets(&mut self) -> Parsed<Vec<Target>> {
        let mut targets = Vec::new();
        while targets.is_empty() || self.eat(Kind::Comma) {
            targets.push(self.target()?);
        }
        Ok(targets)
    }

    pub(super) fn target(&mut self) -> Parsed<Target> {
        let pos = self.token.pos;
        Ok(Target { ty: self.ty()?, pos })
    }

    /// Unlike those inside brackets, these are part of any header.
    fn expressions(&mut self) -> Parsed<List<ExprId>> {
        self.list(|p| {
            loop {
                p.binary(0).map(|expr| p.push(expr))?;
                if !p.eat(Kind::Comma) {
                    return Ok(());
                }
            }
        })
    }

    fn at_define(&self) -> bool {
        self.at(Kind::Colon) && self.token.precedes_equals()
    }

    fn simple_statement(&mut self) -> Parsed<Simple> {
        if self.eat(Kind::Range) {
            return self.expressions().map(|_| Simple::Other);
        }
        let (left, defines) = (self.expressions()?, self.at_define());
        match self.token.kind {
            Kind::Step => {
                self.token.advance();
                return Ok(Simple::Other);
            }
            Kind::Assign | Kind::Arrow => {}
            Kind::Colon | Kind::Star | Kind::Operator(_) if self.token.precedes_equals() => {
                self.token.advance();
            }
            _ => {
                let first = self.file.tree[left][0];
                return Ok(match self.file.tree[first] {
                    Expr::Guard(operand) => Simple::Guard { variable: None, operand },
                    _ => Simple::Expression(first),
                });
            }
        }
        self.token.advance();
        let ranges = self.eat(Kind::Range);
        let right = self.expressions()?;
        if defines { self.define(left, right, ranges) } else { Ok(Simple::Other) }
    }

    /// Declares the new names of `left := right`.
    fn define(&mut self, left: List<ExprId>, right: List<ExprId>, ranges: bool) -> Parsed<Simple> {
        let value = self.file.tree[right][0];
        for index in 0..left.len() as u32 {
            let tree = &self.file.tree;
            let written = tree[left][index as usize];
            let (Expr::Name(ident) | Expr::Local { name: ident, .. }) = tree[written] else {
                return Err(error_at(tree.pos(written), SyntaxErrorKind::NotName));
            };
            let name = Declared { ident, pos: tree.pos(written) };
            let definition = match tree[value] {
                Expr::Guard(operand) => {
                    self.body.parsed.mentions.retain(|mention| mention.1 != written);
                    return Ok(Simple::Guard { variable: Some(name), operand });
                }
                _ if ranges => Definition::Range { over: value, index },
                _ if left.len() == right.len() => {
                    Definition::Var(VarType::Of(tree[right][index as usize]))
                }
                _ if right.len() == 1 => Definition::Var(VarType::OfResult { value, index }),
                _ => Definition::Unread,
            };
            if !self.body.is_in_innermost_scope(ident) {
                self.declare_local(name, definition);
            }
        }
        Ok(Simple::Other)
    }
}
