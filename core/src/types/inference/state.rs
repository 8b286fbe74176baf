//! Draws the conclusions that need no choice from what a pair and its constraints demand.
//!
//! Every demand asks for something to be present, so a variable that nothing forces to be an
//! existing type is best served by a new one, declared with just what is asked of it. The state
//! collects those [`Needs`], and fails where Go could not declare such a type.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use foldhash::HashSet;

use super::needs::{Comparability, Needs, can_declare};
use super::steps::Steps;
use crate::types::error::all;
use crate::types::{Doubt, Method, Receiver, Term, Truth, Type, TypeId, Types, Unifier};

/// Ruling out a term by its id is this much cheaper than a step.
const TERMS_PER_STEP: usize = 16;

#[derive(Clone, Copy)]
enum Goal {
    Identical(TypeId, TypeId),
    InTerm(TypeId, Term),
    /// With [`Receiver::Pointer`], it is the pointer to the type that must have the method.
    HasMethod(TypeId, Method, Receiver),
    Comparable(TypeId, Comparability),
}

/// A union, of which `ty` must match some term.
#[derive(Clone, Copy)]
pub(super) struct Choice<'a> {
    pub(super) ty: TypeId,
    terms: &'a [Term],
}

#[derive(Clone)]
pub(super) struct State<'a> {
    types: &'a Types,
    steps: &'a Steps,
    pub(super) unifier: Unifier<'a>,
    goals: VecDeque<Goal>,
    pub(super) needs: BTreeMap<TypeId, Needs>,
    /// The unions that still have several possible terms.
    pub(super) choices: Vec<Choice<'a>>,
    /// Why some goal, which was taken to hold, may not.
    pub(super) doubt: Option<Doubt>,
}

