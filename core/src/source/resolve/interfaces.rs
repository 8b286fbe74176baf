//! Evaluates interface types and constraints.

use super::evaluator::{Evaluator, Text};
use super::fault::Outcome;
use crate::source::syntax::{Expr, ExprId, InterfaceItem, List};
use crate::types::{InterfaceElement, Method, Term, TypeId};

/// An interface holds the methods of all that it embeds, so a long chain of them takes quadratic
/// memory. Those with more methods than this count towards [`MAX_INHERITED`].
const LARGE_INTERFACE: usize = 256;
/// How many methods large interfaces may hand on, in a whole program or in one request.
pub(super) const MAX_INHERITED: usize = 1 << 22;

impl Evaluator<'_> {
    pub fn interface(&mut self, items: List<InterfaceItem>, at: ExprId) -> Outcome<TypeId> {
        let elements = self.each(&self.tree[items], |this, item| match *item {
            InterfaceItem::Method { name, signature } => {
                let (name, signature) = (this.member_name(name.ident, None), this.ty(signature)?);
                Ok(InterfaceElement::Method(Method { name, signature }))
            }
            InterfaceItem::Embedded(expr) => this.element(expr),
        })?;
        self.interface_of(elements, at)
    }

    /// The constraint of a type parameter, where `interface{ ... }` may be left out.
    pub fn constraint(&mut self, expr: ExprId) -> Outcome<TypeId> {
        let constraint = match self.element(expr)? {
            InterfaceElement::Embedded(ty) if self.types.as_interface(ty) != Ok(None) => Ok(ty),
            element => self.interface_of(vec![element], expr),
        };
        constraint.or_else(|fault| self.recover(fault, expr))
    }

    fn element(&mut self, expr: ExprId) -> Outcome<InterfaceElement> {
        let Expr::Union(terms) = self.tree[expr] else {
            return self.defined_type(expr).map(InterfaceElement::Embedded);
        };
        let terms = self.each(&self.tree[terms], |this, term| {
            Ok(Term { ty: this.defined_type(term.ty)?, tilde: term.tilde })
        });
        terms.map(InterfaceElement::Union)
    }

    fn interface_of(&mut self, elements: Vec<InterfaceElement>, at: ExprId) -> Outcome<TypeId> {
        for element in &elements {
            if let InterfaceElement::Embedded(ty) = *element {
                self.count_inherited(ty, at)?;
            }
        }
        if self.text == Text::Client {
            self.validate_elements(&elements, at)?;
        }
        self.accept(self.types.interface_of(elements), at)
    }

    fn count_inherited(&mut self, embedded: TypeId, at: ExprId) -> Outcome<()> {
        let interface = self.types.as_interface(embedded).ok().flatten();
        let count = interface.map_or(0, |interface| interface.methods().len());
        if count > LARGE_INTERFACE {
            self.session.inherited_methods += count;
            if self.session.inherited_methods > MAX_INHERITED {
                let limit = format_args!("interfaces inherit more than {MAX_INHERITED} methods");
                return Err(self.invalid(at, limit));
            }
        }
        Ok(())
    }
}
