//! A file, and its declarations of imports, types, constants and variables.

use super::recovery::Resumed;
use super::{Kind, Parsed, Parser};
use crate::source::syntax::{
    ConstDecl, Expr, ExprId, Form, Import, ImportName, List, Pos, SyntaxError, SyntaxErrorKind,
    TypeDecl, TypeParam, VarDecl, VarType,
};

/// What follows the names of constants or variables.
#[derive(Clone, Copy)]
struct Initialiser {
    ty: Option<ExprId>,
    values: List<ExprId>,
}

/// What one line of a `const` group hands to the next.
pub(super) struct ConstGroup {
    iota: u32,
    /// The line to repeat, unless that one could not be read.
    repeated: Option<Initialiser>,
}

impl Default for ConstGroup {
    fn default() -> ConstGroup {
        ConstGroup { iota: 0, repeated: Some(NOTHING) }
    }
}

const NOTHING: Initialiser = Initialiser { ty: None, values: List::EMPTY };

impl Parser<'_> {
    pub(super) fn source_file(&mut self) {
        self.file.generated = self.token.before().lines().any(|line| {
            let rest = line.strip_prefix("// Code generated ");
            rest.is_some_and(|rest| rest.ends_with(" DO NOT EDIT."))
        });
        self.note_margin();
        if let Err(error) = self.package_clause() {
            // The damage may hide a build constraint or another package's name.
            return self.report(*error);
        }
        while !self.at(Kind::End) {
            let start = self.token;
            self.note_margin();
            if let Err(error) = self.declaration() {
                self.recover_declaration(*error, start);
                if start.kind == Kind::Func {
                    self.keep_since(start, Form::Func);
                }
            }
        }
    }

    fn package_clause(&mut self) -> Parsed<()> {
        self.expect(Kind::Package, "a package clause")?;
        let name = self.declared_name()?;
        self.end_of_declaration()?;
        self.file.package = Some(name);
        Ok(())
    }

    fn declaration(&mut self) -> Parsed<()> {
        let kind = self.token.kind;
        if !kind.starts_declaration() {
            return Err(self.unexpected("a declaration"));
        }
        let (start, pos) = (self.token, self.take().pos);
        match kind {
            Kind::Func => {
                self.function_declaration()?;
                if self.at(Kind::Semicolon) {
                    self.keep_since(start, Form::Func);
                }
                self.end_of_declaration()
            }
            Kind::Type => self.specs(|p| p.keeping(Form::Type, Self::type_spec)),
            Kind::Var => self.specs(|p| p.keeping(Form::Var, Self::var_spec)),
            Kind::Const => {
                let mut group = ConstGroup::default();
                self.specs(|p| p.keeping(Form::Const, |p| p.const_spec(&mut group)))
            }
            _ => {
                if self.file.declares_anything() {
                    self.report(SyntaxError { pos, kind: SyntaxErrorKind::LateImport });
                }
                self.specs(Self::import_spec)
            }
        }
    }

    fn end_of_declaration(&mut self) -> Parsed<()> {
        self.expect(Kind::Semicolon, "the end of the declaration")
    }

    /// One spec, or a group of them in parentheses. An error costs the group only that spec.
    fn specs(&mut self, mut spec: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        if !self.eat(Kind::OpenParen) {
            return spec(self).and_then(|()| self.end_of_declaration());
        }
        while !self.eat(Kind::CloseParen) {
            let start = self.token;
            match spec(self) {
                Ok(()) => _ = self.eat(Kind::Semicolon),
                Err(error) => match self.recover_spec(*error, start) {
                    Resumed::InGroup => {}
                    Resumed::AtTopLevel => return Ok(()),
                },
            }
        }
        self.end_of_declaration()
    }

    /// A spec counts only if it ends where it seems to: `type T in t` does not define `T` as `in`.
    pub(super) fn ended<T>(&self, spec: T) -> Parsed<T> {
        match self.token.kind {
            Kind::Semicolon | Kind::CloseParen => Ok(spec),
            Kind::CloseBrace if self.in_body => Ok(spec),
            _ => Err(self.unexpected("the end of the declaration")),
        }
    }

    pub(super) fn or_invalid<E>(&mut self, expr: Result<ExprId, E>, pos: Pos) -> ExprId {
        expr.unwrap_or_else(|_| self.add(Expr::Invalid, pos))
    }

    fn import_spec(&mut self) -> Parsed<()> {
        let name = match self.token.kind {
            Kind::Name | Kind::Dot => match self.take().text {
                "." => ImportName::Dot,
                "_" => ImportName::Blank,
                name => ImportName::Renamed(self.intern(name)),
            },
            _ => ImportName::Default,
        };
        if !self.at(Kind::String) {
            return Err(self.unexpected("an import path in quotes"));
        }
        let pos = self.token.pos;
        let path = self.string_as_text()?;
        self.file.imports_c |= path == "C";
        let path = self.intern(&path);
        self.file.imports.push(Import { name, path, pos });
        self.ended(())
    }

    fn type_spec(&mut self) -> Parsed<()> {
        let name = self.declared_name()?;
        let params = self.declared_type_params();
        let list = *params.as_ref().unwrap_or(&List::EMPTY);
        let alias = params.is_ok() && self.eat(Kind::Assign);
        let result = params.and_then(|_| self.ty()).and_then(|ty| self.ended(ty));
        let ty = self.or_invalid(result.as_ref().copied(), name.pos);
        self.file.types.push(TypeDecl { name, params: list, alias, ty });
        result.map(drop)
    }

    pub(super) fn declared_type_params(&mut self) -> Parsed<List<TypeParam>> {
        match self.at(Kind::OpenBracket) && self.type_params_follow() {
            true => self.type_params(),
            false => Ok(List::EMPTY),
        }
    }

    pub(super) fn const_spec(&mut self, group: &mut ConstGroup) -> Parsed<()> {
        let iota = group.iota;
        group.iota += 1;
        let previous = group.repeated.take();
        let names = self.name().and_then(|first| self.name_list(first))?;
        let result = match self.token.kind {
            Kind::Semicolon | Kind::CloseParen => Ok(previous),
            _ => self.initialiser(Self::values).map(Some),
        };
        group.repeated = *result.as_ref().unwrap_or(&None);
        if let Some(line) = group.repeated {
            self.check_value_count(names, line.values.len());
        }
        let Initialiser { ty, values } = group.repeated.unwrap_or(NOTHING);
        let mut indices = 0..;
        self.declare_each(names, |p, name| {
            let value = indices.next().and_then(|index| p.file.tree[values].get(index).copied());
            let value = p.or_invalid(value.ok_or(()), name.pos);
            p.file.consts.push(ConstDecl { name, ty, value, iota });
        });
        result.map(drop)
    }

    pub(super) fn var_spec(&mut self) -> Parsed<()> {
        let names = self.name().and_then(|first| self.name_list(first))?;
        let several = self.words.len() - names > 1;
        let result = self.initialiser(Self::var_values);
        let Initialiser { ty, values } = *result.as_ref().unwrap_or(&NOTHING);
        if values.len() > 1 {
            self.check_value_count(names, values.len());
        }
        let mut index = 0;
        self.declare_each(names, |p, name| {
            let ty = match (ty, &p.file.tree[values]) {
                (Some(ty), _) => VarType::Written(ty),
                (None, &[value]) if several => VarType::OfResult { value, index },
                (None, values) => {
                    let value = values.get(index as usize).copied();
                    VarType::Of(p.or_invalid(value.ok_or(()), name.pos))
                }
            };
            p.file.vars.push(VarDecl { name, ty });
            index += 1;
        });
        result.map(drop)
    }

    fn initialiser(
        &mut self,
        values: fn(&mut Self) -> Parsed<List<ExprId>>,
    ) -> Parsed<Initialiser> {
        let names = self.words.len();
        let read = |p: &mut Self| {
            let ty = (!p.at(Kind::Assign)).then(|| p.ty()).transpose()?;
            let values = if p.eat(Kind::Assign) { values(p)? } else { List::EMPTY };
            p.ended(Initialiser { ty, values })
        };
        let result = read(self);
        // An error leaves the names of inner fields and parameters on top of the spec's own.
        self.words.truncate(names);
        result
    }

    fn values(&mut self) -> Parsed<List<ExprId>> {
        self.list(|p| {
            p.push_expression()?;
            while p.eat(Kind::Comma) {
                p.push_expression()?;
            }
            Ok(())
        })
    }

    /// A long chain of builder calls is valid, and hardly ever gives a type that matters. So here
    /// the nesting limit is no error, and leaves the variables without values.
    fn var_values(&mut self) -> Parsed<List<ExprId>> {
        let start = self.token;
        match self.with_strings(false, Self::values) {
            Err(error) if error.kind == SyntaxErrorKind::TooDeep && !self.in_body => {
                self.rewind(start);
                self.skip_to_end_of_spec().then_some(List::EMPTY).ok_or(error)
            }
            values => values,
        }
    }

    fn check_value_count(&mut self, first_name: usize, values: usize) {
        let names = self.words.len() - first_name;
        if names != values {
            let kind = SyntaxErrorKind::ValueCount { names, values };
            self.report(SyntaxError { pos: self.words[first_name].pos, kind });
        }
    }
}
