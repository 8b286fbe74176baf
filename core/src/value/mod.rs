//! Go's interface values, for an interpreter or any language with structural interfaces.
//!
//! Declare types with a [`Builder`](crate::types::Builder), lay a [`Runtime`] on them and attach
//! code to their methods. The runtime then makes [`Value`]s, converts them to [`Eface`] and
//! [`Iface`], calls their methods, and asserts, switches on, compares and hashes them. Where Go
//! would panic, the error is a [`Panic`] with Go's own text.
//!
//! ```
//! use itab_core::types::{Builder, Method, Package, Receiver, TypeId};
//! use itab_core::value::Runtime;
//!
//! // type Errno int; func (Errno) Error() string
//! let mut builder = Builder::default();
//! let main = builder.add_package(Package::new("main", "main"));
//! let errno = builder.declare(main, "Errno")?;
//! builder.define(errno, TypeId::INT)?;
//! let signature = builder.func(&[], &[TypeId::STRING])?;
//! let method = Method { name: builder.name(main, "Error"), signature };
//! builder.add_method(errno, Receiver::Value, method)?;
//!
//! let rt = Runtime::new(builder.finish()?);
//! rt.attach(errno, "Error", |rt, this, _| {
//!     rt.make(TypeId::STRING, &format!("errno {}", rt.read::<i64>(this)?))
//! })?;
//!
//! // var err error = Errno(2); err.Error()
//! let err = rt.to_iface(&rt.make(errno, 2)?, TypeId::ERROR)?;
//! let results = rt.call(&err, rt.slot(TypeId::ERROR, "Error")?, &[])?;
//! assert_eq!(rt.read::<&str>(&results[0])?, "errno 2");
//!
//! // err.(*Errno)
//! let failed = rt.assert(&err, TypeId::ERROR, rt.pointer(errno)?).unwrap_err();
//! assert_eq!(failed.to_string(), "interface conversion: error is main.Errno, not *main.Errno");
//! # Ok::<(), itab_core::value::Error>(())
//! ```
//!
//! Invariant: a value refers to its runtime, its type and its itab by number, never by address.
//! So it needs no lifetime, and using it in the wrong place is an [`Error`], caught by comparing
//! numbers.

mod assert;
mod cache;
mod call;
mod composite;
mod convert;
mod cycle_roots;
mod cycles;
mod descriptor;
mod epochs;
mod equal;
mod error;
mod head_cache;
mod key;
mod limits;
mod message;
mod method;
mod node;
mod object;
mod payload;
mod pointer;
mod rules;
mod runtime;
mod site;
mod word;

pub use assert::Matched;
pub use call::Bound;
pub use convert::{Eface, Iface};
pub use epochs::retired_caches;
pub use error::{Error, Handle, Panic, Result, Wanted};
pub use key::Key;
pub use message::TypeAssertionError;
pub use method::{Results, Slot};
pub use payload::{DoesNotFit, Scalar};
pub use rules::{assert_type, switch_type};
pub use runtime::Runtime;
pub use site::{AssertSite, Pinned, SwitchSite};
pub use word::{Borrowed, Value};

/// Runs the manual's code as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;
