//! The method set of a type, and where each method comes from.

use super::context::QueryContext;
use super::explain::as_method;
use super::{Listing, MethodRow, QueryError};
use crate::types::{Member, Selection, Selectors, Type, TypeId};

impl QueryContext<'_> {
    pub(super) fn methods(&self, ty: &str) -> Result<Listing<MethodRow>, QueryError> {
        let ty = self.resolve_generic(ty)?;
        let (set, selectors) = (self.types.method_set(ty), self.subject(ty).selectors);
        let certain = |selection: &&Selection| self.types.has_method(set, selection.method).is_ok();
        let mut selections: Vec<&Selection> = set.on_either().iter().filter(certain).collect();
        selections.sort_by(|a, b| self.types.compare_names(a.method.name, b.method.name));

        let name = self.spell(ty);
        let rows = selections.into_iter().map(|selection| {
            let pointer_only = set.get(selection.method.name).is_none();
            self.method_row(ty, &name, &selectors, selection, pointer_only)
        });
        let items = self.rows_about(&[ty], rows)?;
        let causes: Vec<String> =
            set.doubt().map(|doubt| self.doubt_text(doubt)).into_iter().collect();
        let mut notes = self.ambiguities(&selectors);
        if let (elem, true) = self.types.strip_pointer(ty)
            && matches!(self.types.as_interface(elem), Ok(Some(_)))
        {
            notes.push(format!(
                "a pointer to an interface has no methods; try {}",
                self.spell(elem)
            ));
        }
        Ok(Listing { items, incomplete: !causes.is_empty(), causes, notes })
    }

    fn method_row(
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
        let declarer = match (declared, types.get(selection.holder)) {
            (Some((named, _)), Type::Instance { origin, .. }) if named == *origin => {
                selection.holder
            }
            (Some((named, _)), _) => named,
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
            position: declared.map(|(_, position)| self.position(position)),
        }
    }

    /// A note for each method that the type lacks because its name is ambiguous.
    fn ambiguities(&self, selectors: &Selectors) -> Vec<String> {
        let namesakes = selectors.members().chunk_by(|a, b| a.name == b.name);
        let ambiguous =
            namesakes.filter(|all| all[0].ambiguous && all.iter().any(|m| as_method(m).is_some()));
        let note = |all: &[Member]| {
            let ways: Vec<String> = all.iter().flat_map(|m| self.ways_to(selectors, m)).collect();
            format!("{} is ambiguous: {}", self.types.name_text(all[0].name), ways.join(", "))
        };
        let mut notes: Vec<String> = ambiguous.map(note).collect();
        notes.sort_unstable();
        notes
    }
}
