//! The method set of a type, and where each method comes from.

use serde::{Deserialize, Serialize};

use super::context::QueryContext;
use super::explain::as_method;
use super::{Field, Listing, Note, Parameter, Place, QueryError, Question};
use crate::types::{Member, Selection, Selectors, Type, TypeId};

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

impl QueryContext<'_> {
    fn methods(&self, ty: &str) -> Result<Listing<Vec<MethodRow>>, QueryError> {
        let written = self.resolve_generic(ty)?;
        let ty = self.types.alias(written).and_then(|alias| alias.target).unwrap_or(written);
        let (set, selectors) = (self.types.method_set(ty), self.subject(ty).selectors);
        let certain = |selection: &&Selection| self.types.has_method(set, selection.method).is_ok();
        let mut selections: Vec<&Selection> = set.on_either().iter().filter(certain).collect();
        selections.sort_by(|a, b| self.types.compare_names(a.method.name, b.method.name));

        let name = self.spell(written);
        let rows = selections.into_iter().map(|selection| {
            let pointer_only = set.get(selection.method.name).is_none();
            self.method_row(ty, &name, &selectors, selection, pointer_only)
        });
        let items = self.rows_about(&[ty], rows)?;
        let causes = Vec::from_iter(set.doubt().map(|doubt| self.cause_of(doubt)));
        let mut notes = self.ambiguities(&selectors);
        if let (elem, true) = self.types.strip_pointer(ty)
            && matches!(self.types.as_interface(elem), Ok(Some(_)))
        {
            notes.push(Note::PointerToInterface(self.spell(elem)));
        }
        Ok(Listing { items, incomplete: !causes.is_empty(), causes, notes })
    }

    pub(super) fn method_row(
        &self,
        ty: TypeId,
        name: &str,
        selectors: &Selectors,
        selection: &Selection,
        pointer_only: bool,
    ) -> MethodRow {
        let (types, method) = (self.types, selection.method);
        let declared = self.locate(selection.holder, method.name);
        // An interface may have the method from one that it embeds.
        let declarer = match (declared.as_ref().map(|it| it.0), types.get(selection.holder)) {
            (Some(named), Type::Instance { origin, .. }) if named == *origin => selection.holder,
            (Some(named), _) => named,
            (None, _) => selection.holder,
        };
        let member = selectors.lookup(method.name).first();
        MethodRow {
            ty: if pointer_only { format!("*{name}") } else { name.into() },
            method: types.name_text(method.name).into(),
            signature: types.display_method(method).to_string(),
            pointer_only,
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
