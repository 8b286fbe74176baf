//! Evaluates against a finished program, which leaves only values to be worked out: a client's
//! expression, or function bodies one at a time.

use super::evaluator::Evaluator;
use super::fault::{Fault, Outcome};
use super::link::evaluate_value;
use super::operand::Operand;
use super::report::position;
use super::scopes::{Imports, Scopes};
use super::session::{Session, Task, Worker, catch_up};
use crate::source::syntax::{Anchor, Body, ParsedBody, Pos};
use crate::types::{Cause, FileId, Position, TypeId, Types};

/// Keeps what it has learnt of package-level values and of members from one body to the next.
pub(in crate::source) struct Typer<'a> {
    pub(super) types: &'a Types,
    pub(super) scopes: &'a Scopes,
    pub(super) session: Session,
}

/// The state while one body is worked on.
pub(super) struct InBody<'a> {
    pub types: &'a Types,
    pub scopes: &'a Scopes,
    pub session: &'a mut Session,
    pub file: FileId,
    imports: &'a Imports,
    pub body: &'a Body,
    pub parsed: &'a ParsedBody,
}

impl<'a> Typer<'a> {
    pub fn for_bodies(types: &'a Types, scopes: &'a Scopes) -> Typer<'a> {
        Typer { types, scopes, session: Session::for_bodies() }
    }

    /// Starts on a body. `declared` is what [`InBody::declared_types`] gave for it, if it has been
    /// worked on before: its types must keep their ids.
    pub(super) fn enter<'b>(
        &'b mut self,
        (file, imports): (FileId, &'b Imports),
        (body, parsed): (&'b Body, &'b ParsedBody),
        declared: Option<&[Option<TypeId>]>,
    ) -> InBody<'b> {
        let Typer { types, scopes, session } = self;
        let locals = &mut session.locals;
        locals.serial += 1;
        locals.values.clear();
        locals
            .values
            .extend(declared.into_iter().flatten().map(|ty| ty.map(|it| Ok(Operand::Type(it)))));
        locals.values.resize(parsed.locals.len(), None);
        let mut entered = InBody { types, scopes, session, file, imports, body, parsed };
        entered.bind_type_params(declared.is_none());
        entered
    }
}

impl Worker for Typer<'_> {
    fn session(&mut self) -> &mut Session {
        &mut self.session
    }

    fn attempt(&mut self, task: Task) -> bool {
        match task {
            Task::Value(id) => evaluate_value(self.types, self.scopes, &mut self.session, id),
            _ => true,
        }
    }
}

impl Worker for InBody<'_> {
    fn session(&mut self) -> &mut Session {
        self.session
    }

    fn attempt(&mut self, task: Task) -> bool {
        match task {
            Task::Value(id) => evaluate_value(self.types, self.scopes, self.session, id),
            // An evaluation that failed may have left a request of an earlier body.
            Task::Local { serial, id } if serial == self.session.locals.serial => {
                let local = self.parsed.locals[id.index()];
                match self.evaluator().local_value(local) {
                    Err(Fault::Waiting) => return false,
                    outcome => self.session.locals.values[id.index()] = Some(outcome),
                }
                true
            }
            _ => true,
        }
    }
}

impl InBody<'_> {
    fn evaluator(&mut self) -> Evaluator<'_> {
        let in_file = Evaluator::in_file(self.types, self.scopes, self.session, self.file);
        Evaluator {
            tree: &self.parsed.tree,
            imports: self.imports,
            body: Some(self.body),
            ..in_file
        }
    }

    /// Runs an evaluation until it has nothing more to wait for.
    pub fn settle<T>(&mut self, work: impl Fn(&mut Evaluator<'_>) -> Outcome<T>) -> Option<T> {
        loop {
            match work(&mut self.evaluator()) {
                Err(Fault::Waiting) => catch_up(self),
                outcome => return outcome.ok(),
            }
        }
    }

    pub fn position(&self, pos: Pos) -> Position {
        position(self.file, Anchor::InBody(self.body.offset_of(pos)))
    }

    pub fn problems(&self) -> impl Iterator<Item = Cause> {
        let errors = self.parsed.errors.iter();
        errors.map(|it| Cause { message: it.to_string(), position: Some(self.position(it.pos)) })
    }

    /// The type of each local that is one.
    pub fn declared_types(&self) -> Vec<Option<TypeId>> {
        let ty = |value: &Option<Outcome<Operand>>| match value {
            Some(Ok(Operand::Type(ty))) => Some(*ty),
            _ => None,
        };
        self.session.locals.values.iter().map(ty).collect()
    }
}
