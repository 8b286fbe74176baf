//! Sockets: accepting connections, and moving bytes between each one and its session.

mod accept;
mod byte_queue;
mod connection;
mod interruption;
mod thread;
mod worker;

pub(super) use accept::{Acceptor, BoundSocket, accept};
pub(super) use thread::WorkerHandle;
