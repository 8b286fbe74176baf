//! Gathers the losses of all builds, one row for each pair.

use std::sync::Arc;

use crate::query::labels::{Label, LabelledRows};
use crate::query::{Cause, Loss, LossReason};
use crate::workspace::build_kind::BuildKind;

/// The type without its `*`, the interface, and the method if it falls through to a stub.
type RowKey = (String, Arc<str>, Option<Arc<str>>);

fn row_key(loss: &Loss) -> RowKey {
    let method = match &loss.reason {
        LossReason::Stub { method, .. } => Some(method.clone()),
        _ => None,
    };
    (loss.ty.trim_start_matches('*').to_owned(), loss.interface.clone(), method)
}

pub(super) struct Report<'a> {
    rows: LabelledRows<'a, (RowKey, Option<&'a str>), Loss>,
    /// Why rows may be missing.
    pub(super) causes: Vec<Cause>,
}

impl<'a> Report<'a> {
    pub(super) fn new() -> Report<'a> {
        Report { rows: LabelledRows::new(), causes: Vec::new() }
    }

    /// Adds a loss unless its pair has a row, and gives that row. `namesake` is that of its type.
    pub(super) fn add(
        &mut self,
        loss: Loss,
        namesake: Option<&'a str>,
        build: &'a BuildKind,
    ) -> &mut Loss {
        self.rows.add((row_key(&loss), namesake), Label::of_kind(build), || loss)
    }

    /// The rows in order of their types, and why some may be missing.
    pub(super) fn finish(self) -> (Vec<Loss>, Vec<Cause>) {
        let mut rows =
            Vec::from_iter(self.rows.finish().map(|(loss, builds)| Loss { builds, ..loss }));
        rows.sort_by_cached_key(row_key);
        (rows, self.causes)
    }
}
