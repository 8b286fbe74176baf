//! What can be wrong with a request.

/// Why a stream of requests cannot be read any further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ProtocolError {
    /// What follows `*` is not a number and a line ending.
    #[error("invalid argument count")]
    InvalidCount,
    /// What follows `$` is not a number and a line ending.
    #[error("invalid argument length")]
    InvalidLength,
    /// An argument starts with this byte instead of `$`.
    #[error("expected '$', got '{}'", .0.escape_ascii())]
    ExpectedBulk(u8),
    /// An argument does not end where its length says.
    #[error("expected CRLF after an argument")]
    ExpectedLineEnd,
    /// A quote in an inline command is left open, or has text right after it.
    #[error("unbalanced quotes in request")]
    UnbalancedQuotes,
    /// Past [`RequestLimits::arguments`](super::RequestLimits::arguments).
    #[error("more than {0} arguments")]
    TooManyArguments(usize),
    /// Past [`RequestLimits::line_bytes`](super::RequestLimits::line_bytes).
    #[error("inline command longer than {0} bytes")]
    LineTooLong(usize),
    /// Past [`RequestLimits::request_bytes`](super::RequestLimits::request_bytes).
    #[error("request longer than {0} bytes")]
    RequestTooLong(usize),
}
