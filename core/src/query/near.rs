//! Which types almost implement an interface?

use foldhash::HashSet;

use super::context::QueryContext;
use super::explain::{Fault, Subject, as_method};
use super::merge::Found;
use super::resemblance::{Rarity, are_alike, has_none_of_its_types};
use super::search::Sought;
use super::{Field, Listing, Mismatch, Pair, Parameter, QueryError, Question, Reason};
use crate::types::{Interface, MemberKind, Method, Name, Origin, Type, TypeId, Types};
use crate::workspace::index::{Entry, Index, Rank, Role};

/// Which types almost implement the interface?
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Near {
    /// The interface.
    pub interface: String,
}

impl Question for Near {
    const NAME: &str = "near";
    const SUMMARY: &str = "List the types that almost implement an interface, closest first";
    const EXAMPLES: &[&str] = &["itab near encoding/json.Marshaler --only ./..."];
    const SEARCHES: bool = true;
    type Answer = Listing<Vec<Mismatch>>;

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Field::Type(&mut self.interface)
                .named("interface", "The interface; a generic one may go without its arguments"),
        ]
    }

    fn answer(&self, context: &QueryContext<'_>) -> Result<Self::Answer, QueryError> {
        context.merged(|it| it.resolve_interface(&self.interface), QueryContext::near)
    }
}

/// How far a type is from an interface. Fields are in order of weight.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    absent: usize,
    faults: usize,
    /// Faults that take more than one slip to explain.
    grave: usize,
    origin: Origin,
    edits: usize,
}

/// Whether two names differ at most in letter case.
fn same_letters(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        return a.eq_ignore_ascii_case(b);
    }
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}

/// Whether what the type has is exported just if the wanted method is, or else of the same package.
fn is_as_visible(fault: &Fault) -> bool {
    fault.have.is_some_and(|have| have.name.package() == fault.want.name.package())
}

