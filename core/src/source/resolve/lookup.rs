//! Go's scope rules: what an identifier in a source file refers to.

use super::evaluator::{Evaluator, Text, sketch};
use super::fault::{Fault, Outcome};
use super::operand::Operand;
use super::predeclared::Builtin;
use super::scopes::{Imported, Imports, Missing, ValueId, ValueName};
use super::session::Reliance;
use crate::source::input::conventional_name;
use crate::source::syntax::{Expr, ExprId, Ident, LocalId};
use crate::types::{CauseId, PackageId, Symbol, TypeId, is_exported};

/// What a name can refer to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Entity {
    /// A type, or an alias.
    Type(TypeId),
    Value(ValueId),
    Builtin(Builtin),
    /// A variable or constant of the body.
    Local(LocalId),
}

impl From<TypeId> for Entity {
    fn from(ty: TypeId) -> Entity {
        Entity::Type(ty)
    }
}

/// What a name is expected to be. Where only a type can stand, values are not looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Expect {
    Type,
    Anything,
}

/// An identifier being looked up.
#[derive(Clone, Copy)]
pub(super) struct Query<'a> {
    pub text: &'a str,
    /// No type has a name that is not interned.
    pub symbol: Option<Symbol>,
    pub expect: Expect,
    pub at: ExprId,
}

impl<'a> Evaluator<'a> {
    /// What the plain or qualified name `at` refers to.
    #[inline]
    pub fn entity(&mut self, at: ExprId, expect: Expect) -> Outcome<Entity> {
        match (self.tree[at], self.text) {
            (Expr::Name(name), Text::File(_)) => self.unqualified(name, expect, at),
            (Expr::Qualified { qualifier, name, .. }, Text::File(_)) => {
                let imported = self.qualifier(self.imports, qualifier, at)?;
                self.qualified(imported, name, expect, at)
            }
            (Expr::Name(name), Text::Client) => self.bare_name(name, expect, at),
            (Expr::Qualified { qualifier, name, quoted }, Text::Client) => {
                self.client_name(qualifier, quoted, name, expect, at)
            }
            (Expr::Local { id, .. }, _) => Ok(match self.session.locals.values[id.index()] {
                Some(Ok(Operand::Type(ty))) => Entity::Type(ty),
                _ => Entity::Local(id),
            }),
            (Expr::Invalid, _) => Err(self.unparsed(at)),
            _ => Err(self.invalid(at, "expected a type")),
        }
    }

