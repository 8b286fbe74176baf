//! Compiled programs, judged by `go tool nm`, by their own runtime, and by their source.

mod answers;
mod builds;
mod itabs;
mod refusals;
mod source;
