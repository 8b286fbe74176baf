//! Evaluates `x.name`, the selection of a field or method.

use std::sync::Arc;

use super::evaluator::{Evaluator, Text};
use super::fault::{Fault, Outcome};
use super::lookup::Expect;
use super::operand::Operand;
use super::session::{Reliance, Task};
use crate::source::syntax::{Expr, ExprId, Ident};
use crate::types::{Member, MemberKind, Selectors, Type, TypeId, Types};

impl Evaluator<'_> {
    /// Whether `expr` selects from a value, rather than from a package.
    pub fn is_selection(&mut self, expr: ExprId) -> Outcome<bool> {
        match self.tree[expr] {
            Expr::Qualified { qualifier, .. } => {
                Ok(self.declared(qualifier, Expect::Anything, expr)?.is_some())
            }
            other => Ok(matches!(other, Expr::Select { .. })),
        }
    }

    pub fn selected_value(&mut self, expr: ExprId) -> Outcome<Operand> {
        let (base, name) = self.selection_parts(expr)?;
        let receiver = match base {
            Operand::Type(ty) => ty,
            ref value => self.type_of(value, expr)?,
        };
        Ok(Operand::Value(match (self.select(receiver, name, expr)?.1.kind, base) {
            (MemberKind::Method { signature, .. }, Operand::Type(_)) => {
                self.method_expression(receiver, signature, expr)?
            }
            (_, Operand::Type(_)) => return Err(self.invalid(expr, "a type has no field values")),
            (MemberKind::Field { ty, .. } | MemberKind::Method { signature: ty, .. }, _) => ty,
        }))
    }

    /// The type of `T.M`, which takes the receiver as its first argument.
    fn method_expression(
        &mut self,
        receiver: TypeId,
        method: TypeId,
        at: ExprId,
    ) -> Outcome<TypeId> {
        let Type::Func(signature) = self.shape(method, at)? else {
            return Err(self.unsupported(at));
        };
        let params = [&[receiver], signature.params()].concat();
        let build = if signature.is_variadic() { Types::variadic_func } else { Types::func };
        self.accept(build(self.types, &params, signature.results()), at)
    }

    /// `unsafe.Offsetof(expr)`
    pub fn offset_of(&mut self, expr: ExprId) -> Outcome<u64> {
        let (base, name) = self.selection_parts(expr)?;
        let ty = self.type_of(&base, expr)?;
        let (selectors, member, mut holder) = self.select(ty, name, expr)?;
        let path = selectors.path(&member);
        let (MemberKind::Field { index: last, .. }, false) =
            (member.kind, selectors.holder(&member).indirect)
        else {
            return Err(self.invalid(expr, "Offsetof needs a field that no pointer leads to"));
        };
        let steps = path.iter().filter_map(|step| Some((step.field?.0, step.ty)));
        let mut offset = 0u64;
        for (index, inner) in steps.chain([(last, holder)]) {
            offset = offset.saturating_add(self.field_offset(holder, index, expr)?);
            holder = inner;
        }
        Ok(offset)
    }

    /// The `x` and the name in `x.name`.
    pub fn selection_parts(&mut self, expr: ExprId) -> Outcome<(Operand, Ident)> {
        match self.tree[expr] {
            Expr::Select { base, name } => Ok((self.operand(base)?, name)),
            Expr::Qualified { qualifier, name, .. } => {
                let entity = self.declared(qualifier, Expect::Anything, expr)?;
                let entity = entity.ok_or_else(|| self.unsupported(expr))?;
                Ok((self.entity_operand(entity, expr)?, name))
            }
            _ => Err(self.invalid(expr, "expected the selection of a field")),
        }
    }

    /// The member that `expr` selects, among those of the type that it is selected from.
    pub fn select(
        &mut self,
        ty: TypeId,
        ident: Ident,
        expr: ExprId,
    ) -> Outcome<(Arc<Selectors>, Member, TypeId)> {
        // A type parameter has the methods of its constraint, whatever its arguments are.
        let ty = match self.types.get(ty) {
            Type::Param { .. } => ty,
            _ if let Type::Pointer(elem) = self.shape(ty, expr)? => *elem,
            _ => ty,
        };
        let (selectors, mut name) = (self.selectors(ty)?, self.name(ident));
        if self.text == Text::Client {
            // A client is in no package, and may name the unexported fields of any.
            self.spend(selectors.members().len() as u64)?;
            let mut names = selectors.members().iter().map(|member| member.name);
            name = names.find(|it| it.text() == name.text()).unwrap_or(name);
        }
        let (found, text) = (selectors.lookup(name), &self.tree[ident]);
        if !found.iter().any(|member| selectors.holder(member).ty == ty) {
            self.await_methods(text)?;
        }
        if let Some(doubt) = selectors.may_be_hidden(name).or(selectors.may_be_ambiguous(name)) {
            return Err(self.doubted(doubt, expr));
        }
        match *found {
            [member] if !member.ambiguous => Ok((selectors, member, ty)),
            _ => Err(self.invalid(expr, format_args!("no single field or method named {text}"))),
        }
    }

    fn selectors(&mut self, ty: TypeId) -> Outcome<Arc<Selectors>> {
        self.session.rely_on(Reliance::Everything);
        if let Some(known) = self.session.selectors.get(&ty) {
            return Ok(known.clone());
        }
        let selectors = Arc::new(self.types.selectors(ty));
        self.spend(selectors.members().len() as u64)?;
        if selectors.doubt().is_none() {
            self.session.selectors.insert(ty, selectors.clone());
        }
        Ok(selectors)
    }

    fn field_offset(&mut self, holder: TypeId, index: usize, at: ExprId) -> Outcome<u64> {
        if !self.session.offsets.contains_key(&holder) {
            let offsets = self.measure(at, |types| types.field_offsets(holder))?;
            self.session.offsets.insert(holder, offsets);
        }
        Ok(self.session.offsets[&holder][index])
    }

    /// A package's methods are declared after its types, so those of this name must come early.
    fn await_methods(&mut self, name: &str) -> Outcome<()> {
        let Some(package) = self.package().filter(|_| self.session.report().is_some()) else {
            return Ok(());
        };
        let mut waiting = false;
        for (file, parsed) in self.scopes.files_of(package) {
            for (method, index) in parsed.methods.iter().zip(0..) {
                waiting |= &parsed.tree[method.name.ident] == name
                    && self.session.request(Task::Method(file, index));
            }
        }
        if waiting { Err(Fault::Waiting) } else { Ok(()) }
    }
}
