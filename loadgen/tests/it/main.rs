//! Runs the real program against the real service, directly or through a meddling proxy.

mod answers;
mod failures;
mod go;
mod honesty;
mod reloads;
mod reports;
mod support;
mod sweep;
mod workloads;
