//! What the identifier at a place denotes.

use super::evaluator::Evaluator;
use super::fault::Outcome;
use super::lookup::{Entity, Expect};
use super::operand::Operand;
use super::typer::Typer;
use crate::source::sites::{Denotation, FileTypes};
use crate::source::syntax::{Declared, Expr, ExprId, FileBodies};
use crate::types::{FileId, MemberKind, Method, TypeId};

impl Typer<'_> {
    /// `None` if `bodies` have no identifier there. The error is the text of one that is unknown.
    /// Without `types`, the bodies that declare any are passed over.
    pub(in crate::source) fn denotation(
        &mut self,
        file: FileId,
        bodies: &FileBodies,
        types: Option<&FileTypes>,
        line: u32,
        column: Option<u32>,
    ) -> Option<Result<Denotation, String>> {
        let imports = self.scopes.imports_of_bodies(file);
        let mut usable =
            bodies.bodies.iter().enumerate().filter(|it| types.is_some() || !it.1.holds.types);
        usable.find_map(|(index, body)| {
            let parsed = body.parsed_for_line(line)?;
            let covers = |name: Declared, column: u32| {
                let start = body.column_of(name.pos);
                (start..start + parsed.tree[name.ident].len() as u32).contains(&column)
            };
            let mut mentions: Vec<_> = parsed.mentions.iter().rev().copied().collect();
            mentions.retain(|&(name, _)| column.is_none_or(|column| covers(name, column)));
            mentions.sort_by_key(|&(name, _)| (Some(name) != parsed.name, name.pos));
            mentions.dedup_by_key(|mention| mention.0.pos);
            let first = mentions.first()?.0;

            let declared = types.and_then(|types| types.declared[index].as_deref());
            let mut entered = self.enter((file, &imports), (body, &parsed), declared);
            let mut value = None;
            for (name, expr) in mentions {
                match entered.settle(|it| it.denotation(name, expr)) {
                    Some(found @ Denotation::Value(_)) => value = value.or(Some(found)),
                    Some(found) => return Some(Ok(found)),
                    None => {}
                }
            }
            Some(value.ok_or_else(|| parsed.tree[first.ident].to_owned()))
        })
    }
}

impl Evaluator<'_> {
    /// What `name` denotes, which is `expr` or one end of it.
    fn denotation(&mut self, name: Declared, expr: ExprId) -> Outcome<Denotation> {
        if !self.is_selection(expr)? {
            let entity = self.entity(expr, Expect::Anything)?;
            return self.denoted(entity, expr);
        }
        let base = match self.tree[expr] {
            Expr::Qualified { qualifier, .. } => {
                self.declared(qualifier, Expect::Anything, expr)?
            }
            Expr::Select { base, .. } => self.entity(base, Expect::Anything).ok(),
            _ => None,
        };
        let receiver = match (base, self.tree[expr]) {
            (Some(base), Expr::Qualified { .. }) if name.pos == self.tree.pos(expr) => {
                return self.denoted(base, expr);
            }
            (Some(Entity::Type(named)), _) => self.types.with_own_params(self.look_through(named)),
            _ => match self.selection_parts(expr)?.0 {
                Operand::Type(ty) => ty,
                value => self.type_of(&value, expr)?,
            },
        };
        let member = self.select(receiver, name.ident, expr)?.1;
        Ok(match member.kind {
            MemberKind::Field { ty, .. } => Denotation::Value(self.known(ty, expr)?),
            MemberKind::Method { signature, .. } => {
                Denotation::Method { receiver, method: Method { name: member.name, signature } }
            }
        })
    }

    fn denoted(&mut self, entity: Entity, at: ExprId) -> Outcome<Denotation> {
        if let Entity::Type(named) = entity {
            return self.known(self.look_through(named), at).map(Denotation::Type);
        }
        let ty = match self.entity_operand(entity, at)? {
            Operand::Generic(function) => function.signature,
            value => self.type_of(&value, at)?,
        };
        self.known(ty, at).map(Denotation::Value)
    }

    fn known(&self, ty: TypeId, at: ExprId) -> Outcome<TypeId> {
        self.types.unknown_cause(ty).map_or(Ok(ty), |_| Err(self.unsupported(at)))
    }
}
