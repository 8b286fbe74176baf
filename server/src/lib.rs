//! The `itab` program as a library: the command line, the TCP service, and a client for it.
//!
//! The answers come from [`itab_core`]. This crate holds the ways to ask for them: [`cli`] is the
//! whole program, [`service`] answers over TCP, [`client`] asks it, and [`wire`] and [`resp`] carry
//! the questions. [`watch`] keeps the source of a long-lived front end current.
//!
//! ```no_run
//! use itab::client::Client;
//! use itab_core::query::Implementers;
//!
//! // Asks a running `itab serve`.
//! let mut client = Client::connect("127.0.0.1:4822")?;
//! assert_eq!(client.call(&["IMPLEMENTS", "*bytes.Buffer", "io.Writer"])?, 1);
//!
//! let writers = client.answer(&Implementers { interface: "io.Writer".into() }.into())?;
//! for row in writers.items {
//!     println!("{}", row.ty);
//! }
//! # Ok::<(), itab::client::ClientError>(())
//! ```

mod allocator;
pub mod cli;
pub mod client;
mod job;
mod mcp;
mod render;
pub mod resp;
pub mod service;
mod threads;
pub mod watch;
pub mod wire;
