//! Which itabs did the linker put in a compiled program?

use std::ops::Not;
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::context::QueryContext;
use super::filter::DeclSite;
use super::{Listing, QueryError, Question};
use crate::binary::LinkedItab;
use crate::types::TypeId;

/// Which types does the compiled program put into which interfaces?
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Itabs;

impl Question for Itabs {
    const NAME: &str = "itabs";
    const SUMMARY: &str = "List the itabs that the linker put in a compiled program";
    const EXAMPLES: &[&str] = &["itab itabs --binary ./server --only work"];
    const SEARCHES: bool = true;
    type Answer = Listing<Vec<ItabRow>>;

    fn answer(&self, context: &QueryContext<'_>) -> Result<Self::Answer, QueryError> {
        context.itabs()
    }
}

/// A linked itab.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ItabRow {
    /// The interface's full name.
    pub interface: Arc<str>,
    /// The type's full name.
    #[serde(rename = "type")]
    pub ty: Arc<str>,
    /// The interface's methods, in the order of the itab.
    pub methods: Vec<ItabMethod>,
    /// Whether the itab only records, for an assertion in generic code, that the type does not
    /// implement the interface.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub negative: bool,
}

/// One method of an itab.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ItabMethod {
    /// Its name.
    pub name: String,
    /// Where its code is, unless the linker dropped that.
    pub address: Option<u64>,
}

impl QueryContext<'_> {
    fn itabs(&self) -> Result<Listing<Vec<ItabRow>>, QueryError> {
        let types = self.types;
        let binary = self.build.program().binary().ok_or_else(|| {
            QueryError::Invalid("only a compiled program has itabs; give one with --binary".into())
        })?;
        let matched = |ty| self.match_type(ty);
        let kept = |itab: &&LinkedItab| matched(itab.ty).keeps_pair(matched(itab.interface));
        let mut names = HashMap::<TypeId, Arc<str>>::default();
        let mut name =
            |ty| names.entry(ty).or_insert_with(|| self.spell_exactly(ty).into()).clone();
        let rows =
            self.within_budget(binary.itabs()).filter(kept).map(|itab| {
                // The compiler fills such an itab in if the names of the methods match.
                let negative = itab.methods.is_empty()
                    || types.satisfies(itab.ty, itab.interface) == Ok(Ok(false));
                let methods = itab.methods.iter().filter(|_| !negative).map(|&(name, address)| {
                    ItabMethod { name: types.name_text(name).into(), address }
                });
                ItabRow {
                    interface: name(itab.interface),
                    ty: name(itab.ty),
                    methods: methods.collect(),
                    negative,
                }
            });
        let mut items = self.rows_about(&[], rows)?;
        items.sort_by(|a, b| (&a.interface, &a.ty).cmp(&(&b.interface, &b.ty)));
        Ok(Listing::new(items, Vec::new(), self.filter.notes(DeclSite::all(self.snapshot))))
    }
}
