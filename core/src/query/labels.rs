//! Says in which builds a row holds.

use std::hash::Hash;

use foldhash::HashMap;

use super::context::QueryContext;
use crate::types::{Origin, PackageId, TypeId};
use crate::workspace::build_kind::BuildKind;

/// A secondary build, as one row sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Label<'a> {
    kind: &'a BuildKind,
    /// The module that the row needs, if the primary build lacks it.
    module: Option<&'a str>,
}

impl<'a> Label<'a> {
    /// What sets a build apart from the first one of its modules, if anything does.
    pub(super) fn of_kind(kind: &'a BuildKind) -> Option<Label<'a>> {
        (!kind.is_first()).then_some(Label { kind, module: None })
    }

    fn parts(&self) -> Vec<String> {
        let module = self.module.map(|path| format!("module={path}"));
        module.into_iter().chain(self.kind.label_parts()).collect()
    }
}

/// Rows that several builds may give, each kept once. A row has the labels of all those builds, or
/// none if one of them has none.
pub(super) struct LabelledRows<'a, K, R> {
    indexes: HashMap<K, usize>,
    rows: Vec<(R, Vec<Label<'a>>)>,
}

impl<'a, K: Eq + Hash, R> LabelledRows<'a, K, R> {
    pub(super) fn new() -> Self {
        LabelledRows { indexes: HashMap::default(), rows: Vec::new() }
    }

    pub(super) fn reserve(&mut self, rows: usize) {
        self.indexes.reserve(rows);
        self.rows.reserve(rows);
    }

    /// Records that a build gives the row with `key`, which is made if it is new.
    pub(super) fn add(
        &mut self,
        key: K,
        label: Option<Label<'a>>,
        make: impl FnOnce() -> R,
    ) -> &mut R {
        let index = *self.indexes.entry(key).or_insert(self.rows.len());
        match (self.rows.get_mut(index), label) {
            (None, _) => self.rows.push((make(), Vec::from_iter(label))),
            (Some((_, labels)), Some(label)) if !labels.is_empty() => labels.push(label),
            (Some((_, labels)), _) => labels.clear(),
        }
        &mut self.rows[index].0
    }

    pub(super) fn contains(&self, key: &K) -> bool {
        self.indexes.contains_key(key)
    }

    /// Each row with its labels, in the order in which they were first given.
    pub(super) fn finish(self) -> impl Iterator<Item = (R, Vec<String>)> {
        let mut spelled = HashMap::default();
        self.rows.into_iter().map(move |(row, labels)| {
            if labels.is_empty() {
                return (row, Vec::new());
            }
            (row, spelled.entry(labels).or_insert_with_key(|it| spell_labels(it)).clone())
        })
    }
}

impl<K: Eq + Hash, O: Ord, R> LabelledRows<'_, K, (O, R)> {
    /// Each row with its labels, in the order of what was put before each.
    pub(super) fn sorted(mut self) -> impl Iterator<Item = (R, Vec<String>)> {
        self.rows.sort_by(|((a, _), _), ((b, _), _)| a.cmp(b));
        self.finish().map(|((_, row), labels)| (row, labels))
    }
}

/// Leaves out each label that only adds parts to another.
pub(super) fn spell_labels(labels: &[Label<'_>]) -> Vec<String> {
    let mut all = Vec::from_iter(labels.iter().map(Label::parts));
    all.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    all.dedup();
    let is_implied = |parts| all.iter().any(|it| it != parts && includes(parts, it));
    all.iter().filter(|&parts| !is_implied(parts)).map(|parts| parts.join(",")).collect()
}

/// `windows/arm64` includes `windows`.
fn includes(whole: &[String], parts: &[String]) -> bool {
    let system =
        |part: &'_ str| part.split_once('/').filter(|_| !part.contains('=')).map(|it| it.0.len());
    let has = |wanted: &String| {
        whole.iter().any(|it| it == wanted || system(it).is_some_and(|end| it[..end] == **wanted))
    };
    parts.iter().all(has)
}

impl<'a> QueryContext<'a> {
    /// This build's label for a row about `sides` and the operands. The primary build has none, nor
    /// has any that patterns chose.
    pub(super) fn label(&self, sides: &[TypeId]) -> Option<Label<'a>> {
        self.label_of(sides.iter().filter_map(|&ty| self.listed_package(ty)))
    }

    /// The same for a row about something in the packages `sides`.
    pub(super) fn label_of(
        &self,
        mut sides: impl Iterator<Item = PackageId> + Clone,
    ) -> Option<Label<'a>> {
        let (snapshot, build) = (self.snapshot, self.build);
        if build.is_primary() || snapshot.is_by_patterns() {
            return None;
        }
        let operands = self.operands.types.iter().filter_map(|&ty| build.package_of(ty));
        let project = build.program().project();
        let of_build = || {
            let dir = build.kind().modules.as_ref()?;
            project.module_at(dir).map(|path| project.namesake_at(dir).unwrap_or(path))
        };
        // The working folder's module may depend on the one that the row is of.
        let of_side = |id| {
            let package = build.program().sources().get(id)?;
            let is_others = package.origin == Origin::Own && build.kind().modules.is_some();
            build.namesake_of(id).or(project.module_of(&package.path)).filter(|_| is_others)
        };
        let module = sides.clone().chain(operands).find_map(|it| snapshot.other_module(build, it));
        let module = module.or_else(|| sides.find_map(of_side)).or_else(of_build);
        Some(Label { kind: build.kind(), module })
    }
}
