//! Pairs of names at eight bytes a pair, since a matrix can have millions.

use std::borrow::Cow;
use std::collections::BTreeMap;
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
    /// The builds of each pair that does not hold in the primary one.
    builds: BTreeMap<(NameId, NameId), Vec<String>>,
}

#[derive(Serialize, Deserialize)]
struct Row<'a, T> {
    interface: T,
    #[serde(rename = "type")]
    ty: T,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    builds: Cow<'a, [String]>,
}

impl PairTable {
    /// The least that a row takes as JSON, besides its names.
    pub(super) const ROW_BYTES: usize = r#"{"interface":"","type":""}"#.len();

    /// Each interface and type.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.pairs.iter().map(|&(interface, ty)| (&**self.name(interface), &**self.name(ty)))
    }

    /// Each interface and type, and the builds in which the pair holds if the primary one is not
    /// among them.
    pub fn with_builds(&self) -> impl Iterator<Item = (&str, &str, &[String])> {
        let builds = self.pairs.iter().map(|pair| self.builds.get(pair).map_or(&[][..], |it| it));
        self.iter().zip(builds).map(|((interface, ty), builds)| (interface, ty, builds))
    }

    pub(super) fn name(&self, id: NameId) -> &Arc<str> {
        &self.names[id as usize]
    }

    /// The index of a pair in [`PairTable::pairs`], where `guess` is tried first.
    pub(super) fn line_of(&self, pair: (NameId, NameId), guess: usize) -> Option<usize> {
        match self.pairs.get(guess) == Some(&pair) {
            true => Some(guess),
            false => self.pairs.binary_search_by_key(&sort_key(&pair), sort_key).ok(),
        }
    }
}

fn sort_key(&(interface, ty): &(NameId, NameId)) -> u64 {
    u64::from(interface) << 32 | u64::from(ty)
}

/// Gathers pairs in any order.
#[derive(Default)]
pub(super) struct PairTableBuilder {
    names: Vec<Arc<str>>,
    /// The names that were interned.
    ids: HashMap<Arc<str>, NameId>,
    pairs: Vec<(NameId, NameId)>,
    labelled: Vec<((NameId, NameId), Vec<String>)>,
}

impl PairTableBuilder {
    pub(super) fn id(&self, name: &str) -> Option<NameId> {
        // Pairs come in runs of one interface, whose types are often those of an earlier run.
        let mut guesses =
            self.pairs.last().into_iter().flat_map(|&(interface, ty)| [interface, ty + 1]);
        let guessed =
            guesses.find(|&id| self.names.get(id as usize).is_some_and(|it| **it == *name));
        guessed.or_else(|| self.ids.get(name).copied())
    }

    fn intern(&mut self, name: &str) -> NameId {
        self.id(name).unwrap_or_else(|| self.add_interned(name))
    }

    /// Adds a name for which [`PairTableBuilder::id`] has found none.
    pub(super) fn add_interned(&mut self, name: &str) -> NameId {
        let name = Arc::<str>::from(name);
        let id = self.add_name(name.clone());
        self.ids.insert(name, id);
        id
    }

    /// For a caller that remembers the ids itself. Equal names become one in the end.
    pub(super) fn add_name(&mut self, name: Arc<str>) -> NameId {
        self.names.push(name);
        self.names.len() as NameId - 1
    }

    pub(super) fn push(&mut self, interface: NameId, ty: NameId) {
        self.pairs.push((interface, ty));
    }

    /// Adds a pair of secondary builds. If it is also pushed, it has no labels.
    pub(super) fn push_labelled(&mut self, pair: (NameId, NameId), builds: Vec<String>) {
        self.labelled.push((pair, builds));
    }

    fn add(&mut self, interface: &str, ty: &str, builds: &[String]) {
        let pair = (self.intern(interface), self.intern(ty));
        match builds {
            [] => self.pairs.push(pair),
            _ => self.push_labelled(pair, builds.to_vec()),
        }
    }

    pub(super) fn finish(self) -> PairTable {
        let (mut numbered, mut pairs) =
            (Vec::from_iter(self.names.into_iter().zip(0_u32..)), self.pairs);
        // They mostly come in long sorted runs, which a stable sort makes use of.
        numbered.sort();
        let (mut names, mut sorted_id) = (Vec::new(), vec![0; numbered.len()]);
        for (name, old) in numbered {
            if names.last() != Some(&name) {
                names.push(name);
            }
            sorted_id[old as usize] = names.len() as NameId - 1;
        }
        let renumber = |(a, b): (NameId, NameId)| (sorted_id[a as usize], sorted_id[b as usize]);
        pairs.iter_mut().for_each(|pair| *pair = renumber(*pair));
        pairs.sort_unstable_by_key(sort_key);
        pairs.dedup();
        let labelled = self.labelled.into_iter().map(|(pair, builds)| (renumber(pair), builds));
        let builds = BTreeMap::from_iter(labelled.filter(|it| pairs.binary_search(&it.0).is_err()));
        if !builds.is_empty() {
            pairs.extend(builds.keys());
            pairs.sort();
        }
        PairTable { names, pairs, builds }
    }
}

impl<'a> FromIterator<(&'a str, &'a str, &'a [String])> for PairTable {
    fn from_iter<I: IntoIterator<Item = (&'a str, &'a str, &'a [String])>>(rows: I) -> PairTable {
        let mut table = PairTableBuilder::default();
        rows.into_iter().for_each(|(interface, ty, builds)| table.add(interface, ty, builds));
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
        self.with_builds().map(|(interface, ty, it)| Row { interface, ty, builds: it.into() })
    }

    fn keep_first(&mut self, count: usize) -> usize {
        self.pairs.keep_first(count)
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
        while let Some(Row::<'_, String> { interface, ty, builds }) = rows.next_element()? {
            self.add(&interface, &ty, &builds);
        }
        Ok(self.finish())
    }
}
