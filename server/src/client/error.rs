//! Why a call gave no answer.

use std::io;

use crate::resp::MalformedReply;

/// Why a call gave no answer.
#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    /// No connection could be made.
    #[error("cannot connect to {address}: {error}")]
    Connect {
        /// The address as it was given.
        address: String,
        /// What the system said.
        error: io::Error,
    },
    /// The connection broke.
    #[error("the connection to the service failed: {0}")]
    Io(#[from] io::Error),
    /// The other end does not speak RESP.
    #[error(transparent)]
    Malformed(#[from] MalformedReply),
    /// The reply does not fit the type that was asked for. The connection is of no more use.
    #[error("the server's reply is not one of itab's: {0}")]
    Unexpected(String),
    /// The service replied with an error. The connection is still good.
    #[error("{message}")]
    Reply {
        /// The first word, such as `NOTYPE`, `UNKNOWN` or `ERR`.
        code: String,
        /// The rest.
        message: String,
    },
}
