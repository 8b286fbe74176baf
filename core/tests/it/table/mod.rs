//! The itab table, through real threads, `arc-swap` and mapped memory.

mod answers;
mod deferred;
mod threads;
mod wide;
mod world;
