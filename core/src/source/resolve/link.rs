//! The second pass: works out what every declared type means, package by package.

use std::sync::Arc;

use super::declare::Declared;
use super::evaluator::{Evaluator, Fault, Outcome, Params};
use super::memo::Memo;
use super::recursion;
use super::report::{Report, position};
use super::scopes::{AliasId, Declaration, Scopes, TypeName, ValueId};
use super::session::{Session, Task, Worker, catch_up};
use crate::source::Diagnostic;
use crate::source::syntax::{Expr, Ident, InterfaceItem};
use crate::types::{Builder, Declarations, FileId, Name, PackageId, Position, Type, TypeId, Types};

pub(in crate::source) fn link(declared: Declared) -> (Arc<Declarations>, Scopes, Vec<Diagnostic>) {
    let Declared { builder, scopes, report, order } = declared;
    let mut session = Session::default();
    session.report = Some(report);
    session.memos.resize_with(scopes.files.len(), Memo::default);
    let mut linker = Linker { builder, scopes: &scopes, session };
    order.into_iter().for_each(|package| linker.link_package(package));

    let Linker { mut builder, session, .. } = linker;
    let mut report = session.report.unwrap_or_default();
    recursion::invalidate_recursive_types(&mut builder, &mut report);
    let diagnostics = report.finish(&mut builder, &scopes);
    let declarations = builder.finish().expect("every type is defined, if only as unknown");
    (declarations, scopes, diagnostics)
}

pub(super) struct Linker<'a> {
    pub builder: Builder,
    pub scopes: &'a Scopes,
    session: Session,
}

impl Worker for Linker<'_> {
    fn session(&mut self) -> &mut Session {
        &mut self.session
    }

    fn attempt(&mut self, task: Task) -> bool {
        match task {
            Task::Alias(id) => self.resolve_alias(id).is_ok(),
            Task::Define(named) => self.define(named).is_ok(),
            Task::Contents(named) => self.define_contents(named),
            Task::Value(id) => evaluate_value(&self.builder, self.scopes, &mut self.session, id),
            Task::Method(file, index) => self.add_early_method(file, index).is_ok(),
        }
    }
}

/// Attempts a [`Task::Value`].
pub(super) fn evaluate_value(
    types: &Types,
    scopes: &Scopes,
    session: &mut Session,
    id: ValueId,
) -> bool {
    let evaluator = Evaluator::in_file(types, scopes, session, id.file);
    match evaluator.declared_value(&scopes.file(id.file).parsed, id) {
        Err(Fault::Waiting) => false,
        outcome => {
            session.values.insert(id, outcome);
            true
        }
    }
}

/// Marks an evaluation that has requested what it needs.
pub(super) struct Waiting;

/// An evaluator that recovers has no other fault until type ids run out, which takes far more
/// memory than the parsed files before it could have been given.
pub(super) fn recovered<T>(outcome: Outcome<T>) -> Result<T, Waiting> {
    outcome.map_err(|fault| {
        assert!(matches!(fault, Fault::Waiting), "no room for an unknown type: {fault:?}");
        Waiting
    })
}

