//! Finds the type arguments that make two types identical.

use foldhash::{HashMap, HashSet};

use super::{TypeId, Types};

/// Binds some type parameters, its variables, one pair of types at a time.
///
/// Invariant: no value mentions a bound variable.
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
        self.types.substitute(ty, &|variable| self.value(variable)).ok()
    }

    /// Makes `a` and `b` identical if it can, and otherwise changes nothing.
    pub fn attempt(&mut self, a: TypeId, b: TypeId) -> bool {
        let before = self.bound.len();
        self.replaced.clear();
        let unified = self.unify(a, b).is_some();
        if !unified {
            self.values.extend(self.replaced.drain(..).rev());
            for variable in self.bound.drain(before..) {
                self.values.remove(&variable);
            }
        }
        unified
    }

    fn unify(&mut self, a: TypeId, b: TypeId) -> Option<()> {
        let (a, b) = (self.apply(a)?, self.apply(b)?);
        if a == b || !(self.types.has_params(a) || self.types.has_params(b)) {
            return (a == b).then_some(());
        }
        match (self.variables.get(&a), self.variables.get(&b)) {
            (Some(first), Some(second)) if second < first => self.bind(b, a),
            (Some(_), _) => self.bind(a, b),
            (None, Some(_)) => self.bind(b, a),
            (None, None) => {
                let parts = self.types.get(a).zip_parts(self.types.get(b))?;
                parts.into_iter().try_for_each(|(a, b)| self.unify(a, b))
            }
        }
    }

    fn bind(&mut self, variable: TypeId, value: TypeId) -> Option<()> {
        let params = self.types.params_in(value);
        if params.contains(&variable) {
            return None;
        }
        if self.mentioned.contains(&variable) {
            let argument = |param| (param == variable).then_some(value);
            for (&other, old) in &mut self.values {
                let new = self.types.substitute(*old, &argument).ok()?;
                if new != *old {
                    self.replaced.push((other, std::mem::replace(old, new)));
                }
            }
        }
        self.mentioned.extend(params);
        self.values.insert(variable, value);
        self.bound.push(variable);
        Some(())
    }
}
