//! Finds named types by their methods, so that no listing tries every pair.

use std::sync::{Arc, OnceLock};

use foldhash::HashSet;

pub(crate) use super::postings::Rank;
use super::postings::{PostingList, Postings, run};
use crate::types::{Decl, Doubt, Field, MemberKind, Method, Name, Origin, Type, TypeId, Types};

/// What a named type can be in a listing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Concrete,
    Interface,
    Constraint,
}

/// A named type, an alias that is the only name of its type, or a literal.
#[derive(Debug)]
pub(crate) struct Entry {
    pub(crate) ty: TypeId,
    /// What an alias stands for, and otherwise `ty`.
    pub(crate) denoted: TypeId,
    pub(crate) name: Arc<str>,
    pub(crate) origin: Origin,
    pub(crate) role: Role,
    pub(crate) generic: bool,
}

#[derive(Debug)]
pub(crate) struct Index {
    /// In the order of listings: the user's own first, then by name.
    pub(crate) entries: Vec<Entry>,
    pub(crate) postings: Postings,
    /// Each interface under its rarest method's name, sorted. Whatever implements it has that name.
    interfaces: Vec<(Name, Rank)>,
    /// The names under which some signature is opaque or lacks its type arguments, and so may
    /// equal one with another id.
    opaque: HashSet<Name>,
    /// See [`Index::lookalikes`].
    lookalikes: OnceLock<Box<[(Name, Rank)]>>,
    /// Why some types may have methods that are not listed here.
    pub(crate) doubts: HashSet<Doubt>,
    /// Those types, sorted.
    pub(crate) doubtful: Vec<Rank>,
    bytes: usize,
}

impl Role {
    fn of(types: &Types, ty: TypeId) -> Role {
        match types.as_interface(ty) {
            Ok(Some(interface)) if interface.is_constraint() => Role::Constraint,
            Ok(Some(_)) => Role::Interface,
            _ => Role::Concrete,
        }
    }
}

impl Entry {
    pub(super) fn literal(types: &Types, ty: TypeId, origin: Origin) -> Entry {
        let (name, role) = (types.spell(ty).into(), Role::of(types, ty));
        Entry { ty, denoted: ty, name, origin, role, generic: types.has_params(ty) }
    }

    pub(super) fn new(types: &Types, decl: &Decl) -> Entry {
        Entry {
            ty: decl.ty,
            denoted: decl.target.unwrap_or(decl.ty),
            name: types.spell(decl.ty).into(),
            origin: decl.package.map_or(Origin::Standard, |id| types.package(id).origin),
            role: Role::of(types, decl.ty),
            generic: !decl.params.is_empty(),
        }
    }

    pub(crate) fn is_alias(&self) -> bool {
        self.denoted != self.ty
    }

    /// Whether this entry of another build's index is also true of its type in `types`.
    pub(crate) fn describes(&self, types: &Types) -> bool {
        types.decl(self.ty).is_some_and(|decl| {
            (self.denoted, self.generic)
                == (decl.target.unwrap_or(decl.ty), !decl.params.is_empty())
                && self.role == Role::of(types, decl.ty)
        })
    }
}

/// An alias is listed if it spells out a struct or an interface, or makes a new generic type.
fn is_listed(types: &Types, decl: &Decl) -> bool {
    let Some(target) = decl.target else { return types.text(decl.name) != "_" };
    let own_params = decl.params.iter().map(|param| &param.ty);
    match types.get(target) {
        Type::Struct(_) | Type::Interface(_) => decl.members.len() + decl.inherits.len() > 0,
        Type::Instance { args, .. } => !decl.params.is_empty() && !args.iter().eq(own_params),
        _ => false,
    }
}

impl Index {
    pub(crate) fn new(types: &Types, decls: Vec<&Decl>) -> Index {
        let named = decls.into_iter().filter(|decl| is_listed(types, decl));
        Index::of_entries(types, named.map(|decl| Entry::new(types, decl)).collect())
    }