impl QueryContext<'_> {
    fn near(&self, interface: TypeId) -> Result<Vec<Found<Mismatch, Distance>>, QueryError> {
        let Ok(Some(wanted)) = self.types.as_interface(interface) else { return Ok(Vec::new()) };
        self.record_doubtful_types();
        let mut names = Vec::from_iter(wanted.methods().iter().map(|want| want.name));
        let candidates = self.candidates(Sought::Types, |types, index| {
            self.sharing_names(types, index, wanted, &mut names)
        });
        names.sort_unstable();
        names.dedup();
        let rarity = Rarity::new(self, wanted.methods());
        let misses = self
            .within_budget(candidates)
            .filter_map(|it| self.near_miss(it, interface, &names, &rarity));
        self.rows_about(&[interface], misses)
    }

    /// The types that have something under the names of at least half of the wanted methods, in
    /// any letter case. The names of such methods are added to `found`.
    fn sharing_names(
        &self,
        types: &Types,
        index: &Index,
        wanted: &Interface,
        found: &mut Vec<Name>,
    ) -> Vec<Rank> {
        let names = wanted.methods().iter().map(|want| self.types.name_text(want.name));
        let mut letters: Vec<String> = names.map(str::to_lowercase).collect();
        letters.sort_unstable();
        let is_wanted = |text: &str| match letters.len() {
            ..8 => letters.iter().any(|want| same_letters(want, text)),
            _ => letters.binary_search(&text.to_lowercase()).is_ok(),
        };
        let mut shared = vec![0; index.entries.len()];
        for name in index.postings.names().filter(|&name| is_wanted(types.name_text(name))) {
            found.push(name);
            index.postings.with_name(name).ranks().for_each(|rank| shared[rank as usize] += 1);
        }
        for namesakes in index.lookalikes(types).chunk_by(|a, b| a.0 == b.0) {
            if is_wanted(types.name_text(namesakes[0].0)) {
                namesakes.iter().for_each(|member| shared[member.1 as usize] += 1);
            }
        }
        let enough = letters.len().div_ceil(2);
        (0..).zip(shared).filter(|&(_, shared)| shared >= enough).map(|(rank, _)| rank).collect()
    }

    fn near_miss(
        &self,
        entry: &Entry,
        interface: TypeId,
        names: &[Name],
        rarity: &Rarity<'_, '_>,
    ) -> Option<Found<Mismatch, Distance>> {
        let types = self.types;
        if entry.ty == interface {
            return None;
        }
        let found = types.infer_closest(&self.open(entry.ty), &self.open(interface))?;
        let shape = types.as_interface(found.interface).ok()??;
        let wanted = shape.methods();
        let subject = self.best_form(found.ty, wanted, names);
        // No change of methods brings a type into a type set, but a `~` may.
        let outside = types.in_type_set(subject.ty, found.interface) == Ok(false);
        if outside && self.term_without_tilde(subject.ty, shape).is_none() {
            return None;
        }

        let faults = self.faults(&subject, wanted);

        let (lacking, present): (Vec<_>, Vec<_>) =
            faults.iter().partition(|it| self.is_absent(it, entry.origin, rarity));
        let (absent, slips) = (lacking.len(), present.iter().filter(|it| self.is_slip(it)).count());
        let is_misspelt =
            present.iter().any(|it| it.reason == Reason::WrongCase && is_as_visible(it));
        let is_an_attempt = absent == 0 || faults.len() < wanted.len() || is_misspelt;
        // A smaller interface is no attempt at a larger one.
        let is_smaller = entry.role != Role::Concrete && absent > 0;
        let implements = faults.is_empty() && !outside;
        if implements || 2 * absent > wanted.len() || !is_an_attempt || is_smaller {
            return None;
        }
        if absent > 0 && !is_misspelt {
            let lacking = HashSet::from_iter(lacking.iter().map(|fault| fault.want));
            let shared = wanted.iter().copied().filter(|want| !lacking.contains(want));
            if rarity.is_commonplace(shared.collect()) {
                return None;
            }
        }
        let distance = Distance {
            absent,
            faults: faults.len() + usize::from(outside),
            grave: faults.len() - absent - slips,
            origin: self.origin_of(entry.ty)?,
            edits: faults.iter().map(|fault| self.edits(fault)).sum(),
        };
        let pair = Pair {
            interface: self.spell_as(interface, found.interface, &found.bindings).into(),
            ty: self.spell_listed(entry.ty, subject.ty, &found.bindings),
            position: self.listed_at(entry.ty),
            bindings: types.name_bindings(&found),
            ..Pair::default()
        };
        let row = Mismatch { pair, problems: self.problems(&subject, found.interface) };
        Some(Found { listed: entry.ty, weight: distance, row: row.into() })
    }

    /// `*ty` if any method that bears on `wanted` needs the pointer, else `ty`.
    fn best_form(&self, ty: TypeId, wanted: &[Method], names: &[Name]) -> Subject<'_> {
        let value = self.subject_among(ty, names);
        let is_on_pointer = |fault: &Fault| {
            fault.have.is_some()
                && matches!(fault.reason, Reason::PointerReceiver | Reason::Missing)
        };
        let needs_pointer =
            value.may_need_pointer() && self.faults(&value, wanted).iter().any(is_on_pointer);
        let pointer = needs_pointer.then(|| self.types.pointer(ty).ok()).flatten();
        pointer.map_or(value, |it| self.subject_among(it, names))
    }

    /// Whether nothing stands in for the method. A field does if it holds just such a function. The
    /// further a method's name is from the wanted one, the closer its signature has to be.
    fn is_absent(&self, fault: &Fault, origin: Origin, rarity: &Rarity<'_, '_>) -> bool {
        let Method { name, signature: wanted } = fault.want;
        match (fault.reason, fault.have.map(|have| have.kind)) {
            (Reason::Field, Some(MemberKind::Field { ty, .. })) => {
                self.types.underlying(ty) != Ok(wanted)
            }
            (
                Reason::WrongCase | Reason::Unexported,
                Some(MemberKind::Method { signature, .. }),
            ) => match is_as_visible(fault) {
                true => !are_alike(self.types, signature, wanted),
                // Other people's unexported methods are no slips of the user's.
                false => signature != wanted || origin != Origin::Own,
            },
            (Reason::WrongSignature, Some(MemberKind::Method { signature, .. })) => {
                !are_alike(self.types, signature, wanted)
                    && (rarity.is_overloaded(name)
                        || has_none_of_its_types(self.types, signature, wanted))
            }
            (reason, _) => reason == Reason::Missing,
        }
    }

    /// Whether only one thing is wrong: the name, the parameters or the results.
    fn is_slip(&self, fault: &Fault) -> bool {
        let Some(have) = fault.have.as_ref().and_then(as_method) else { return false };
        let (Type::Func(ours), Type::Func(theirs)) =
            (self.types.get(have.signature), self.types.get(fault.want.signature))
        else {
            return false;
        };
        let wrong = [
            fault.reason != Reason::WrongSignature,
            (ours.params(), ours.is_variadic()) != (theirs.params(), theirs.is_variadic()),
            ours.results() != theirs.results(),
        ];
        wrong.into_iter().filter(|&wrong| wrong).count() == 1
    }

    /// How many parameters and results would have to change. A method that is unexported on
    /// one side only was most likely never meant for the other.
    fn edits(&self, fault: &Fault) -> usize {
        let Some(have) = fault.have.as_ref().and_then(as_method) else { return 0 };
        let differing = |a: &[TypeId], b: &[TypeId]| {
            a.len().abs_diff(b.len()) + a.iter().zip(b).filter(|(a, b)| a != b).count()
        };
        let visibility = 2 * usize::from(have.name.package() != fault.want.name.package());
        match (self.types.get(have.signature), self.types.get(fault.want.signature)) {
            (Type::Func(a), Type::Func(b)) => {
                visibility + differing(a.params(), b.params()) + differing(a.results(), b.results())
            }
            _ => visibility,
        }
    }
}
