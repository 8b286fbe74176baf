//! The part of a constraint that is not methods: type terms and `comparable`.

use std::io::Write;

use super::error::{all, any};
use super::{Basic, Dialect, Doubt, Interface, Term, Truth, Type, TypeId, Types};

/// How much of their spellings decides the order of two terms. A type can have a huge one.
const COMPARED_BYTES: usize = 512;

impl Types {
    /// Whether `ty` meets the type terms of `constraint`, and `comparable` if it embeds that.
    /// Methods are not looked at.
    pub fn in_type_set(&self, ty: TypeId, constraint: TypeId) -> Truth {
        let Some(wanted) = self.as_interface(constraint)? else { return Ok(false) };
        let comparable = match (wanted.comparable, wanted.unions.is_empty()) {
            (false, _) => Ok(true),
            (true, true) => self.is_comparable(ty),
            // Beside terms, `comparable` keeps only those whose comparison cannot panic.
            (true, false) if self.abstract_type(ty).is_some() => self.terms_are_comparable(ty),
            (true, false) => self.is_strictly_comparable(ty),
        };
        let readable = self.all_readable(wanted).map(|()| true);
        all([self.meets_unions(ty, &wanted.unions), comparable, readable])
    }

    fn meets_unions(&self, ty: TypeId, unions: &[Box<[Term]>]) -> Truth {
        if unions.is_empty() {
            return Ok(true);
        }
        let members = match self.abstract_type(ty) {
            Some(interface) => self.terms(interface)?,
            None => Some(vec![Term { ty, tilde: false }]),
        };
        let Some(members) = members else { return Ok(false) };
        all(members
            .iter()
            .flat_map(|&member| unions.iter().map(move |union| self.union_covers(union, member))))
    }

    fn union_covers(&self, union: &[Term], member: Term) -> Truth {
        any(union.iter().map(|&term| self.covers(term, member))).or_else(|doubt| {
            // A C integer of unknown size is in a union that has every size.
            let basics = self.underlying(member.ty).ok().and_then(|it| self.c_basics(it));
            let is_term = |basic: &Basic| union.contains(&Term { ty: basic.id(), tilde: true });
            basics.is_some_and(|it| it.iter().all(is_term)).then_some(true).ok_or(doubt)
        })
    }

    /// The interface whose type set `ty` stands for, if it is one or a type parameter.
    pub(super) fn abstract_type(&self, ty: TypeId) -> Option<&Interface> {
        self.as_interface(self.constraint(ty).unwrap_or(ty)).ok()?
    }

    /// A constraint that no type meets satisfies every other.
    pub(super) fn has_empty_type_set(&self, ty: TypeId) -> bool {
        let terms = self.abstract_type(ty).and_then(|interface| self.terms(interface).ok()?);
        terms.is_some_and(|terms| terms.is_empty())
    }

    /// Whether every type of `inner` is one of `outer`.
    pub(super) fn covers(&self, outer: Term, inner: Term) -> Truth {
        match (outer.tilde, inner.tilde) {
            (true, _) => {
                let underlying = self.underlying(inner.ty)?;
                match self.get(underlying) {
                    Type::C { .. } => self.c_has_underlying(underlying, outer.ty),
                    _ => self.identical(outer.ty, underlying),
                }
            }
            (false, true) => Ok(false),
            (false, false) => {
                let same = self.identical(outer.ty, inner.ty);
                // An unreadable named type may be an interface that has `inner` among its terms.
                any([same, self.underlying(outer.ty).map(|_| false)])
            }
        }
    }

    /// The terms that `interface` allows once its unions are intersected, or `None` if it has
    /// no terms and so allows any type.
    pub fn terms(&self, interface: &Interface) -> Result<Option<Vec<Term>>, Doubt> {
        self.all_readable(interface)?;
        let Some((first, others)) = interface.unions.split_first() else { return Ok(None) };
        let mut terms = first.to_vec();
        for union in others {
            terms = self.intersect(&terms, union)?;
        }
        if !interface.comparable {
            return Ok(Some(terms));
        }
        let comparable = terms.into_iter().filter_map(|term| {
            self.is_strictly_comparable(term.ty).map(|keep| keep.then_some(term)).transpose()
        });
        comparable.collect::<Result<_, _>>().map(Some)
    }

