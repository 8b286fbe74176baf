//! Go's interface machinery as a library.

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
