//! Finds the type arguments with which a generic type or interface could make a pair.
//!
//! Unification only proposes arguments. Whether the instances do make a pair is then decided as
//! for any other types.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::context::QueryContext;
use crate::types::{Interface, InterfaceElement, Term, Type, TypeId, Unifier};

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

impl QueryContext<'_> {
    /// Fits `ty` to `interface`. Either may be a generic type without its arguments.
    pub(super) fn fit(&self, ty: TypeId, interface: TypeId) -> Option<Fit> {
        let variables: Vec<TypeId> = self.params(interface).chain(self.params(ty)).collect();
        if variables.is_empty() {
            return Some(Fit { ty, interface, bindings: None, allowed: true });
        }
        let mut unifier = Unifier::new(self.types, variables.iter().copied());
        let (ty, interface) = (self.with_own_params(ty), self.with_own_params(interface));
        self.meet(&mut unifier, ty, self.types.as_interface(interface).ok()??);
        self.follow_constraints(&mut unifier, &variables);
        let allows = |&variable: &TypeId| self.is_allowed(&unifier, variable) == Some(true);
        Some(Fit {
            ty: unifier.apply(ty)?,
            interface: unifier.apply(interface)?,
            bindings: Some(self.name_bindings(&unifier, &variables)),
            allowed: unifier.bound().iter().all(allows),
        })
    }

    /// Binds what it takes for `ty` or its pointer to meet `wanted`, as far as that is possible.
    fn meet(&self, unifier: &mut Unifier<'_>, ty: TypeId, wanted: &Interface) {
        let set = self.types.method_set(ty);
        for want in wanted.methods() {
            if let Some(have) = set.get_on_either(want.name) {
                unifier.attempt(have.method.signature, want.signature);
            }
        }
        let underlying = self.types.underlying(ty).unwrap_or(ty);
        let mut covers = |it: &Term| unifier.attempt(if it.tilde { underlying } else { ty }, it.ty);
        for union in wanted.unions() {
            let _ = union.iter().any(&mut covers);
        }
    }

    fn constraint_of(&self, variable: TypeId) -> Option<&Interface> {
        self.types.as_interface(self.types.constraint(variable)?).ok()?
    }

    /// One argument may settle another through a constraint: `S` does `E` in `S ~[]E`, and `T`
    /// does `P` in `P *T`.
    fn follow_constraints(&self, unifier: &mut Unifier<'_>, variables: &[TypeId]) {
        let mut followed = 0;
        while followed < unifier.bound().len() {
            while let Some(&variable) = unifier.bound().get(followed) {
                followed += 1;
                let value = unifier.value(variable).filter(|&it| self.constraint_of(it).is_none());
                if let Some((value, wanted)) = value.zip(self.constraint_of(variable)) {
                    self.meet(unifier, value, wanted);
                }
            }
            for &variable in variables {
                if let Some(only) = self.only_choice(unifier, variable) {
                    unifier.attempt(variable, only);
                }
            }
        }
    }

    /// The one type that a free variable can still be, now that others are bound.
    fn only_choice(&self, unifier: &Unifier<'_>, variable: TypeId) -> Option<TypeId> {
        let wanted = self.constraint_of(variable).filter(|_| unifier.value(variable).is_none())?;
        wanted.unions().iter().find_map(|union| match **union {
            [Term { ty, tilde: false }] if self.types.has_params(ty) => {
                unifier.apply(ty).filter(|&only| !self.types.has_params(only))
            }
            _ => None,
        })
    }

    fn is_allowed(&self, unifier: &Unifier<'_>, variable: TypeId) -> Option<bool> {
        let (types, value) = (self.types, unifier.value(variable)?);
        let constraint = unifier.apply(types.constraint(variable)?)?;
        let Some(other) = types.constraint(value) else {
            let truth = types.satisfies(value, constraint).ok()?.truth();
            // What still has parameters is comparable for some of their arguments.
            let undecided = types.has_params(value) && types.layout(value).is_err();
            let only_comparable =
                types.underlying(constraint) == types.underlying(TypeId::COMPARABLE);
            return Some(truth == Ok(true) || undecided && only_comparable);
        };
        // One parameter stands for another: some type must meet both constraints.
        let both = [constraint, unifier.apply(other)?].map(InterfaceElement::Embedded);
        let both = types.as_interface(types.interface_of(both).ok()?).ok()??;
        Some(types.terms(both).ok()?.is_none_or(|terms| !terms.is_empty()))
    }

    /// Where parameters of one name on both sides mean different types, each gets its owner's.
    fn name_bindings(
        &self,
        unifier: &Unifier<'_>,
        variables: &[TypeId],
    ) -> BTreeMap<String, String> {
        let types = self.types;
        let mut namesakes: HashMap<String, Vec<TypeId>> = HashMap::default();
        for &variable in variables {
            namesakes.entry(types.spell(variable)).or_default().push(variable);
        }
        let binding = |&variable: &TypeId| {
            let (name, value) = (types.spell(variable), unifier.value(variable)?);
            let differs = |&other: &TypeId| match unifier.value(other) {
                Some(its_value) => its_value != value,
                None => other != value && types.has_params(value),
            };
            let name = match *types.get(variable) {
                Type::Param { owner, .. } if namesakes[&name].iter().any(differs) => {
                    format!("{}.{name}", types.display(owner))
                }
                _ => name,
            };
            Some((name, types.spell(value))).filter(|(name, value)| name != value)
        };
        unifier.bound().iter().filter_map(binding).collect()
    }
}
