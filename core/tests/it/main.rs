//! The library's tests, in one binary so that they link once.

mod table;

#[cfg(feature = "source")]
mod binary;
#[cfg(feature = "source")]
mod compiler;
#[cfg(feature = "source")]
mod language;
#[cfg(feature = "source")]
mod loading;
#[cfg(feature = "source")]
mod query;
#[cfg(feature = "source")]
mod random_programs;
#[cfg(feature = "source")]
mod values;
#[cfg(all(feature = "source", unix))]
mod workspace;
