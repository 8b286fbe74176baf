//! How evaluation fails.

use crate::source::NameError;
use crate::types::{Cause, CauseId};

/// Why an expression has no meaning, or none yet.
#[derive(Clone, Debug)]
pub(in crate::source) enum Fault {
    /// It needs declarations that have now been requested.
    Waiting,
    /// It depends on something that has been reported.
    Unreadable(CauseId),
    /// It is not valid Go, or is past a limit. A client's own text has no position.
    Invalid(Box<Cause>),
    /// It uses a name that nothing declares.
    Undefined(Box<Cause>),
    /// It is valid, but only the C compiler knows what it means.
    Foreign(Box<Cause>),
    /// It is a client's request that is at fault, wherever that shows.
    Name(Box<NameError>),
}

pub(super) type Outcome<T> = Result<T, Fault>;
