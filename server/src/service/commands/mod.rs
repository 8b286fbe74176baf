//! Turns requests into replies, with no knowledge of sockets.
//!
//! The same code runs on request threads and on background threads. A command that is too slow
//! for the thread it is on writes nothing and names the class of thread that it needs, and is run
//! again there.

mod argument;
mod assertions;
mod batch;
mod command;
mod dispatch;
mod error;
mod exec;
mod handshake;
mod introspection;
mod lookups;
mod names;
mod questions;
mod session;
mod transaction;

pub(super) use batch::{ThreadRole, WorkerContext};
pub(super) use dispatch::{Stop, write_reload};
pub(super) use session::Session;

use super::work_class::WorkClass;
