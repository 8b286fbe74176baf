//! The result of a call, and the type arguments that a generic function is called with.
//!
//! The code is taken to be valid, so inference only has to find what Go would. Where it might find
//! something else, it fails.

use std::sync::Arc;

use super::evaluator::Evaluator;
use super::fault::Outcome;
use super::operand::{Arguments, GenericFunc, Operand};
use crate::source::syntax::{ExprId, FuncDecl};
use crate::types::{Signature, Type, TypeId, Types, Unifier};

/// The default types of untyped numbers. Among several, the last one's wins.
const NUMERIC_KINDS: [TypeId; 4] = [TypeId::INT, TypeId::RUNE, TypeId::FLOAT64, TypeId::COMPLEX128];

impl Evaluator<'_> {
    pub fn declared_function(self, decl: FuncDecl) -> Outcome<Operand> {
        let placeholders = self.placeholders(decl.params);
        let mut this = self.with_params(&placeholders);
        let signature = this.ty(decl.signature)?;
        if decl.params.is_empty() {
            return Ok(Operand::Value(signature));
        }
        let params = this.each(this.tree[decl.params].iter().zip(0..), |it, (param, index)| {
            let placeholder =
                it.types.placeholder(index).map_err(|e| it.invalid(decl.signature, e))?;
            Ok((placeholder, it.constraint(param.constraint)?))
        })?;
        Ok(Operand::Generic(Arc::new(GenericFunc { signature, params, given: Vec::new() })))
    }

    /// `function[args]`
    pub fn instantiated(
        &mut self,
        function: &GenericFunc,
        args: &[ExprId],
        at: ExprId,
    ) -> Outcome<Operand> {
        let given = self.each(args, |this, &arg| this.ty(arg))?;
        let signature = self.types.bind_params(function.signature, TypeId::ANY, &given);
        let signature = signature.map_err(|error| self.invalid(at, error))?;
        Ok(match given.len() < function.params.len() {
            true => {
                Operand::Generic(Arc::new(GenericFunc { signature, given, ..function.clone() }))
            }
            false => Operand::Value(signature),
        })
    }

    /// The type of the result at `index` of a call of `function`.
    pub fn call_result(
        &mut self,
        function: &Operand,
        args: Arguments<'_>,
        index: usize,
        at: ExprId,
    ) -> Outcome<TypeId> {
        let ty = match function {
            Operand::Generic(generic) => generic.signature,
            value => self.type_of(value, at)?,
        };
        let Type::Func(signature) = self.shape(ty, at)? else { return Err(self.unsupported(at)) };
        let result = match (signature.results().get(index), function) {
            (Some(&result), Operand::Generic(generic)) if is_open(self.types, result) => {
                self.infer(generic, signature, args, result)?
            }
            (result, _) => result.copied(),
        };
        result.ok_or_else(|| self.unsupported(at))
    }

    /// `result`, with the type arguments that follow from `args` and from the constraints.
    fn infer(
        &mut self,
        function: &GenericFunc,
        signature: &Signature,
        args: Arguments<'_>,
        result: TypeId,
    ) -> Outcome<Option<TypeId>> {
        let types = self.types;
        let Some(params) = params_for(types, signature, args) else { return Ok(None) };
        let pairs = params.into_iter().zip(args.exprs).filter(|&(param, _)| is_open(types, param));
        let mut pairs = self.each(pairs, |this, (param, &arg)| match this.operand(arg)? {
            generic @ Operand::Generic(_) => Ok((param, generic)),
            value => this.type_of(&value, arg).map(|_| (param, value.varying())),
        })?;
        // Of a named type and a literal that both fit a parameter, Go takes the named one.
        pairs.sort_by_key(
            |(_, arg)| !matches!(*arg, Operand::Value(ty) if types.decl(ty).is_some()),
        );

        let mut inference = Inference::new(types, function);
        let (mut untyped, mut is_complete) = (Vec::new(), true);
        for (param, arg) in pairs {
            match arg {
                Operand::Untyped(default) => untyped.push((param, default)),
                Operand::Value(ty) if inference.pass(ty, param) => {}
                Operand::Nil => {}
                Operand::Generic(_) => is_complete = false,
                _ => return Ok(None),
            }
        }
        // An untyped argument decides only what nothing else does.
        if inference.follow_constraints(function) && is_complete {
            untyped.retain(|&(param, _)| matches!(types.get(param), Type::Param { .. }));
            untyped.sort_by_key(|(_, default)| NUMERIC_KINDS.iter().position(|it| it == default));
            for (param, default) in untyped.into_iter().rev() {
                inference.unifier.attempt(param, default);
            }
        }
        Ok(inference.unifier.apply(result).filter(|&ty| !is_open(types, ty)))
    }
}

