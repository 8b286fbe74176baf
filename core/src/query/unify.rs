//! Finds the type arguments with which a generic type or interface could make a pair.
//!
//! Unification only proposes arguments. Whether the instances do make a pair is then decided as
//! for any other types.

use std::collections::BTreeMap;

use super::inquiry::Inquiry;
use crate::types::{Interface, InterfaceElement, Type, TypeId, Types};

/// A type and an interface, with the arguments that fit them best. A parameter that nothing
/// binds stands as its own argument.
pub(super) struct Fit {
    pub(super) ty: TypeId,
    pub(super) interface: TypeId,
    /// `None` if neither side was generic.
    pub(super) bindings: Option<BTreeMap<String, String>>,
    /// Whether every argument is one that its constraint allows.
    pub(super) allowed: bool,
}

struct Unifier<'a> {
    types: &'a Types,
    /// The parameters that may be bound. Between two free ones, the earlier gives way.
    variables: Vec<TypeId>,
    /// No value mentions a bound variable.
    bound: Vec<(TypeId, TypeId)>,
}

impl Unifier<'_> {
    fn value(&self, variable: TypeId) -> Option<TypeId> {
        self.bound.iter().find(|binding| binding.0 == variable).map(|binding| binding.1)
    }

    fn apply(&self, ty: TypeId) -> Option<TypeId> {
        self.types.substitute(ty, &|variable| self.value(variable)).ok()
    }

    fn bind(&mut self, variable: TypeId, value: TypeId) -> Option<()> {
        let replace =
            |ty, with| self.types.substitute(ty, &|param| (param == variable).then_some(with)).ok();
        let contains_itself = replace(value, TypeId::ANY)? != value;
        if contains_itself {
            return None;
        }
        for binding in &mut self.bound {
            binding.1 = replace(binding.1, value)?;
        }
        self.bound.push((variable, value));
        Some(())
    }

    fn unify(&mut self, a: TypeId, b: TypeId) -> Option<()> {
        let (a, b) = (self.apply(a)?, self.apply(b)?);
        if a == b || !(self.types.has_params(a) || self.types.has_params(b)) {
            return (a == b).then_some(());
        }
        match self.variables.iter().find(|&&variable| variable == a || variable == b) {
            Some(&variable) => self.bind(variable, if variable == a { b } else { a }),
            None => {
                let parts = self.types.get(a).zip_parts(self.types.get(b))?;
                parts.into_iter().try_for_each(|(a, b)| self.unify(a, b))
            }
        }
    }

    /// Unifies if it can, and otherwise changes nothing.
    fn attempt(&mut self, a: TypeId, b: TypeId) -> bool {
        let before = self.bound.clone();
        self.unify(a, b)
            .or_else(|| {
                self.bound = before;
                None
            })
            .is_some()
    }

    /// Binds what it takes for `ty` or its pointer to meet `wanted`, as far as that is possible.
    fn fit(&mut self, ty: TypeId, wanted: &Interface) {
        let set = self.types.method_set(ty);
        for want in wanted.methods() {
            if let Some(have) = set.get_on_either(want.name) {
                self.attempt(have.method.signature, want.signature);
            }
        }
        let underlying = self.types.underlying(ty).unwrap_or(ty);
        for union in wanted.unions() {
            let _ = union.iter().any(|t| self.attempt(if t.tilde { underlying } else { ty }, t.ty));
        }
    }

    /// One argument may settle another through its constraint, as `S` does `E` in `S ~[]E`.
    fn follow_constraints(&mut self) {
        let mut followed = 0;
        while let Some(&(variable, value)) = self.bound.get(followed) {
            followed += 1;
            let constraint = self.types.constraint(variable).filter(|&c| self.types.has_params(c));
            let wanted = constraint.and_then(|c| self.types.as_interface(c).ok()?);
            if let Some(wanted) = wanted.filter(|_| !self.variables.contains(&value)) {
                self.fit(value, wanted);
            }
        }
    }

    fn is_allowed(&self, variable: TypeId, value: TypeId) -> Option<bool> {
        let types = self.types;
        let constraint = self.apply(types.constraint(variable)?)?;
        let Some(other) = types.constraint(value) else {
            let truth = types.satisfies(value, constraint).ok()?.truth();
            // What still has parameters is comparable for some of their arguments.
            let undecided = types.has_params(value) && types.layout(value).is_err();
            let only_comparable =
                types.underlying(constraint) == types.underlying(TypeId::COMPARABLE);
            return Some(truth == Ok(true) || undecided && only_comparable);
        };
        // One parameter stands for another: some type must meet both constraints.
        let both = [constraint, self.apply(other)?].map(InterfaceElement::Embedded);
        let both = types.as_interface(types.interface_of(both).ok()?).ok()??;
        Some(types.terms(both).ok()?.is_none_or(|terms| !terms.is_empty()))
    }
}

impl Inquiry<'_> {
    /// Fits `ty` to `interface`. Either may be a generic type without its arguments.
    pub(super) fn fit(&self, ty: TypeId, interface: TypeId) -> Option<Fit> {
        let variables: Vec<TypeId> = self.params(interface).chain(self.params(ty)).collect();
        if variables.is_empty() {
            return Some(Fit { ty, interface, bindings: None, allowed: true });
        }
        let mut unifier = Unifier { types: self.types, variables, bound: Vec::new() };
        let (ty, interface) = (self.with_own_params(ty), self.with_own_params(interface));
        unifier.fit(ty, self.types.as_interface(interface).ok()??);
        unifier.follow_constraints();
        let allows = |&(variable, value): &_| unifier.is_allowed(variable, value) == Some(true);
        Some(Fit {
            ty: unifier.apply(ty)?,
            interface: unifier.apply(interface)?,
            bindings: Some(self.name_bindings(&unifier)),
            allowed: unifier.bound.iter().all(allows),
        })
    }

    /// Where both sides bind parameters of one name to different types, each gets its owner's.
    fn name_bindings(&self, unifier: &Unifier<'_>) -> BTreeMap<String, String> {
        let types = self.types;
        let name = |&(variable, value): &(TypeId, TypeId)| {
            let name = types.spell(variable);
            let clashes = unifier.bound.iter().any(|b| b.1 != value && types.spell(b.0) == name);
            match *types.get(variable) {
                Type::Param { owner, .. } if clashes => format!("{}.{name}", types.display(owner)),
                _ => name,
            }
        };
        let named = unifier.bound.iter().map(|binding| (name(binding), types.spell(binding.1)));
        named.filter(|(name, value)| name != value).collect()
    }
}
