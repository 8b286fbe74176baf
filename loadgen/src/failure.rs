//! What ends a run early, and the exit statuses.

use std::io;
use std::time::Duration;

use itab::client::{ClientError, PASSWORD_VARIABLE};

/// The service answered, but wrongly, with errors, or too slowly for a sweep.
pub const STATUS_FAILED_CHECK: u8 = 1;
const STATUS_CANNOT_RUN: u8 = 2;
const STATUS_SERVICE_LOST: u8 = 3;
const STATUS_SIGNAL_BASE: u8 = 128;

const LONGEST_QUOTE: usize = 240;

/// Why a run could not start or finish.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Usage(String),
    #[error("cannot {action}: {error}")]
    Local { action: String, error: io::Error },
    #[error("cannot connect to {address}: {error}")]
    Connect { address: String, error: io::Error },
    #[error("the service wants another password than {PASSWORD_VARIABLE} holds: {0}")]
    Password(String),
    #[error("the service refused {what}: {reply}")]
    Refused { what: &'static str, reply: String },
    #[error("lost the connection to the service: {0}")]
    Lost(io::Error),
    #[error("the service hangs or is overloaded: no reply within {0:?} (--timeout)")]
    Hung(Duration),
    #[error("the service broke the protocol: {0}")]
    Protocol(String),
    #[error("the built-in service did not start")]
    Start,
    #[error("interrupted")]
    Interrupted { signal: u8 },
}

impl Failure {
    /// For `map_err`: this machine failed at `action`.
    pub fn local(action: impl Into<String>) -> impl FnOnce(io::Error) -> Failure {
        |error| Failure::Local { action: action.into(), error }
    }

    /// For `map_err`: the call `what`, limited to `timeout`, failed.
    pub fn of_call(what: &'static str, timeout: Duration) -> impl Fn(ClientError) -> Failure {
        move |error| match error {
            ClientError::Connect { address, error } => Failure::Connect { address, error },
            ClientError::Io(error) => Failure::of_socket(error, timeout),
            ClientError::Malformed(error) => Failure::Protocol(error.to_string()),
            ClientError::Unexpected(cause) => {
                let cause = quote(cause.as_bytes());
                Failure::Protocol(format!("its reply to {what} is not itab's: {cause}"))
            }
            ClientError::Reply { code, message } => {
                Failure::refusal(what, format!("{code} {message}").as_bytes())
            }
        }
    }

    /// A blocking socket, limited to `timeout`, failed.
    pub fn of_socket(error: io::Error, timeout: Duration) -> Failure {
        match error.kind() {
            io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut => Failure::Hung(timeout),
            _ => Failure::Lost(error),
        }
    }

    /// The service met `what` with the error `reply`.
    pub fn refusal(what: &'static str, reply: &[u8]) -> Failure {
        match reply.starts_with(b"NOAUTH") || reply.starts_with(b"WRONGPASS") {
            true => Failure::Password(quote(reply)),
            false => Failure::Refused { what, reply: quote(reply) },
        }
    }

    pub fn status(&self) -> u8 {
        match self {
            Failure::Usage(_) | Failure::Local { .. } => STATUS_CANNOT_RUN,
            Failure::Interrupted { signal } => STATUS_SIGNAL_BASE + signal,
            _ => STATUS_SERVICE_LOST,
        }
    }
}

/// The service's text, made short and safe for one line of a terminal.
pub fn quote(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes.trim_ascii()).replace("\r\n", " ");
    let shown = console::truncate_str(&text, LONGEST_QUOTE, "...");
    shown.replace(char::is_control, "\u{fffd}")
}
