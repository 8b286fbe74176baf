//! Finds the types that contain themselves by value, and so have no size.

use foldhash::HashSet;

use super::report::Report;
use crate::types::{Builder, Type, TypeId, Types};

/// A struct of more parts than this is worth remembering, so as not to search it again.
const SMALL_STRUCT: usize = 32;

/// Visits the named types, instances and type parameters that the definition of `named` holds
/// by value, without looking inside them.
pub(super) fn for_each_held(types: &Types, named: TypeId, mut visit: impl FnMut(TypeId)) {
    let mut pending = Vec::from_iter(types.underlying(named));
    let mut seen = HashSet::default();
    while let Some(ty) = pending.pop() {
        if !unpack(types, ty, &mut pending, || seen.insert(ty)) {
            visit(ty);
        }
    }
}

/// If `ty` has no name, pushes what it holds by value, unless it is large and not new.
fn unpack(
    types: &Types,
    ty: TypeId,
    pending: &mut Vec<TypeId>,
    is_new: impl FnOnce() -> bool,
) -> bool {
    match types.get(ty) {
        Type::Named(_) | Type::Instance { .. } | Type::Param { .. } => return false,
        Type::Array { elem, .. } => pending.push(*elem),
        Type::Struct(fields) if types.part_count(ty) <= SMALL_STRUCT || is_new() => {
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
    /// Large structs that are known to lead to no open declaration. Many types may share one.
    cleared: HashSet<TypeId>,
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
            let Some(ty) = frame.pending.pop() else {
                self.close();
                continue;
            };
            let is_new = || !self.cleared.contains(&ty) && frame.seen.insert(ty);
            if !unpack(self.types, ty, &mut frame.pending, is_new) {
                self.visit(ty);
            }
        }
    }

    fn close(&mut self) {
        let Some(Frame { decl, seen, mut held_params, .. }) = self.stack.pop() else { return };
        held_params.sort_unstable();
        held_params.dedup();
        self.states[decl] = State::Closed(held_params);
        self.cleared.extend(seen.into_iter().filter(|&ty| !self.types.has_params(ty)));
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
    let (stack, cleared, cycles) = Default::default();
    let mut search = Search { types: builder, states, stack, cleared, cycles };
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
