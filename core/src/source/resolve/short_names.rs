//! What the names in a client's text refer to: full ones, and short ones where only one fits.

use super::evaluator::{Evaluator, Text, sketch};
use super::fault::{Fault, Outcome};
use super::lookup::{Entity, Expect, Query};
use super::scopes::{Imported, Scopes};
use crate::source::NameError;
use crate::source::syntax::{ExprId, Ident};
use crate::types::{Name, Origin, PackageId, Symbol, Type, TypeId, Types, is_internal};

impl Scopes {
    /// The packages that declare a type called `name`.
    fn declaring(&self, types: &Types, name: Symbol) -> impl Iterator<Item = PackageId> {
        let index = self.bare_names.get_or_init(|| {
            let packages = types.packages().map(|(id, _)| id);
            let names = packages.flat_map(|id| types.declared_in(id).map(move |it| (it.name, id)));
            let mut names: Box<[_]> = names.collect();
            names.sort_unstable();
            names
        });
        let rest = &index[index.partition_point(|entry| entry.0 < name)..];
        rest.iter().take_while(move |entry| entry.0 == name).map(|entry| entry.1)
    }

    /// The packages whose package clause has this name.
    fn called(&self, types: &Types, name: &str) -> &[PackageId] {
        let index = self.by_name.get_or_init(|| {
            let mut index = foldhash::HashMap::<_, Vec<_>>::default();
            types
                .packages()
                .for_each(|(id, it)| index.entry(it.name.clone()).or_default().push(id));
            index
        });
        index.get(name).map_or(&[], |packages| packages)
    }
}

