//! The state of one load or one client's request, and the order in which its work is done.
//!
//! An evaluation that needs other declarations asks for all that it can see and gives up.
//! [`catch_up`] does those on a stack of its own, and the evaluation is then run again.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::evaluator::Outcome;
use super::memo::Memo;
use super::report::Report;
use super::scopes::{AliasId, ValueId};
use super::values::Operand;
use crate::types::{FileId, Selectors, TypeId};

/// Something that is worked out once, and that other declarations may need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Task {
    /// What an alias stands for.
    Alias(AliasId),
    /// The underlying type of a named type.
    Define(TypeId),
    /// The definitions of all that a named type holds by value, which its size needs.
    Contents(TypeId),
    /// The value of a constant, or the type of a variable or function.
    Value(ValueId),
    /// One method of a file, ahead of its package's others.
    Method(FileId, u32),
}

#[derive(Debug, Default)]
pub(super) struct Session {
    /// Only a load has one. For a client, the first fault is the answer.
    pub report: Option<Report>,
    pub values: HashMap<ValueId, Outcome<Operand>>,
    /// Indexed by [`FileId`]. Only the files of the package being linked remember anything.
    pub memos: Vec<Memo>,
    /// The members of the types that lengths have selected from, until a method is added.
    pub selectors: HashMap<TypeId, Rc<Selectors>>,
    /// The field offsets of the structs that `Offsetof` has looked into.
    pub offsets: HashMap<TypeId, Vec<u64>>,
    /// A stack of the parts of the types being built.
    pub parts: Vec<TypeId>,
    /// How many methods large interfaces have handed to those that embed them.
    pub inherited_methods: usize,
    /// A measure of the work done on values.
    pub effort: u64,
    started: HashSet<Task>,
    wanted: Vec<Task>,
}

impl Session {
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
