//! Declares the types and type parameters of functions, and finds their struct literals.

use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::link::members;
use super::operand::Operand;
use super::typer::{InBody, Typer};
use crate::source::sites::FileTypes;
use crate::source::syntax::{
    Declared, Definition, Expr, ExprId, FileBodies, List, TypeDecl, TypeParam,
};
use crate::types::{Decl, FileId, Symbol, TypeId};

impl Typer<'_> {
    pub(in crate::source) fn file_types(
        &mut self,
        file: FileId,
        path: &Path,
        bodies: &FileBodies,
    ) -> FileTypes {
        let (mut found, mut imports) = (FileTypes::default(), None);
        let (mut namesakes, mut literals) = (HashMap::default(), HashSet::default());
        for body in &bodies.bodies {
            if !body.holds.types {
                found.declared.push(None);
                continue;
            }
            let imports = imports.get_or_insert_with(|| self.scopes.imports_of_bodies(file));
            let mut entered = self.enter((file, imports), (body, body.parsed()), None);
            let function = entered.function_name(path);
            found.named.extend(entered.declare_types(&function, &mut namesakes));
            for expr in entered.embedding_literals() {
                let ty = entered.settle(|it| it.ty(expr)).filter(|&ty| literals.insert(ty));
                let at = entered.position(entered.parsed.tree.pos(expr));
                found.literals.extend(ty.map(|ty| (ty, at)));
            }
            found.problems.extend(entered.problems());
            found.declared.push(Some(entered.declared_types()));
        }
        self.types.count_allocation(size_of_val(&*found.declared));
        found
    }
}

