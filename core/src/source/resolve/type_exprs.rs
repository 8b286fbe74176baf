//! Evaluates type expressions.

use super::evaluator::{Evaluator, Params, Text, sketch};
use super::fault::{Fault, Outcome};
use super::lookup::{Entity, Expect};
use super::memo::Mention;
use super::session::Task;
use crate::source::syntax::{self, Expr, ExprId, List};
use crate::types::{Doubt, Field, TypeError, TypeId};

impl Evaluator<'_> {
    /// The type that `expr` denotes. While loading, a part that has no meaning becomes an
    /// unknown type, and the only fault is [`Fault::Waiting`].
    #[inline]
    pub fn ty(&mut self, expr: ExprId) -> Outcome<TypeId> {
        let mention = Mention::of(self.tree, expr).filter(|_| self.params.is_empty());
        if let Some(&mut Some(known)) = self.remembered(mention) {
            return Ok(known);
        }
        match self.strict_type(expr) {
            Ok(ty) => Ok(self.remembered(mention).map_or(ty, |known| *known.insert(ty))),
            Err(fault) => self.recover(fault, expr),
        }
    }

    #[inline]
    fn remembered(&mut self, mention: Option<Mention>) -> Option<&mut Option<TypeId>> {
        self.memo()?.ty(mention?)
    }

    /// Like [`Evaluator::ty`], for a type whose underlying type is needed.
    pub fn defined_type(&mut self, expr: ExprId) -> Outcome<TypeId> {
        let ty = self.ty(expr)?;
        match self.types.underlying(ty) {
            Err(doubt @ (Doubt::Undefined(_) | Doubt::Param(_) | Doubt::Limit(_))) => {
                let fault = match doubt {
                    Doubt::Param(_) => {
                        self.invalid(expr, TypeError::MisplacedParam(sketch(self.tree, expr)))
                    }
                    _ => self.doubted(doubt, expr),
                };
                self.recover(fault, expr)
            }
            _ => Ok(ty),
        }
    }

    fn strict_type(&mut self, expr: ExprId) -> Outcome<TypeId> {
        let types = self.types;
        let built = match self.tree[expr] {
            Expr::Star(elem) => types.pointer(self.ty(elem)?),
            Expr::Slice(elem) => types.slice(self.ty(elem)?),
            Expr::Chan { dir, elem } => types.chan(dir, self.ty(elem)?),
            Expr::Map { key, value } => {
                let (key, value) = self.both(key, value)?;
                types.map(key, value)
            }
            Expr::GenericMethod(spelling) => types.generic_method(&self.tree[spelling]),
            Expr::Array { len, elem } => return self.array(len, elem, expr),
            Expr::Func { types, params, variadic } => {
                return self.func(types, params, variadic, expr);
            }
            Expr::Struct(fields) => return self.structure(fields, expr),
            Expr::Interface(items) => return self.interface(items, expr),
            Expr::Index { base, args } => return self.instance(base, args, expr),
            _ => {
                let name = self.type_name(expr)?;
                return self.plain_type(name, expr);
            }
        };
        self.accept(built, expr)
    }

    /// Takes a composite type that has just been built for `at`.
    #[inline]
    pub fn accept(&self, built: Result<TypeId, TypeError>, at: ExprId) -> Outcome<TypeId> {
        let ty = built.map_err(|error| self.invalid(at, error))?;
        if self.text == Text::Client {
            self.validate(ty, at)?;
        }
        Ok(ty)
    }

    #[inline]
    pub fn type_name(&mut self, expr: ExprId) -> Outcome<TypeId> {
        match self.entity(expr, Expect::Type)? {
            Entity::Type(name) => Ok(name),
            _ => Err(self.invalid(expr, format_args!("{} is not a type", sketch(self.tree, expr)))),
        }
    }

    /// The type behind a name that is written without type arguments.
    #[inline]
    pub fn plain_type(&mut self, name: TypeId, at: ExprId) -> Outcome<TypeId> {
        match self.types.decl(name).filter(|decl| decl.ty == name) {
            Some(decl)
                if !decl.params.is_empty() && decl.params.len() == self.implied(name).len() =>
            {
                self.accept(self.types.instantiate(name, self.implied(name)), at)
            }
            Some(decl) if !decl.params.is_empty() => {
                let name = sketch(self.tree, at);
                Err(self.invalid(at, format_args!("the generic type {name} needs type arguments")))
            }
            Some(decl) if decl.is_alias => {
                decl.target.ok_or_else(|| self.wait(Task::Define(name), at))
            }
            _ => Ok(name),
        }
    }

    /// The arguments that a local type takes, unwritten, from the generic function around it.
    fn implied(&self, named: TypeId) -> &[TypeId] {
        match self.types.decl(named).and_then(|decl| decl.local_name) {
            Some(_) => &self.session.locals.enclosing,
            None => &[],
        }
    }

    fn both(&mut self, first: ExprId, second: ExprId) -> Outcome<(TypeId, TypeId)> {
        let first = match self.ty(first) {
            Err(fault) if !matches!(fault, Fault::Waiting) => return Err(fault),
            first => first,
        };
        let second = self.ty(second)?;
        Ok((first?, second))
    }

    /// Evaluates `exprs` onto the stack of parts, and passes them to `build`. Neighbours such as
    /// `a, b T` share a node, which is evaluated once: nested, they would double at each level.
    fn with_types<T>(
        &mut self,
        exprs: impl Iterator<Item = ExprId>,
        build: impl FnOnce(&mut Self, usize) -> Outcome<T>,
    ) -> Outcome<T> {
        let (start, mut previous) = (self.session.parts.len(), None);
        let evaluated = self.each(exprs, |this, expr| {
            let ty = match previous {
                Some((same, ty)) if same == expr => ty,
                _ => match this.ty(expr) {
                    Err(Fault::Waiting) => None,
                    other => Some(other?),
                },
            };
            previous = Some((expr, ty));
            ty.map(|ty| this.session.parts.push(ty)).ok_or(Fault::Waiting)
        });
        let built = evaluated.and_then(|_| build(self, start));
        self.session.parts.truncate(start);
        built
    }

    fn array(&mut self, len: ExprId, elem: ExprId, at: ExprId) -> Outcome<TypeId> {
        let (len, elem) = (self.length(len), self.ty(elem));
        let built = match len {
            Ok(len) => self.types.array(len, elem?),
            Err(fault) => self.types.unknown_array(self.recover(fault, at)?),
        };
        self.accept(built, at)
    }

    fn func(
        &mut self,
        types: List<ExprId>,
        params: u32,
        variadic: bool,
        at: ExprId,
    ) -> Outcome<TypeId> {
        self.with_types(self.tree[types].iter().copied(), |this, start| {
            let parts = &mut this.session.parts[start..];
            let (params, results) = parts.split_at_mut(params as usize);
            let built = match params.last_mut().filter(|_| variadic) {
                Some(last) => {
                    let slice = this.types.slice(*last).inspect(|&slice| *last = slice);
                    let built =
                        slice.clone().and_then(|_| this.types.variadic_func(params, results));
                    this.accept(slice, at)?;
                    built
                }
                None => this.types.func(params, results),
            };
            this.accept(built, at)
        })
    }

    fn structure(&mut self, fields: List<syntax::Field>, at: ExprId) -> Outcome<TypeId> {
        let fields = &self.tree[fields];
        self.with_types(fields.iter().map(|field| field.ty), |this, start| {
            let fields = fields.iter().zip(start..).map(|(field, part)| Field {
                name: this.member_name(
                    field.name.ident,
                    field.embedded.then_some(this.session.parts[part]),
                ),
                ty: this.session.parts[part],
                embedded: field.embedded,
                tag: field.tag.map(|tag| this.symbol(tag)),
            });
            let fields: Box<[Field]> = fields.collect();
            this.accept(this.types.structure(fields), at)
        })
    }

    fn instance(&mut self, base: ExprId, args: List<ExprId>, at: ExprId) -> Outcome<TypeId> {
        let origin = self.type_name(base)?;
        let alias = self.types.alias(origin);
        let pending = alias.is_some_and(|alias| alias.target.is_none());
        let pending = pending.then(|| self.wait(Task::Define(origin), base));
        let mut args = self.each(&self.tree[args], |this, &arg| this.ty(arg))?;
        if self.body.is_some() {
            args = [self.implied(origin), &args].concat();
        }
        if let Some(alias) = alias {
            let (have, want) = (args.len(), alias.params.len());
            if have != want {
                let name = sketch(self.tree, base);
                return Err(self.invalid(at, TypeError::ArgumentCount { name, have, want }));
            }
            if self.text == Text::Client {
                self.validate_alias_arguments(alias, &args, at)?;
            }
        }
        pending.map_or_else(|| self.accept(self.types.instantiate(origin, &args), at), Err)
    }

    /// Binds the parameters of a generic function, which no named type owns.
    pub fn placeholders(&self, params: List<syntax::TypeParam>) -> Params {
        let params = self.tree[params].iter().zip(0..);
        let bound =
            params.map(|(it, index)| Some((it.name.ident, self.types.placeholder(index).ok()?)));
        Params::new(bound.flatten())
    }
}
