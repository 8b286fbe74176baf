//! Go's interface machinery as a library.

#![warn(missing_docs)]

pub mod types;
