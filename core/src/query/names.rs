//! From type expressions to the types of one build, and back.

use super::context::QueryContext;
use super::{Cause, QueryError};
use crate::source::NameError;
use crate::types::TypeId;

impl QueryContext<'_> {
    /// The type that `expression` denotes, which may be a generic one or a pointer to one.
    pub(super) fn resolve_generic(&self, expression: &str) -> Result<TypeId, QueryError> {
        self.look_up(expression).or_else(|error| {
            let elem =
                expression.trim_start().strip_prefix('*').and_then(|it| self.look_up(it).ok());
            let generic = elem.filter(|&elem| self.types.is_generic(elem));
            generic
                .and_then(|it| self.types.pointer(self.types.with_own_params(it)).ok())
                .ok_or(error)
        })
    }

    fn look_up(&self, expression: &str) -> Result<TypeId, QueryError> {
        if !self.build.is_primary() {
            return self.evaluate(&self.operands.in_full(expression));
        }
        if let Some(&known) = self.resolved.borrow().get(expression) {
            return Ok(known);
        }
        self.evaluate(expression)
            .inspect(|&ty| _ = self.resolved.borrow_mut().insert(expression.into(), ty))
    }

    fn evaluate(&self, expression: &str) -> Result<TypeId, QueryError> {
        self.build.program().resolve(self.types, expression).map_err(|error| match error {
            NameError::Invalid(message) => QueryError::Invalid(message),
            NameError::Ambiguous { .. } => QueryError::Ambiguous(error),
            NameError::Unknown { name } => QueryError::NoType { name, suggestions: Vec::new() },
            NameError::Unreadable { name, cause } => {
                QueryError::Unknown(Cause::Name { name, cause: self.diagnostic(&cause).into() })
            }
        })
    }

    pub(super) fn resolve(&self, expression: &str) -> Result<TypeId, QueryError> {
        let ty = self.look_up(expression)?;
        match self.types.is_generic(ty) {
            true => Err(QueryError::Generic(self.spell(ty))),
            false => Ok(ty),
        }
    }

    /// Resolves the only argument of a question that is about an interface.
    pub(super) fn resolve_interface(&self, expression: &str) -> Result<TypeId, QueryError> {
        let interface = self.look_up(expression)?;
        match self.types.as_interface(interface) {
            Ok(Some(_)) => Ok(interface),
            Ok(None) => Err(QueryError::Invalid(format!(
                "{} is not an interface; `interfaces` lists those that it implements",
                self.spell(interface)
            ))),
            Err(doubt) => Err(QueryError::Unknown(self.cause_of(doubt))),
        }
    }

    /// The error for asking whether `ty` implements `interface`, which is none.
    pub(super) fn not_interface(&self, ty: TypeId, interface: TypeId) -> QueryError {
        let swapped = matches!(self.types.as_interface(ty), Ok(Some(_)));
        QueryError::NotInterface { name: self.types.spell(interface), swapped }
    }

    /// The full name of a type, with the parameters of a generic one.
    pub(super) fn spell(&self, ty: TypeId) -> String {
        self.spell_as(ty, self.types.with_own_params(ty), &[])
    }

    /// The full name of `instance`, which `bindings` made of `declared` or its pointer. It goes
    /// under the name of an alias.
    pub(super) fn spell_as(
        &self,
        declared: TypeId,
        instance: TypeId,
        bindings: &[(TypeId, TypeId)],
    ) -> String {
        let types = self.types;
        let Some(alias) = types.alias(declared) else { return types.spell(instance) };
        let is_pointer = |ty| types.strip_pointer(ty).1;
        let star =
            if is_pointer(instance) && !alias.target.is_some_and(is_pointer) { "*" } else { "" };
        let argument = |param| bindings.iter().find(|it| it.0 == param).map_or(param, |it| it.1);
        let arguments = Vec::from_iter(alias.params.iter().map(|it| types.spell(argument(it.ty))));
        match arguments.is_empty() {
            true => format!("{star}{}", types.display(declared)),
            false => format!("{star}{}[{}]", types.display(declared), arguments.join(", ")),
        }
    }
}
