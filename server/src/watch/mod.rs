//! Keeps a [`Workspace`](itab_core::workspace::Workspace) up to date with the disk, for any front
//! end.
//!
//! A [`Reloader`] owns the workspace, on a thread of its own. It hands each new snapshot to a
//! [`Subscriber`], and other threads reach it through [`Reloads`].
//!
//! ```no_run
//! use itab::watch::{Reloader, WatchOptions};
//! use itab_core::query::Implementers;
//! use itab_core::workspace::Workspace;
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let reloader = Reloader::new(Workspace::new(Default::default()), WatchOptions::default());
//! let reloads = reloader.reloads();
//! // This returns at once. `None` is the subscriber that just keeps the latest snapshot.
//! let _running = reloader.spawn(None)?;
//!
//! std::fs::write("door.go", "package m\ntype Door struct{ error }\n")?;
//! let snapshot = reloads.fresh().await?;
//! let errors = snapshot.ask(Implementers { interface: "error".into() })?;
//! # Ok(())
//! # }
//! ```

mod events;
mod reloader;
mod reloads;

pub use reloader::{ReloadThread, Reloader, Subscriber, WatchOptions};
pub use reloads::{ReloadError, Reloads, Status};
