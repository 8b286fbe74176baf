//! Tests of the `itab` program and service, in one binary so that they link once.

mod cli;
mod client;
mod clients;
mod oracle;
mod resp;
mod service;
mod watch;
