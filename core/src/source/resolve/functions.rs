//! The functions and methods that a file declares, with their signatures.

use super::operand::Operand;
use super::scopes::{ValueId, ValueKind};
use super::session::{Task, catch_up};
use super::typer::Typer;
use crate::source::syntax::{Declared, Expr, ExprId, MethodDecl, ParsedFile};
use crate::types::{FileId, Receiver, Signature, TypeId};

/// A function or a method, as it is declared.
pub(crate) struct Function<'a> {
    pub name: &'a str,
    pub line: u32,
    pub column: u32,
    /// The named type of a method.
    pub receiver: Option<(TypeId, Receiver)>,
    pub signature: TypeId,
    /// Each type parameter, its own or its receiver's, and its constraint.
    pub params: Vec<(TypeId, TypeId)>,
}

impl<'a> Typer<'a> {
    /// Those of a file that can be named, and have as many parameters and results as `like`.
    pub fn functions(
        &mut self,
        file: FileId,
        parsed: &'a ParsedFile,
        like: &Signature,
    ) -> Vec<Function<'a>> {
        let (params, results) = (like.params().len(), like.results().len());
        let may_fit = |signature: ExprId| {
            matches!(parsed.tree[signature], Expr::Func { types, params: count, .. }
                if (count as usize, types.len()) == (params, params + results))
        };
        let function = |Declared { ident, pos }, receiver, (signature, params)| {
            let (name, line, column) = (&parsed.tree[ident], pos.line, pos.column);
            Function { name, line, column, receiver, signature, params }
        };
        let mut found = Vec::new();
        for (decl, index) in parsed.funcs.iter().zip(0..).filter(|it| may_fit(it.0.signature)) {
            if !matches!(&parsed.tree[decl.name.ident], "_" | "init") {
                let typed = self.function(ValueId { file, kind: ValueKind::Func, index });
                found.extend(typed.map(|typed| function(decl.name, None, typed)));
            }
        }
        for decl in parsed.methods.iter().filter(|it| may_fit(it.signature)) {
            let typed = self.method(file, parsed, decl);
            found.extend(typed.map(|(receiver, typed)| function(decl.name, Some(receiver), typed)));
        }
        found
    }

    fn function(&mut self, id: ValueId) -> Option<Typed> {
        if self.session.request(Task::Value(id)) {
            catch_up(self);
        }
        match self.session.values.get(&id)? {
            Ok(Operand::Value(signature)) => Some((*signature, Vec::new())),
            Ok(Operand::Generic(it)) => Some((it.signature, it.params.clone())),
            _ => None,
        }
    }

    fn method(
        &self,
        file: FileId,
        parsed: &ParsedFile,
        method: &MethodDecl,
    ) -> Option<((TypeId, Receiver), Typed)> {
        let types = self.types;
        let symbol = |name: Declared| types.declared_symbol(&parsed.tree[name.ident]);
        let written = types.lookup(file.package, symbol(method.receiver.base)?)?;
        let decl = types.decl(types.strip_pointer(written.target.unwrap_or(written.ty)).0)?;
        let name = types.name_of(Some(file.package), symbol(method.name)?);
        let index = decl.methods.binary_search_by_key(&name, |it| it.method.name).ok()?;
        let params =
            decl.params.iter().map(|it| (it.ty, types.constraint(it.ty).unwrap_or(TypeId::ANY)));
        let declared = decl.methods[index];
        Some(((decl.ty, declared.receiver), (declared.method.signature, params.collect())))
    }
}

/// A signature, and its type parameters with their constraints.
type Typed = (TypeId, Vec<(TypeId, TypeId)>);
