//! A Go project that changes. A [`Workspace`] takes changes in, and hands out [`Snapshot`]s.
//!
//! ```no_run
//! use itab_core::query::Implementers;
//! use itab_core::source::{Changes, Config};
//! use itab_core::workspace::Workspace;
//!
//! let mut workspace = Workspace::new(Config::default());
//! let mut snapshot = workspace.load()?;
//! // Files are saved.
//! if let Some(newer) = workspace.update(&snapshot, &Changes::Editable)? {
//!     snapshot = newer;
//! }
//! let readers = snapshot.ask(Implementers { interface: "io.Reader".into() })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod binary_file;
mod body_caches;
mod build;
pub(crate) mod build_kind;
mod combinations;
mod comparison;
mod delta;
mod host;
pub(crate) mod in_bodies;
pub(crate) mod index;
mod namesakes;
mod needs;
mod ownership;
mod plan;
mod postings;
mod revision;
mod snapshot;
mod test_builds;
mod variations;

pub use build::Build;
pub(crate) use comparison::means_the_same;
pub use host::Workspace;
pub use needs::Needs;
pub use revision::Revision;
pub use snapshot::Snapshot;
