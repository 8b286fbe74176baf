//! Which interfaces does a type implement?

use foldhash::HashSet;

use super::context::QueryContext;
use super::merge::Found;
use super::search::Sought;
use super::{Field, Listing, Note, Pair, Parameter, QueryError, Question};
use crate::types::{Instantiation, TypeId};
use crate::workspace::index::in_order;

/// Which interfaces does the type implement?
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Interfaces {
    /// The type, or one of its methods.
    pub ty: String,
}

impl Question for Interfaces {
    const NAME: &str = "interfaces";
    const SUMMARY: &str = "List the interfaces that a type implements";
    const EXAMPLES: &[&str] =
        &["itab interfaces '*os.File'", "itab interfaces time.Time --only encoding/..."];
    const SEARCHES: bool = true;
    const TAKES_METHOD: bool = true;
    type Answer = Listing<Vec<Pair>>;

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Field::Type(&mut self.ty)
                .named("type", "A type (T and *T differ), TYPE.METHOD, or FILE:LINE[:COLUMN]"),
        ]
    }

    fn answer(&self, context: &QueryContext<'_>) -> Result<Self::Answer, QueryError> {
        match context.operands.method {
            Some(_) => context
                .merged(|it| it.resolve_generic(&self.ty), QueryContext::interfaces_with_method),
            None => context.interfaces(&self.ty),
        }
    }
}

impl QueryContext<'_> {
    fn interfaces(&self, written: &str) -> Result<Listing<Vec<Pair>>, QueryError> {
        let (mut of_pointer, mut listed) = (HashSet::default(), HashSet::default());
        let find = |context: &Self, ty| {
            let rows = context.implemented(ty).filter_map(|(declared, found)| {
                if found.needs_pointer { &mut of_pointer } else { &mut listed }
                    .insert(context.spell_exactly(declared));
                let name = || context.spell_as(ty, found.ty, &found.bindings);
                (!found.needs_pointer && found.interface != found.ty)
                    .then(|| Found::new(declared, context.interface_row(name(), declared, &found)))
            });
            context.rows_about(&[ty], rows)
        };
        let mut listing = self.merged(|context| context.resolve_generic(written), find)?;
        if let more @ 1.. = of_pointer.difference(&listed).count() {
            let ty = self.spell(self.resolve_generic(written)?);
            listing.notes.push(Note::PointerImplements { ty, more });
        }
        Ok(listing)
    }

    /// A method runs for the pointer as for the type, so this lists the interfaces of both.
    fn interfaces_with_method(&self, ty: TypeId) -> Result<Vec<Found<Pair>>, QueryError> {
        let Some(name) = self.asked_method(ty).map(|it| it.method.name) else {
            return Ok(Vec::new());
        };
        let asking = self.implemented(ty).filter(|(_, found)| {
            found.interface != found.ty
                && self.types.method_set(found.interface).get(name).is_some()
        });
        let rows = asking.map(|(declared, found)| {
            let row =
                self.interface_row(self.spell_as(ty, found.ty, &found.bindings), declared, &found);
            Found::new(declared, self.at_method(row, declared, found.interface, name))
        });
        self.rows_about(&[ty], rows)
    }

    /// Each declared interface that `ty` or its pointer implements, and which of the two it takes.
    pub(super) fn implemented(&self, ty: TypeId) -> impl Iterator<Item = (TypeId, Instantiation)> {
        let denoted = self.types.alias(ty).and_then(|alias| alias.target).unwrap_or(ty);
        if self.operand_side().changed {
            self.record_doubt_of(denoted);
        }
        let selections = self.types.method_set(denoted).on_either();
        let candidates = self.candidates(Sought::Interfaces, |types, index| {
            let filed = index.interfaces_for(selections.iter().map(|it| it.method.name));
            let may_be_one =
                |&rank: &_| !matches!(types.as_interface(index.entry(rank).ty), Ok(None));
            in_order(
                filed.into_iter().chain(self.doubtful(index).iter().copied().filter(may_be_one)),
            )
        });
        self.within_budget(candidates)
            .filter_map(move |entry| Some((entry.ty, self.implementation(ty, entry.ty)?)))
    }

    pub(super) fn interface_row(
        &self,
        ty: String,
        declared: TypeId,
        found: &Instantiation,
    ) -> Pair {
        Pair {
            interface: self.spell_listed(declared, found.interface, &found.bindings),
            ty: ty.into(),
            position: self.listed_at(declared),
            bindings: self.types.name_bindings(found),
            asserted_at: self.literal_sites(declared),
            ..Pair::default()
        }
    }
}
