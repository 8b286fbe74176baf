//! Where a package is.

use std::path::PathBuf;

use crate::types::Origin;

#[derive(Clone, Debug)]
pub(super) struct Location {
    /// Its import path, as `go list` prints it.
    pub path: String,
    pub dir: PathBuf,
    pub origin: Origin,
}
