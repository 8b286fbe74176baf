//! Pairs of names at eight bytes a pair, since a matrix can have millions.

use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Rows;

/// A name's index in [`PairTable::names`].
pub(super) type NameId = u32;

/// A set of (interface, type) pairs of full names, in the bytewise order of their lines. A type's
/// name has a `*` if it takes the pointer. It displays as a baseline.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PairTable {
    /// Sorted, so that ids order as names do.
    pub(super) names: Vec<Arc<str>>,
    pub(super) pairs: Vec<(NameId, NameId)>,
}

#[derive(Serialize, Deserialize)]
struct Row<T> {
    interface: T,
    #[serde(rename = "type")]
    ty: T,
}

impl PairTable {
    /// The least that a row takes as JSON, besides its names.
    pub(super) const ROW_BYTES: usize = r#"{"interface":"","type":""}"#.len();

    /// Each interface and type.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.pairs.iter().map(|&(interface, ty)| (&**self.name(interface), &**self.name(ty)))
    }

    pub(super) fn name(&self, id: NameId) -> &Arc<str> {
        &self.names[id as usize]
    }

    pub(super) fn id(&self, name: &str) -> Option<NameId> {
        self.names.binary_search_by(|it| (**it).cmp(name)).ok().map(|index| index as NameId)
    }
}

/// Gathers pairs in any order.
#[derive(Default)]
pub(super) struct PairTableBuilder {
    ids: HashMap<Arc<str>, NameId>,
    pairs: Vec<(NameId, NameId)>,
}

impl PairTableBuilder {
    pub(super) fn id(&self, name: &str) -> Option<NameId> {
        self.ids.get(name).copied()
    }

    pub(super) fn intern(&mut self, name: &str) -> NameId {
        self.id(name).unwrap_or_else(|| {
            let id = self.ids.len() as NameId;
            self.ids.insert(name.into(), id);
            id
        })
    }

    pub(super) fn push(&mut self, interface: NameId, ty: NameId) {
        self.pairs.push((interface, ty));
    }

    fn add(&mut self, interface: &str, ty: &str) {
        let pair = (self.intern(interface), self.intern(ty));
        self.pairs.push(pair);
    }

    pub(super) fn finish(self) -> PairTable {
        let (mut names, mut pairs) = (Vec::from_iter(self.ids), self.pairs);
        names.sort_unstable();
        let mut sorted_id = vec![0; names.len()];
        names.iter().zip(0..).for_each(|((_, old), new)| sorted_id[*old as usize] = new);
        for pair in &mut pairs {
            *pair = (sorted_id[pair.0 as usize], sorted_id[pair.1 as usize]);
        }
        pairs.sort_unstable_by_key(|&(interface, ty)| u64::from(interface) << 32 | u64::from(ty));
        pairs.dedup();
        PairTable { names: names.into_iter().map(|(name, _)| name).collect(), pairs }
    }
}

impl<'a> FromIterator<(&'a str, &'a str)> for PairTable {
    fn from_iter<I: IntoIterator<Item = (&'a str, &'a str)>>(pairs: I) -> PairTable {
        let mut table = PairTableBuilder::default();
        pairs.into_iter().for_each(|(interface, ty)| table.add(interface, ty));
        table.finish()
    }
}

impl fmt::Display for PairTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut pieces = self.iter().flat_map(|(interface, ty)| [interface, "\t", ty, "\n"]);
        pieces.try_for_each(|piece| f.write_str(piece))
    }
}

impl Rows for PairTable {
    fn rows(&self) -> impl Iterator<Item: Serialize> {
        self.iter().map(|(interface, ty)| Row { interface, ty })
    }
}

impl Serialize for PairTable {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows())
    }
}

impl<'de> Deserialize<'de> for PairTable {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(PairTableBuilder::default())
    }
}

impl<'de> Visitor<'de> for PairTableBuilder {
    type Value = PairTable;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of pairs")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut rows: A) -> Result<PairTable, A::Error> {
        while let Some(Row::<String> { interface, ty }) = rows.next_element()? {
            self.add(&interface, &ty);
        }
        Ok(self.finish())
    }
}
