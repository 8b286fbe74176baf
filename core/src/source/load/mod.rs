//! Finds the packages that `go list -deps` would, and reads their files.
//!
//! A load asks `go` for its settings (`toolchain`), reads `go.mod` or `go.work` (`main_modules`),
//! finds the other modules of the repository (`repository`, `module_group`),
//! turns patterns into packages (`search`), and follows their imports (`crawl`, `finder`).
//! A build system may give the packages instead (`driver`). Nothing is downloaded, and nothing is written.

mod changes;
mod checkout;
mod command;
mod config;
mod constraint;
mod crawl;
mod dependencies;
mod driver;
mod driver_packages;
mod environment;
mod error;
mod files;
mod finder;
mod folders;
mod git_ignore;
mod go_command;
mod gopath;
mod header;
mod loader;
mod location;
mod main_modules;
mod mentions;
mod mod_file;
mod module_cache;
mod module_group;
mod module_set;
mod module_sets;
mod module_walk;
mod modules;
mod named_files;
mod overlay;
mod package_folder;
mod paths;
mod pattern;
mod platforms;
mod probes;
mod project;
mod repository;
mod revision;
mod roots;
mod search;
mod selection;
mod settings;
mod setup;
mod toolchain;
mod vendor;
mod version;
mod watch;
mod workers;

pub use changes::Changes;
pub(crate) use changes::Staleness;
pub use config::Config;
pub(crate) use constraint::{Constraint, Tags, Variation};
pub use environment::{Environment, SettingConflict};
pub use error::LoadError;
pub(crate) use files::FileFacts;
pub use files::Progress;
pub(super) use folders::is_go_file;
pub use loader::Loader;
pub(crate) use module_set::Extent;
pub(crate) use paths::clean_join;
pub use pattern::Pattern;
pub use project::Project;
pub(crate) use revision::{Borrowing, Difference};
pub use revision::{FileChange, RevisionError};
pub use watch::Watch;
pub use workers::keep_workers;
pub(crate) use workers::with_workers;
