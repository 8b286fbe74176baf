//! Answers as text and as SARIF, for any front end.

mod answers;
mod changes;
mod printable;
mod sarif;
mod short_names;
mod stubs;
mod table;
mod text;

pub use printable::Printable;
pub use sarif::{Sarif, SarifResult};
pub use short_names::ShortNames;
pub use text::{Render, Text};

/// What people are told in the place of an empty listing.
pub const NOTHING_FOUND: &str = "nothing found";
