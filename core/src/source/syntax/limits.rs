//! The bounds that keep parsing linear in time, and its stack small.

/// How deeply types and expressions may nest. Chains such as `a + b + c` do not nest.
///
/// A variable's initialiser may nest deeper without an error, and is then [`Invalid`](super::Expr::Invalid).
pub const MAX_NESTING: u32 = 200;

/// The longest file that is read.
pub const MAX_FILE_BYTES: usize = 1 << 30;

/// After this many errors the rest of a file is given up, which keeps recovery linear.
pub const MAX_ERRORS: usize = 50;
