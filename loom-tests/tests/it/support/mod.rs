//! What the models share.

mod explore;
mod world;

pub use explore::explore;
pub use world::{
    DUE, FULL, WIDE, assert_all_cached, declarations, deferred, filled, implements, inline,
    look_up, look_up_without_reader, pair,
};
