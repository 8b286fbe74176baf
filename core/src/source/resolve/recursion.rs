//! Finds the types that contain themselves by value, and so have no size.

use foldhash::{HashMap, HashSet};

use super::declare::Declaration;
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

#[derive(Debug)]
enum State {
    /// At this depth of the search.
    Open(usize),
    /// It holds the arguments for these type parameters by value.
    Closed(Vec<u32>),
}

/// The named types that have been searched.
#[derive(Debug, Default)]
pub(super) struct Searched {
    states: HashMap<TypeId, State>,
    /// Large structs that are known to lead to no open declaration. Many types may share one.
    cleared: HashSet<TypeId>,
}

/// A named type whose contents are being searched.
struct Frame {
    decl: TypeId,
    pending: Vec<TypeId>,
    seen: HashSet<TypeId>,
    held_params: Vec<u32>,
}

/// A depth-first search that enters each declaration once. An instance is not expanded: it holds
/// its origin, and those arguments whose parameters the origin holds.
struct Search<'a> {
    types: &'a Types,
    searched: &'a mut Searched,
    /// Those of the component. No other type leads back to them.
    suspects: &'a HashMap<TypeId, Declaration>,
    stack: Vec<Frame>,
    /// The declarations of each cycle.
    cycles: Vec<Vec<TypeId>>,
}

impl Search<'_> {
    fn open(&mut self, decl: TypeId) {
        self.searched.states.insert(decl, State::Open(self.stack.len()));
        let pending = Vec::from_iter(self.types.underlying(decl));
        self.stack.push(Frame { decl, pending, seen: HashSet::default(), held_params: Vec::new() });
    }

    fn run(&mut self) {
        while let Some(frame) = self.stack.last_mut() {
            let Some(ty) = frame.pending.pop() else {
                self.close();
                continue;
            };
            let is_new = || !self.searched.cleared.contains(&ty) && frame.seen.insert(ty);
            if !unpack(self.types, ty, &mut frame.pending, is_new) {
                self.visit(ty);
            }
        }
    }

    fn close(&mut self) {
        let Some(Frame { decl, seen, mut held_params, .. }) = self.stack.pop() else { return };
        held_params.sort_unstable();
        held_params.dedup();
        self.searched.states.insert(decl, State::Closed(held_params));
        self.searched.cleared.extend(seen.into_iter().filter(|&ty| !self.types.has_params(ty)));
    }

    fn visit(&mut self, ty: TypeId) {
        let Some(frame) = self.stack.last_mut() else { return };
        let (origin, args) = match self.types.get(ty) {
            Type::Param { index, .. } => return frame.held_params.push(*index),
            Type::Instance { origin, args } => (*origin, &args[..]),
            _ => (ty, &[][..]),
        };
        let may_lead_back = !args.is_empty() || self.suspects.contains_key(&origin);
        if !may_lead_back || !matches!(self.types.get(origin), Type::Named(_)) {
            return;
        }
        match self.searched.states.get(&origin) {
            Some(State::Closed(held)) if !held.is_empty() && frame.seen.insert(ty) => {
                frame.pending.extend(held.iter().filter_map(|&index| args.get(index as usize)));
            }
            Some(State::Closed(_)) => {}
            None => {
                frame.pending.push(ty);
                self.open(origin);
            }
            Some(&State::Open(depth)) => {
                let cycle: Vec<TypeId> =
                    self.stack.drain(depth..).map(|frame| frame.decl).collect();
                let closed = cycle.iter().map(|&decl| (decl, State::Closed(Vec::new())));
                self.searched.states.extend(closed);
                self.cycles.push(cycle);
            }
        }
    }
}

/// Reports each cycle among the types of a component at its first type, and makes all its types
/// unknown.
pub(super) fn invalidate_recursive_types(
    builder: &mut Builder,
    order: impl Iterator<Item = TypeId>,
    suspects: &HashMap<TypeId, Declaration>,
    searched: &mut Searched,
    report: &mut Report,
) {
    let (stack, cycles) = Default::default();
    let mut search = Search { types: builder, searched, suspects, stack, cycles };
    for named in order {
        if search.types.alias(named).is_none() && !search.searched.states.contains_key(&named) {
            search.open(named);
            search.run();
        }
    }
    let mut invalid = Vec::new();
    for mut cycle in search.cycles {
        cycle.retain(|named| suspects.contains_key(named));
        let decls = cycle.iter().filter_map(|&named| builder.decl(named));
        let Some(first) = decls.min_by_key(|decl| decl.position) else { continue };
        let name = builder.text(first.name);
        let message = format!("invalid recursive type {name}: it contains itself; use a pointer");
        let cause = report.problem(builder, first.position, message);
        invalid.extend(cycle.into_iter().map(|named| (named, cause)));
    }
    if !invalid.is_empty() {
        builder.invalidate(invalid).expect("the types are declared");
    }
}
