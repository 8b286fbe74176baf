//! Gathers the losses of all builds, one row for each pair.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::query::{Cause, Loss, LossReason};
use crate::workspace::build_kind::BuildKind;

/// The type without its `*`, the interface, and the method if it falls through to a stub.
type RowKey = (String, Arc<str>, Option<Arc<str>>);

#[derive(Default)]
pub(super) struct Report {
    rows: BTreeMap<RowKey, Loss>,
    causes: Vec<Cause>,
}

impl Report {
    /// Adds a loss unless its pair has a row, and gives that row. Parents come before their builds.
    pub(super) fn add(&mut self, loss: Loss, build: &BuildKind) -> &mut Loss {
        let method = match &loss.reason {
            LossReason::Stub { method, .. } => Some(method.clone()),
            _ => None,
        };
        let key = (loss.ty.trim_start_matches('*').to_owned(), loss.interface.clone(), method);
        let (label, is_new) =
            (Vec::from_iter(build.label_parts()).join(","), !self.rows.contains_key(&key));
        let row = self.rows.entry(key).or_insert(loss);
        let is_implied =
            |it: &String| it.split(',').all(|part| label.split(',').any(|it| it == part));
        if label.is_empty() {
            row.builds.clear();
        } else if is_new || !row.builds.is_empty() && !row.builds.iter().any(is_implied) {
            row.builds.push(label);
        }
        row
    }

    pub(super) fn add_cause(&mut self, cause: Cause) {
        self.causes.push(cause);
    }

    /// The rows in order of their types, and why some may be missing.
    pub(super) fn finish(self) -> (Vec<Loss>, Vec<Cause>) {
        (self.rows.into_values().collect(), self.causes)
    }
}
