//! What the service remembers about one client.

use std::time::Instant;

use super::transaction::Transaction;
use crate::resp::{Progress, Protocol, ProtocolError};
use crate::service::Options;

/// Why a client is disconnected.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(in crate::service) enum Violation {
    #[error("Protocol error: {0}")]
    Protocol(ProtocolError),
    #[error("it sent HTTP, as a web page might to reach this service")]
    Http,
    #[error("too many requests without the right password")]
    Guessing,
}

#[derive(Default)]
pub(in crate::service) struct Session {
    pub(super) id: u64,
    pub(super) protocol: Protocol,
    pub(super) progress: Progress,
    pub(in crate::service) authenticated: bool,
    /// When it connected, or was last reset.
    pub(in crate::service) began: Option<Instant>,
    pub(super) refusals: u8,
    pub(super) transaction: Option<Box<Transaction>>,
    /// What the client did wrong, if that is why nothing more is answered.
    pub(in crate::service) violation: Option<Violation>,
}

impl Session {
    pub(in crate::service) fn new(id: u64, options: &Options) -> Session {
        Session {
            id,
            authenticated: options.password.is_none(),
            began: Some(Instant::now()),
            ..Session::default()
        }
    }

    /// Moves the session out, leaving one with the same id that allows nothing.
    pub(in crate::service) fn take(&mut self) -> Session {
        std::mem::replace(self, Session { id: self.id, ..Session::default() })
    }

    /// When the `EXEC` that is under way must be done by.
    pub(in crate::service) fn exec_deadline(&self) -> Option<Instant> {
        self.transaction.as_ref()?.deadline
    }

    #[inline]
    pub(in crate::service) fn queued_bytes(&self) -> usize {
        self.transaction.as_ref().map_or(0, |transaction| transaction.bytes())
    }
}
