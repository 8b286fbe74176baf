//! What expressions evaluate to, and what calls take.

use std::sync::Arc;

use super::predeclared::Builtin;
use crate::source::constant::Constant;
use crate::source::syntax::ExprId;
use crate::types::TypeId;

/// What an expression turns out to be.
#[derive(Clone, Debug)]
pub(super) enum Operand {
    Constant(Constant),
    /// A value that is known only by its type.
    Value(TypeId),
    /// A value such as `1 << n`, which has this type unless another operand gives it one.
    Untyped(TypeId),
    Type(TypeId),
    Builtin(Builtin),
    Generic(Arc<GenericFunc>),
    Nil,
}

impl Operand {
    /// What is left of it in an expression that is not constant.
    pub fn varying(self) -> Operand {
        match self {
            Operand::Constant(it) => {
                it.declared_type().map_or(Operand::Untyped(it.default_type()), Operand::Value)
            }
            other => other,
        }
    }
}

/// A function that still needs type arguments. Its parameters are placeholders.
#[derive(Clone, Debug)]
pub(super) struct GenericFunc {
    pub signature: TypeId,
    /// Each placeholder and its constraint.
    pub params: Vec<(TypeId, TypeId)>,
    /// The first few arguments, where they are written.
    pub given: Vec<TypeId>,
}

/// The arguments of a call.
#[derive(Clone, Copy)]
pub(super) struct Arguments<'a> {
    pub exprs: &'a [ExprId],
    pub spread: bool,
}
