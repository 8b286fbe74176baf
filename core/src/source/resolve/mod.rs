//! Turns parsed files into declarations, and clients' expressions into types.
//!
//! `declare` first gives every package-level type a name in its [`Scopes`]. `link` then works
//! out what each means, through the `Evaluator`, which later serves clients too.
//!
//! Invariant: evaluation recurses only within one expression. When it needs another declaration
//! it stops, and is run again once that is known (see `session`), so chains of declarations may
//! have any length.

mod builtins;
mod calls;
mod client;
mod declare;
mod evaluator;
mod import_graph;
mod imports;
mod interfaces;
mod link;
mod lookup;
mod memo;
mod methods;
mod recursion;
mod report;
mod scopes;
mod select;
mod session;
mod short_names;
mod suggest;
mod type_exprs;
mod validity;
mod values;

pub(super) use declare::declare;
pub(super) use link::link;
pub(super) use scopes::Scopes;
