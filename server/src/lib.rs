//! The itab service, its client and the command line.

pub mod cli;
pub mod client;
pub mod question;
pub mod resp;
pub mod service;
