//! The names in a client's type expression, and where each stands.

use std::ops::Range;

use super::syntax::{Expr, TypeExpr, parse_type};
use crate::types::TypeId;

/// A name that may be that of a declared type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct WrittenName {
    pub qualifier: Option<String>,
    /// Whether the qualifier is in quotes, and so can only be an import path.
    pub quoted: bool,
    pub identifier: String,
}

/// Each such name in order, with the bytes of its qualifier unless that is in quotes. A bare name
/// has an empty range at its start.
pub(crate) fn names_in(text: &str) -> Vec<(WrittenName, Option<Range<usize>>)> {
    let Ok(TypeExpr { tree, .. }) = parse_type(text) else { return Vec::new() };
    let line_ends = text.match_indices('\n').map(|(at, _)| at + 1);
    let line_starts = Vec::from_iter([0].into_iter().chain(line_ends));
    let mut exprs = Vec::from_iter(tree.exprs());
    exprs.sort_by_key(|&expr| (tree.pos(expr).line, tree.pos(expr).column));
    let names = exprs.into_iter().filter_map(|expr| {
        let (qualifier, quoted, identifier) = match tree[expr] {
            Expr::Name(name) if TypeId::predeclared(&tree[name]).is_none() => {
                (None, false, &tree[name])
            }
            Expr::Qualified { qualifier, name, quoted } => {
                (Some(&tree[qualifier]), quoted, &tree[name])
            }
            _ => return None,
        };
        let pos = tree.pos(expr);
        let start = line_starts.get(pos.line.checked_sub(1)? as usize)? + pos.column as usize - 1;
        let is_there = text.get(start..)?.starts_with(qualifier.unwrap_or(identifier));
        let range = (is_there && !quoted).then(|| start..start + qualifier.map_or(0, str::len));
        let qualifier = qualifier.map(String::from);
        Some((WrittenName { qualifier, quoted, identifier: identifier.into() }, range))
    });
    names.collect()
}