impl<'a> State<'a> {
    pub(super) fn new(types: &'a Types, steps: &'a Steps, variables: &[TypeId]) -> State<'a> {
        let unifier = Unifier::new(types, variables.iter().copied());
        let (goals, needs, choices, doubt) = Default::default();
        State { types, steps, unifier, goals, needs, choices, doubt }
    }

    /// A copy to try something on, while steps are left.
    pub(super) fn fork(&self) -> Option<State<'a>> {
        let methods: usize = self.needs.values().map(|needs| needs.methods.len()).sum();
        self.steps.spend(self.unifier.variable_count() + methods).ok()?;
        Some(self.clone())
    }

    /// Demands that `ty` satisfy `constraint`. `None` is a contradiction, here and below.
    pub(super) fn satisfying(mut self, ty: TypeId, constraint: TypeId) -> Option<Self> {
        match self.types.as_interface(constraint) {
            Ok(wanted) => {
                let wanted = wanted?;
                let has = |&method| Goal::HasMethod(ty, method, Receiver::Value);
                self.goals.extend(wanted.methods.iter().map(has));
                self.choices.extend(wanted.unions.iter().map(|terms| Choice { ty, terms }));
                // Beside terms, `comparable` keeps only those whose comparison cannot panic.
                let comparability = match wanted.unions.is_empty() {
                    true => Comparability::Defined,
                    false => Comparability::Strict,
                };
                self.goals.extend(wanted.comparable.then_some(Goal::Comparable(ty, comparability)));
                self.doubt = self.doubt.or(self.types.all_readable(wanted).err());
            }
            Err(doubt) => self.doubt = self.doubt.or(Some(doubt)),
        }
        self.pursue_goals()?;
        Some(self)
    }

    /// Demands that `ty` match `term`, and draws every conclusion.
    pub(super) fn matching(mut self, ty: TypeId, term: Term) -> Option<Self> {
        self.goals.push_back(Goal::InTerm(ty, term));
        self.propagate()
    }

    /// Works until only real choices are left.
    pub(super) fn propagate(mut self) -> Option<Self> {
        loop {
            self.pursue_goals()?;
            for choice in std::mem::take(&mut self.choices) {
                self.steps.spend(1).ok()?;
                match self.possible_terms(choice)[..] {
                    [] => return None,
                    [term] => self.goals.push_back(Goal::InTerm(choice.ty, term)),
                    _ => self.choices.push(choice),
                }
            }
            if self.goals.is_empty() {
                let fit = |needs: &Needs| needs.fit_one_package(self.types, self.steps.doubt);
                let declarable = all(self.needs.values().map(fit).chain([self.sizes_are_finite()]));
                self.accept(declarable)?;
                return Some(self);
            }
        }
    }

    /// The terms of a choice, less those that a comparison of ids rules out.
    pub(super) fn possible_terms(&self, choice: Choice<'a>) -> Vec<Term> {
        let types = self.types;
        let ty = self.unifier.apply(choice.ty).unwrap_or(choice.ty);
        let underlying = self.needs.get(&ty).and_then(|needs| needs.underlying);
        let is_plain = |ty| !types.has_params(ty) && !types.has_opaque(ty);
        let is_possible = |&term: &Term| match (underlying, types.underlying(term.ty)) {
            (Some(ours), Ok(theirs)) if is_plain(ours) && is_plain(theirs) => ours == theirs,
            _ if types.has_params(ty) || types.has_params(term.ty) => true,
            _ => types.covers(term, Term { ty, tilde: false }) != Ok(false),
        };
        // If these were the last steps, the next one notices.
        let _ = self.steps.spend(choice.terms.len() / TERMS_PER_STEP);
        choice.terms.iter().copied().filter(is_possible).collect()
    }

    fn accept(&mut self, truth: Truth) -> Option<()> {
        self.doubt = self.doubt.or(truth.err());
        (truth != Ok(false)).then_some(())
    }

    fn pursue_goals(&mut self) -> Option<()> {
        while let Some(goal) = self.goals.pop_front() {
            self.steps.spend(1).ok()?;
            let bound_before = self.unifier.bound().len();
            let truth = match goal {
                Goal::Identical(a, b) => self.unifier.unify(a, b),
                Goal::InTerm(ty, term) => self.in_term(ty, term),
                Goal::HasMethod(ty, method, receiver) => self.has_method(ty, method, receiver),
                Goal::Comparable(ty, comparability) => self.comparable(ty, comparability),
            };
            self.accept(truth)?;
            // What was asked of a variable is now asked of its value.
            for &ty in &self.unifier.bound()[bound_before..] {
                let Some(needs) = self.needs.remove(&ty) else { continue };
                let term = needs.underlying.map(|ty| Term { ty, tilde: true });
                self.goals.extend(term.map(|term| Goal::InTerm(ty, term)));
                let has = |(method, receiver)| Goal::HasMethod(ty, method, receiver);
                self.goals.extend(needs.methods.into_values().map(has));
                self.goals.extend(needs.comparability.map(|it| Goal::Comparable(ty, it)));
            }
        }
        Some(())
    }

    fn in_term(&mut self, ty: TypeId, term: Term) -> Truth {
        let (types, ty) = (self.types, self.unifier.substitute(ty)?);
        let term = Term { ty: self.unifier.substitute(term.ty)?, ..term };
        if !types.has_params(ty) && !types.has_params(term.ty) {
            return types.covers(term, Term { ty, tilde: false });
        }
        // An unreadable term may be an interface with terms of its own.
        types.underlying(term.ty)?;
        if !term.tilde {
            return self.unifier.unify(ty, term.ty);
        }
        if !self.unifier.is_variable(ty) {
            let underlying = types.underlying(ty)?;
            return match types.get(underlying) {
                Type::C { .. } => types.covers(term, Term { ty, tilde: false }),
                _ => self.unifier.unify(underlying, term.ty),
            };
        }
        let needs = self.needs.entry(ty).or_default();
        if let Some(earlier) = needs.underlying {
            return self.unifier.unify(earlier, term.ty);
        }
        needs.underlying = Some(term.ty);
        self.goals.extend(needs.comparability.map(|it| Goal::Comparable(term.ty, it)));
        if needs.methods.keys().any(|&name| !can_declare(types, term.ty, name)) {
            self.goals.push_back(Goal::Identical(ty, term.ty));
        }
        Ok(true)
    }

    fn has_method(&mut self, ty: TypeId, want: Method, receiver: Receiver) -> Truth {
        let (types, ty) = (self.types, self.unifier.substitute(ty)?);
        let (ty, receiver) = match (receiver, types.strip_pointer(ty)) {
            (Receiver::Value, (elem, true)) => (elem, Receiver::Pointer),
            _ => (ty, receiver),
        };
        if self.unifier.is_variable(ty) {
            return self.need_method(ty, want, receiver);
        }
        let set = match receiver {
            Receiver::Value => types.method_set(ty),
            Receiver::Pointer => types.pointer_method_set(ty),
        };
        let is_open = |it: Method| types.has_params(it.signature);
        match set.get(want.name).map(|have| have.method) {
            _ if set.vacuous => Ok(true),
            Some(have) if is_open(have) || is_open(want) => {
                // This raises the doubt if something unreadable may hide the method.
                types.has_method(set, have)?;
                self.unifier.unify(have.signature, want.signature)
            }
            _ => types.has_method(set, want),
        }
    }

    fn need_method(&mut self, variable: TypeId, want: Method, receiver: Receiver) -> Truth {
        let needs = self.needs.entry(variable).or_default();
        if let Some(literal) =
            needs.underlying.filter(|&it| !can_declare(self.types, it, want.name))
        {
            self.goals.push_back(Goal::Identical(variable, literal));
        }
        let (earlier, its_receiver) = needs.methods.entry(want.name).or_insert((want, receiver));
        if receiver == Receiver::Value {
            *its_receiver = receiver;
        }
        self.unifier.unify(earlier.signature, want.signature)
    }

    fn comparable(&mut self, ty: TypeId, wanted: Comparability) -> Truth {
        let parts = self.held_by_value(ty)?;
        all(parts.into_iter().map(|part| {
            if !self.unifier.is_variable(part) {
                return match wanted {
                    Comparability::Defined => self.types.is_comparable(part),
                    Comparability::Strict => self.types.is_strictly_comparable(part),
                };
            }
            let needs = self.needs.entry(part).or_default();
            if needs.comparability < Some(wanted) {
                needs.comparability = Some(wanted);
                self.goals.extend(needs.underlying.map(|it| Goal::Comparable(it, wanted)));
            }
            Ok(true)
        }))
    }

    /// What is left of `ty` when the structs and arrays that mention parameters are taken apart.
    fn held_by_value(&self, ty: TypeId) -> Result<Vec<TypeId>, Doubt> {
        let types = self.types;
        let mut pending = vec![self.unifier.substitute(ty)?];
        let (mut parts, mut seen) = (Vec::new(), HashSet::default());
        while let Some(ty) = pending.pop() {
            self.steps.spend(1)?;
            match types.underlying(ty).map(|underlying| types.get(underlying)) {
                _ if !seen.insert(ty) => {}
                Ok(shape @ (Type::Struct(_) | Type::Array { .. })) if types.has_params(ty) => {
                    shape.for_each_part(|part| pending.push(part));
                }
                _ => parts.push(ty),
            }
        }
        Ok(parts)
    }

    /// Whether no new type would contain itself, as one for `T ~[1]T` would.
    fn sizes_are_finite(&self) -> Truth {
        let mut unsized_yet = BTreeMap::new();
        for (&variable, needs) in &self.needs {
            if let Some(underlying) = needs.underlying.filter(|&it| self.types.has_params(it)) {
                unsized_yet.insert(variable, self.held_by_value(underlying)?);
            }
        }
        while !unsized_yet.is_empty() {
            self.steps.spend(unsized_yet.len())?;
            let before: BTreeSet<TypeId> = unsized_yet.keys().copied().collect();
            unsized_yet.retain(|_, parts| parts.iter().any(|part| before.contains(part)));
            if unsized_yet.len() == before.len() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
