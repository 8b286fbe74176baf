//! Which interfaces does a wrapper hide: those of one type, or the asserted ones whatever it wraps?

use foldhash::HashSet;

use super::context::QueryContext;
use super::merge::Found;
use super::passing::methods_of;
use super::{Field, Listing, Mismatch, Note, Pair, Parameter, QueryError, Question};
use crate::source::{Idiom, Site, SiteKind};
use crate::types::{MemberKind, Type, TypeId};

/// Which interfaces does the inner type implement that its wrapper does not?
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lost {
    /// The type that should stand in for the other.
    pub wrapper: String,
    /// The type that it wraps. Without one, the answer is the asserted interfaces that it hides.
    pub inner: Option<String>,
}

impl Question for Lost {
    const NAME: &str = "lost";
    const SUMMARY: &str = "List the interfaces that a wrapper hides";
    const EXAMPLES: &[&str] =
        &["itab lost '*web.Recorder'", "itab lost '*web.Recorder' '*net/http.response'"];
    const SEARCHES: bool = true;
    type Answer = Listing<Vec<Mismatch>>;

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Field::Type(&mut self.wrapper)
                .named("wrapper", "The type that stands in for the other"),
            Field::OptionalType(&mut self.inner)
                .named("inner", "The type that it wraps [default: any that its fields can hold]"),
        ]
    }

    fn answer(&self, context: &QueryContext<'_>) -> Result<Self::Answer, QueryError> {
        match &self.inner {
            Some(inner) => context.lost(&self.wrapper, inner),
            None => context.hidden_by(&self.wrapper),
        }
    }
}

impl QueryContext<'_> {
    fn lost(&self, wrapper: &str, inner: &str) -> Result<Listing<Vec<Mismatch>>, QueryError> {
        let resolve = |context: &Self| Ok((context.resolve(wrapper)?, context.resolve(inner)?));
        let mut of_pointer = HashSet::default();
        let mut listing = self.merged(resolve, |context, (wrapper, inner)| {
            let subject = context.subject(wrapper);
            let lost = context.implemented(inner).filter(|(declared, found)| {
                let kept = context.types.satisfies(wrapper, found.interface);
                let is_lost = kept.is_ok_and(|kept| context.certainly(kept.map(|kept| !kept)));
                of_pointer.extend(
                    (is_lost && found.needs_pointer).then(|| context.spell_exactly(*declared)),
                );
                is_lost && !found.needs_pointer
            });
            let rows = lost.map(|(declared, found)| {
                let problems = context.problems(&subject, found.interface);
                let pair = context.interface_row(context.spell(wrapper), declared, &found);
                Found::new(declared, Mismatch { pair, problems })
            });
            context.rows_about(&[wrapper, inner], rows)
        })?;
        let (wrapper, inner) = resolve(self)?;
        if let more @ 1.. = of_pointer.len() {
            listing.notes.push(Note::PointerLoses { inner: self.spell(inner), more });
        }
        if self.holds(inner, wrapper) && !self.holds(wrapper, inner) {
            let (wrapper, inner) = (self.spell(wrapper), self.spell(inner));
            listing.notes.push(Note::WrapsInReverse { wrapper, inner });
        }
        Ok(listing)
    }

    /// Whether the struct behind `outer` has a field for a value of `inner`.
    fn holds(&self, outer: TypeId, inner: TypeId) -> bool {
        let types = self.types;
        let underlying = types.underlying(types.strip_pointer(outer).0);
        let Ok(Type::Struct(fields)) = underlying.map(|ty| types.get(ty)) else { return false };
        fields.iter().any(|field| types.strip_pointer(field.ty).0 == types.strip_pointer(inner).0)
    }

    fn hidden_by(&self, wrapper: &str) -> Result<Listing<Vec<Mismatch>>, QueryError> {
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
                Some(_) if positions.is_empty() || !self.keeps(listed) => {
                    return None;
                }
                Some(_) => self.declared_at(listed),
                None => self.place(*positions.iter().find(|&&it| self.keeps_position(it))?),
            };
            let pair = Pair {
                interface: self.spell_listed(listed, target, &[]),
                ty: self.spell(wrapper).into(),
                position,

                asserted_at: positions.into_iter().filter_map(|it| self.place(it)).collect(),
                ..Pair::default()
            };
            Some(Found::new(listed, Mismatch { pair, problems: self.problems(&subject, target) }))
        });
        self.rows_about(&[wrapper], rows)
    }
}
