//! Settles which module an operand or a row is of, where several have one path.

use super::QueryError;
use super::context::QueryContext;
use super::operand_forms::Rewritten;
use super::operands::Operands;
use crate::source::NameError;
use crate::types::{Type, TypeId};

impl<'a> QueryContext<'a> {
    /// What `all` name. A position or a folder says which module is meant. A mere name means the
    /// primary build's, and else must fit one.
    pub(super) fn operands_of(&self, all: &[Rewritten<'a>]) -> Result<Operands<'a>, QueryError> {
        let snapshot = self.snapshot;
        let expressions = Vec::from_iter(all.iter().map(|it| &it.expression));
        let mut operands = Operands::new(snapshot, &expressions)?;
        if !snapshot.program().project().has_namesakes() {
            return Ok(operands);
        }
        for (expression, home) in all.iter().filter_map(|it| Some((&it.expression, it.home?))) {
            let named = Operands::new(snapshot, &[expression])?.named().into_iter();
            operands
                .namesakes
                .extend(named.filter_map(|(_, id)| Some((id, home.namesake_of(id)?))));
        }
        for (name, id) in operands.named() {
            let builds = snapshot.builds().filter(|it| operands.are_in(snapshot, it));
            let mut fits = Vec::from_iter(builds.filter_map(|it| Some((it.namesake_of(id)?, it))));
            fits.sort_by_key(|it| it.0);
            fits.dedup_by_key(|it| it.0);
            let of_primary =
                fits.iter().find(|it| Some(it.0) == snapshot.primary().namesake_of(id));
            if of_primary.is_none() && fits.len() > 1 {
                let places = fits.iter().filter_map(|&(_, build)| {
                    let context = self.in_build(build);
                    Some(context.declared_at(context.resolve_generic(&name).ok()?)?.to_string())
                });
                let (candidates, name) = (places.collect(), name.replace('"', ""));
                return Err(QueryError::Ambiguous(NameError::Ambiguous { name, candidates }));
            }
            operands.namesakes.extend(of_primary.or(fits.first()).map(|it| (id, it.0)));
        }
        Ok(operands)
    }

    /// Rows are merged by name, and by this. A copy of an own type goes by where it can be edited.
    pub(super) fn namesake(&self, listed: TypeId) -> Option<&'a str> {
        let build = self.build;
        if !build.program().project().has_namesakes() {
            return None;
        }
        match self.types.get(listed) {
            Type::Struct(_) => build.namesake_of(self.listed_package(listed)?),
            _ => {
                let decl = build.named_or_local(listed)?;
                let owner = self.snapshot.editable(build, decl).map_or(build, |it| it.0);
                owner.namesake_of(decl.package?)
            }
        }
    }
}
