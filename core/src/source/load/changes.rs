//! What a loader is told has changed, and how much that turns out to matter.

use std::collections::BTreeSet;
use std::path::PathBuf;

/// Where to look for changes since the last load.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Changes {
    /// In these files, and in these folders with all that is in them.
    Paths(BTreeSet<PathBuf>),
    /// In all that was read from outside the Go installation and the module cache.
    Editable,
    /// Everywhere, and in the settings of `go` too.
    Everything,
}

/// How much of a load is out of date. Each includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Staleness {
    #[default]
    Current,
    /// Some declarations stand in other places.
    Positions,
    /// Some packages have other declarations.
    Declarations,
    /// Some packages have other imports, constraints or files.
    Files,
    /// Packages have come or gone, so patterns and imports may lead elsewhere.
    Packages,
    /// The modules, or the settings of `go`, may differ.
    Settings,
}
