//! Gives the assertions, type switches and idioms of a body their targets and operands.

use super::typer::{InBody, Typer};
use crate::source::input::conventional_name;
use crate::source::sites::{Clause, FileSites, FileTypes, Site, SiteKind, TypeSwitch};
use crate::source::syntax::{
    self, Body, Definition, Expr, ExprId, FileBodies, Idiom, ImportName, Target, VarType,
};
use crate::types::{FileId, Type, TypeId};

impl Typer<'_> {
    /// The sites of the bodies that `is_wanted`.
    pub(in crate::source) fn file_sites(
        &mut self,
        file: FileId,
        bodies: &FileBodies,
        types: &FileTypes,
        is_wanted: impl Fn(&Body) -> bool,
    ) -> FileSites {
        let (mut found, imports) = (FileSites::default(), self.scopes.imports_of_bodies(file));
        for (body, declared) in bodies.bodies.iter().zip(&types.declared) {
            if !body.holds.sites() || !is_wanted(body) {
                continue;
            }
            let parsed = body.parsed();
            let mut entered = self.enter((file, &imports), (body, parsed), declared.as_deref());
            for assertion in &parsed.assertions {
                let operand = entered.operand(assertion.operand);
                let value = (operand, entered.is_reflected(assertion.operand));
                found.sites.extend(entered.site(SiteKind::Assert, assertion.target, value));
            }
            parsed.switches.iter().for_each(|switch| entered.add_switch(switch, &mut found));
            if body.holds.idioms {
                found.sites.extend(parsed.tree.exprs().filter_map(|call| entered.idiom_site(call)));
            }
            found.problems.extend(entered.problems());
        }
        found.sites.sort_unstable_by_key(|site| site.position);
        found
    }
}

impl InBody<'_> {
    fn operand(&mut self, expr: ExprId) -> Option<TypeId> {
        let ty = self.settle(|it| it.value_type(expr))?;
        matches!(self.types.as_interface(ty), Ok(Some(_))).then_some(ty)
    }

    /// Whether `expr` is a call of `reflect.Value.Interface`, or a variable that starts as one.
    fn is_reflected(&mut self, mut expr: ExprId) -> bool {
        let (types, tree) = (self.types, &self.parsed.tree);
        if let Expr::Local { id, .. } = tree[expr]
            && let Definition::Var(VarType::Of(value)) = self.parsed.locals[id.index()].definition
        {
            expr = value;
        }
        let Expr::Call { callee, .. } = tree[expr] else { return false };
        if !matches!(tree[callee], Expr::Select { name, .. } | Expr::Qualified { name, .. } if &tree[name] == "Interface")
        {
            return false;
        }
        let receiver = self
            .settle(|it| it.selection_parts(callee).and_then(|(of, _)| it.type_of(&of, callee)));
        match receiver.and_then(|ty| types.decl(types.strip_pointer(ty).0)?.package) {
            Some(package) => types.package(package).path == "reflect",
            // A build need not have read it.
            None => self.scopes.file(self.file).parsed.import_paths().any(|path| path == "reflect"),
        }
    }

    fn site(
        &mut self,
        kind: SiteKind,
        target: Target,
        (operand, is_reflected): (Option<TypeId>, bool),
    ) -> Option<Site> {
        let position = self.position(target.pos);
        Some(Site {
            position,
            kind,
            target: self.settle(|it| it.ty(target.ty))?,
            operand,
            is_reflected,
        })
    }

    fn add_switch(&mut self, switch: &syntax::TypeSwitch, found: &mut FileSites) {
        let value @ (operand, _) =
            (self.operand(switch.operand), self.is_reflected(switch.operand));
        let (kind, mut clauses) = (SiteKind::Case { switch: found.switches.len() }, Vec::new());
        for (pos, targets) in &switch.clauses {
            let mut cases = Vec::with_capacity(targets.len());
            for &target in targets {
                if self.settle(|it| Ok(it.is_nil(target.ty))) == Some(true) {
                    cases.push((self.position(target.pos), None));
                } else if let Some(site) = self.site(kind, target, value) {
                    cases.push((site.position, Some(site.target)));
                    found.sites.push(site);
                }
            }
            clauses.push(Clause { position: self.position(*pos), cases });
        }
        found.switches.push(TypeSwitch {
            position: self.position(switch.pos),
            operand,
            clauses,
            default_panics: switch.default_panics,
        });
    }

    /// The idiom that `function` names. This goes by the file's imports, which need not be loaded.
    fn idiom(&self, function: ExprId) -> Option<Idiom> {
        let (tree, file) = (&self.parsed.tree, &self.scopes.file(self.file).parsed);
        let (qualifier, name) = match tree[function] {
            Expr::Qualified { qualifier, name, .. } => (Some(qualifier), name),
            Expr::Name(name) => (None, name),
            _ => return None,
        };
        let idiom = Idiom::named(&tree[name])?;
        let mut imports = file.imports.iter().filter(|it| idiom.is_in(&file.tree[it.path]));
        let is_imported =
            imports.any(|import| match (import.name, qualifier.map(|it| &tree[it])) {
                (ImportName::Default, Some(it)) => conventional_name(&file.tree[import.path]) == it,
                (ImportName::Renamed(name), Some(it)) => file.tree[name] == *it,
                (name, qualifier) => name == ImportName::Dot && qualifier.is_none(),
            });
        is_imported.then_some(idiom)
    }

    fn idiom_site(&mut self, call: ExprId) -> Option<Site> {
        let parsed = self.parsed;
        let tree = &parsed.tree;
        let Expr::Call { callee, args, .. } = tree[call] else { return None };
        let (function, args, is_explicit) = match tree[callee] {
            Expr::Index { base, args } => (base, args, true),
            Expr::Select { base, name } if &tree[name] == "Elem" => match tree[base] {
                Expr::Call { callee, args, .. } => (callee, args, false),
                _ => return None,
            },
            _ => (callee, args, false),
        };
        let (idiom, asks_for_elem) =
            (self.idiom(function)?, matches!(tree[callee], Expr::Select { .. }));
        let (at, target) = match (idiom, &tree[args]) {
            (Idiom::ErrorsAs, &[_, pointer]) => (pointer, self.pointee(pointer)?),
            (Idiom::ReflectTypeOf, &[pointer]) if asks_for_elem => {
                (pointer, self.pointee(pointer)?)
            }
            (Idiom::ErrorsAs | Idiom::ReflectTypeOf, _) => return None,
            (_, &[ty]) if is_explicit => (ty, self.settle(|it| it.ty(ty))?),
            _ => return None,
        };
        let operand = match idiom {
            Idiom::ErrorsAs | Idiom::ErrorsAsType => TypeId::ERROR,
            Idiom::ReflectTypeAssert => TypeId::ANY,
            _ => self.types.as_interface(target).ok()?.map(|_| TypeId::ANY)?,
        };
        let (position, kind) = (self.position(tree.pos(at)), SiteKind::Idiom(idiom));
        Some(Site {
            position,
            kind,
            target,
            operand: Some(operand),
            is_reflected: idiom == Idiom::ReflectTypeAssert,
        })
    }

    /// What `pointer` points to, which may be an unknown type. An `any` that is passed on has none.
    fn pointee(&mut self, pointer: ExprId) -> Option<TypeId> {
        self.settle(|it| match it.value_type(pointer).and_then(|ty| it.shape(ty, pointer)) {
            Ok(Type::Pointer(elem)) => Ok(Some(*elem)),
            Ok(_) => Ok(None),
            Err(fault) => it.recover(fault, pointer).map(Some),
        })?
    }
}