    #[inline]
    fn query(&mut self, name: Ident, expect: Expect, at: ExprId) -> Query<'a> {
        Query { text: &self.tree[name], symbol: Some(self.symbol(name)), expect, at }
    }

    fn unqualified(&mut self, name: Ident, expect: Expect, at: ExprId) -> Outcome<Entity> {
        if let Some(entity) = self.declared(name, expect, at)? {
            return Ok(entity);
        }
        let query = self.query(name, expect, at);
        self.predeclared(query).map_or_else(|| self.undeclared(query), Ok)
    }

    /// Looks among the type parameters, in the package, and in the file's dot imports.
    #[inline]
    pub fn declared(&mut self, name: Ident, expect: Expect, at: ExprId) -> Outcome<Option<Entity>> {
        let Some(file) = self.file() else { return Ok(None) };
        if let Some(param) = self.params.get(name) {
            return Ok(Some(param.into()));
        }
        let query = self.query(name, expect, at);
        let mut found = self.member(file.package, query)?;
        for &dotted in &self.imports.dotted {
            if found.is_none() && is_exported(query.text) {
                found = self.imported_member(dotted, query)?;
            }
        }
        Ok(found)
    }

    #[inline]
    pub fn predeclared(&self, query: Query<'_>) -> Option<Entity> {
        let ty = TypeId::predeclared(query.text).map(Entity::Type);
        ty.or_else(|| Builtin::predeclared(query.text).map(Entity::Builtin))
    }

    /// Looks in the scope of one package.
    #[inline]
    pub fn member(&mut self, package: PackageId, query: Query<'_>) -> Outcome<Option<Entity>> {
        if let Some(decl) = query.symbol.and_then(|symbol| self.types.lookup(package, symbol)) {
            return Ok(Some(Entity::Type(decl.ty)));
        }
        if let Some(find) = self.find_local_type.filter(|_| query.text.contains('@')) {
            return Ok(find(package, query.text).map(Entity::Type));
        }
        if query.expect == Expect::Type {
            return Ok(None);
        }
        if self.package() != Some(package) {
            self.session.rely_on(Reliance::Everything);
        }
        match self.scopes.value(package, query.text) {
            Some(ValueName::Unique(value)) => Ok(Some(Entity::Value(value))),
            Some(ValueName::Redeclared) => {
                Err(self.invalid(query.at, format_args!("{} is declared twice", query.text)))
            }
            None => Ok(None),
        }
    }

    pub fn imported_member(&mut self, from: Imported, query: Query<'_>) -> Outcome<Option<Entity>> {
        Ok(match (from, self.package()) {
            (Imported::Package(package), _) => self.member(package, query)?,
            (Imported::Unsafe, _) if query.text == "Pointer" => Some(TypeId::UNSAFE_POINTER.into()),
            (Imported::Unsafe, _) => Builtin::of_unsafe(query.text).map(Entity::Builtin),
            (Imported::C, Some(package)) => {
                let ty = self.types.c_type(package, query.text);
                Some(ty.map_err(|error| self.invalid(query.at, error))?.into())
            }
            _ => None,
        })
    }

    /// The package that `qualifier` names in this file.
    fn qualifier(&mut self, imports: &Imports, qualifier: Ident, at: ExprId) -> Outcome<Imported> {
        let text = &self.tree[qualifier];
        if let Ok(index) = imports.named.binary_search_by_key(&text, |import| &import.0) {
            return Ok(imports.named[index].1);
        }
        let fits = |it: &&Missing| conventional_name(self.types.text(it.path)) == text;
        let mut fitting = imports.nameless.iter().filter(fits);
        match (fitting.next(), fitting.next(), &imports.nameless[..]) {
            (Some(&only), None, _) | (_, _, &[only]) => Ok(Imported::Missing(only)),
            (Some(first), ..) | (_, _, [first, ..]) => Err(Fault::Unreadable(first.cause)),
            _ => Err(match self.file().and_then(|file| self.scopes.file(file).broken) {
                Some(cause) => Fault::Unreadable(cause),
                None => self.undefined(at, format_args!("undefined: {text}; import it")),
            }),
        }
    }

    fn qualified(
        &mut self,
        from: Imported,
        name: Ident,
        expect: Expect,
        at: ExprId,
    ) -> Outcome<Entity> {
        let query = self.query(name, expect, at);
        if !is_exported(query.text) && !matches!(from, Imported::C) {
            let name = sketch(self.tree, at);
            return Err(self.invalid(at, format_args!("{name} is not exported by its package")));
        }
        match self.imported_member(from, query)? {
            Some(entity) => Ok(entity),
            None => self.unread_member(self.unread_part(from).as_slice(), query),
        }
    }

    /// The path of a package that may declare more than was read, and why.
    pub fn unread_part(&self, imported: Imported) -> Option<(&'a str, CauseId)> {
        match imported {
            Imported::Package(id) => {
                let package = self.types.package(id);
                Some((&package.path, package.incomplete?))
            }
            Imported::Missing(Missing { path, cause }) => Some((self.types.text(path), cause)),
            Imported::Unsafe | Imported::C => None,
        }
    }

    #[cold]
    fn undeclared(&self, query: Query<'_>) -> Outcome<Entity> {
        let file = self.file().map(|file| self.scopes.file(file));
        let dotted = file.filter(|_| is_exported(query.text)).map(|file| &file.imports.dotted);
        let own = self.package().map(Imported::Package);
        let packages = own.iter().chain(dotted.into_iter().flatten());
        let homes: Vec<_> = packages.filter_map(|&it| self.unread_part(it)).collect();
        self.unread_member(&homes, query)
    }

    /// A name that was not found, though it may be in the unread part of one of `homes`.
    #[cold]
    pub fn unread_member(&self, homes: &[(&str, CauseId)], query: Query<'_>) -> Outcome<Entity> {
        match *homes {
            [] => {
                let name = sketch(self.tree, query.at);
                let what = if query.expect == Expect::Type { "type" } else { "name" };
                let remedy = "declare it, or check the build tags of the file that does";
                Err(self.undefined(query.at, format_args!("undefined {what} {name}; {remedy}")))
            }
            [(path, cause)] => match self.types.unknown(cause, &format!("{path}.{}", query.text)) {
                Ok(unknown) => Ok(unknown.into()),
                Err(error) => Err(self.invalid(query.at, error)),
            },
            [(_, cause), ..] => Err(Fault::Unreadable(cause)),
        }
    }
}
