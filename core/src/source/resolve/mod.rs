//! Turns parsed files into declarations, and clients' expressions into types.
//!
//! Packages are linked in the order of their imports, in `parallel` where that pays, and `cache`
//! skips those that an earlier build has linked alike. `declare` first gives each type of a
//! package its name. `link` then works out what each means, through the `Evaluator`, which later
//! serves clients and function bodies too, through a `Typer`.
//!
//! Invariant: evaluation recurses only within one expression. When it needs another declaration
//! it stops, and is run again once that is known (see `session`), so chains of declarations may
//! have any length.

mod builtins;
mod cache;
mod calls;
mod client;
mod component;
mod declare;
mod denotation;
mod evaluator;
mod fault;
mod functions;
mod import_graph;
mod imports;
mod interfaces;
mod link;
mod local_types;
mod locals;
mod lookup;
mod memo;
mod methods;
mod operand;
mod parallel;
mod predeclared;
mod recursion;
mod report;
mod scopes;
mod select;
mod session;
mod short_names;
mod sites;
mod suggest;
mod type_exprs;
mod typer;
mod validity;
mod values;

pub(crate) use cache::LinkCache;
pub(super) use cache::Linked;
pub(super) use fault::Fault;
pub(crate) use functions::Function;
pub(super) use predeclared::is_predeclared;
pub(super) use report::ProblemKind;
pub(super) use scopes::Scopes;
pub(super) use suggest::suggest;
pub(super) use typer::Typer;
