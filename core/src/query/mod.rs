//! The questions that people ask about Go source, each written once.
//!
//! A [`Question`] is one typed value with one typed [`Answer`]. Text, JSON and RESP are
//! renderings of those, and live elsewhere.
//!
//! ```
//! use itab_core::query::{Analysis, Answer, Ask, Reason};
//! use itab_core::source::Program;
//!
//! let source = "package m; type File struct{}; func (*File) Error() string { return `` }";
//! let analysis = Analysis::from(Program::from_sources(&[("example.com/m/m.go", source)]));
//!
//! let question = Ask::Check { ty: "m.File".into(), interface: "error".into() };
//! let Answer::Check(check) = analysis.answer(&question.into())? else { unreachable!() };
//! assert_eq!(check.implements, Some(false));
//! assert_eq!(check.problems[0].reason, Reason::PointerReceiver);
//! # Ok::<(), itab_core::query::QueryError>(())
//! ```

mod analysis;
mod answer;
mod baseline;
mod budget;
mod check;
mod context;
mod describe;
mod diff;
mod error;
mod explain;
mod filter;
mod implementers;
mod index;
mod interfaces;
mod matrix;
mod methods;
mod near;
mod question;

pub use analysis::Analysis;
pub use answer::{
    Answer, Change, ChangeKind, Check, Descriptor, FieldLayout, Listing, MethodRow, Mismatch, Pair,
    Problem, Reason,
};
pub use budget::{Budget, BudgetError};
pub use error::{ErrorCode, QueryError};
pub use question::{Ask, Filter, Question};
