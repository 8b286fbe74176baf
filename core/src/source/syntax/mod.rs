//! Reads the declarations of Go files, and the type expressions that clients send.
//!
//! Function bodies and the braces of composite literals are jumped over, not parsed. A fault
//! inside them is noticed only if it leaves a brace, a quote or a comment open, or is a merge
//! conflict. The few declarations that may hold an assertion or a type keep their text, as a
//! [`Body`], which is parsed in full on demand.
//!
//! Invariant: any bytes give a result, in linear time and bounded stack. After an error,
//! reading resumes at the next declaration.

mod anchor;
mod ast;
mod body;
mod damage;
mod directive;
mod edit;
mod encoding;
mod error;
mod expr;
mod handles;
mod idiom;
mod limits;
mod literal;
mod parser;
mod scanner;
#[cfg(test)]
mod tests;
mod text;
mod tree;

pub(crate) use anchor::Anchor;
pub use ast::*;
pub use body::*;
pub use directive::{Directive, DirectiveKind};
pub use error::{SyntaxError, SyntaxErrorKind, TokenError};
pub use expr::*;
pub use handles::{Declared, ExprId, Ident, List, LocalId, Pos};
pub use idiom::Idiom;
pub use limits::{MAX_ERRORS, MAX_FILE_BYTES, MAX_NESTING};
pub(crate) use scanner::{Holds, Marker, strings};
pub(crate) use text::SourceText;
pub use text::qualified_names;
pub use tree::Tree;

use crate::types::TypeId;
use parser::Parser;

/// Reads the package-level declarations of a Go file. What is wrong with it ends up in
/// [`ParsedFile::errors`].
pub fn parse_file(bytes: &[u8], keep: Keep) -> ParsedFile {
    let (text, errors) = encoding::decode(bytes);
    let Some(text) = text else {
        let bodies = (keep != Keep::Nothing).then(Default::default);
        return ParsedFile { errors, bodies, ..ParsedFile::default() };
    };
    damage::assess(&text, Parser::parse_file(&text, errors, keep))
}

/// Reads a type whose qualifiers are import paths, such as `map[string]*net/http.Request` or
/// `"net/http".Handler`.
///
/// A path may contain `+`, `-` and `/`, so in an array length such an operator needs a space
/// when a qualified name follows it.
pub fn parse_type(text: &str) -> Result<TypeExpr, SyntaxError> {
    encoding::check_length(text.as_bytes())?;
    Parser::parse_type(text).map_err(|error| *error)
}

/// The qualifiers in a type expression, sorted, each once. A malformed expression has none.
pub fn packages_named(text: &str) -> Vec<String> {
    let Ok(TypeExpr { tree, .. }) = parse_type(text) else { return Vec::new() };
    let qualifiers = tree.exprs().filter_map(|expr| match tree[expr] {
        Expr::Qualified { qualifier, .. } => Some(&tree[qualifier]),
        _ => None,
    });
    std::collections::BTreeSet::from_iter(qualifiers).into_iter().map(String::from).collect()
}

/// Whether a type expression has an array length that is not a plain number. Only such a one can
/// come to mean another type while the declared types stay the same.
pub fn has_computed_length(text: &str) -> bool {
    let Ok(TypeExpr { tree, .. }) = parse_type(text) else { return false };
    let is_computed = |len: ExprId| !matches!(tree[len], Expr::Number { .. });
    tree.exprs().any(|expr| matches!(tree[expr], Expr::Array { len, .. } if is_computed(len)))
}

/// Whether a type expression has an unqualified name that is no predeclared type, and so may
/// need a package that [`packages_named`] does not list.
pub fn has_bare_names(text: &str) -> bool {
    let Ok(TypeExpr { tree, .. }) = parse_type(text) else { return false };
    let is_bare = |name: Ident| TypeId::predeclared(&tree[name]).is_none();
    tree.exprs().any(|expr| matches!(tree[expr], Expr::Name(name) if is_bare(name)))
}
