//! The RESP service.
//!
//! One thread accepts connections and deals them to the request threads, each of which runs its
//! own event loop (`net`). Requests are answered (`commands`) from the current generation, which
//! other threads grow, replace and free (`upkeep`, `reload`).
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
mod landmarks;
mod lifecycle;
mod memo;
mod metrics;
mod net;
mod options;
mod password;
mod process;
mod ration;
mod reload;
mod state;
mod upkeep;
mod watcher;

pub use error::ServeError;
pub use lifecycle::Service;
pub use options::{DEFAULT_ADDRESS, Limits, Options};
pub use password::Password;
pub use process::run;
