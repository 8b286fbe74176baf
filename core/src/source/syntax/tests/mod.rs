//! The scanner and the parser, apart from name resolution.

mod declarations;
mod errors;
mod limits;
mod mangled;
mod outline;
mod skipping;
mod type_exprs;

use crate::source::syntax::{Keep, ParsedFile, parse_file};
use expect_test::Expect;

/// Parses a file, and checks that every declared name is where the result says it is.
fn parse(source: impl AsRef<[u8]>) -> ParsedFile {
    let source = source.as_ref();
    let file = parse_file(source, Keep::Promising);
    let text = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source);
    let lines: Vec<&[u8]> = text.split(|&byte| byte == b'\n').collect();
    let names = (file.package.into_iter())
        .chain(file.types.iter().map(|decl| decl.name))
        .chain(file.methods.iter().flat_map(|decl| [decl.receiver.base, decl.name]))
        .chain(file.funcs.iter().map(|decl| decl.name))
        .chain(file.consts.iter().map(|decl| decl.name))
        .chain(file.vars.iter().map(|decl| decl.name));
    for name in names {
        let at = &lines[name.pos.line as usize - 1][name.pos.column as usize - 1..];
        let ident = &file.tree[name.ident];
        assert!(at.starts_with(ident.as_bytes()), "{ident} is not at {:?}", name.pos);
    }
    for error in &file.errors {
        let line = lines[error.pos.line as usize - 1];
        assert!(error.pos.column as usize <= line.len() + 1, "{error:?} is outside the file");
    }
    file
}

/// Checks the outline of some declarations, which follow a package clause on line 1.
fn check(declarations: &str, expected: Expect) {
    let source = format!("package p;{declarations}");
    expected.assert_eq(&outline::of_file(&parse(source)));
}
