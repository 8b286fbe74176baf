//! The method set of a type, and where each method comes from.

use serde::{Deserialize, Serialize};

use super::context::QueryContext;
use super::explain::as_method;
use super::{Field, Listing, Note, Pair, Parameter, Place, QueryError, Question};
use crate::types::{Member, Name, Selection, Selectors, Type, TypeId};

/// Which methods does the type have?
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Methods {
    /// The type.
    pub ty: String,
}

impl Question for Methods {
    const NAME: &str = "methods";
    const SUMMARY: &str = "List a type's methods, and where each comes from";
    const EXAMPLES: &[&str] = &["itab methods bufio.ReadWriter"];
    const SEARCHES: bool = false;
    type Answer = Listing<Vec<MethodRow>>;

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![Field::Type(&mut self.ty).named("type", "The type")]
    }

    fn answer(&self, context: &QueryContext<'_>) -> Result<Self::Answer, QueryError> {
        context.methods(&self.ty)
    }
}

/// A method of a type or of its pointer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MethodRow {
    /// The type that has it: the one asked about, or else its pointer.
    #[serde(rename = "type")]
    pub ty: String,
    /// Its name.
    pub method: String,
    /// Its name and signature, as an interface would list it.
    pub signature: String,
    /// Whether the type asked about lacks it, and only its pointer has it.
    pub pointer_only: bool,
    /// The type that declares it, if that is another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub promoted_from: Option<String>,
    /// The selector that reaches it through embedded fields.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub via: Option<String>,
    /// Where it is declared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Place>,
}

/// Where a method comes from, as in a [`MethodRow`].
struct MethodSource {
    promoted_from: Option<String>,
    via: Option<String>,
    position: Option<Place>,
}

impl QueryContext<'_> {
    fn methods(&self, ty: &str) -> Result<Listing<Vec<MethodRow>>, QueryError> {
        let written = self.resolve_generic(ty)?;
        let ty = self.types.alias(written).and_then(|alias| alias.target).unwrap_or(written);
        let set = self.types.method_set(ty);
        let selectors = self.types.selectors(self.types.strip_pointer(ty).0);
        let certain = |selection: &&Selection| self.types.has_method(set, selection.method).is_ok();
        let mut selections: Vec<&Selection> = set.on_either().iter().filter(certain).collect();
        selections.sort_by(|a, b| self.types.compare_names(a.method.name, b.method.name));

        let name = self.spell(written);
        let rows = selections.into_iter().map(|selection| {
            let pointer_only = set.get(selection.method.name).is_none();
            let MethodSource { promoted_from, via, position } =
                self.source_of(ty, &selectors, selection);
            MethodRow {
                ty: if pointer_only { format!("*{name}") } else { name.clone() },
                method: self.types.name_text(selection.method.name).into(),
                signature: self.types.display_method(selection.method).to_string(),
                pointer_only,
                promoted_from,
                via,
                position,
            }
        });
        let items = self.rows_about(&[ty], rows)?;
        let causes = Vec::from_iter(set.doubt().map(|doubt| self.cause_of(doubt)));
        let mut notes = self.ambiguities(&selectors);
        if let (elem, true) = self.types.strip_pointer(ty)
            && matches!(self.types.as_interface(elem), Ok(Some(_)))
        {
            notes.push(Note::PointerToInterface(self.spell(elem)));
        }
        Ok(Listing::new(items, causes, notes))
    }

    /// `row` at the method `name` of `ty`, which is the `declared` type that the row lists, an
    /// instance of it or a pointer to that.
    pub(super) fn at_method(&self, row: Pair, declared: TypeId, ty: TypeId, name: Name) -> Pair {
        let Some(selection) = self.types.method_set(ty).get_on_either(name) else { return row };
        let selectors = self.types.selectors_among(self.types.strip_pointer(ty).0, Some(&[name]));
        let MethodSource { promoted_from, via, position } =
            self.source_of(ty, &selectors, selection);
        let in_alias = || self.locate(declared, name).map(|it| it.1);
        Pair {
            position: position.or_else(in_alias).or(row.position),
            method: Some(self.types.name_text(name).into()),
            promoted_from: promoted_from.map(Into::into),
            via: via.map(Into::into),
            ..row
        }
    }

    fn source_of(&self, ty: TypeId, selectors: &Selectors, selection: &Selection) -> MethodSource {
        let (types, method) = (self.types, selection.method);
        let declared = self.locate(selection.holder, method.name);
        // An interface may have the method from one that it embeds.
        let declarer = match (declared.as_ref().map(|it| it.0), types.get(selection.holder)) {
            (Some(named), Type::Instance { origin, .. }) if named == *origin => selection.holder,
            (Some(named), _) => named,
            (None, _) => selection.holder,
        };
        let member = selectors.lookup(method.name).first();
        MethodSource {
            promoted_from: (declarer != types.strip_pointer(ty).0).then(|| self.spell(declarer)),
            via: member.and_then(|member| self.ways_to(selectors, member).pop()),
            position: declared.map(|(_, place)| place),
        }
    }

    /// A note for each method that the type lacks because its name is ambiguous.
    fn ambiguities(&self, selectors: &Selectors) -> Vec<Note> {
        let namesakes = selectors.members().chunk_by(|a, b| a.name == b.name);
        let ambiguous =
            namesakes.filter(|all| all[0].ambiguous && all.iter().any(|m| as_method(m).is_some()));
        let note = |all: &[Member]| Note::Ambiguous {
            method: self.types.name_text(all[0].name).into(),
            ways: all.iter().flat_map(|member| self.ways_to(selectors, member)).collect(),
        };
        let mut notes: Vec<Note> = ambiguous.map(note).collect();
        notes.sort_by_cached_key(Note::to_string);
        notes
    }
}
