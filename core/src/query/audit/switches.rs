//! Cases that are never reached, and members of a sum type that have none.

use foldhash::HashSet;

use super::{Rule, Violation};
use crate::query::context::QueryContext;
use crate::query::passing::methods_of;
use crate::source::{DirectiveKind, TypeSwitch, is_test_file};
use crate::types::{Decl, Position, TypeId, Types};

/// A message names at most this many members.
const MAX_NAMED: usize = 10;

/// Whether the case `earlier` takes every value of `operand` that `later` would.
fn shadows(types: &Types, [earlier, later, operand]: [TypeId; 3]) -> bool {
    let Ok(Some(wanted)) = types.as_interface(earlier) else { return false };
    let has = |ty, want| types.has_method(types.method_set(ty), want) == Ok(true);
    types.as_interface(later).is_ok()
        && wanted.unreadable().is_empty()
        && wanted.methods().iter().all(|&want| has(later, want) || has(operand, want))
}

impl QueryContext<'_> {
    pub(super) fn unreachable_cases(&self, switch: &TypeSwitch) -> Vec<Violation> {
        let (types, operand) = (self.types, switch.operand.unwrap_or(TypeId::ANY));
        let (mut interfaces, mut found) = (Vec::<(Position, TypeId)>::new(), Vec::new());
        for clause in self.within_budget(&switch.clauses) {
            let cases = clause.cases.iter().filter_map(|&(position, ty)| Some((position, ty?)));
            found.extend(cases.clone().filter_map(|(position, later)| {
                let &(at, earlier) = interfaces.iter().find(|earlier| {
                    let sides = [earlier.1, later, operand];
                    shadows(types, sides)
                        && self
                            .versions(sides)
                            .into_iter()
                            .all(|(types, sides)| shadows(types, sides))
                })?;
                let ([later, earlier], at) =
                    ([later, earlier].map(|it| self.spell_exactly(it)), self.place(at)?);
                let message = format!(
                    "case {later} is never reached: {earlier} on line {} takes it first",
                    at.line
                );
                Some(Violation {
                    related: vec![at],
                    ..Violation::new(Rule::UnreachableCase, position, message)
                })
            }));
            interfaces
                .extend(cases.filter(|case| matches!(types.as_interface(case.1), Ok(Some(_)))));
        }
        found
    }

    /// As in gochecksumtype, a `default` stands for the rest unless it panics, and `*T` for `T`.
    pub(super) fn missing_cases(&self, switch: &TypeSwitch) -> Option<Violation> {
        let (types, operand) = (self.types, switch.operand?);
        let sum = types.decl(operand)?;
        self.directives_at(DirectiveKind::SumType, sum.position?).next()?;
        let has_default = switch.clauses.iter().any(|clause| clause.cases.is_empty());
        if has_default && !switch.default_panics || methods_of(types, &[operand]).is_empty() {
            return None;
        }
        let (mut named, mut interfaces) = (HashSet::default(), Vec::new());
        for case in switch.clauses.iter().flat_map(|it| &it.cases).filter_map(|case| case.1) {
            // An unreadable case may be any member.
            match types.as_interface(types.strip_pointer(case).0).ok()? {
                Some(_) => interfaces.push(case),
                None => named.extend(types.decl(types.strip_pointer(case).0).map(|it| it.ty)),
            }
        }
        let is_in_test = |position| self.file_at(position).is_some_and(|it| is_test_file(it.path));
        let is_visible = |member: &&Decl| {
            is_in_test(switch.position) || !member.position.is_some_and(is_in_test)
        };
        let members = types.declared_in(sum.package?).filter(|it| !it.is_alias).filter(is_visible);
        let members = members.filter(|it| matches!(types.as_interface(it.ty), Ok(None)));
        let left_out = members.filter(|it| !named.contains(&it.ty)).filter_map(|member| {
            let found = self.implementation(member.ty, operand)?;
            let is_taken =
                interfaces.iter().any(|&it| self.implementation(member.ty, it).is_some());
            (!is_taken).then(|| (self.spell_as(member.ty, found.ty, &found.bindings), member.ty))
        });
        let mut left_out = Vec::from_iter(left_out);
        left_out.sort_by(|a, b| a.0.trim_start_matches('*').cmp(b.0.trim_start_matches('*')));
        let more = left_out.drain(MAX_NAMED.min(left_out.len())..).len();
        left_out.first()?;
        let related = left_out.iter().filter_map(|member| self.declared_at(member.1)).collect();
        let names = left_out.into_iter().map(|member| member.0);
        let names = Vec::from_iter(names.chain((more > 0).then(|| format!("and {more} more"))));
        let message =
            format!("the switch on {} has no case for {}", self.spell(operand), names.join(", "));
        Some(Violation { related, ..Violation::new(Rule::MissingCase, switch.position, message) })
    }
}
