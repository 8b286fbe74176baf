//! Sockets: accepting connections, and moving bytes between each one and its session.

mod accept;
mod backlog;
mod connection;
mod worker;

pub(super) use accept::{Acceptor, Bound, accept};
pub(super) use worker::WorkerHandle;
