//! Model checks of the concurrent code that `itab-core` ships.
