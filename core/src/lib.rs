//! Go's interface machinery as a library.

#![warn(missing_docs)]

#[cfg(feature = "source")]
pub mod source;
pub mod types;
