//! Signatures, and the declarations of functions and methods.

use super::{Kind, Parsed, Parser, Word, error_at};
use crate::source::syntax::{
    Declared, Definition, Expr, ExprId, FuncDecl, Ident, List, Local, MethodDecl, Pos, Receiver,
    SyntaxErrorKind, TypeParam, VarType,
};

/// What a parameter list has held so far.
#[derive(Default)]
pub(super) struct Parameters {
    count: u32,
    named: bool,
    unnamed: bool,
    /// Where the first `...` is, and how many parameters precede it.
    ellipsis: Option<(Pos, u32)>,
}

impl<'a> Parser<'a> {
    pub(super) fn function_type(&mut self) -> Parsed<ExprId> {
        let pos = self.token.pos;
        let signature = self.signature()?;
        Ok(self.add(signature, pos))
    }

    pub(super) fn signature(&mut self) -> Parsed<Expr> {
        let mark = self.body.parameters.len();
        let signature = self.signature_with_names();
        self.body.parameters.truncate(mark);
        signature
    }

    /// In a body, this leaves the named parameters and results in `body.parameters`.
    pub(super) fn signature_with_names(&mut self) -> Parsed<Expr> {
        let mut params = Parameters::default();
        let types = self.list(|p| {
            params = p.parameters()?;
            match p.token.kind {
                Kind::OpenParen => p.parameters()?.check_ellipsis(0),
                kind if kind.starts_type() => p.ty().map(|result| p.push(result)),
                _ => Ok(()),
            }
        })?;
        params.check_ellipsis(1)?;
        Ok(Expr::Func { types, params: params.count, variadic: params.ellipsis.is_some() })
    }

    /// Pushes the type of each parameter. A lone name waits in `words` until a later entry shows
    /// whether it is a name, as in `(a, b int)`, or a type, as in `(a, b)`.
    pub(super) fn parameters(&mut self) -> Parsed<Parameters> {
        let pos = self.token.pos;
        self.expect(Kind::OpenParen, "(")?;
        let mut seen = Parameters::default();
        let lone_names = self.words.len();
        self.comma_separated(Kind::CloseParen, |p| p.parameter(lone_names, &mut seen))?;
        self.names_are_types(lone_names, &mut seen);
        match seen.named && seen.unnamed {
            true => Err(error_at(pos, SyntaxErrorKind::MixedParameters)),
            false => Ok(seen),
        }
    }

    fn parameter(&mut self, lone_names: usize, seen: &mut Parameters) -> Parsed<()> {
        let first = self.at(Kind::Name).then(|| self.take());
        let mut sharing = 1;
        let ty = match first {
            Some(name) if self.at(Kind::Comma) || self.at(Kind::CloseParen) => {
                self.words.push(name);
                return Ok(());
            }
            Some(name) if self.at(Kind::Ellipsis) || self.type_follows()? => {
                seen.named = true;
                sharing += self.words.len() - lone_names;
                self.named_parameters(lone_names, name, seen)?
            }
            _ => {
                seen.unnamed = true;
                self.names_are_types(lone_names, seen);
                match first {
                    Some(first) => self.named_type(first)?,
                    None => self.parameter_type(seen)?,
                }
            }
        };
        (0..sharing).for_each(|_| self.push(ty));
        seen.count += sharing as u32;
        Ok(())
    }

    /// The type that the lone names and `last` share.
    #[inline]
    fn named_parameters(
        &mut self,
        lone_names: usize,
        last: Word<'a>,
        seen: &mut Parameters,
    ) -> Parsed<ExprId> {
        if !self.in_body {
            self.words.truncate(lone_names);
            return self.parameter_type(seen);
        }
        self.words.push(last);
        let (variadic, ty) = (self.at(Kind::Ellipsis), self.parameter_type(seen)?);
        let definition =
            if variadic { Definition::Variadic(ty) } else { Definition::Var(VarType::Written(ty)) };
        self.declare_each(lone_names, |p, name| p.body.parameters.push(Local { name, definition }));
        Ok(ty)
    }

