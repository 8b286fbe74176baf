//! Tests of the `itab` program and service, in one binary so that they link once.

mod cli;
mod client;
mod clients;
mod mcp;
mod oracle;
mod resp;
mod service;
mod stubs;
mod watch;
