//! Evaluates the variables and constants that a function declares.

use super::evaluator::Evaluator;
use super::fault::{Fault, Outcome};
use super::lookup::{Entity, Expect};
use super::operand::Operand;
use super::predeclared::Builtin;
use crate::source::syntax::{Definition, Expr, ExprId, Local};
use crate::types::{Basic, Cause, Type, TypeId};

impl Evaluator<'_> {
    pub fn local_value(&mut self, Local { name, definition }: Local) -> Outcome<Operand> {
        Ok(Operand::Value(match definition {
            Definition::Var(ty) => self.var_type(ty)?,
            Definition::Variadic(written) => {
                let elem = self.ty(written)?;
                self.accept(self.types.slice(elem), written)?
            }
            Definition::Range { over, index } => self.ranged(over, index as usize)?,
            Definition::Clause { only: Some(ty), .. } if !self.is_nil(ty) => self.ty(ty)?,
            Definition::Clause { operand, .. } => self.value_type(operand)?,
            Definition::Const(decl) => return self.declared_constant(decl).map(Operand::Constant),
            // Types are bound before anything is evaluated, unless they could not be read.
            Definition::Type(_) | Definition::TypeParam | Definition::Unread => {
                let message = format!("cannot read the declaration of {}", &self.tree[name.ident]);
                return Err(Fault::Invalid(Box::new(Cause { message, position: None })));
            }
        }))
    }

    pub fn is_nil(&mut self, expr: ExprId) -> bool {
        matches!(self.tree[expr], Expr::Name(name) if &self.tree[name] == "nil")
            && matches!(self.entity(expr, Expect::Anything), Ok(Entity::Builtin(Builtin::Nil)))
    }

    /// The type of the variable at `index` of `range over`.
    fn ranged(&mut self, over: ExprId, index: usize) -> Outcome<TypeId> {
        let ty = self.value_type(over)?;
        let yielded = match *self.container(ty, over)? {
            Type::Array { elem, .. } | Type::Slice(elem) => [TypeId::INT, elem].get(index).copied(),
            Type::Map { key, value } => [key, value].get(index).copied(),
            Type::Chan { elem, .. } => [elem].get(index).copied(),
            Type::Basic(Basic::String) => [TypeId::INT, TypeId::RUNE].get(index).copied(),
            Type::Basic(_) => [ty].get(index).copied(),
            Type::Func(ref iterator) => match *iterator.params() {
                [each] => match self.shape(each, over)? {
                    Type::Func(each) => each.params().get(index).copied(),
                    _ => None,
                },
                _ => None,
            },
            _ => None,
        };
        yielded.ok_or_else(|| self.unsupported(over))
    }
}
