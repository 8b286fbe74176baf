//! Which asserted interfaces does a wrapper hide, whatever it wraps?

use foldhash::HashSet;

use super::context::QueryContext;
use super::merge::Found;
use super::passing::methods_of;
use super::{Listing, Mismatch, Pair, QueryError};
use crate::source::{Idiom, Site, SiteKind};
use crate::types::{MemberKind, TypeId};

impl QueryContext<'_> {
    pub(super) fn hidden_by(&self, wrapper: &str) -> Result<Listing<Vec<Mismatch>>, QueryError> {
        self.require_bodies()?;
        let resolve = |context: &Self| {
            let wrapper = context.resolve(wrapper)?;
            match context.wrapped_interfaces(wrapper) {
                wrapped if !wrapped.is_empty() => Ok((wrapper, wrapped)),
                _ => Err(QueryError::Invalid(format!(
                    "{} has no field of an interface that it implements; name the type that it \
                     wraps as a second argument",
                    context.spell(wrapper)
                ))),
            }
        };
        self.merged(resolve, |context, (wrapper, wrapped)| context.hidden(wrapper, &wrapped))
    }

    /// The interfaces of its fields that `wrapper`, or its pointer, can stand in for.
    fn wrapped_interfaces(&self, wrapper: TypeId) -> Vec<TypeId> {
        let types = self.types;
        let selectors = types.selectors(types.strip_pointer(wrapper).0);
        let fields = selectors.members().iter().filter_map(|member| match member.kind {
            MemberKind::Field { ty, .. } => Some(ty),
            MemberKind::Method { .. } => None,
        });
        let interfaces = fields.filter(|&ty| !methods_of(types, &[ty]).is_empty());
        interfaces.filter(|&ty| self.implementation(wrapper, ty).is_some()).collect()
    }

    fn hidden(
        &self,
        wrapper: TypeId,
        wrapped: &[TypeId],
    ) -> Result<Vec<Found<Mismatch>>, QueryError> {
        let (types, asserted, subject) = (self.types, self.asserted(), self.subject(wrapper));
        let has_unwrap =
            |ty| types.method_set(ty).iter().any(|it| types.name_text(it.method.name) == "Unwrap");
        let unwrapping =
            asserted.targets.iter().filter(|&&it| has_unwrap(it) && self.satisfies(wrapper, it));
        let unwrapping = unwrapping.flat_map(|target| &asserted.by_target[target]);
        let unwrapping = HashSet::from_iter(unwrapping.map(|it| (it.position.file, it.kind)));
        let reaches = |inner, site: &Site| {
            let sees_through = match site.kind {
                SiteKind::Idiom(Idiom::ErrorsAs | Idiom::ErrorsAsType) => has_unwrap(wrapper),
                // Another case of the switch unwraps it, as in `http.ResponseController`.
                SiteKind::Case { .. } => unwrapping.contains(&(site.position.file, site.kind)),
                _ => false,
            };
            let operand = site.operand.filter(|&it| !methods_of(types, &[it]).is_empty());
            operand.is_some_and(|it| self.satisfies(inner, it)) && !sees_through
        };
        let rows = self.within_budget(&asserted.targets).filter_map(|&target| {
            let listed = types.decl(target).map_or(target, |decl| decl.ty);
            if types.satisfies(wrapper, target) != Ok(Ok(false)) || types.has_params(target) {
                return None;
            }
            let sites = &asserted.by_target[&target];
            let mut hidden = wrapped.to_vec();
            hidden.retain(|&inner| {
                sites.iter().any(|site| reaches(inner, site))
                    && self.passers([target, inner]).any(|passer| passer.found.is_ok())
            });
            let sites = sites.iter().filter(|site| hidden.iter().any(|&it| reaches(it, site)));
            let positions = Vec::from_iter(sites.map(|site| site.position));
            let position = match types.decl(target) {
                Some(_) if positions.is_empty() || !self.filter.keeps(types, listed) => {
                    return None;
                }
                Some(_) => self.declared_at(listed),
                None => self.place(*positions.iter().find(|&&it| self.keeps_position(it))?),
            };
            let pair = Pair {
                interface: self.spell_listed(listed, target, &[]),
                ty: self.spell(wrapper).into(),
                position,
                bindings: None,
                asserted_at: positions.into_iter().filter_map(|it| self.place(it)).collect(),
                ..Pair::default()
            };
            Some(Found::new(listed, Mismatch { pair, problems: self.problems(&subject, target) }))
        });
        self.rows_about(&[wrapper], rows)
    }
}