impl Linker<'_> {
    pub fn evaluator(&mut self, file: FileId) -> Evaluator<'_> {
        Evaluator::in_file(&self.builder, self.scopes, &mut self.session, file)
    }

    pub fn report(&mut self) -> &mut Report {
        self.session.report.get_or_insert_default()
    }

    /// Runs something that no task needs, until it has nothing more to wait for.
    pub fn settle<T>(&mut self, mut work: impl FnMut(&mut Self) -> Result<T, Waiting>) -> T {
        loop {
            match work(self) {
                Ok(result) => return result,
                Err(Waiting) => catch_up(self),
            }
        }
    }

    fn link_package(&mut self, package: PackageId) {
        let scopes = self.scopes;
        for (file, parsed) in scopes.files_of(package) {
            self.session.memos[file.index()] = Memo::new(&parsed.tree);
        }
        // Source order, unlike the scope's, makes ids and diagnostics the same in every run.
        let mut names: Vec<TypeName> = scopes.package(package).types.values().copied().collect();
        names.sort_unstable();
        for &name in &names {
            let task = match name {
                TypeName::Alias(id) => Task::Alias(id),
                TypeName::Defined(named) => Task::Define(named),
            };
            if self.session.request(task) {
                catch_up(self);
            }
        }
        for name in names {
            if let TypeName::Defined(named) = name
                && self.builder.is_generic(named)
            {
                self.settle(|linker| linker.constrain(named));
            }
        }
        self.add_methods_of(package);
        self.session.memos[scopes.package(package).files.clone()].fill_with(Memo::default);
    }

    fn resolve_alias(&mut self, id: AliasId) -> Result<(), Waiting> {
        let alias = self.scopes.alias(id);
        let Declaration { file, syntax, clash } = alias.declaration;
        let evaluator = self.evaluator(file);
        let params = evaluator.placeholders(syntax.params);
        let mut evaluator = evaluator.with_params(&params);
        let target = recovered(match clash {
            Some(cause) => evaluator.recover(Fault::Unreadable(cause), syntax.ty),
            None => evaluator.ty(syntax.ty),
        })?;
        alias.target.get_or_init(|| target);
        Ok(())
    }

    /// Pairs the parameters of `named` with what some piece of source calls them.
    pub fn bind(&self, named: TypeId, names: impl Iterator<Item = Ident>) -> Params {
        let params = self.builder.decl(named).map_or(&[][..], |decl| &decl.params);
        Params::new(names.zip(params.iter().map(|param| param.ty)))
    }

    fn source_of(&self, named: TypeId) -> Option<(Declaration, Params)> {
        let &declaration = self.scopes.definition(&self.builder, named)?;
        let params = &self.scopes.file(declaration.file).parsed.tree[declaration.syntax.params];
        Some((declaration, self.bind(named, params.iter().map(|param| param.name.ident))))
    }

    fn define(&mut self, named: TypeId) -> Result<(), Waiting> {
        let Some((declaration, params)) = self.source_of(named) else { return Ok(()) };
        let Declaration { file, syntax, clash } = declaration;
        let mut evaluator = self.evaluator(file).with_params(&params);
        let definition = recovered(match clash {
            Some(cause) => evaluator.recover(Fault::Unreadable(cause), syntax.ty),
            None => evaluator.defined_type(syntax.ty),
        })?;
        let (members, inherits) = members(&mut evaluator, declaration, definition);
        let defined = self.builder.define(named, definition);
        if let Err(error) = defined.and(self.builder.place_members(named, members, inherits)) {
            let at = position(file, syntax.name.pos);
            let cause = self.report().problem(Some(at), error.to_string());
            self.builder.invalidate([(named, cause)]).expect("the type is declared");
        }
        Ok(())
    }

    /// What is being worked on already is left out: if it matters, the layout will say so.
    fn define_contents(&mut self, named: TypeId) -> bool {
        if self.session.request(Task::Define(named)) {
            return false;
        }
        let mut waiting = false;
        recursion::for_each_held(&self.builder, named, |held| {
            let origin = self.builder.decl(held).map(|decl| decl.ty);
            waiting |= origin.is_some_and(|origin| self.session.request(Task::Contents(origin)));
        });
        !waiting
    }

    fn constrain(&mut self, named: TypeId) -> Result<(), Waiting> {
        let Some((declaration, params)) = self.source_of(named) else { return Ok(()) };
        let mut evaluator = self.evaluator(declaration.file).with_params(&params);
        let declared = &evaluator.tree[declaration.syntax.params];
        let constraints = evaluator.each(declared, |it, param| it.constraint(param.constraint));
        let params = self.builder.decl(named).map(|decl| decl.params.clone()).unwrap_or_default();
        for (constraint, param) in recovered(constraints)?.into_iter().zip(params) {
            self.builder.constrain(param.ty, constraint).expect("the parameter is declared");
        }
        Ok(())
    }
}

/// Where the members that a declaration spells out stand, and which types spell out the rest.
fn members(
    evaluator: &mut Evaluator<'_>,
    declaration: Declaration,
    definition: TypeId,
) -> (Vec<(Name, Position)>, Vec<TypeId>) {
    let (tree, file) = (evaluator.tree, declaration.file);
    let (mut members, mut inherits) = (Vec::new(), Vec::new());
    match (tree[declaration.syntax.ty], evaluator.types.get(definition)) {
        (Expr::Struct(written), Type::Struct(fields)) => {
            let places = tree[written].iter().map(|field| position(file, field.name.pos));
            members.extend(fields.iter().map(|field| field.name).zip(places));
        }
        (Expr::Interface(items), _) => {
            for &item in &tree[items] {
                match item {
                    InterfaceItem::Method { name, .. } => {
                        members.push((evaluator.name(name.ident), position(file, name.pos)));
                    }
                    InterfaceItem::Embedded(expr) if !matches!(tree[expr], Expr::Union(_)) => {
                        inherits.extend(evaluator.ty(expr));
                    }
                    InterfaceItem::Embedded(_) => {}
                }
            }
        }
        _ => inherits.push(definition),
    }
    inherits.retain(|&ty| evaluator.types.decl(ty).is_some());
    (members, inherits)
}
