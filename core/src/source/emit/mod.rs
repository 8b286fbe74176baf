//! Writes new methods as Go source, in the terms of the file that they are to stand in.
//!
//! Invariant: what is written is the resolved type. The interface's own text only chooses among
//! that type's spellings, so a name that means something else here never gets through.

mod destination;
mod layout;
mod method;
mod speller;

pub use destination::NewImport;
pub(crate) use destination::{Destination, Unwritable};
pub(crate) use method::{MethodStyle, MethodWriter};
