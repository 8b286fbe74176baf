//! Why a service could not start.

use std::io;
use std::net::SocketAddr;

use itab_core::source::LoadError;

use super::Password;

/// Why a service could not start.
#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    /// Other machines could reach this address, and there is no password.
    #[error("{0} is not a loopback address, so it needs a password: set ITAB_PASSWORD")]
    NeedsPassword(SocketAddr),
    /// No client could send the password.
    #[error("ITAB_PASSWORD is longer than {} bytes", Password::MAX_BYTES)]
    PasswordTooLong,
    /// The cache could hold next to nothing.
    #[error("--max-memory must be at least {} MiB", least >> 20)]
    TooLittleMemory {
        /// The smallest limit, in bytes.
        least: usize,
    },
    /// The address could not be had.
    #[error("cannot listen on {address}: {error}")]
    Listen {
        /// The address as it was asked for.
        address: SocketAddr,
        /// What the system said.
        error: io::Error,
    },
    /// The source could not be read at all.
    #[error(transparent)]
    Load(#[from] LoadError),
    /// The system refused a thread, a descriptor or the like.
    #[error("cannot start the service: {0}")]
    System(#[from] io::Error),
}
