//! Refuses the types in a client's text that the compiler would refuse.
//!
//! Source files are not checked this way: the compiler does that, and what they mean is clear.

use foldhash::HashSet;

use super::evaluator::Evaluator;
use super::fault::{Fault, Outcome};
use crate::source::syntax::ExprId;
use crate::types::{Basic, Decl, Field, InterfaceElement, Limit, Term, Type, TypeId};

/// How many parts a client's type may have when written out. A short text can describe a huge
/// type, which replies would then have to spell.
const MAX_PARTS: usize = 1 << 16;

impl Evaluator<'_> {
    /// Checks the outermost level of `ty`, whose parts have been checked.
    pub fn validate(&self, ty: TypeId, at: ExprId) -> Outcome<()> {
        if self.types.part_count(ty) > MAX_PARTS {
            let limit = format_args!("a type has more than {MAX_PARTS} parts when written out");
            return Err(self.invalid(at, limit));
        }
        let shape = self.types.get(ty);
        if !matches!(shape, Type::Interface(_)) {
            let mut checked = Ok(());
            shape.for_each_part(|part| {
                if checked.is_ok() {
                    checked = self.validate_part(part, at);
                }
            });
            checked?;
        }
        match shape {
            Type::Map { key, .. } if self.types.is_comparable(*key) == Ok(false) => {
                Err(self.refuse("invalid map key type", *key, at))
            }
            Type::Struct(fields) => {
                let mut embedded = fields.iter().filter(|field| field.embedded);
                embedded.try_for_each(|field| self.validate_embedded(field, at))
            }
            _ => match self.types.unsatisfied_argument(ty) {
                Some((arg, constraint)) => Err(self.unsatisfied(arg, constraint, at)),
                None => Ok(()),
            },
        }
    }

    fn refuse(&self, reason: &str, ty: TypeId, at: ExprId) -> Fault {
        self.invalid(at, format_args!("{reason} {}", self.types.display(ty)))
    }

    fn unsatisfied(&self, arg: TypeId, constraint: TypeId, at: ExprId) -> Fault {
        self.refuse(&format!("{} does not satisfy", self.types.display(arg)), constraint, at)
    }

    fn validate_part(&self, part: TypeId, at: ExprId) -> Outcome<()> {
        match self.types.as_interface(part) {
            Ok(Some(interface)) if interface.is_constraint() => {
                Err(self.refuse("only a type parameter can have the constraint", part, at))
            }
            _ => Ok(()),
        }
    }

    fn validate_embedded(&self, field: &Field, at: ExprId) -> Outcome<()> {
        let (base, starred) = self.types.strip_pointer(field.ty);
        match self.types.underlying(base).map(|underlying| self.types.get(underlying)) {
            Ok(Type::Pointer(_) | Type::Basic(Basic::UnsafePointer)) => {
                Err(self.refuse("cannot embed the pointer type", base, at))
            }
            Ok(Type::Interface(_)) if starred => {
                Err(self.refuse("cannot embed a pointer to the interface", base, at))
            }
            _ => Ok(()),
        }
    }

    pub fn validate_alias_arguments(
        &self,
        alias: &Decl,
        args: &[TypeId],
        at: ExprId,
    ) -> Outcome<()> {
        args.iter().try_for_each(|&arg| self.validate_part(arg, at))?;
        for (&arg, param) in args.iter().zip(&alias.params) {
            let constraint = self.types.bind_params(param.constraint, alias.ty, args);
            let constraint = constraint.map_err(|error| self.invalid(at, error))?;
            if self.types.satisfies(arg, constraint) == Ok(Ok(false)) {
                return Err(self.unsatisfied(arg, constraint, at));
            }
        }
        Ok(())
    }

    pub fn validate_elements(&self, elements: &[InterfaceElement], at: ExprId) -> Outcome<()> {
        let (mut names, mut term_count) = (HashSet::default(), 0);
        for element in elements {
            match element {
                InterfaceElement::Method(method) => {
                    let name = self.types.name_text(method.name);
                    if name == "_" || !names.insert(method.name) {
                        let problem = format_args!("duplicate or blank method {name}");
                        return Err(self.invalid(at, problem));
                    }
                }
                InterfaceElement::Union(terms) => {
                    term_count += terms.len();
                    if term_count > Limit::TERMS {
                        return Err(self.invalid(at, Limit::Terms));
                    }
                    self.validate_union(terms, at)?;
                }
                InterfaceElement::Embedded(_) => {}
            }
        }
        Ok(())
    }

    fn validate_union(&self, terms: &[Term], at: ExprId) -> Outcome<()> {
        let mut earlier: Vec<(Term, TypeId)> = Vec::new();
        for &term in terms {
            let Ok(underlying) = self.types.underlying(term.ty) else { continue };
            if term.tilde && underlying != term.ty {
                return Err(self.refuse("~ needs an underlying type, not", term.ty, at));
            }
            if matches!(self.types.get(underlying), Type::Interface(_)) {
                continue;
            }
            let overlaps = |&(other, its_underlying): &(Term, TypeId)| {
                other.ty == term.ty || (other.tilde || term.tilde) && its_underlying == underlying
            };
            if earlier.iter().any(overlaps) {
                return Err(self.refuse("the terms of a union overlap at", term.ty, at));
            }
            earlier.push((term, underlying));
        }
        Ok(())
    }
}
