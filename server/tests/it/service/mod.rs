//! The service, through its sockets. The modules import no standard package, so need no Go.

mod bounds;
mod cancellation;
mod commands;
mod fairness;
pub mod harness;
mod memory;
mod process;
mod reload;
mod safety;
mod saves;
mod standard;