    fn parameter_type(&mut self, seen: &mut Parameters) -> Parsed<ExprId> {
        if self.at(Kind::Ellipsis) {
            seen.ellipsis.get_or_insert((self.take().pos, seen.count));
        }
        self.ty()
    }

    #[inline]
    fn names_are_types(&mut self, lone_names: usize, seen: &mut Parameters) {
        self.declare_each(lone_names, |p, name| {
            let ty = p.use_of(name);
            p.push(ty);
            seen.count += 1;
            seen.unnamed = true;
        });
    }

    /// Everything after `func` at the top level.
    pub(super) fn function_declaration(&mut self) -> Parsed<()> {
        let receiver = self.at(Kind::OpenParen).then(|| self.receiver()).transpose()?;
        let name = self.declared_name()?;
        let header = self.function_header(receiver.is_some());
        let signature = self.or_invalid(header.as_ref().map(|header| header.1), name.pos);
        match receiver {
            Some(receiver) => self.file.methods.push(MethodDecl { receiver, name, signature }),
            None => {
                let params = header.as_ref().map_or(List::EMPTY, |header| header.0);
                self.file.funcs.push(FuncDecl { name, params, signature });
            }
        }
        header?;
        if self.at(Kind::OpenBrace) {
            self.skip_braces()?;
        }
        Ok(())
    }

    /// The type parameters and the signature.
    fn function_header(&mut self, is_method: bool) -> Parsed<(List<TypeParam>, ExprId)> {
        let start = self.token;
        let params = self.type_params()?;
        let mut signature = self.function_type()?;
        if !self.at(Kind::OpenBrace) && !self.at(Kind::Semicolon) {
            return Err(self.unexpected("a function body"));
        }
        if is_method && !params.is_empty() {
            let spelling = self.token.spelling_since(start);
            let spelling = self.intern(&spelling);
            signature = self.add(Expr::GenericMethod(spelling), start.pos);
        }
        Ok((params, signature))
    }

    /// A receiver is read as a parameter list, whose nodes are then dropped.
    fn receiver(&mut self) -> Parsed<Receiver> {
        let pos = self.token.pos;
        let size = self.file.tree.size();
        let seen = self.parameters()?;
        let ty = self.pending.exprs.pop().filter(|_| seen.count == 1 && seen.ellipsis.is_none());
        let receiver = ty.and_then(|ty| self.receiver_of(ty));
        self.file.tree.truncate(size);
        receiver.ok_or_else(|| error_at(pos, SyntaxErrorKind::InvalidReceiver))
    }

    pub(super) fn receiver_of(&mut self, ty: ExprId) -> Option<Receiver> {
        let tree = &mut self.file.tree;
        let (pointer, ty) = match tree[ty] {
            Expr::Star(base) => (true, base),
            _ => (false, ty),
        };
        let (base, args) = match tree[ty] {
            Expr::Index { base, args } => (base, args),
            _ => (ty, List::EMPTY),
        };
        let name = |&expr: &ExprId| match tree[expr] {
            Expr::Name(ident) => Some(ident),
            _ => None,
        };
        let params: Vec<Ident> = tree[args].iter().map(name).collect::<Option<_>>()?;
        let base = Declared { ident: name(&base)?, pos: tree.pos(base) };
        Some(Receiver { pointer, base, params: tree.add_list(&params) })
    }
}

impl Parameters {
    /// Fails unless any `...` covers exactly the final `allowed` parameters.
    fn check_ellipsis(&self, allowed: u32) -> Parsed<()> {
        match self.ellipsis {
            Some((pos, before)) if before + allowed != self.count => {
                Err(error_at(pos, SyntaxErrorKind::MisplacedEllipsis))
            }
            _ => Ok(()),
        }
    }
}