    fn intersect(&self, left: &[Term], right: &[Term]) -> Result<Vec<Term>, Doubt> {
        let mut common = Vec::new();
        for &a in left {
            for &b in right {
                if self.covers(a, b)? {
                    common.push(b);
                } else if self.covers(b, a)? {
                    common.push(a);
                }
            }
        }
        self.sort_terms(&mut common);
        Ok(common)
    }

    /// The underlying type, or for a type parameter, that of all its arguments. Channels may differ
    /// in direction.
    pub fn core_type(&self, ty: TypeId) -> Result<TypeId, Doubt> {
        let Some(constraint) = self.constraint(ty) else { return self.underlying(ty) };
        let terms = self.as_interface(constraint)?.map(|it| self.terms(it)).transpose()?;
        let mut core = None;
        for term in terms.flatten().unwrap_or_default() {
            let underlying = self.underlying(term.ty)?;
            match (self.get(*core.get_or_insert(underlying)), self.get(underlying)) {
                (Type::Chan { elem: a, .. }, Type::Chan { elem: b, .. }) if a == b => {}
                _ if core == Some(underlying) => {}
                _ => return Err(Doubt::Param(ty)),
            }
        }
        core.ok_or(Doubt::Param(ty))
    }

    /// Puts terms in their canonical order, each once.
    pub(super) fn sort_terms(&self, terms: &mut Vec<Term>) {
        terms.sort_unstable();
        terms.dedup();
        terms.sort_by_cached_key(|&term| self.term_key(term));
    }

    /// Orders predeclared types first, and others by their spelling. Their ids would make a union
    /// read differently according to what had been loaded before.
    pub(super) fn term_key(&self, Term { ty, tilde }: Term) -> impl Ord + use<> {
        let mut spelling = Vec::new();
        if ty > TypeId::COMPARABLE {
            let mut start = [0; COMPARED_BYTES];
            // It fails, and so stops, once the buffer is full.
            let _ = write!(&mut start[..], "{}", self.display(ty).dialect(Dialect::Exact));
            spelling.extend(start.into_iter().take_while(|&byte| byte != 0));
        }
        (spelling, (ty <= TypeId::COMPARABLE).then_some(ty), tilde)
    }

    /// Whether `==` is defined on the type. It may still panic, if the type holds an interface.
    pub fn is_comparable(&self, ty: TypeId) -> Truth {
        self.comparability(ty, false)
    }

    /// Whether `==` is defined on the type and cannot panic.
    pub fn is_strictly_comparable(&self, ty: TypeId) -> Truth {
        self.comparability(ty, true)
    }

    fn comparability(&self, ty: TypeId, strict: bool) -> Truth {
        let cache =
            if strict { &self.derived.strictly_comparable } else { &self.derived.comparable };
        self.fold_by_value(cache, ty, |ty, part| {
            if self.constraint(ty).is_some() {
                return self.terms_are_comparable(ty);
            }
            let underlying = self.underlying(ty)?;
            match self.get(underlying) {
                Type::Slice(_) | Type::Map { .. } | Type::Func(_) => Ok(false),
                Type::Interface(interface) => Ok(!strict || interface.comparable),
                Type::Array { elem, .. } => part(*elem),
                Type::Struct(fields) => all(fields.iter().map(|field| part(field.ty))),
                Type::C { .. } => self.c_is_comparable(underlying),
                _ => Ok(true),
            }
        })
    }

    /// Whether all the types that a type parameter or a constraint stands for are strictly
    /// comparable. Terms that mention type parameters are not followed, since they may lead
    /// back here.
    fn terms_are_comparable(&self, param: TypeId) -> Truth {
        let constraint = self.abstract_type(param).ok_or(Doubt::Param(param))?;
        if constraint.comparable {
            return Ok(true);
        }
        let Some(terms) = self.terms(constraint)? else { return Ok(false) };
        all(terms.iter().map(|term| match self.get(term.ty) {
            Type::Pointer(_) | Type::Chan { .. } => Ok(true),
            Type::Slice(_) | Type::Map { .. } | Type::Func(_) => Ok(false),
            _ if self.has_params(term.ty) => Err(Doubt::Param(param)),
            _ => self.is_strictly_comparable(term.ty),
        }))
    }
}
