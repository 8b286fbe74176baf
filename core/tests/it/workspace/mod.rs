//! A workspace whose files change.

mod answers;
mod edits;
mod memory;
mod updates;
