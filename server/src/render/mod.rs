//! Answers as text and as JSON lines, for any front end.

mod changes;
mod printable;
mod sarif;
mod short_names;
mod stubs;
mod table;
mod text;

use std::io::{self, Write};

use itab_core::query::Answer;
use serde::Serialize;

pub(crate) use printable::Printable;
pub use sarif::{Sarif, SarifResult};
pub use short_names::ShortNames;
pub use text::{Render, Text};

/// What people are told in the place of an empty listing.
pub const NOTHING_FOUND: &str = "nothing found";

/// Writes one object on a line of its own.
pub fn json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}

/// Writes an answer as `--json` does.
pub fn json_lines(out: &mut impl Write, answer: &impl Answer) -> io::Result<()> {
    answer.objects().try_for_each(|object| json_line(out, &object))
}
