//! The rules of Go, each as source and the answers that it must give.

mod aliases;
mod bodies;
mod cgo;
mod constants;
mod generics;
mod identity;
mod layouts;
mod limits;
mod method_sets;
mod names;
mod positions;
mod scopes;
mod tangled;
mod transcript;
mod type_sets;
mod unreadable;
