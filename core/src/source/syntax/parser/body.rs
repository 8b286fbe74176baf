//! A declaration with its body, function literals, and the declarations inside functions.

use std::mem;

use super::buffers::Buffers;
use super::declaration::ConstGroup;
use super::{Kind, Parsed, Parser, Qualifiers, error_at};
use crate::source::syntax::{
    Body, Declared, Definition, Expr, ExprId, Form, List, Local, ParsedBody, Pos, Receiver,
    SyntaxErrorKind, TypeDecl,
};

impl Body {
    /// Its parse, which is made once for all builds.
    pub fn parsed(&self) -> &ParsedBody {
        self.parsed.get_or_init(|| Box::new(Parser::parse_body(&self.text, self.form, None)))
    }

    /// A parse with the same locals, and with the [`ParsedBody::mentions`] of a line of the file,
    /// if it touches that line.
    pub fn parsed_for_line(&self, line: u32) -> Option<ParsedBody> {
        let index = line.checked_sub(self.pos.line)?;
        self.line_starts().get(index as usize)?;
        Some(Parser::parse_body(&self.text, self.form, Some(index + 1)))
    }
}

impl<'a> Parser<'a> {
    /// Reads the text of one declaration in full, and lists the identifiers of `line`.
    fn parse_body(text: &'a str, form: Form, line: Option<u32>) -> ParsedBody {
        let mut parser = Parser::new(text, Qualifiers::Names, Buffers::take());
        (parser.in_body, parser.keeps_strings, parser.body.line) = (true, false, line);
        let result = match form {
            Form::Func => parser.function_with_body(),
            Form::Var => parser.package_level(Self::var_spec),
            Form::Const => parser.package_level(|p| p.const_spec(&mut ConstGroup::default())),
            Form::Type => parser.package_level_type(),
        };
        if let Err(error) = result {
            parser.report(*error);
        }
        let file = Buffers { file: parser.file, idents: parser.idents }.finish(text.len());
        ParsedBody { tree: file.tree, errors: file.errors, ..parser.body.parsed }
    }

    fn package_level(&mut self, spec: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let mut names = self.token;
        while names.kind == Kind::Name {
            let name = self.declare(names.word());
            self.body.parsed.name.get_or_insert(name);
            self.mention_as(name, Expr::Name(name.ident));
            names.advance();
            if names.kind != Kind::Comma {
                break;
            }
            names.advance();
        }
        spec(self)
    }

    fn package_level_type(&mut self) -> Parsed<()> {
        let word = self.name()?;
        let (base, named) = (self.declare(word), self.plain_name(word));
        let (declared, _) = self.local_type_definition(base, named);
        let params: Vec<_> =
            self.file.tree[declared.params].iter().map(|it| it.name.ident).collect();
        let params = self.file.tree.add_list(&params);
        self.body.parsed.name = Some(base);
        self.body.parsed.receiver = Some(Receiver { pointer: false, base, params });
        Ok(())
    }

    fn function_with_body(&mut self) -> Parsed<()> {
        self.expect(Kind::Func, "func")?;
        let receiver = self.at(Kind::OpenParen).then(|| self.named_receiver()).transpose()?;
        let name = self.declared_name()?;
        self.body.parsed.name = Some(name);
        let selected = |base| Expr::Select { base, name: name.ident };
        self.mention_as(name, receiver.map_or(Expr::Name(name.ident), selected));
        self.body.parsed.type_params = Some(self.local_type_params(Self::type_params)?);
        self.function(0, name.pos).map(drop)
    }

    /// Gives the type of the receiver.
    fn named_receiver(&mut self) -> Parsed<ExprId> {
        let invalid = error_at(self.token.pos, SyntaxErrorKind::InvalidReceiver);
        self.parameters()?;
        let Some(ty) = self.pending.exprs.pop() else { return Err(invalid) };
        let receiver = self.receiver_of(ty).filter(|_| self.body.parsed.locals.is_empty());
        let receiver = receiver.ok_or(invalid)?;
        self.body.parsed.receiver = Some(receiver);
        // Their own mentions are among the expressions that are bound anew.
        let params = self.file.tree[receiver.params].iter();
        let names: Vec<_> = params.map(|&ident| Declared { ident, pos: Pos::default() }).collect();
        self.declare_type_params(&names, 0);
        Ok(ty)
    }

