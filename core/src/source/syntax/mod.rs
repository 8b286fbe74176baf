//! Reads the declarations of Go files, and the type expressions that clients send.

mod ast;
mod error;
mod tree;

pub use ast::*;
pub use error::{SyntaxError, SyntaxErrorKind};
pub use tree::{ExprId, Ident, List, Tree};

/// How deeply types and expressions may nest. Chains such as `a + b + c` do not nest.
pub const MAX_NESTING: u32 = 200;