impl InBody<'_> {
    fn bind(&mut self, first: usize, types: impl IntoIterator<Item = TypeId>) {
        for (value, ty) in self.session.locals.values.iter_mut().skip(first).zip(types) {
            *value = Some(Ok(Operand::Type(ty)));
        }
    }

    /// Gives the type parameters of the receiver and of the function their types, if they are
    /// `fresh`, and notes them as those that enclose the body.
    pub fn bind_type_params(&mut self, fresh: bool) {
        let (types, parsed) = (self.types, self.parsed);
        let of_receiver = parsed.receiver.map_or(0, |receiver| receiver.params.len());
        let own = parsed.type_params.unwrap_or(List::EMPTY);
        self.session.locals.enclosing.clear();
        if fresh && let Some(receiver) = parsed.receiver.filter(|_| of_receiver > 0) {
            let name = types.symbol(&parsed.tree[receiver.base.ident]);
            let params = types.lookup(self.file.package, name).map_or(&[][..], |it| &it.params);
            self.bind(0, params.iter().take(of_receiver).map(|param| param.ty));
        }
        // A declaration that is no type's owns the function's parameters.
        if fresh
            && let Some(name) = parsed.name.filter(|_| !own.is_empty())
            && let Some(mut decl) = self.declare(name, &parsed.tree[name.ident], own, of_receiver)
        {
            self.constrain(&mut decl, own);
            types.define_local(decl, TypeId::ANY);
        }
        let locals = &mut self.session.locals;
        for value in locals.values.iter().take(of_receiver + own.len()) {
            if let Some(Ok(Operand::Type(param))) = value {
                locals.enclosing.push(*param);
            }
        }
    }

    /// Declares a type with the enclosing parameters and then `own`, whose locals start at `first`.
    fn declare(
        &mut self,
        name: Declared,
        local_name: &str,
        own: List<TypeParam>,
        first: usize,
    ) -> Option<Decl> {
        let (types, tree, enclosing) =
            (self.types, &self.parsed.tree, &self.session.locals.enclosing);
        let inherited = enclosing.iter().map(|&param| types.symbol(&types.spell(param)));
        let params = inherited.chain(tree[own].iter().map(|it| types.symbol(&tree[it.name.ident])));
        let params: Vec<Symbol> = params.collect();
        let names = (types.symbol(&tree[name.ident]), types.symbol(local_name));
        let decl =
            types.declare_local(self.file.package, names, &params, self.position(name.pos)).ok()?;
        self.bind(first, decl.params[params.len() - own.len()..].iter().map(|param| param.ty));
        Some(decl)
    }

    /// `ty` with the parameters of `decl` in the place of the enclosing ones.
    fn within(&self, decl: &Decl, ty: TypeId) -> TypeId {
        let enclosing = &self.session.locals.enclosing;
        let own = |param| Some(decl.params[enclosing.iter().position(|&it| it == param)?].ty);
        self.types.substitute(ty, &own).unwrap_or(ty)
    }

    fn constrain(&mut self, decl: &mut Decl, own: List<TypeParam>) {
        let (types, parsed) = (self.types, self.parsed);
        let enclosing = self.session.locals.enclosing.iter();
        let mut constraints: Vec<_> = enclosing.map(|&param| types.constraint(param)).collect();
        for param in &parsed.tree[own] {
            constraints.push(self.settle(|it| it.constraint(param.constraint)));
        }
        for (index, constraint) in constraints.into_iter().enumerate() {
            decl.params[index].constraint = self.within(decl, constraint.unwrap_or(TypeId::ANY));
        }
    }

    /// What follows the `@` in the names of its types. A package may have many functions called
    /// `init` or `_`, so those go by their file too.
    fn function_name(&self, path: &Path) -> String {
        let tree = &self.parsed.tree;
        let name = self.parsed.name.map_or("_", |name| &tree[name.ident]);
        match self.parsed.receiver {
            Some(receiver) if name != "_" => format!("{}.{name}", &tree[receiver.base.ident]),
            _ if name == "_" || name == "init" => {
                let file = path.file_stem().unwrap_or_default().to_string_lossy();
                format!("{name}.{}", file.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
            }
            _ => name.to_owned(),
        }
    }

    /// Binds every local type, and gives those that are no aliases.
    fn declare_types(
        &mut self,
        function: &str,
        namesakes: &mut HashMap<String, u32>,
    ) -> Vec<TypeId> {
        let (parsed, mut named) = (self.parsed, Vec::new());
        for (index, local) in parsed.locals.iter().enumerate() {
            let Definition::Type(syntax) = local.definition else { continue };
            if syntax.alias && syntax.params.is_empty() {
                let target = self.settle(|it| it.ty(syntax.ty));
                self.bind(index, target);
                continue;
            }
            let name = &parsed.tree[syntax.name.ident];
            let mut local_name = format!("{name}@{function}");
            let count = namesakes.entry(local_name.clone()).or_default();
            *count += u32::from(!syntax.alias);
            if *count > 1 {
                local_name = format!("{local_name}#{count}");
            }
            let defined = self.define(index, syntax, &local_name);
            named.extend(defined.filter(|_| !syntax.alias && name != "_"));
        }
        named
    }

    fn define(&mut self, index: usize, syntax: TypeDecl, local_name: &str) -> Option<TypeId> {
        let mut decl = self.declare(syntax.name, local_name, syntax.params, index + 1)?;
        let ty = decl.ty;
        self.bind(index, [ty]);
        self.constrain(&mut decl, syntax.params);
        let (definition, (mut members, inherits)) = self.settle(|it| {
            let definition =
                if syntax.alias { it.ty(syntax.ty) } else { it.defined_type(syntax.ty) }?;
            Ok((definition, members(it, syntax, definition)))
        })?;
        members.sort_unstable_by_key(|member| member.0);
        (decl.members, decl.inherits, decl.is_alias) =
            (members.into(), inherits.into(), syntax.alias);
        let definition = self.within(&decl, definition);
        self.types.define_local(decl, definition);
        Some(ty)
    }

    fn embedding_literals(&self) -> Vec<ExprId> {
        let tree = &self.parsed.tree;
        let definitions = self.parsed.locals.iter().filter_map(|local| match local.definition {
            Definition::Type(TypeDecl { alias: false, ty, .. }) => Some(ty),
            _ => None,
        });
        let definitions: HashSet<ExprId> = definitions.collect();
        let embeds = |expr: &ExprId| matches!(tree[*expr], Expr::Struct(fields) if tree[fields].iter().any(|it| it.embedded));
        tree.exprs().filter(embeds).filter(|expr| !definitions.contains(expr)).collect()
    }
}
