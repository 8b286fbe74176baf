//! Resolves a client's type expression against a finished program.

use super::evaluator::{Evaluator, FindLocalType, Params, Text};
use super::fault::{Fault, Outcome};
use super::scopes::{Imports, Scopes};
use super::session::{Session, catch_up};
use super::typer::Typer;
use crate::source::NameError;
use crate::source::syntax::{Expr, TypeExpr, parse_type};
use crate::types::{TypeId, TypeParam, Types};

/// The length of the longest expression, in bytes.
const MAX_BYTES: usize = 64 << 10;

impl Typer<'_> {
    fn evaluate_request(
        &mut self,
        TypeExpr { root, tree }: &TypeExpr,
        params: &Params,
        find_local_type: FindLocalType<'_>,
    ) -> Outcome<TypeId> {
        let Typer { types, scopes, session } = self;
        let imports = Imports::default();
        let mut evaluator = Evaluator {
            types,
            scopes,
            session,
            tree,
            text: Text::Client,
            imports: &imports,
            body: None,
            find_local_type: Some(find_local_type),
            params,
            iota: None,
        };
        if !matches!(tree[*root], Expr::Name(_) | Expr::Qualified { .. }) {
            return evaluator.ty(*root);
        }
        evaluator.type_name(*root).map(|name| evaluator.look_through(name))
    }
}

impl Scopes {
    /// The type that a client's text denotes. The fault is never [`Fault::Waiting`].
    pub(in crate::source) fn resolve(
        &self,
        types: &Types,
        text: &str,
        params: &[TypeParam],
        find_local_type: FindLocalType<'_>,
    ) -> Result<TypeId, Fault> {
        let invalid = |message| Fault::Name(Box::new(NameError::Invalid(message)));
        if text.len() > MAX_BYTES {
            return Err(invalid(format!("a type is longer than {MAX_BYTES} bytes")));
        }
        let expr = parse_type(text).map_err(|error| invalid(error.to_string()))?;
        let tree = &expr.tree;
        let params = Params::new(tree.exprs().filter_map(|at| {
            let Expr::Name(name) = tree[at] else { return None };
            Some((name, params.iter().find(|it| types.text(it.name) == &tree[name])?.ty))
        }));
        let mut worker = Typer { types, scopes: self, session: Session::default() };
        loop {
            match worker.evaluate_request(&expr, &params, find_local_type) {
                Ok(ty) => {
                    return types.unknown_cause(ty).map_or(Ok(ty), |it| Err(Fault::Unreadable(it)));
                }
                Err(Fault::Waiting) => catch_up(&mut worker),
                Err(Fault::Invalid(cause) | Fault::Undefined(cause))
                    if cause.position.is_none() =>
                {
                    return Err(invalid(cause.message));
                }
                Err(fault) => return Err(fault),
            }
        }
    }
}
