//! Says in which builds a row holds.

use foldhash::HashMap;

use super::context::QueryContext;
use crate::types::{Origin, TypeId};
use crate::workspace::build_kind::BuildKind;

/// A secondary build, as one row sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Label<'a> {
    kind: &'a BuildKind,
    /// The module that the row needs, if the primary build lacks it.
    module: Option<&'a str>,
}

impl Label<'_> {
    fn parts(&self) -> Vec<String> {
        let module = self.module.map(|path| format!("module={path}"));
        module.into_iter().chain(self.kind.label_parts()).collect()
    }
}

/// Words lists of labels, each distinct list once.
#[derive(Default)]
pub(super) struct LabelWriter<'a>(HashMap<Vec<Label<'a>>, Vec<String>>);

impl<'a> LabelWriter<'a> {
    /// Leaves out each label that only adds parts to another.
    pub(super) fn write(&mut self, labels: Vec<Label<'a>>) -> Vec<String> {
        let written = self.0.entry(labels).or_insert_with_key(|labels| {
            let mut all = Vec::from_iter(labels.iter().map(Label::parts));
            all.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
            all.dedup();
            let is_implied = |parts| all.iter().any(|it| it != parts && includes(parts, it));
            all.iter().filter(|&parts| !is_implied(parts)).map(|parts| parts.join(",")).collect()
        });
        written.clone()
    }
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
        let (snapshot, build) = (self.snapshot, self.build);
        if build.is_primary() || snapshot.is_by_patterns() {
            return None;
        }
        let mut named = sides.iter().chain(&self.operands.types);
        let of_build = || build.program().project().module_at(build.kind().modules.as_ref()?);
        // The working folder's module may depend on the one that the row is of.
        let of_side = |&ty: &TypeId| {
            let package = build.program().sources().get(build.named(ty)?.package?)?;
            let is_others = package.origin == Origin::Own && build.kind().modules.is_some();
            build.program().project().module_of(&package.path).filter(|_| is_others)
        };
        let module = named.find_map(|&ty| snapshot.other_module(build, ty));
        let module = module.or_else(|| sides.iter().find_map(of_side)).or_else(of_build);
        Some(Label { kind: build.kind(), module })
    }
}
