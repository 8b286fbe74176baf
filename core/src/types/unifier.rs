//! Finds the type arguments that make two types identical.

use foldhash::{HashMap, HashSet};

use super::error::all;
use super::{Doubt, Limit, Truth, TypeId, Types};

/// Binds some type parameters, its variables, one pair of types at a time.
///
/// Invariant: no value mentions a bound variable.
#[derive(Clone)]
pub struct Unifier<'a> {
    types: &'a Types,
    /// The place of each variable. Between two free ones, the earlier gives way.
    variables: HashMap<TypeId, usize>,
    values: HashMap<TypeId, TypeId>,
    /// The bound variables, oldest first.
    bound: Vec<TypeId>,
    /// The parameters that any value has mentioned. Binding another changes no value.
    mentioned: HashSet<TypeId>,
    /// The values that the current attempt has replaced.
    replaced: Vec<(TypeId, TypeId)>,
}

impl<'a> Unifier<'a> {
    /// A unifier that may bind `variables`, and has bound none.
    pub fn new(types: &'a Types, variables: impl IntoIterator<Item = TypeId>) -> Unifier<'a> {
        Unifier {
            types,
            variables: variables.into_iter().zip(0..).collect(),
            values: HashMap::default(),
            bound: Vec::new(),
            mentioned: HashSet::default(),
            replaced: Vec::new(),
        }
    }

    /// The variables that have a value, in the order in which they got it.
    pub fn bound(&self) -> &[TypeId] {
        &self.bound
    }

    /// What `variable` is bound to.
    pub fn value(&self, variable: TypeId) -> Option<TypeId> {
        self.values.get(&variable).copied()
    }

    /// `ty` with each bound variable replaced by its value, unless that is past a limit.
    pub fn apply(&self, ty: TypeId) -> Option<TypeId> {
        self.substitute(ty).ok()
    }

    pub(super) fn substitute(&self, ty: TypeId) -> Result<TypeId, Limit> {
        self.types.substitute(ty, &|variable| self.value(variable))
    }

    pub(super) fn is_variable(&self, ty: TypeId) -> bool {
        self.variables.contains_key(&ty)
    }

    pub(super) fn variable_count(&self) -> usize {
        self.variables.len()
    }

    /// Makes `a` and `b` identical if it can, and otherwise changes nothing.
    pub fn attempt(&mut self, a: TypeId, b: TypeId) -> bool {
        let before = self.bound.len();
        let unified = self.unify(a, b) == Ok(true);
        if !unified {
            self.values.extend(self.replaced.drain(..).rev());
            for variable in self.bound.drain(before..) {
                self.values.remove(&variable);
            }
        }
        unified
    }

    /// Whether `a` and `b` can be made identical. Whatever the answer, what was bound stays bound.
    pub(super) fn unify(&mut self, a: TypeId, b: TypeId) -> Truth {
        self.replaced.clear();
        self.unify_parts(a, b)
    }

    fn unify_parts(&mut self, a: TypeId, b: TypeId) -> Truth {
        let (types, a, b) = (self.types, self.substitute(a)?, self.substitute(b)?);
        if a == b || !(types.has_params(a) || types.has_params(b)) {
            return types.identical(a, b);
        }
        match (self.variables.get(&a), self.variables.get(&b)) {
            (Some(first), Some(second)) if second < first => self.bind(b, a),
            (Some(_), _) => self.bind(a, b),
            (None, Some(_)) => self.bind(b, a),
            (None, None) => {
                let Some(parts) = types.get(a).zip_parts(types.get(b)) else {
                    return types.identical(a, b);
                };
                let unified = all(parts.into_iter().map(|(a, b)| self.unify_parts(a, b)))?;
                // An unreadable generic type may be an alias that ignores its arguments.
                let unreadable = types.unknown_cause(a).filter(|_| !unified);
                unreadable.map_or(Ok(unified), |cause| Err(Doubt::Unreadable(cause)))
            }
        }
    }

    fn bind(&mut self, variable: TypeId, value: TypeId) -> Truth {
        let params = self.types.params_in(value);
        if params.contains(&variable) {
            return Ok(false);
        }
        if self.mentioned.contains(&variable) {
            let argument = |param| (param == variable).then_some(value);
            for (&other, old) in &mut self.values {
                let new = self.types.substitute(*old, &argument)?;
                if new != *old {
                    self.replaced.push((other, std::mem::replace(old, new)));
                }
            }
        }
        self.mentioned.extend(params);
        self.values.insert(variable, value);
        self.bound.push(variable);
        Ok(true)
    }
}
