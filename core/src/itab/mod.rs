//! The itab table: does this type implement that interface, and with which methods?
//!
//! A [`Universe`] holds the table, and each thread looks pairs up through a [`Reader`] of its own.
//! A hit takes no lock, allocates nothing and writes to no shared memory. A miss merges the two
//! method lists, then locks, probes again and adds the answer, failures included.
//!
//! Arguments are always in the order (type, interface).
//!
//! ```
//! use itab_core::itab::{NoItab, Universe, Verdict};
//! use itab_core::types::{Builder, Method, Package, Receiver, TypeId};
//!
//! // type Timeout int; func (*Timeout) Error() string
//! let mut builder = Builder::default();
//! let main = builder.add_package(Package::new("main", "main"));
//! let timeout = builder.declare(main, "Timeout")?;
//! builder.define(timeout, TypeId::INT)?;
//! let signature = builder.func(&[], &[TypeId::STRING])?;
//! let error = Method { name: builder.name(main, "Error"), signature };
//! builder.add_method(timeout, Receiver::Pointer, error)?;
//!
//! let universe = Universe::new(builder.finish()?);
//! let pointer = universe.pointer(timeout)?;
//! let mut reader = universe.reader();
//! assert_eq!(reader.implements(pointer, TypeId::ERROR)?, Verdict::Yes);
//! assert_eq!(reader.getitab(timeout, TypeId::ERROR), Err(NoItab::Missing(0)));
//!
//! let itab = reader.getitab(pointer, TypeId::ERROR)?;
//! assert!(itab.methods().map(|selection| selection.method).eq([error]));
//! assert_eq!((reader.counts().hits, reader.counts().misses), (1, 2));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod generation;
mod itabs;
pub(crate) mod lock;
mod merge;
mod pointers;
mod reader;
pub(crate) mod retained;
mod retired;
pub(crate) mod slots;
mod table;
mod universe;
mod verdict;

pub use generation::{GenerationCache, Generations};
pub use itabs::Itab;
pub use reader::{Counts, Reader, ReaderState};
pub use table::Stats;
pub use universe::Universe;
pub use verdict::Verdict;

pub use crate::types::NoItab;
