//! Decides whether a type implements an interface, by one merge of two sorted method lists.

use super::{Doubt, Method, MethodSet, Selection, Truth, TypeId, Types};

/// Why a type and an interface have no itab.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoItab {
    /// The type lacks the method at this index of
    /// [`Interface::methods`](super::Interface::methods), which is the one that Go names.
    #[error("the type lacks a method of the interface")]
    Missing(u32),
    /// The type fails a constraint's type terms, or `comparable`.
    #[error("the type is not in the interface's type set")]
    NotInTypeSet,
    /// The answer cannot be known.
    #[error("it cannot be known whether the type implements the interface")]
    Unknown(Doubt),
    /// What was given as the interface is none.
    #[error(transparent)]
    NotInterface(#[from] NotInterface),
}

pub(crate) fn truth_of(matched: Result<(), NoItab>) -> Truth {
    match matched {
        Err(NoItab::Unknown(doubt)) => Err(doubt),
        _ => Ok(matched.is_ok()),
    }
}

/// A type that is certainly no interface was used as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the type is not an interface")]
pub struct NotInterface(pub TypeId);

/// What an interface asks of a type, ready for merging.
#[derive(Debug)]
pub struct Requirements {
    interface: TypeId,
    /// Each method and its index in Go's order, sorted as method sets are.
    methods: Box<[(Method, u32)]>,
    /// Whether the methods are the whole story: no terms, and nothing unreadable.
    methods_only: bool,
}

impl Requirements {
    /// How many methods the interface has, which is how many slots its itabs have.
    pub fn method_count(&self) -> usize {
        self.methods.len()
    }
}

impl Types {
    /// Whether `ty` implements `interface`, or for a constraint, may be its type argument.
    ///
    /// This is the uncached answer, in time linear in the two method lists.
    pub fn satisfies(&self, ty: TypeId, interface: TypeId) -> Result<Truth, NotInterface> {
        Ok(self.match_methods(ty, self.requirements(interface)?, |_, _| {}))
    }

    /// Like [`Types::satisfies`], for a search that tries each type once: it keeps no large method
    /// set.
    pub(super) fn satisfies_once(
        &self,
        ty: TypeId,
        interface: TypeId,
    ) -> Result<Truth, NotInterface> {
        let wanted = self.requirements(interface)?;
        let names = wanted.methods.iter().map(|(method, _)| method.name);
        let matched = |set: MethodSet<'_>| self.match_method_set(ty, set, wanted, |_, _| {});
        Ok(truth_of(self.with_methods_among(ty, names, matched)))
    }

    /// What `interface` asks for. An unreadable type may be an interface, and is accepted.
    #[inline]
    pub fn requirements(&self, interface: TypeId) -> Result<&Requirements, NotInterface> {
        match self.derived.requirements.get(interface) {
            Some(requirements) => Ok(requirements),
            None => self.collect_requirements(interface),
        }
    }

    #[cold]
    fn collect_requirements(&self, interface: TypeId) -> Result<&Requirements, NotInterface> {
        let (methods, methods_only) = match self.as_interface(interface) {
            Ok(None) | Err(Doubt::Param(_) | Doubt::Undefined(_)) => {
                return Err(NotInterface(interface));
            }
            Ok(Some(it)) => (it.methods(), !it.is_constraint() && it.unreadable.is_empty()),
            Err(_) => (&[][..], false),
        };
        let mut methods: Box<[_]> = methods.iter().copied().zip(0..).collect();
        methods.sort_unstable();
        self.count_allocation(size_of_val(&*methods));
        let requirements = Requirements { interface, methods, methods_only };
        Ok(self.derived.requirements.insert(interface, requirements))
    }

    /// Like [`Types::satisfies`], and passes each matching method to `found` with its slot.
    #[inline]
    pub fn match_methods<'a>(
        &'a self,
        ty: TypeId,
        wanted: &Requirements,
        mut found: impl FnMut(usize, &'a Selection),
    ) -> Truth {
        let set = self.method_set(ty);
        let found = |slot, index| found(slot, &set.selections[index]);
        truth_of(self.match_method_set(ty, set, wanted, found))
    }

    /// Like [`Types::match_methods`], given the method set of `ty`. `found` gets each slot and its
    /// method's index in [`MethodSet::on_either`].
    #[inline(always)]
    pub(crate) fn match_method_set(
        &self,
        ty: TypeId,
        set: MethodSet<'_>,
        wanted: &Requirements,
        mut found: impl FnMut(usize, usize),
    ) -> Result<(), NoItab> {
        let (mut index, mut missing, mut doubt) = (0, None, None);
        for &(want, slot) in &wanted.methods {
            index = skip_to(set.selections, index, want);
            let have = set.selections.get(index).filter(|have| have.method.name == want.name);
            match self.supplies(set, have, want) {
                Ok(true) => found(slot as usize, index),
                Ok(false) => missing = Some(missing.unwrap_or(slot).min(slot)),
                // Like the missing method, the first by slot, since ids have no lasting order.
                Err(why) => doubt = doubt.filter(|&(first, _)| first < slot).or(Some((slot, why))),
            }
        }
        let outcome = match (missing, doubt) {
            _ if set.vacuous => return Ok(()),
            (Some(slot), _) => Err(NoItab::Missing(slot)),
            (None, Some((_, doubt))) => Err(NoItab::Unknown(doubt)),
            (None, None) => Ok(()),
        };
        if wanted.methods_only { outcome } else { self.beyond_methods(ty, wanted, outcome) }
    }

    /// Whether the type with the methods `set` has `want`.
    pub fn has_method(&self, set: MethodSet<'_>, want: Method) -> Truth {
        self.supplies(set, set.get_on_either(want.name), want)
    }

    #[inline]
    fn supplies(&self, set: MethodSet<'_>, have: Option<&Selection>, want: Method) -> Truth {
        let matches = match have.filter(|have| set.includes(have)) {
            Some(have) => self.identical(have.method.signature, want.signature),
            None => Ok(false),
        };
        let Some(selectors) = set.doubtful else { return matches };
        let doubt = selectors.may_be_hidden(want.name).or_else(|| match matches {
            Ok(true) => selectors.may_be_ambiguous(want.name),
            _ => None,
        });
        doubt.map_or(matches, Err)
    }

    #[cold]
    fn beyond_methods(
        &self,
        ty: TypeId,
        wanted: &Requirements,
        methods: Result<(), NoItab>,
    ) -> Result<(), NoItab> {
        if ty == wanted.interface {
            return Ok(());
        }
        match (methods, self.in_type_set(ty, wanted.interface)) {
            (Err(NoItab::Missing(_)), _) | (_, Ok(true)) => methods,
            (_, Ok(false)) => Err(NoItab::NotInTypeSet),
            (_, Err(doubt)) => Err(NoItab::Unknown(doubt)),
        }
    }
}

/// The index of the first method that does not sort before `want`, which is `from` or later.
///
/// A short list is counted whole, which needs no branch that could be mispredicted. A long stretch
/// is halved, so that a small interface does not pay for a huge type.
#[inline(always)]
fn skip_to(methods: &[Selection], from: usize, want: Method) -> usize {
    const SHORT: usize = 16;
    let before = |have: &Selection| have.method.name.rank() < want.name.rank();
    if methods.len() <= SHORT {
        return methods.iter().filter(|have| before(have)).count();
    }
    let rest = &methods[from..];
    from + match rest.get(SHORT) {
        Some(far) if before(far) => rest.partition_point(before),
        _ => rest.iter().take_while(|have| before(have)).count(),
    }
}
