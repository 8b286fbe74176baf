//! The state of one load or one client's request, and the order in which its work is done.
//!
//! An evaluation that needs other declarations asks for all that it can see and gives up.
//! [`catch_up`] does those on a stack of its own, and the evaluation is then run again.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::fault::Outcome;
use super::memo::Memo;
use super::operand::Operand;
use super::report::Report;
use super::scopes::ValueId;
use crate::source::syntax::LocalId;
use crate::types::{FileId, PackageId, Selectors, TypeId};

/// Something that is worked out once, and that other declarations may need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Task {
    /// The underlying type of a named type, or what an alias stands for.
    Define(TypeId),
    /// The definitions of all that a named type holds by value, which its size needs.
    Contents(TypeId),
    /// The value of a constant, or the type of a variable or function.
    Value(ValueId),
    /// One method of a file, ahead of its package's others.
    Method(FileId, u32),
    /// A variable or constant of the body with this [`Locals::serial`].
    Local { serial: u32, id: LocalId },
}

/// What the evaluator is working for.
#[derive(Debug)]
pub(super) enum Mode {
    /// A load. A fault is reported, an unknown type stands in, and evaluation goes on.
    Linking(Report),
    /// A client's request to a finished program. The first fault is the answer, and work is limited.
    Answering { effort: u64 },
    /// A function of a finished program. An unknown type stands in for one that has a fault.
    Typing,
}

impl Default for Mode {
    fn default() -> Mode {
        Mode::Answering { effort: 0 }
    }
}

/// What linking a component has looked at, outside its own files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reliance {
    /// Only the imported types that it names.
    #[default]
    Names,
    /// The size of a word too, on which constants depend.
    Target,
    /// Imported values or the insides of types, which may come from any number of imports away.
    Everything,
}

/// What is known of the names that one body declares.
#[derive(Debug, Default)]
pub(super) struct Locals {
    /// Tells the body from the session's earlier ones.
    pub serial: u32,
    /// Indexed by [`LocalId`].
    pub values: Vec<Option<Outcome<Operand>>>,
    /// The type parameters of the receiver and of the function.
    pub enclosing: Vec<TypeId>,
}

#[derive(Debug, Default)]
pub(super) struct Session {
    pub locals: Locals,
    pub mode: Mode,
    pub reliance: Reliance,
    pub values: HashMap<ValueId, Outcome<Operand>>,
    /// The package being linked, and a memo for each of its files.
    pub memos: Option<(PackageId, Vec<Memo>)>,
    /// The members of the types that lengths have selected from, until a method is added.
    pub selectors: HashMap<TypeId, Arc<Selectors>>,
    /// The field offsets of the structs that `Offsetof` has looked into.
    pub offsets: HashMap<TypeId, Vec<u64>>,
    /// A stack of the parts of the types being built.
    pub parts: Vec<TypeId>,
    /// How many methods large interfaces have handed to those that embed them.
    pub inherited_methods: usize,
    started: HashSet<Task>,
    wanted: Vec<Task>,
}

impl Session {
    /// A session that knows nothing but how many methods have been handed on so far.
    pub fn inheriting(inherited_methods: usize) -> Session {
        Session { inherited_methods, ..Session::default() }
    }

    pub fn for_bodies() -> Session {
        Session { mode: Mode::Typing, ..Session::default() }
    }

    pub fn report(&mut self) -> Option<&mut Report> {
        match &mut self.mode {
            Mode::Linking(report) => Some(report),
            Mode::Answering { .. } | Mode::Typing => None,
        }
    }

    pub fn rely_on(&mut self, reliance: Reliance) {
        self.reliance = self.reliance.max(reliance);
    }

    /// Asks for `task`, unless that has been started: if it has no result yet, it is waiting
    /// for the very evaluation that now needs it.
    #[must_use]
    pub fn request(&mut self, task: Task) -> bool {
        let fresh = !self.started.contains(&task);
        if fresh {
            self.wanted.push(task);
        }
        fresh
    }
}

/// Something that can do [`Task`]s.
pub(super) trait Worker {
    fn session(&mut self) -> &mut Session;

    /// Does `task`, or requests what it needs and returns false.
    fn attempt(&mut self, task: Task) -> bool;
}

/// Does every task that has been requested, and all that those need.
pub(super) fn catch_up(worker: &mut impl Worker) {
    // Each task, and whether it is being taken up again.
    let mut stack = Vec::new();
    loop {
        stack.extend(worker.session().wanted.drain(..).rev().map(|task| (task, false)));
        let Some((task, resumed)) = stack.pop() else { return };
        if resumed || worker.session().started.insert(task) {
            match worker.attempt(task) {
                true => worker.session().wanted.clear(),
                false => stack.push((task, true)),
            }
        }
    }
}