    pub(super) fn of_entries(types: &Types, mut entries: Vec<Entry>) -> Index {
        entries.sort_unstable_by(|a, b| (a.origin, &a.name).cmp(&(b.origin, &b.name)));

        let listed = entries.iter().zip(0..).filter(|(entry, _)| entry.role != Role::Constraint);
        let listed = listed.map(|(entry, rank)| (entry.denoted, rank));
        let (postings, doubts) = Postings::new(types, listed);
        let mut doubtful = Vec::from_iter(doubts.iter().map(|doubt| doubt.0));
        doubtful.dedup();
        let opaque = postings.methods().filter(|it| types.has_opaque(it.signature));
        let opaque =
            opaque.chain(postings.unspecialized(types)).map(|method| method.name).collect();

        let mut index = Index {
            entries,
            opaque,
            postings,
            interfaces: Vec::new(),
            lookalikes: OnceLock::new(),
            doubts: doubts.into_iter().map(|doubt| doubt.1).collect(),
            doubtful,
            bytes: 0,
        };
        index.interfaces = index.file_interfaces(types);
        index.bytes = index.postings.bytes()
            + size_of_val(&*index.interfaces)
            + index.entries.iter().map(|e| size_of::<Entry>() + 32 + e.name.len()).sum::<usize>();
        index
    }

    fn file_interfaces(&self, types: &Types) -> Vec<(Name, Rank)> {
        let interfaces = self.entries.iter().zip(0..).filter(|(e, _)| e.role == Role::Interface);
        let filed = interfaces.filter_map(|(entry, rank)| {
            let names =
                types.method_set(entry.denoted).iter().map(|selection| selection.method.name);
            Some((names.min_by_key(|&name| self.postings.with_name(name).len())?, rank))
        });
        let mut filed: Vec<_> = filed.collect();
        filed.sort_unstable();
        filed
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes + self.lookalikes.get().map_or(0, |list| size_of_val(&**list))
    }

    pub(crate) fn ranks(&self) -> Vec<Rank> {
        (0..).take(self.entries.len()).collect()
    }

    pub(crate) fn entry(&self, rank: Rank) -> &Entry {
        &self.entries[rank as usize]
    }

    /// The members that are selected like methods but are none, sorted: ambiguous ones, and the
    /// fields of structs that embed something or hold a function. Listed on first use.
    pub(crate) fn lookalikes(&self, types: &Types) -> &[(Name, Rank)] {
        self.lookalikes.get_or_init(|| {
            let mut found = Vec::new();
            let entries = self.entries.iter().zip(0..);
            for (entry, rank) in
                entries.filter(|(entry, _)| may_have_lookalikes(types, entry.denoted))
            {
                let selectors = types.selectors_of_non_methods(entry.denoted);
                let members = selectors.members().iter();
                let others = members
                    .filter(|it| it.ambiguous || matches!(it.kind, MemberKind::Field { .. }));
                found.extend(others.map(|member| (member.name, rank)));
            }
            found.sort_unstable();
            found.into()
        })
    }

    /// The types, in listing order, that may have all of `methods` without any binding of type
    /// parameters. With no methods to go by, that is none.
    pub(crate) fn candidates(&self, types: &Types, methods: &[Method]) -> Vec<Rank> {
        let by_name = |it: Method| types.has_opaque(it.signature) || self.opaque.contains(&it.name);
        in_order(rarest(methods.iter().map(|&method| match by_name(method) {
            true => self.postings.with_name(method.name),
            false => self.postings.with_method(method),
        })))
    }

    /// Like [`Index::candidates`], going by names alone and in no order.
    pub(crate) fn namesakes(&self, methods: &[Method]) -> impl Iterator<Item = Rank> {
        rarest(methods.iter().map(|method| self.postings.with_name(method.name)))
    }

    /// The interfaces, in listing order, that a type with methods of these names may implement.
    pub(crate) fn interfaces_for(&self, names: impl Iterator<Item = Name>) -> Vec<Rank> {
        let filed = names.flat_map(|name| run(&self.interfaces, name, |filed| filed.0));
        in_order(filed.map(|filed| filed.1))
    }
}

/// Each of `ranks` once, in the order of listings.
pub(crate) fn in_order(ranks: impl Iterator<Item = Rank>) -> Vec<Rank> {
    let mut ranks = Vec::from_iter(ranks);
    ranks.sort_unstable();
    ranks.dedup();
    ranks
}

fn rarest<'a>(lists: impl Iterator<Item = PostingList<'a>>) -> impl Iterator<Item = Rank> {
    lists.min_by_key(PostingList::len).into_iter().flat_map(PostingList::ranks)
}

fn may_have_lookalikes(types: &Types, ty: TypeId) -> bool {
    let shape = |ty| types.underlying(ty).map(|ty| types.get(ty));
    let matters = |it: &Field| it.embedded || matches!(shape(it.ty), Ok(Type::Func(_)));
    matches!(shape(ty), Ok(Type::Struct(fields)) if fields.iter().any(matters))
}
