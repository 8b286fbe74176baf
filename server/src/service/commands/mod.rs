//! Turns requests into replies, with no knowledge of sockets.
//!
//! The same code runs on request threads and on background threads. A command that is too slow
//! for the thread it is on writes nothing and names the [`Lane`] that it needs, and is run again
//! there.

mod assertions;
mod command;
mod greeting;
mod lanes;
mod lookups;
mod names;
mod questions;
mod session;
mod transaction;
mod turn;

pub(super) use lanes::{Lane, Lanes};
pub(super) use session::{Session, Stop, write_reload};
pub(super) use turn::{Desk, Seat};
