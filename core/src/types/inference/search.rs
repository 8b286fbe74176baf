//! Chooses among the terms of unions, depth first and within a number of steps.

use super::instantiation::{Argument, Instantiation, OpenType};
use super::state::State;
use super::steps::Steps;
use crate::types::{Doubt, TypeId, Types, Unifier};

/// The search for one pair.
pub(super) struct Search<'a> {
    types: &'a Types,
    ty: TypeId,
    interface: TypeId,
    /// The interface's parameters come first, so that they give way to the type's.
    variables: Vec<TypeId>,
    steps: Steps,
}

/// A state that meets every demand.
pub(super) struct Solution<'a> {
    complete: State<'a>,
    /// The bindings before the first choice that only a constraint called for. Those after it
    /// prove that arguments exist, but others would have done as well.
    general: Option<Unifier<'a>>,
}

impl<'a> Search<'a> {
    /// `ty` is the type of `open`, or its pointer.
    pub(super) fn new(types: &'a Types, ty: TypeId, open: &OpenType, interface: &OpenType) -> Self {
        let variables = [&interface.params[..], &open.params].concat();
        let generic =
            if open.params.len() < interface.params.len() { interface.ty } else { open.ty };
        Search { types, ty, interface: interface.ty, variables, steps: Steps::new(generic) }
    }

    pub(super) fn solve(&self) -> Result<Option<Solution<'_>>, Doubt> {
        let mut pending = Vec::from_iter(self.initial_state().map(|state| (state, None)));
        let mut doubt = None;
        while let Some((state, mut general)) = pending.pop() {
            if doubt.is_some() && state.doubt.is_some() {
                continue;
            }
            if state.choices.is_empty() {
                doubt = state.doubt;
                match doubt {
                    None => return Ok(Some(Solution { complete: state, general })),
                    Some(_) => continue,
                }
            }
            let (chooser, branches) = self.narrowest_choice(&state);
            if branches.len() > 1 && chooser != self.ty {
                general.get_or_insert(state.unifier);
            }
            pending.extend(branches.into_iter().rev().map(|branch| (branch, general.clone())));
        }
        doubt.or(self.steps.are_spent().then_some(self.steps.doubt)).map_or(Ok(None), Err)
    }

    fn initial_state(&self) -> Option<State<'_>> {
        let mut state = State::new(self.types, &self.steps, &self.variables);
        for (ty, constraint) in [(self.ty, self.interface)].into_iter().chain(self.constraints()) {
            state = state.satisfying(ty, constraint)?;
        }
        state.propagate()
    }

    fn constraints(&self) -> impl Iterator<Item = (TypeId, TypeId)> {
        self.variables.iter().filter_map(|&it| Some((it, self.types.constraint(it)?)))
    }

    /// The type to choose a term for next, and the state that each viable term leads to. That is a
    /// choice without alternatives, else one of the interface's own, else the one with the fewest.
    fn narrowest_choice<'s>(&self, state: &State<'s>) -> (TypeId, Vec<State<'s>>) {
        let mut open = Vec::new();
        for (index, &choice) in state.choices.iter().enumerate() {
            let branch = |term| {
                let mut branch = state.fork()?;
                branch.choices.remove(index);
                branch.matching(choice.ty, term)
            };
            let branches: Vec<_> =
                state.possible_terms(choice).into_iter().filter_map(branch).collect();
            if branches.len() <= 1 {
                return (choice.ty, branches);
            }
            open.push((choice.ty, branches));
        }
        let narrowest = open.into_iter().min_by_key(|(ty, it)| (*ty != self.ty, it.len()));
        narrowest.unwrap_or((self.ty, Vec::new()))
    }

    /// Meets each demand that agrees with those before it, and ignores the others.
    pub(super) fn closest(&self) -> Result<Instantiation, Doubt> {
        let mut state = State::new(self.types, &self.steps, &self.variables);
        if let Some(wanted) = self.types.as_interface(self.interface)? {
            let set = self.types.method_set(self.ty);
            for want in wanted.methods() {
                if let Some(have) = set.get_on_either(want.name) {
                    state.unifier.attempt(have.method.signature, want.signature);
                }
            }
            for union in wanted.unions() {
                let matched = union.iter().find_map(|&term| state.fork()?.matching(self.ty, term));
                state = matched.unwrap_or(state);
            }
        }
        for (variable, constraint) in self.constraints() {
            let met = state.fork().and_then(|it| it.satisfying(variable, constraint)?.propagate());
            state = met.unwrap_or(state);
        }
        self.instantiate(&state.unifier)
    }

    pub(super) fn instantiation(&self, solution: &Solution<'_>) -> Result<Instantiation, Doubt> {
        self.instantiate(solution.general.as_ref().unwrap_or(&solution.complete.unifier))
    }

    fn instantiate(&self, unifier: &Unifier<'_>) -> Result<Instantiation, Doubt> {
        let binding = |&variable| (variable, unifier.value(variable).unwrap_or(variable));
        Ok(Instantiation {
            ty: unifier.substitute(self.ty)?,
            needs_pointer: false,
            interface: unifier.substitute(self.interface)?,
            bindings: self.variables.iter().map(binding).collect(),
        })
    }

    pub(super) fn witness(&self, solution: &Solution<'_>) -> Vec<(TypeId, Argument)> {
        let State { unifier, needs, .. } = &solution.complete;
        let argument = |variable| match (unifier.value(variable), needs.get(&variable)) {
            (Some(value), _) => Argument::Type(value),
            (None, needs) => Argument::New {
                underlying: needs.and_then(|needs| needs.underlying),
                methods: needs.iter().flat_map(|it| it.methods.values().copied()).collect(),
            },
        };
        self.variables.iter().map(|&variable| (variable, argument(variable))).collect()
    }
}
