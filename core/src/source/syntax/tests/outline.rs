//! Writes syntax trees as text in which every choice that the parser made can be seen.

use std::ops::Index;

use crate::source::syntax::*;

/// One line for each declaration, and then for each error.
pub fn of_file(file: &ParsedFile) -> String {
    let tree = &file.tree;
    let show = |expr| of_expr(tree, expr);
    let name = |name: Declared| &tree[name.ident];
    let params = |params: List<TypeParam>| {
        bracketed(tree, params, |param| format!("{} {}", name(param.name), show(param.constraint)))
    };
    let mut lines = Vec::new();
    lines.extend(file.imports.iter().map(|import| match import.name {
        ImportName::Renamed(name) => format!("import {} {}", &tree[name], &tree[import.path]),
        other => format!("import {other:?} {}", &tree[import.path]),
    }));
    lines.extend(file.types.iter().map(|decl| {
        let assign = if decl.alias { " =" } else { "" };
        format!("type {}{}{assign} {}", name(decl.name), params(decl.params), show(decl.ty))
    }));
    lines.extend(file.methods.iter().map(|MethodDecl { receiver, name: method, signature }| {
        let star = if receiver.pointer { "*" } else { "" };
        let params = bracketed(tree, receiver.params, |param| tree[param].to_owned());
        format!(
            "method {star}{}{params}.{} {}",
            name(receiver.base),
            name(*method),
            show(*signature)
        )
    }));
    lines.extend(file.funcs.iter().map(|decl| {
        format!("func {}{} {}", name(decl.name), params(decl.params), show(decl.signature))
    }));
    lines.extend(file.consts.iter().map(|decl| {
        let ty = decl.ty.map_or(String::new(), |ty| format!(" {}", show(ty)));
        format!("const {}{ty} = {} @{}", name(decl.name), show(decl.value), decl.iota)
    }));
    lines.extend(file.vars.iter().map(|decl| match decl.ty {
        VarType::Written(ty) => format!("var {} {}", name(decl.name), show(ty)),
        VarType::Of(value) => format!("var {} = {}", name(decl.name), show(value)),
        VarType::OfResult { value, index } => {
            format!("var {} = {} #{index}", name(decl.name), show(value))
        }
    }));
    lines.extend(file.errors.iter().map(of_error));
    lines.into_iter().map(|line| line + "\n").collect()
}

pub fn of_error(error: &SyntaxError) -> String {
    format!("{}:{}: {error}", error.pos.line, error.pos.column)
}

pub fn of_expr(tree: &Tree, expr: ExprId) -> String {
    let show = |expr| of_expr(tree, expr);
    match tree[expr] {
        Expr::Invalid => "?".into(),
        Expr::Name(name) | Expr::Local { name, .. } => tree[name].into(),
        Expr::Qualified { qualifier, name, quoted } => {
            let quote = if quoted { "\"" } else { "" };
            format!("<{quote}{}{quote}>.{}", &tree[qualifier], &tree[name])
        }
        Expr::Index { base, args } => show(base) + &bracketed(tree, args, show),
        Expr::Star(base) => format!("*{}", show(base)),
        Expr::Slice(elem) => format!("[]{}", show(elem)),
        Expr::Array { len, elem } => format!("array({}, {})", show(len), show(elem)),
        Expr::Map { key, value } => format!("map[{}]{}", show(key), show(value)),
        Expr::Chan { dir, elem } => format!("chan{dir:?}({})", show(elem)),
        Expr::Func { types, params, variadic } => {
            let types: Vec<String> = tree[types].iter().copied().map(show).collect();
            let (params, results) = types.split_at(params as usize);
            let dots = if variadic { "..." } else { "" };
            format!("func({}{dots})({})", params.join(", "), results.join(", "))
        }
        Expr::GenericMethod(spelling) => format!("generic {}", &tree[spelling]),
        Expr::Struct(fields) => {
            format!("struct{{{}}}", joined(tree, fields, "; ", |f| of_field(tree, f)))
        }
        Expr::Interface(items) => {
            let item = |item| match item {
                InterfaceItem::Method { name, signature } => {
                    format!("{} {}", &tree[name.ident], show(signature))
                }
                InterfaceItem::Embedded(ty) => show(ty),
            };
            format!("interface{{{}}}", joined(tree, items, "; ", item))
        }
        Expr::Union(terms) => joined(tree, terms, " | ", |Term { tilde, ty }| {
            format!("{}{}", if tilde { "~" } else { "" }, show(ty))
        }),
        Expr::Number { kind: NumberKind::Int, text } => tree[text].into(),
        Expr::Number { kind, text } => format!("{kind:?}({})", &tree[text]),
        Expr::Rune(value) => format!("U+{value:04X}"),
        Expr::String(bytes) => format!("\"{}\"", tree[bytes].escape_ascii()),
        Expr::Unary { op, operand } => format!("{op:?}({})", show(operand)),
        Expr::Binary { first, rest } => {
            let step = |Operation { op, operand }| format!("{op:?} {}", show(operand));
            format!("({} {})", show(first), joined(tree, rest, " ", step))
        }
        Expr::Call { callee, args, .. } => {
            format!("call({}; {})", show(callee), joined(tree, args, ", ", show))
        }
        Expr::Select { base, name } => format!("{}.{}", show(base), &tree[name]),
        Expr::Guard(base) => format!("{}.(type)", show(base)),
        Expr::Sliced(base) => format!("{}[:]", show(base)),
        Expr::ValueOf(ty) => format!("value({})", show(ty)),
        Expr::CountedArray { elem, runs } => {
            let run = |Run { key, count }| format!("{}+{count}", key.map_or("0".into(), show));
            format!("[...]{}{{{}}}", show(elem), joined(tree, runs, ", ", run))
        }
    }
}

fn of_field(tree: &Tree, field: Field) -> String {
    let embedded = if field.embedded { "embedded " } else { "" };
    let tag = field.tag.map_or(String::new(), |tag| format!(" {:?}", &tree[tag]));
    format!("{embedded}{} {}{tag}", &tree[field.name.ident], of_expr(tree, field.ty))
}

fn joined<T: Copy>(tree: &Tree, list: List<T>, by: &str, show: impl Fn(T) -> String) -> String
where
    Tree: Index<List<T>, Output = [T]>,
{
    tree[list].iter().copied().map(show).collect::<Vec<_>>().join(by)
}

fn bracketed<T: Copy>(tree: &Tree, list: List<T>, show: impl Fn(T) -> String) -> String
where
    Tree: Index<List<T>, Output = [T]>,
{
    if list.is_empty() { String::new() } else { format!("[{}]", joined(tree, list, ", ", show)) }
}
