//! Finds the types that contain themselves by value, and so have no size.

use foldhash::HashSet;

use super::report::Report;
use crate::types::{Builder, Type, TypeId, Types};

/// Visits the named types, instances and type parameters that the definition of `named` holds
/// by value, without looking inside them.
pub(super) fn for_each_held(types: &Types, named: TypeId, mut visit: impl FnMut(TypeId)) {
    let mut pending = Vec::from_iter(types.underlying(named));
    let mut seen = HashSet::default();
    while let Some(ty) = pending.pop() {
        if !unpack(types, ty, &mut pending, &mut seen) {
            visit(ty);
        }
    }
}

/// If `ty` has no name, pushes what it holds by value, unless that has been `seen`.
fn unpack(
    types: &Types,
    ty: TypeId,
    pending: &mut Vec<TypeId>,
    seen: &mut HashSet<TypeId>,
) -> bool {
    match types.get(ty) {
        Type::Named(_) | Type::Instance { .. } | Type::Param { .. } => return false,
        Type::Array { elem, .. } => pending.push(*elem),
        Type::Struct(fields) if pending.is_empty() || seen.insert(ty) => {
            pending.extend(fields.iter().rev().map(|field| field.ty));
        }
        _ => {}
    }
    true
}

#[derive(Clone, Default)]
enum State {
    #[default]
    Unvisited,
    /// At this depth of the search.
    Open(usize),
    /// It holds the arguments for these type parameters by value.
    Closed(Vec<u32>),
}

/// A named type whose contents are being searched.
struct Frame {
    decl: usize,
    pending: Vec<TypeId>,
    seen: HashSet<TypeId>,
    held_params: Vec<u32>,
}

/// A depth-first search that enters each declaration once. An instance is not expanded: it holds
/// its origin, and those arguments whose parameters the origin holds.
struct Search<'a> {
    types: &'a Types,
    states: Vec<State>,
    stack: Vec<Frame>,
    /// The declarations of each cycle.
    cycles: Vec<Vec<usize>>,
}

impl Search<'_> {
    fn open(&mut self, decl: usize) {
        self.states[decl] = State::Open(self.stack.len());
        let pending = Vec::from_iter(self.types.underlying(self.types.decls()[decl].ty));
        self.stack.push(Frame { decl, pending, seen: HashSet::default(), held_params: Vec::new() });
    }

    fn run(&mut self) {
        while let Some(frame) = self.stack.last_mut() {
            match frame.pending.pop() {
                Some(ty) if unpack(self.types, ty, &mut frame.pending, &mut frame.seen) => {}
                Some(ty) => self.visit(ty),
                None => {
                    frame.held_params.sort_unstable();
                    frame.held_params.dedup();
                    self.states[frame.decl] = State::Closed(std::mem::take(&mut frame.held_params));
                    self.stack.pop();
                }
            }
        }
    }

    fn visit(&mut self, ty: TypeId) {
        let Some(frame) = self.stack.last_mut() else { return };
        let (origin, args) = match self.types.get(ty) {
            Type::Param { index, .. } => return frame.held_params.push(*index),
            Type::Instance { origin, args } => (*origin, &args[..]),
            _ => (ty, &[][..]),
        };
        let Type::Named(decl) = self.types.get(origin) else { return };
        match &self.states[decl.index()] {
            State::Closed(held) if !held.is_empty() && frame.seen.insert(ty) => {
                frame.pending.extend(held.iter().filter_map(|&index| args.get(index as usize)));
            }
            State::Closed(_) => {}
            State::Unvisited => {
                frame.pending.push(ty);
                self.open(decl.index());
            }
            &State::Open(depth) => {
                let cycle: Vec<usize> = self.stack.drain(depth..).map(|frame| frame.decl).collect();
                cycle.iter().for_each(|&decl| self.states[decl] = State::Closed(Vec::new()));
                self.cycles.push(cycle);
            }
        }
    }
}

/// Reports each cycle at its first type, and makes all its types unknown.
pub(super) fn invalidate_recursive_types(builder: &mut Builder, report: &mut Report) {
    let decls = builder.decls();
    let states = vec![State::Unvisited; decls.len()];
    let mut search = Search { types: builder, states, stack: Vec::new(), cycles: Vec::new() };
    for decl in 0..decls.len() {
        if matches!(search.states[decl], State::Unvisited) {
            search.open(decl);
            search.run();
        }
    }
    let mut invalid = Vec::new();
    for cycle in search.cycles {
        let Some(first) = cycle.iter().min().map(|&first| &decls[first]) else { continue };
        let name = builder.text(first.name);
        let message = format!("invalid recursive type {name}: it contains itself; use a pointer");
        let cause = report.problem(first.position, message);
        invalid.extend(cycle.iter().map(|&decl| (decls[decl].ty, cause)));
    }
    builder.invalidate(invalid).expect("the types are declared");
}
