//! Which types implement an interface?

use std::sync::Arc;

use foldhash::HashSet;

use super::context::QueryContext;
use super::merge::Found;
use super::search::Sought;
use super::{Field, ImplementerKind, Listing, Pair, Parameter, QueryError, Question};
use crate::types::{Basic, Interface, Name, TypeId, Types};
use crate::workspace::index::{Index, Rank, Role, in_order};

/// Which types implement the interface?
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Implementers {
    /// The interface, one of its methods, or a function type.
    pub interface: String,
}

impl Question for Implementers {
    const NAME: &str = "implementers";
    const SUMMARY: &str = "List the types that implement an interface";
    const EXAMPLES: &[&str] = &[
        "itab implementers io.Reader",
        "itab implementers store.Store --only ./... --no-generated",
        "itab implementers store.Store.Get",
        "itab implementers store/store.go:14",
    ];
    const SEARCHES: bool = true;
    const TAKES_METHOD: bool = true;
    const FILTERS_KINDS: bool = true;
    type Answer = Listing<Vec<Pair>>;

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![Field::Type(&mut self.interface).named(
            "interface",
            "An interface, INTERFACE.METHOD, a function type, or FILE:LINE[:COLUMN]",
        )]
    }

    fn answer(&self, context: &QueryContext<'_>) -> Result<Self::Answer, QueryError> {
        let ty = context.resolve_generic(&self.interface);
        if context.operands.method.is_none() && ty.is_ok_and(|ty| context.as_function(ty).is_some())
        {
            return context.fitting_functions(&self.interface);
        }
        context.merged(|it| it.implemented_operand(&self.interface), QueryContext::implementers)
    }
}

impl QueryContext<'_> {
    fn implementers(&self, interface: TypeId) -> Result<Vec<Found<Pair>>, QueryError> {
        let Ok(Some(wanted)) = self.types.as_interface(interface) else { return Ok(Vec::new()) };
        let method = self.asked_method(interface).map(|it| it.method.name);
        if method.is_none() && self.operands.method.is_some() {
            return Ok(Vec::new());
        }
        let name: Arc<str> = self.spell(interface).into();
        let find =
            |types: &_, index: &_| self.possible_implementers(types, index, interface, wanted);
        let named = self.candidates(Sought::Types, find).into_iter();
        let named = named.filter(|entry| entry.role != Role::Constraint).map(|entry| entry.ty);
        let unnamed = self.unnamed_members(wanted).into_iter();
        let listed =
            named.chain(unnamed.filter(|&ty| self.keeps(ty))).filter(|&ty| ty != interface);
        let rows = self
            .within_budget(listed)
            .filter_map(|ty| self.implementer(ty, interface, &name, method));
        let mut rows = self.rows_about(&[interface], rows)?;
        if wanted.is_constraint() {
            // A term such as `*T` or `List[int]` is also found through its declaration.
            let mut seen = HashSet::default();
            rows.retain(|found| seen.insert(found.row.ty.clone()));
        }
        Ok(rows)
    }

    fn possible_implementers(
        &self,
        types: &Types,
        index: &Index,
        interface: TypeId,
        wanted: &Interface,
    ) -> Vec<Rank> {
        let (namesakes, doubtful) =
            (index.namesakes(wanted.methods()), self.doubtful(index).iter());
        if wanted.methods().is_empty() {
            index.ranks()
        } else if self.types.is_generic(interface) || !self.is_own_layer(types) {
            in_order(namesakes.chain(doubtful.copied()))
        } else {
            let generic = namesakes.filter(|&rank| index.entry(rank).generic);
            in_order(
                generic.chain(index.candidates(types, wanted.methods())).chain(doubtful.copied()),
            )
        }
    }

    /// The types without a declaration that may meet a constraint.
    fn unnamed_members(&self, wanted: &Interface) -> Vec<TypeId> {
        if !wanted.is_constraint() || !self.operand_side().changed {
            return Vec::new();
        }
        let terms = wanted.unions().iter().flatten().map(|term| term.ty);
        let literals = terms.filter(|&ty| self.types.decl(ty).is_none_or(|decl| decl.ty != ty));
        let mut members: Vec<TypeId> = Basic::ALL.iter().map(|basic| basic.id()).collect();
        members.extend(literals.filter(|&ty| !self.types.has_params(ty)));
        members.sort_by_cached_key(|&ty| self.types.spell(ty));
        members.dedup();
        members
    }

    fn implementer(
        &self,
        ty: TypeId,
        interface: TypeId,
        name: &Arc<str>,
        method: Option<Name>,
    ) -> Option<Found<Pair>> {
        let found = self.implementation(ty, interface).filter(|it| it.ty != it.interface)?;
        let kind = self.implementer_kind(found.ty, found.interface);
        if !self.filter.keeps_kind(kind) {
            return None;
        }
        let row = Pair {
            interface: match found.interface == interface {
                true => name.clone(),
                false => self.spell_as(interface, found.interface, &found.bindings).into(),
            },
            ty: self.spell_listed(ty, found.ty, &found.bindings),
            position: self.listed_at(ty),
            bindings: self.types.name_bindings(&found),
            kind,
            ..Pair::default()
        };
        let row = match method {
            Some(method) => self.at_method(row, ty, found.ty, method),
            None => row,
        };
        Some(Found::new(ty, row))
    }

    /// The interface that `implementers` is about. A struct's method that is promoted from an
    /// embedded interface stands for that interface's.
    fn implemented_operand(&self, written: &str) -> Result<TypeId, QueryError> {
        self.resolve_interface(written).or_else(|error| {
            let method = self.resolve_generic(written).ok().and_then(|ty| self.asked_method(ty));
            let is_interface = |&ty: &TypeId| matches!(self.types.as_interface(ty), Ok(Some(_)));
            method.map(|it| it.holder).filter(is_interface).ok_or(error)
        })
    }

    /// What sets `ty` apart from the other implementers of `interface`, if anything does.
    fn implementer_kind(&self, ty: TypeId, interface: TypeId) -> Option<ImplementerKind> {
        let types = self.types;
        if matches!(types.as_interface(ty), Ok(Some(_))) {
            return Some(ImplementerKind::Interface);
        }
        let base = types.strip_pointer(ty).0;
        types.underlying(base).ok().filter(|&it| types.has_embedding(it))?;
        let declared = |ty| types.decl(ty).map_or(ty, |decl| decl.ty);
        let embedded = types.selectors_among(base, Some(&[]));
        let (mut pending, mut seen) =
            (Vec::from_iter(embedded.holders().skip(1)), HashSet::default());
        while let Some(held) = pending.pop() {
            if declared(held) == declared(interface) {
                return Some(ImplementerKind::Embedder);
            }
            let inherited = types.decl(held).into_iter().flat_map(|decl| &decl.inherits);
            pending.extend(inherited.filter(|&&it| seen.insert(it)));
        }
        None
    }
}
