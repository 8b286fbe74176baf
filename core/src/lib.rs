//! Go's interface machinery as a library: does this type implement that interface, why not, and
//! which types do?
//!
//! | Module | For |
//! |---|---|
//! | [`types`] | Go's types: identity, method sets, satisfaction and memory layout |
//! | [`itab`] | The lock-free `getitab` table over them |
//! | [`value`] | Interface values, calls, assertions and type switches, for interpreters |
//! | `source`, `binary` | Reading those types from Go source, or from a compiled program |
//! | `workspace` | A Go project that changes, as a series of immutable snapshots |
//! | `query` | The questions that a snapshot answers |
//!
//! The last four need the feature `source`, which is on by default.
//!
//! ```
//! use itab_core::itab::{Universe, Verdict};
//! use itab_core::types::{Builder, Method, Package, Receiver, TypeId};
//!
//! // type Code int; func (Code) Error() string
//! let mut builder = Builder::default();
//! let main = builder.add_package(Package::new("main", "main"));
//! let code = builder.declare(main, "Code")?;
//! builder.define(code, TypeId::INT)?;
//! let (name, signature) = (builder.name(main, "Error"), builder.func(&[], &[TypeId::STRING])?);
//! builder.add_method(code, Receiver::Value, Method { name, signature })?;
//!
//! let universe = Universe::new(builder.finish()?);
//! assert_eq!(universe.reader().implements(code, TypeId::ERROR)?, Verdict::Yes);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

#[cfg(feature = "source")]
pub mod binary;
pub mod itab;
#[cfg(feature = "source")]
pub mod query;
#[cfg(feature = "source")]
pub mod source;
mod sync;
pub mod types;
pub mod value;
#[cfg(feature = "source")]
pub mod workspace;
