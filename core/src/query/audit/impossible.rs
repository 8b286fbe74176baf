//! Assertions that fail whatever types are declared.

use super::{Rule, Violation};
use crate::query::context::QueryContext;
use crate::query::passing::conflict;
use crate::source::{Idiom, Site, SiteKind};
use crate::types::{TypeId, Types};

impl QueryContext<'_> {
    pub(super) fn impossible(&self, site: &Site) -> Option<Violation> {
        let (types, sides) = (self.types, [site.target, site.operand?]);
        let in_every_build = |holds: fn(&Types, TypeId, TypeId) -> bool| {
            holds(types, sides[0], sides[1])
                && self.versions(sides).into_iter().all(|(types, [a, b])| holds(types, a, b))
        };
        let [target, operand] = sides.map(|ty| move || self.spell_exactly(ty));
        let message = if in_every_build(|types, a, b| conflict(types, a, b).is_some()) {
            let [ours, theirs] =
                conflict(types, sides[0], sides[1])?.map(|it| types.display_method(it));
            format!(
                "no type can implement both {}, with {theirs}, and {}, with {ours}",
                operand(),
                target()
            )
        } else if site.kind == SiteKind::Idiom(Idiom::ErrorsAs)
            && in_every_build(|types, target, error| {
                matches!(types.as_interface(target), Ok(None))
                    && types.satisfies(target, error) == Ok(Ok(false))
            })
        {
            format!("{} is not an error, so errors.As panics", target())
        } else {
            return None;
        };
        Some(Violation::new(Rule::ImpossibleAssertion, site.position, message))
    }
}
