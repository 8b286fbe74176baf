//! How a command fails.

use itab_core::query::{BudgetError, QueryError};
use itab_core::value::Error;

use super::WorkClass;

/// Why a command gave no answer of its own.
pub(super) enum CommandError {
    /// It has written nothing, and must be run again on a thread of this class.
    TooSlow(WorkClass),
    /// It has written nothing, because its job was cancelled. It may be run again.
    Cancelled,
    /// It has written nothing, because the primary build lacks a type that another has.
    OtherBuild,
    /// The text of the error to reply with.
    Reply(Box<str>),
}

impl CommandError {
    pub(super) fn reply(text: impl ToString) -> CommandError {
        CommandError::Reply(text.to_string().into())
    }
}

impl From<QueryError> for CommandError {
    fn from(error: QueryError) -> CommandError {
        match error {
            QueryError::Budget(BudgetError::Cancelled) => CommandError::Cancelled,
            error => CommandError::reply(crate::wire::error_reply(&error)),
        }
    }
}

impl From<Error> for CommandError {
    fn from(error: Error) -> CommandError {
        let code = match error {
            Error::Panic(_) => "PANIC",
            Error::Unknown { .. } => "UNKNOWN",
            _ => "ERR",
        };
        CommandError::reply(format_args!("{code} {error}"))
    }
}