impl<'a> Evaluator<'a> {
    /// A name that fits nothing is not interned, so that typing errors take up no memory.
    fn client_query(&self, name: Ident, expect: Expect, at: ExprId) -> Query<'a> {
        let text = &self.tree[name];
        Query { text, symbol: self.types.declared_symbol(text), expect, at }
    }

    /// The name of a field or method. A client gives the package of an unexported one as in
    /// `path.name`, or by the type that is `embedded` under that name.
    #[inline]
    pub fn member_name(&mut self, ident: Ident, embedded: Option<TypeId>) -> Name {
        if self.text != Text::Client {
            return self.name(ident);
        }
        let (types, text) = (self.types, &self.tree[ident]);
        let text = text.split('@').next().unwrap_or(text);
        if let Some((path, name)) = text.rsplit_once('.') {
            let package = types.find_package(path.trim_matches('"'));
            return types.name_of(package, types.symbol(name));
        }
        let name = types.symbol(text);
        let decl = embedded.and_then(|ty| types.decl(types.strip_pointer(ty).0));
        types.name_of(decl.filter(|it| it.name == name).and_then(|it| it.package), name)
    }

    /// `Handler`: a predeclared name, or else a type of any package.
    pub fn bare_name(&mut self, name: Ident, expect: Expect, at: ExprId) -> Outcome<Entity> {
        let query = self.client_query(name, expect, at);
        if let Some(entity) = self.params.get(name).map(Entity::from).or(self.predeclared(query)) {
            return Ok(entity);
        }
        let (scopes, types) = (self.scopes, self.types);
        let packages = query.symbol.into_iter().flat_map(|name| scopes.declaring(types, name));
        self.only_fit(packages, query)?.ok_or_else(|| self.unknown_name(at))
    }

    /// `net/http.Handler`, or unless the qualifier is in quotes, `http.Handler`.
    pub fn client_name(
        &mut self,
        qualifier: Ident,
        quoted: bool,
        name: Ident,
        expect: Expect,
        at: ExprId,
    ) -> Outcome<Entity> {
        let (qualifier, query) = (&self.tree[qualifier], self.client_query(name, expect, at));
        let exact = match qualifier {
            "unsafe" => Some(Imported::Unsafe),
            path => (self.types.find_package(path).map(Imported::Package))
                .or_else(|| self.scopes.missing.get(path).copied().map(Imported::Missing)),
        };
        if let Some(exact) = exact {
            if let Some(entity) = self.imported_member(exact, query)? {
                return Ok(entity);
            }
            if let Some((path, cause)) = self.unread_part(exact) {
                // If the source mentions it, it exists, though nothing is known of it.
                return match self.types.declared_symbol(&format!("{path}.{}", query.text)) {
                    Some(_) => self.unread_member(&[(path, cause)], query),
                    None => Err(Fault::Unreadable(cause)),
                };
            }
        }
        if let Some(ty) = self.c_name(qualifier, query)? {
            return Ok(ty.into());
        }
        let namesakes = if quoted { &[] } else { self.scopes.called(self.types, qualifier) };
        let namesakes = || namesakes.iter().copied();
        self.only_fit(namesakes(), query)?.ok_or_else(|| {
            let unread = namesakes().find_map(|package| self.types.package(package).incomplete);
            unread.map_or_else(|| self.unknown_name(at), Fault::Unreadable)
        })
    }

    /// `example.com/m.C.int`, or `C.int` if the declarations of only one package mention it.
    fn c_name(&self, qualifier: &str, query: Query<'_>) -> Outcome<Option<TypeId>> {
        let path = qualifier.strip_suffix(".C");
        let Some(name) = query.symbol.filter(|_| path.is_some() || qualifier == "C") else {
            return Ok(None);
        };
        let packages = self.types.packages().filter(|(_, it)| path.is_none_or(|p| p == it.path));
        let mentioned = packages.filter_map(|(package, its)| {
            Some((its.origin, &its.path, self.types.declared_c_type(package, name)?))
        });
        let mut fits: Vec<_> = mentioned.collect();
        fits.sort_unstable();
        if fits.len() < 2 {
            return Ok(fits.first().map(|only| only.2));
        }
        let candidates = fits.iter().map(|(_, path, _)| format!("{path}.C.{}", query.text));
        Err(self.ambiguous(query.at, candidates.collect()))
    }

    fn ambiguous(&self, at: ExprId, candidates: Vec<String>) -> Fault {
        Fault::Name(Box::new(NameError::Ambiguous { name: sketch(self.tree, at), candidates }))
    }

    fn unknown_name(&self, at: ExprId) -> Fault {
        Fault::Name(Box::new(NameError::Unknown { name: sketch(self.tree, at) }))
    }

    /// What `packages` declare under a name, if they agree on it.
    fn only_fit(
        &mut self,
        packages: impl Iterator<Item = PackageId>,
        query: Query<'_>,
    ) -> Outcome<Option<Entity>> {
        let mut fits = Vec::new();
        for package in packages {
            let entity = self.member(package, query)?;
            fits.extend(entity.map(|entity| (self.types.package(package), entity)));
        }
        let meaning = |entity| match entity {
            Entity::Type(name) => Entity::Type(self.look_through(name)),
            other => other,
        };
        match fits[..] {
            [] => return Ok(None),
            [(_, only)] => return Ok(Some(only)),
            [(_, first), ..] if fits.iter().all(|fit| meaning(fit.1) == meaning(first)) => {
                return Ok(Some(meaning(first)));
            }
            _ => fits.sort_by_key(|(it, _)| {
                (it.origin != Origin::Own && is_internal(&it.path), it.origin, &it.path)
            }),
        }
        let candidates = fits.iter().map(|(package, _)| format!("{}.{}", package.path, query.text));
        Err(self.ambiguous(query.at, candidates.collect()))
    }

    /// The type that an alias stands for. A generic alias stands for one only if it just passes
    /// its parameters on, as `type A[K, V any] = T[K, V]` does.
    pub fn look_through(&self, name: TypeId) -> TypeId {
        let Some(alias) = self.types.alias(name) else { return name };
        let (target, own) = (alias.target.unwrap_or(name), alias.params.iter().map(|it| &it.ty));
        match self.types.get(target) {
            _ if alias.params.is_empty() => target,
            Type::Instance { origin, args } if args.iter().eq(own) => *origin,
            _ => name,
        }
    }
}
