//! The RESP service.
//!
//! One thread accepts connections and shares them among the request threads, each of which runs its
//! own event loop (`net`). Requests are answered (`commands`) from the current generation, which
//! other threads grow, replace and free (`memory`, `maintenance`, `reload`).
//!
//! ```no_run
//! use itab::client::Client;
//! use itab::service::{Options, Service};
//!
//! let options = Options { listen: "127.0.0.1:0".parse()?, ..Options::default() };
//! let service = Service::start(options, Default::default())?;
//! let mut client = Client::connect(service.address())?;
//! assert_eq!(client.call(&["IMPLEMENTS", "*bytes.Buffer", "io.Writer"])?, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod commands;
mod counters;
mod error;
mod figures;
mod generation;
mod held_sources;
mod lifecycle;
mod maintenance;
mod memo;
mod memory;
mod metrics;
mod net;
mod options;
mod password;
mod process;
mod rate_limit;
mod reload;
mod state;
mod work_class;

pub use crate::allocator::Allocator;
pub use error::ServeError;
pub use lifecycle::Service;
pub use options::{Limits, Options};
pub use password::Password;
pub use process::run;
pub use tracing::level_filters::LevelFilter;
