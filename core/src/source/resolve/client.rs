//! Resolves a client's type expression against a finished program.

use super::evaluator::{Evaluator, Fault, Outcome, Params};
use super::link::evaluate_value;
use super::scopes::{Scopes, TypeName};
use super::session::{Session, Task, Worker, catch_up};
use crate::source::NameError;
use crate::source::syntax::{Expr, TypeExpr, parse_type};
use crate::types::{TypeId, Types};

/// The length of the longest expression, in bytes.
const MAX_BYTES: usize = 64 << 10;

struct Request<'a> {
    types: &'a Types,
    scopes: &'a Scopes,
    session: Session,
}

impl Worker for Request<'_> {
    fn session(&mut self) -> &mut Session {
        &mut self.session
    }

    /// Values are all that a finished program leaves to be worked out.
    fn attempt(&mut self, task: Task) -> bool {
        match task {
            Task::Value(id) => evaluate_value(self.types, self.scopes, &mut self.session, id),
            _ => true,
        }
    }
}

impl Request<'_> {
    fn evaluate(&mut self, TypeExpr { root, tree }: &TypeExpr) -> Outcome<TypeId> {
        let Request { types, scopes, session } = self;
        let (file, package, iota) = (None, None, None);
        let mut evaluator =
            Evaluator { types, scopes, session, tree, file, package, params: Params::NONE, iota };
        if !matches!(tree[*root], Expr::Name(_) | Expr::Qualified { .. }) {
            return evaluator.ty(*root);
        }
        let name = evaluator.type_name(*root)?;
        match evaluator.look_through(name) {
            TypeName::Defined(ty) => Ok(ty),
            alias => evaluator.plain_type(alias, *root),
        }
    }
}

impl Scopes {
    pub(in crate::source) fn resolve(
        &self,
        types: &Types,
        text: &str,
    ) -> Result<TypeId, NameError> {
        if text.len() > MAX_BYTES {
            return Err(NameError::Invalid(format!("a type is longer than {MAX_BYTES} bytes")));
        }
        let expr = parse_type(text).map_err(|error| NameError::Invalid(error.to_string()))?;
        let mut request = Request { types, scopes: self, session: Session::default() };
        let cause = loop {
            match request.evaluate(&expr) {
                Ok(ty) => match types.unknown_cause(ty) {
                    Some(cause) => break types.cause(cause).clone(),
                    None => return Ok(ty),
                },
                Err(Fault::Waiting) => catch_up(&mut request),
                Err(Fault::Name(error)) => return Err(*error),
                Err(Fault::Invalid(cause)) if cause.position.is_none() => {
                    return Err(NameError::Invalid(cause.message));
                }
                Err(Fault::Invalid(cause) | Fault::Foreign(cause)) => break *cause,
                Err(Fault::Unreadable(cause)) => break types.cause(cause).clone(),
            }
        };
        Err(NameError::Unreadable { name: text.trim().to_owned(), cause })
    }
}
