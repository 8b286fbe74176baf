//! The type that comes nearest to passing a dead assertion.

use super::Violation;
use crate::query::context::QueryContext;
use crate::query::passing::{combined, methods_of};
use crate::query::{Place, Problem, Reason};
use crate::types::{Method, Origin, PackageId, Selection, TypeId, Types};
use crate::workspace::Build;
use crate::workspace::index::{Entry, Role};

/// What a wanted method adds to a type's distance: it is there with some fault, another method may
/// be it under a new name, or there is no trace of it.
const FAULTY: usize = 10;
const RENAMED: usize = 20;
const ABSENT: usize = 40;

pub(super) struct Nearest {
    name: String,
    position: Option<Place>,
    problems: Vec<Problem>,
}

impl Nearest {
    pub(super) fn added_to(self, violation: Violation) -> Violation {
        let Nearest { name, position, problems } = self;
        let Some(first) = problems.first() else { return violation };
        let more = match problems.len() {
            1 => String::new(),
            count => format!(", and fails {} more", count - 1),
        };
        let message =
            format!("{}; the nearest is {name}, which {}{more}", violation.message, why(first));
        let related = Vec::from_iter(first.position.clone().or(position));
        Violation { message, ty: Some(name), problems, related, ..violation }
    }
}

fn why(Problem { method, reason, have, want, .. }: &Problem) -> String {
    let method = method.as_deref().unwrap_or_default();
    match (reason, have) {
        (Reason::WrongCase | Reason::WrongSignature, Some(have)) => {
            format!("has {have} and not {want}")
        }
        (Reason::Unexported, _) => format!("has the {method} of another package"),
        (Reason::Ambiguous, _) => format!("embeds {method} twice"),
        (Reason::Field, _) => format!("has {method} as a field"),
        _ => format!("lacks {want}"),
    }
}

/// How far the methods `have` are from `wanted`. Those in `taken` serve another purpose.
fn distance(types: &Types, have: &[Selection], wanted: &[Method], taken: &[Method]) -> usize {
    let of_method = |want: &Method| {
        let name = types.name_text(want.name);
        let each = have.iter().map(|it| it.method).map(|have| match types.name_text(have.name) {
            _ if have == *want => 0,
            text if text.eq_ignore_ascii_case(name) => FAULTY,
            text if have.signature == want.signature && !taken.contains(&have) => {
                RENAMED + strsim::levenshtein(text, name).min(ABSENT - RENAMED - 1)
            }
            _ => ABSENT,
        });
        each.min().unwrap_or(ABSENT)
    };
    wanted.iter().map(of_method).sum()
}

impl<'a> QueryContext<'a> {
    /// Of the types that the operand can hold. Others' types, and any where the operand takes all,
    /// must have some trace of the target.
    pub(super) fn nearest(
        &self,
        package: PackageId,
        [target, operand]: [TypeId; 2],
    ) -> Option<Nearest> {
        let is_any = methods_of(self.types, &[operand]).is_empty();
        let candidates: Vec<(&'a Build, &'a Entry)> = match is_any {
            true => self.own_types().collect(),
            false => self
                .passers([operand])
                .filter(|it| it.found.is_ok())
                .map(|it| (it.build, it.entry))
                .collect(),
        };
        let measured = candidates.chunk_by(|a, b| a.0.number() == b.0.number()).flat_map(|group| {
            let types = group[0].0.types();
            let methods = |sides: &[TypeId]| {
                Some(methods_of(types, &[combined(self.types, sides, types)?.ty]))
            };
            let both = methods(&[target]).zip(methods(&[target, operand]));
            group.iter().filter_map(move |&(build, entry)| {
                let (wanted, taken) = both.as_ref()?;
                let have = types.method_set(entry.denoted).on_either();
                let distance = distance(types, have, wanted, taken);
                let is_neighbour =
                    types.decl(entry.ty).is_some_and(|it| it.package == Some(package));
                // Many a method has the signature of another by chance.
                let limit = if is_neighbour { ABSENT } else { RENAMED };
                let is_familiar = is_neighbour || entry.origin == Origin::Own;
                (distance < limit * wanted.len() || is_familiar && !is_any).then_some((
                    (distance, !is_neighbour, entry.origin),
                    build,
                    entry,
                ))
            })
        });
        let (_, build, entry) = measured.min_by_key(|it| it.0)?;
        let (context, types) = (self.in_build(build), build.types());
        let wanted = combined(self.types, &[target], types)?;
        let found = types.infer_closest(&context.open(entry.ty), &wanted)?;
        let has_pointer_methods =
            types.method_set(found.ty).on_either().iter().any(|it| !it.on_value);
        let ty = types.pointer(found.ty).ok().filter(|_| has_pointer_methods).unwrap_or(found.ty);
        Some(Nearest {
            name: context.spell_listed(entry.ty, ty, &found.bindings).to_string(),
            position: context.listed_at(entry.ty),
            problems: context.problems(&context.subject(ty), found.interface),
        })
    }

    fn own_types(&self) -> impl Iterator<Item = (&'a Build, &'a Entry)> {
        self.snapshot.builds().flat_map(|build| {
            let indexes = self.in_build(build).added_indexes();
            let own =
                indexes.flat_map(|it| it.entries.iter().take_while(|it| it.origin == Origin::Own));
            own.filter(|entry| entry.role == Role::Concrete).map(move |entry| (build, entry))
        })
    }
}
