//! Loom models of the table and of the generation cell.

mod deferred_growth;
mod generations;
mod support;
mod table;
