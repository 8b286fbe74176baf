//! The questions that people ask about Go source, each written once.
//!
//! Each [`Question`] is a type, with its own type of [`Answer`]. Text, JSON and RESP are
//! renderings of those, and live elsewhere.
//!
//! ```
//! use itab_core::query::{Check, Reason};
//! use itab_core::source::Program;
//! use itab_core::workspace::Snapshot;
//!
//! let source = "package m; type File struct{}; func (*File) Error() string { return `` }";
//! let snapshot = Snapshot::from(Program::from_sources(&[("example.com/m/m.go", source)]));
//!
//! let check = snapshot.ask(Check { ty: "m.File".into(), interface: "error".into() })?;
//! assert_eq!(check.implements, Some(false));
//! assert_eq!(check.problems[0].reason, Reason::PointerReceiver);
//! # Ok::<(), itab_core::query::QueryError>(())
//! ```

mod answer;
mod assertions;
mod audit;
mod baseline;
mod body_rows;
mod budget;
mod cases;
mod changes;
mod check;
mod completeness;
mod context;
mod describe;
mod diff;
mod env;
mod error;
mod explain;
mod filter;
mod fixes;
mod full_name;
mod functions;
mod guard;
mod implementers;
mod interfaces;
mod itabs;
mod json_length;
mod labels;
mod lookups;
mod lost;
mod matrix;
mod merge;
mod method_bits;
mod methods;
mod names;
mod namesakes;
mod near;
mod operand_forms;
mod operands;
mod pair_table;
mod parameter;
mod passing;
mod places;
mod positions;
mod question;
mod remarks;
mod resemblance;
mod search;
mod short_forms;
mod stubs;
mod viewpoint;

pub use answer::{Answer, ImplementerKind, Listing, Mismatch, Pair, Problem, Reason, Rows};
pub use assertions::{AssertionKind, AssertionRow, Assertions};
pub use audit::{Audit, Finding, Findings, Rule};
pub use baseline::{Baseline, BaselineReader};
pub use budget::{Budget, BudgetError};
pub use cases::{CaseRow, Cases};
pub use changes::{Changes, Loss, LossReason, LossRule};
pub use check::{Check, CheckResult};
pub use describe::{AllTypes, Describe, Descriptor, FieldLayout};
pub use diff::Diff;
pub use env::Env;
pub use error::QueryError;
pub use filter::Filter;
pub use implementers::Implementers;
pub use interfaces::Interfaces;
pub use itabs::{ItabMethod, ItabRow, Itabs};
pub use lost::Lost;
pub use matrix::Matrix;
pub use methods::{MethodRow, Methods};
pub use near::Near;
pub use pair_table::PairTable;
pub use parameter::{Field, Parameter};
pub use question::{Query, Question};
pub use remarks::{Cause, Fix, Note, Place};
pub use stubs::{EditRefusal, FileEdit, Stub, Stubs, StubsResult};
pub use viewpoint::Viewpoint;

/// The array of `function::<Q>()` for every [`Question`] `Q`, in the order of the help.
///
/// This is the one list of questions. Each front end builds its commands from it.
///
/// ```
/// fn name<Q: itab_core::query::Question>() -> &'static str {
///     Q::NAME
/// }
/// assert!(itab_core::each_question!(name).contains(&"implementers"));
/// ```
#[macro_export]
macro_rules! each_question {
    ($function:ident) => {
        [
            $function::<$crate::query::Check>(),
            $function::<$crate::query::Implementers>(),
            $function::<$crate::query::Interfaces>(),
            $function::<$crate::query::Near>(),
            $function::<$crate::query::Lost>(),
            $function::<$crate::query::Assertions>(),
            $function::<$crate::query::Cases>(),
            $function::<$crate::query::Audit>(),
            $function::<$crate::query::Stubs>(),
            $function::<$crate::query::Methods>(),
            $function::<$crate::query::Describe>(),
            $function::<$crate::query::AllTypes>(),
            $function::<$crate::query::Matrix>(),
            $function::<$crate::query::Diff>(),
            $function::<$crate::query::Itabs>(),
            $function::<$crate::query::Env>(),
        ]
    };
}
