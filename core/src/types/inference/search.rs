//! Finds the type arguments with which a generic type or interface could make a pair.
//!
//! Unification only proposes arguments. Whether the instances do make a pair is then decided as
//! for any other types.

use super::{Instantiation, OpenType};
use crate::types::{Doubt, Interface, InterfaceElement, Term, TypeId, Types, Unifier};

pub(super) fn solve(
    types: &Types,
    ty: TypeId,
    params: &[TypeId],
    interface: &OpenType,
) -> Result<Option<Instantiation>, Doubt> {
    let Some((found, true)) = (Search { types }).run(ty, params, interface) else {
        return Ok(None);
    };
    let Ok(truth) = types.satisfies(found.ty, found.interface) else { return Ok(None) };
    Ok(truth?.then_some(found))
}

pub(super) fn closest(types: &Types, ty: &OpenType, interface: &OpenType) -> Option<Instantiation> {
    Some(Search { types }.run(ty.ty, &ty.params, interface)?.0)
}

struct Search<'a> {
    types: &'a Types,
}

impl Search<'_> {
    /// The closest instances, and whether their constraints allow their arguments.
    fn run(
        &self,
        ty: TypeId,
        params: &[TypeId],
        interface: &OpenType,
    ) -> Option<(Instantiation, bool)> {
        let (variables, interface) = ([&interface.params, params].concat(), interface.ty);
        if variables.is_empty() {
            return Some((
                Instantiation { ty, needs_pointer: false, interface, bindings: Vec::new() },
                true,
            ));
        }
        let mut unifier = Unifier::new(self.types, variables.iter().copied());
        self.meet(&mut unifier, ty, self.types.as_interface(interface).ok()??);
        self.follow_constraints(&mut unifier, &variables);
        let allows = |&variable: &TypeId| self.is_allowed(&unifier, variable) == Some(true);
        Some((
            Instantiation::new(&unifier, ty, interface, &variables)?,
            unifier.bound().iter().all(allows),
        ))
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
            let truth = types.satisfies(value, constraint).ok()?;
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
}
