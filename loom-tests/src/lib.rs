//! The concurrent code that `itab-core` ships, compiled against loom. The models are in `tests/`.

pub mod sync;
pub mod value;

#[path = "../../core/src/itab/mod.rs"]
pub mod itab;

// Parts of it serve modules that are not compiled here.
#[allow(dead_code, unused_imports)]
#[path = "../../core/src/types/mod.rs"]
pub mod types;
