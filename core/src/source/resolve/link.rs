//! The second pass: works out what every declared type of a component means.

use foldhash::HashMap;

use super::declare::Declaration;
use super::evaluator::{Evaluator, Params};
use super::fault::{Fault, Outcome};
use super::memo::Memo;
use super::recursion;
use super::report::position;
use super::scopes::{Scopes, ValueId};
use super::session::{Session, Task, Worker, catch_up};
use crate::source::syntax::{Anchor, Expr, Ident, InterfaceItem, TypeDecl};
use crate::types::{Builder, CauseId, FileId, Name, PackageId, Position, Type, TypeId, Types};

pub(super) struct Linker<'a> {
    pub builder: &'a mut Builder,
    pub scopes: &'a Scopes,
    pub session: &'a mut Session,
    pub declarations: &'a HashMap<TypeId, Declaration>,
}

impl Worker for Linker<'_> {
    fn session(&mut self) -> &mut Session {
        self.session
    }

    fn attempt(&mut self, task: Task) -> bool {
        match task {
            Task::Define(named) => self.define(named).is_ok(),
            Task::Contents(named) => self.define_contents(named),
            Task::Value(id) => evaluate_value(self.builder, self.scopes, self.session, id),
            Task::Method(file, index) => self.add_early_method(file, index).is_ok(),
            Task::Local { .. } => true,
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
        Evaluator::in_file(self.builder, self.scopes, self.session, file)
    }

    /// Records a fault in the source.
    pub fn problem(&mut self, at: Option<Position>, message: String) -> CauseId {
        let report = self.session.report().expect("a linker's session has a report");
        report.problem(self.builder, at, message)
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

    /// Defines `names`, which are those of `package`, and adds its methods.
    pub fn link_package(&mut self, package: PackageId, names: &[TypeId]) {
        let memos = self.scopes.files_of(package).map(|(_, parsed)| Memo::new(&parsed.tree));
        self.session.memos = Some((package, memos.collect()));
        let (aliases, defined): (Vec<_>, Vec<_>) =
            names.iter().partition(|&&named| self.builder.alias(named).is_some());
        for named in aliases.into_iter().chain(defined) {
            if self.session.request(Task::Define(named)) {
                catch_up(self);
            }
        }
        for &named in names {
            if self.builder.is_generic(named) {
                self.settle(|linker| linker.constrain(named));
            }
        }
        self.add_methods_of(package);
        self.session.memos = None;
    }

    /// Records the underlying type of each alias, now that all that it may stand for is settled.
    pub fn finish_aliases(&mut self, names: impl Iterator<Item = TypeId>) {
        for alias in names {
            if let Some(target) = self.builder.alias(alias).and_then(|decl| decl.target) {
                self.builder.define_alias(alias, target).expect("the alias is declared");
            }
        }
    }

    /// Pairs the parameters of `named` with what some piece of source calls them.
    pub fn bind(&self, named: TypeId, names: impl Iterator<Item = Ident>) -> Params {
        let params = self.builder.decl(named).map_or(&[][..], |decl| &decl.params);
        Params::new(names.zip(params.iter().map(|param| param.ty)))
    }

    fn source_of(&self, named: TypeId) -> Option<(Declaration, TypeDecl, Params)> {
        let &declaration = self.declarations.get(&named)?;
        let parsed = &self.scopes.file(declaration.file).parsed;
        let syntax = parsed.types[declaration.index as usize];
        let names = parsed.tree[syntax.params].iter().map(|param| param.name.ident);
        Some((declaration, syntax, self.bind(named, names)))
    }

    fn define(&mut self, named: TypeId) -> Result<(), Waiting> {
        let Some((declaration, syntax, params)) = self.source_of(named) else { return Ok(()) };
        let Declaration { file, index, clash } = declaration;
        let mut evaluator = self.evaluator(file).with_params(&params);
        let definition = recovered(match clash {
            Some(cause) => evaluator.recover(Fault::Unreadable(cause), syntax.ty),
            None if syntax.alias => evaluator.ty(syntax.ty),
            None => evaluator.defined_type(syntax.ty),
        })?;
        let (members, inherits) = members(&mut evaluator, syntax, definition);
        let defined = match syntax.alias {
            true => self.builder.define_alias(named, definition),
            false => self.builder.define(named, definition),
        };
        if let Err(error) = defined.and(self.builder.place_members(named, members, inherits)) {
            let cause = self.problem(Some(position(file, Anchor::Type(index))), error.to_string());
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
        recursion::for_each_held(self.builder, named, |held| {
            let origin = self.builder.decl(held).map(|decl| decl.ty);
            waiting |= origin.is_some_and(|origin| self.session.request(Task::Contents(origin)));
        });
        !waiting
    }

    fn constrain(&mut self, named: TypeId) -> Result<(), Waiting> {
        let Some((declaration, syntax, params)) = self.source_of(named) else { return Ok(()) };
        let mut evaluator = self.evaluator(declaration.file).with_params(&params);
        let declared = &evaluator.tree[syntax.params];
        let constraints = evaluator.each(declared, |it, param| it.constraint(param.constraint));
        let params = self.builder.decl(named).map(|decl| decl.params.clone()).unwrap_or_default();
        for (constraint, param) in recovered(constraints)?.into_iter().zip(params) {
            self.builder.constrain(param.ty, constraint).expect("the parameter is declared");
        }
        Ok(())
    }
}

/// Where the members that a declaration spells out stand, and which types spell out the rest.
pub(super) fn members(
    evaluator: &mut Evaluator<'_>,
    syntax: TypeDecl,
    definition: TypeId,
) -> (Vec<(Name, Position)>, Vec<TypeId>) {
    let tree = evaluator.tree;
    let (mut members, mut inherits) = (Vec::new(), Vec::new());
    match (tree[syntax.ty], evaluator.types.get(definition)) {
        (Expr::Struct(written), Type::Struct(fields)) => {
            let places = written.indexes().filter_map(|it| evaluator.position(Anchor::Field(it)));
            members.extend(fields.iter().map(|field| field.name).zip(places));
        }
        (Expr::Interface(items), _) => {
            for (&item, index) in tree[items].iter().zip(items.indexes()) {
                match item {
                    InterfaceItem::Method { name, .. } => {
                        let at = evaluator.position(Anchor::InterfaceItem(index));
                        members.extend(at.map(|at| (evaluator.name(name.ident), at)));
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
