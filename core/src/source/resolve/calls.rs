//! The result of calling a function within an array length, which may need type arguments.

use super::evaluator::{Evaluator, Outcome};
use super::values::Operand;
use crate::source::syntax::ExprId;
use crate::types::{Signature, Type, TypeId, Unifier};

/// The default types of untyped numbers. Among several, the last one's wins.
const NUMERIC_KINDS: [TypeId; 4] = [TypeId::INT, TypeId::RUNE, TypeId::FLOAT64, TypeId::COMPLEX128];

impl Evaluator<'_> {
    /// The type of the result at `index` of a call of `function`.
    pub fn call_result(
        &mut self,
        function: TypeId,
        args: &[ExprId],
        index: usize,
        at: ExprId,
    ) -> Outcome<TypeId> {
        let Type::Func(signature) = self.shape(function, at)? else {
            return Err(self.unsupported(at));
        };
        let result = match signature.results().get(index) {
            Some(&result) if self.types.has_params(result) => {
                self.infer(signature, args, result)?
            }
            result => result.copied(),
        };
        result.filter(|&ty| !self.types.has_params(ty)).ok_or_else(|| self.unsupported(at))
    }

    /// `result`, with the type arguments that make the parameters identical to the types of `args`.
    /// Go's looser matches and its inference from constraints are not tried.
    fn infer(
        &mut self,
        signature: &Signature,
        args: &[ExprId],
        result: TypeId,
    ) -> Outcome<Option<TypeId>> {
        let types = self.types;
        let Some(params) = self.params_for(signature, args)? else { return Ok(None) };
        let pairs = params.into_iter().zip(args).filter(|&(param, _)| types.has_params(param));
        let pairs =
            self.each(pairs, |this, (param, &arg)| Ok((param, this.value(arg)?.varying())))?;
        let variables = pairs.iter().flat_map(|(param, _)| types.params_in(*param));
        let (mut unifier, mut untyped) = (Unifier::new(types, variables), Vec::new());
        for (param, arg) in pairs {
            match arg {
                Operand::Untyped(default) => untyped.push((param, default)),
                Operand::Value(ty) if !types.has_params(ty) && unifier.attempt(param, ty) => {}
                _ => return Ok(None),
            }
        }
        // An untyped argument decides only what no typed one has.
        untyped.sort_by_key(|(_, default)| NUMERIC_KINDS.iter().position(|kind| kind == default));
        for (param, default) in untyped.into_iter().rev() {
            unifier.attempt(param, default);
        }
        Ok(unifier.apply(result))
    }

    /// The parameter type that each argument goes to. The parse does not tell `f(s...)` from
    /// `f(s)`, so there is no answer where a lone variadic argument could be spread.
    fn params_for(
        &mut self,
        signature: &Signature,
        args: &[ExprId],
    ) -> Outcome<Option<Vec<TypeId>>> {
        let mut params = signature.params().to_vec();
        if let Some(slice) = params.pop_if(|_| signature.is_variadic()) {
            let Type::Slice(elem) = *self.types.get(slice) else { return Ok(None) };
            if let Some(&[lone]) = args.get(params.len()..) {
                let ty = self.value_type(lone)?;
                if ty == TypeId::UNSAFE_POINTER || matches!(self.shape(ty, lone)?, Type::Slice(_)) {
                    return Ok(None);
                }
            }
            params.resize(args.len().max(params.len()), elem);
        }
        Ok(Some(params).filter(|params| params.len() == args.len()))
    }
}