/// Whether `ty` mentions a placeholder, as against a parameter of the function around the call.
fn is_open(types: &Types, ty: TypeId) -> bool {
    let is_placeholder =
        |&it: &TypeId| matches!(types.get(it), Type::Param { owner: TypeId::ANY, .. });
    types.has_params(ty) && types.params_in(ty).iter().any(is_placeholder)
}

/// The parameter type that each argument goes to.
fn params_for(types: &Types, signature: &Signature, args: Arguments<'_>) -> Option<Vec<TypeId>> {
    let mut params = signature.params().to_vec();
    if let Some(slice) = params.pop_if(|_| signature.is_variadic() && !args.spread) {
        let Type::Slice(elem) = *types.get(slice) else { return None };
        params.resize(args.exprs.len().max(params.len()), elem);
    }
    Some(params).filter(|params| params.len() == args.exprs.len())
}

struct Inference<'a> {
    types: &'a Types,
    unifier: Unifier<'a>,
}

impl<'a> Inference<'a> {
    fn new(types: &'a Types, function: &GenericFunc) -> Inference<'a> {
        let mut unifier = Unifier::new(types, function.params.iter().map(|param| param.0));
        for (param, &given) in function.params.iter().zip(&function.given) {
            unifier.attempt(param.0, given);
        }
        Inference { types, unifier }
    }

    /// Learns from `arg` being assignable to `param`.
    fn pass(&mut self, arg: TypeId, param: TypeId) -> bool {
        let types = self.types;
        if self.unifier.attempt(param, arg) {
            return true;
        }
        if let Type::Param { .. } = types.get(param) {
            return self.unifier.value(param).is_some_and(|it| types.decl(it).is_some());
        }
        if matches!(types.as_interface(param), Ok(Some(_))) {
            return self.match_methods(arg, param);
        }
        let (Ok(param), Ok(arg)) = (types.underlying(param), types.core_type(arg)) else {
            return false;
        };
        match (types.get(param), types.get(arg)) {
            (Type::Chan { elem: a, .. }, Type::Chan { elem: b, .. }) => {
                self.unifier.attempt(*a, *b)
            }
            _ => self.unifier.attempt(param, arg),
        }
    }

    fn match_methods(&mut self, ty: TypeId, interface: TypeId) -> bool {
        let types = self.types;
        let Ok(Some(wanted)) = types.as_interface(interface) else { return false };
        wanted.methods().iter().filter(|want| is_open(types, want.signature)).all(|want| {
            let have = types.method_set(ty).get(want.name);
            have.is_some_and(|have| self.unifier.attempt(want.signature, have.method.signature))
        })
    }

    /// Learns from the constraints, and says whether all that they tell has been learnt.
    fn follow_constraints(&mut self, function: &GenericFunc) -> bool {
        loop {
            let (known, mut is_complete) = (self.unifier.bound().len(), true);
            for &(param, constraint) in &function.params {
                is_complete &= self.follow(param, constraint);
            }
            if self.unifier.bound().len() == known {
                return is_complete;
            }
        }
    }

    fn follow(&mut self, param: TypeId, constraint: TypeId) -> bool {
        let types = self.types;
        let Ok(Some(interface)) = types.as_interface(constraint) else { return false };
        let Ok(terms) = types.terms(interface) else { return false };
        let terms = terms.unwrap_or_default();
        let Some(value) = self.unifier.value(param) else {
            return match terms[..] {
                [only] if !only.tilde => self.unifier.attempt(param, only.ty),
                _ => true,
            };
        };
        let by_terms = match terms[..] {
            _ if !terms.iter().any(|term| is_open(types, term.ty)) => true,
            [only] => self.pass(value, only.ty),
            _ => false,
        };
        self.match_methods(value, constraint) && by_terms
    }
}
