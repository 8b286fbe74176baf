//! Which imports of a file its declarations may refer to.
//!
//! Most imports serve only function bodies. Leaving those unread spares a question about
//! `bytes.Buffer` the whole of `runtime`.

use foldhash::HashSet;

use crate::source::syntax::{Expr, ImportName, ParsedFile};

/// The import paths that `file` may need. `is_standard` tells which of them are standard.
///
/// Only a standard package is sure to have the name that its path ends in. So a qualifier that
/// neither such a package nor a renamed import accounts for could mean any of the others.
pub(super) fn needed_imports(file: &ParsedFile, is_standard: impl Fn(&str) -> bool) -> Vec<&str> {
    let qualifiers = file.exprs().filter_map(|expr| match file.tree[expr] {
        Expr::Qualified { qualifier, .. } => Some(&file.tree[qualifier]),
        _ => None,
    });
    let mut unexplained: HashSet<&str> = qualifiers.collect();
    let (mut needed, mut nameless) = (Vec::new(), Vec::new());
    for import in &file.imports {
        let path = &file.tree[import.path];
        let mentioned = match import.name {
            ImportName::Dot => true,
            ImportName::Blank => false,
            ImportName::Renamed(name) => unexplained.remove(&file.tree[name]),
            ImportName::Default => match standard_name(path).filter(|_| is_standard(path)) {
                Some(name) => unexplained.remove(name),
                None => {
                    nameless.push(path);
                    false
                }
            },
        };
        needed.extend(mentioned.then_some(path));
    }
    if !unexplained.is_empty() {
        needed.append(&mut nameless);
    }
    needed
}

/// The last element of a path, unless that may be a version, as in `math/rand/v2`.
fn standard_name(path: &str) -> Option<&str> {
    let last = path.rsplit('/').next()?;
    let is_version = last.strip_prefix('v').is_some_and(|rest| rest.starts_with(char::is_numeric));
    (!is_version && !path.contains('.')).then_some(last)
}