    /// A function type, or a function literal.
    pub(super) fn function_operand(&mut self) -> Parsed<ExprId> {
        let pos = self.take().pos;
        self.nested(|p| p.function(p.body.parameters.len(), pos))
    }

    /// A signature, and any body. The parameters from `first` on are in scope there.
    fn function(&mut self, first: usize, pos: Pos) -> Parsed<ExprId> {
        let signature = self.signature_with_names()?;
        let ty = self.add(signature, pos);
        let parameters = self.body.parameters.split_off(first);
        if !self.at(Kind::OpenBrace) {
            return Ok(ty);
        }
        // Statements start with nothing pending, so that recovery can drop all that is.
        let outer = (mem::take(&mut self.pending), mem::take(&mut self.body.in_header));
        let result = self.scoped(|p| {
            for Local { name, definition } in parameters {
                p.declare_local(name, definition);
            }
            p.braced_statements()
        });
        (self.pending, self.body.in_header) = outer;
        result.map(|()| self.add(Expr::ValueOf(ty), pos))
    }

    /// A `var`, `const` or `type` statement.
    pub(super) fn local_declaration(&mut self) -> Parsed<()> {
        let (kind, mut group) = (self.token.kind, ConstGroup::default());
        let mut spec = |p: &mut Self| match kind {
            Kind::Type => p.local_type(),
            Kind::Var => p.local_values(Self::var_spec),
            _ => p.local_values(|p| p.with_strings(true, |p| p.const_spec(&mut group))),
        };
        self.token.advance();
        if !self.eat(Kind::OpenParen) {
            return spec(self);
        }
        while !self.eat(Kind::CloseParen) {
            spec(self)?;
            self.eat(Kind::Semicolon);
        }
        Ok(())
    }

    /// Declares what `spec` adds to the file.
    fn local_values(&mut self, spec: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let result = spec(self);
        while let Some(var) = self.file.vars.pop() {
            self.declare_local(var.name, Definition::Var(var.ty));
        }
        while let Some(constant) = self.file.consts.pop() {
            self.declare_local(constant.name, Definition::Const(constant));
        }
        result
    }

    fn local_type(&mut self) -> Parsed<()> {
        let name = self.declared_name()?;
        let id = self.declare_local(name, Definition::Unread);
        let named = self.add(Expr::Local { name: name.ident, id }, name.pos);
        self.mention(name, named);
        let (declared, result) = self.local_type_definition(name, named);
        self.body.parsed.locals[id.index()].definition = Definition::Type(declared);
        result
    }

    /// What follows the name of a type, as far as it can be read.
    fn local_type_definition(&mut self, name: Declared, named: ExprId) -> (TypeDecl, Parsed<()>) {
        let (mut params, mut alias) = (List::EMPTY, false);
        let result = self.scoped(|p| {
            params = p.local_type_params(Self::declared_type_params)?;
            alias = p.eat(Kind::Assign);
            p.ty().and_then(|ty| p.ended(ty))
        });
        let ty = self.or_invalid(result.as_ref().copied(), name.pos);
        self.mention_methods(ty, named);
        (TypeDecl { name, params, alias, ty }, result.map(drop))
    }

    /// The braces of a composite literal.
    pub(super) fn literal_value(&mut self) -> Parsed<()> {
        self.token.advance();
        self.comma_separated(Kind::CloseBrace, |p| p.keyed_element().map(drop))
    }

    /// Reads an element of a composite literal, and gives its key.
    pub(super) fn keyed_element(&mut self) -> Parsed<Option<ExprId>> {
        let first = self.element_value()?;
        if !self.eat(Kind::Colon) {
            return Ok(None);
        }
        first.into_iter().for_each(|key| self.forget_mention(key));
        self.element_value().map(|_| first)
    }

    fn element_value(&mut self) -> Parsed<Option<ExprId>> {
        match self.token.kind {
            Kind::OpenBrace => self.nested(Self::literal_value).map(|()| None),
            _ => self.expression().map(Some),
        }
    }
}
