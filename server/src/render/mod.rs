//! Answers as text and as JSON lines, for any front end.

mod printable;
mod table;
mod text;

use std::io::{self, Write};

use itab_core::query::Answer;
use serde::Serialize;

pub use printable::Printable;
pub use text::{Render, Text};

/// Writes one object on a line of its own.
pub fn json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}

/// Writes an answer as `--json` does.
pub fn json_lines(out: &mut impl Write, answer: &impl Answer) -> io::Result<()> {
    answer.objects().try_for_each(|object| json_line(out, &object))
}
