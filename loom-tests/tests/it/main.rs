//! Loom models of the table, the generation cell and a runtime's cache of heads.

mod deferred_growth;
mod generations;
mod heads;
mod support;
mod table;
