//! Collects what could not be read while a component is linked.

use foldhash::HashMap;

use crate::source::syntax::Anchor;
use crate::types::{Cause, CauseId, FileId, Position, Types};

pub(super) fn position(file: FileId, anchor: Anchor) -> Position {
    Position { file, anchor: anchor.pack() }
}

/// What sort of fault a [`Problem`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::source) enum ProblemKind {
    /// A name that nothing declares. One typing error has many of these.
    Undefined,
    Other,
}

/// A cause that is also a diagnostic.
#[derive(Clone, Copy, Debug)]
pub(in crate::source) struct Problem {
    pub cause: CauseId,
    pub kind: ProblemKind,
}

/// Evaluation is repeated, and reports each problem only once.
#[derive(Debug, Default)]
pub(super) struct Report(HashMap<(Option<Position>, String), Problem>);

impl Report {
    /// Records a fault in the source.
    pub fn problem(
        &mut self,
        types: &Types,
        position: Option<Position>,
        message: String,
    ) -> CauseId {
        self.add(types, Cause { message, position }, ProblemKind::Other)
    }

    pub fn add(&mut self, types: &Types, cause: Cause, kind: ProblemKind) -> CauseId {
        let entry = self.0.entry((cause.position, cause.message.clone()));
        entry.or_insert_with(|| Problem { cause: types.add_cause(cause), kind }).cause
    }

    pub fn finish(self) -> Vec<Problem> {
        self.0.into_values().collect()
    }
}
