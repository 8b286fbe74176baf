//! Finds every reason why a type does not implement an interface.
//!
//! Where one method has several faults, the reason is the one that the compiler gives.

use std::cell::OnceCell;

use super::context::QueryContext;
use super::{Fix, Place, Problem, Reason};
use crate::types::{
    Dialect, Interface, Member, MemberKind, Method, MethodSet, Name, Receiver, Selectors, Term,
    Type, TypeDisplay, TypeId, Types,
};

/// One method of an interface that a type certainly lacks.
pub(super) struct Fault {
    pub(super) want: Method,
    pub(super) reason: Reason,
    /// What the type has in its place.
    pub(super) have: Option<Member>,
}

/// A type under examination.
pub(super) struct Subject<'a> {
    pub(super) ty: TypeId,
    /// `T`, if the type is `*T`.
    pub(super) base: TypeId,
    /// `None` if it would be large. Then `selectors` have only the names that matter.
    set: Option<MethodSet<'a>>,
    selectors: Selectors,
    /// Its methods, sorted by their names in lower case.
    by_letters: OnceCell<Vec<(String, Member)>>,
}

impl Subject<'_> {
    /// Whether one of its selectors is in its method set.
    fn has(&self, member: &Member) -> bool {
        let MemberKind::Method { receiver, .. } = member.kind else { return false };
        match self.set {
            Some(set) => set.get(member.name).is_some(),
            None => {
                let is_addressable = self.ty != self.base || self.selectors.holder(member).indirect;
                !member.ambiguous && (receiver == Receiver::Value || is_addressable)
            }
        }
    }

    /// Whether it certainly lacks `want`.
    fn lacks(&self, types: &Types, want: Method) -> bool {
        if let Some(set) = self.set {
            return types.has_method(set, want) == Ok(false);
        }
        let have = self.selectors.lookup(want.name).first().filter(|it| self.has(it));
        let differs = |have: Method| types.identical(have.signature, want.signature) == Ok(false);
        self.selectors.may_be_hidden(want.name).is_none()
            && have.and_then(as_method).is_none_or(differs)
    }

    /// Whether its pointer may have methods that it has not.
    pub(super) fn may_need_pointer(&self) -> bool {
        self.set.is_none_or(|set| set.on_either().iter().any(|it| !it.on_value))
    }
}

pub(super) fn as_method(member: &Member) -> Option<Method> {
    match member.kind {
        MemberKind::Method { signature, .. } => Some(Method { name: member.name, signature }),
        MemberKind::Field { .. } => None,
    }
}

/// Spells two things so that they differ, if any spelling does.
fn contrast(have: TypeDisplay<'_>, want: TypeDisplay<'_>) -> (String, String) {
    let plain = (have.to_string(), want.to_string());
    match plain.0 == plain.1 {
        true => {
            (have.dialect(Dialect::Exact).to_string(), want.dialect(Dialect::Exact).to_string())
        }
        false => plain,
    }
}

impl<'a> QueryContext<'a> {
    pub(super) fn subject(&self, ty: TypeId) -> Subject<'a> {
        let base = self.types.strip_pointer(ty).0;
        let (set, selectors) = (Some(self.types.method_set(ty)), self.types.selectors(base));
        Subject { ty, base, set, selectors, by_letters: OnceCell::new() }
    }

    /// The same for a search, which must not copy the methods of a large type for each struct that
    /// embeds it. The sorted `names` are the wanted ones, in every letter case that is declared.
    pub(super) fn subject_among(&self, ty: TypeId, names: &[Name]) -> Subject<'a> {
        let base = self.types.strip_pointer(ty).0;
        if !self.types.promotes_many(base) {
            return self.subject(ty);
        }
        let selectors = self.types.selectors_among(base, Some(names));
        Subject { ty, base, set: None, selectors, by_letters: OnceCell::new() }
    }

    /// Every certain reason why `subject` fails `interface`.
    pub(super) fn problems(&self, subject: &Subject<'_>, interface: TypeId) -> Vec<Problem> {
        let Ok(Some(wanted)) = self.types.as_interface(interface) else { return Vec::new() };
        if let Some(problem) = self.pointer_to_interface(subject.ty, interface, wanted) {
            return vec![problem];
        }
        let faults = self.faults(subject, wanted.methods());
        let by_pointer = self.types.pointer(subject.ty).ok().filter(|&pointer| {
            faults.iter().any(|fault| fault.reason == Reason::PointerReceiver)
                && self.satisfies(pointer, interface)
        });
        let methods =
            faults.iter().map(|fault| self.method_problem(subject, interface, fault, by_pointer));
        methods.chain(self.not_in_type_set(subject.ty, interface, wanted)).collect()
    }

    pub(super) fn satisfies(&self, ty: TypeId, interface: TypeId) -> bool {
        self.types.satisfies(ty, interface) == Ok(Ok(true))
    }

    pub(super) fn faults(&self, subject: &Subject<'_>, wanted: &[Method]) -> Vec<Fault> {
        let classify = |&want: &Method| {
            let (reason, have) = match subject.selectors.lookup(want.name).first() {
                Some(&member) => (reason_for(subject, &member), Some(member)),
                None => self.lookalike(subject, want.name),
            };
            Fault { want, reason, have }
        };
        wanted.iter().filter(|&&want| subject.lacks(self.types, want)).map(classify).collect()
    }

    fn by_letters(&self, subject: &Subject<'_>) -> Vec<(String, Member)> {
        let members = subject.selectors.members().iter();
        let methods = members.filter(|member| !member.ambiguous && as_method(member).is_some());
        let mut sorted: Vec<_> =
            methods.map(|m| (self.types.name_text(m.name).to_lowercase(), *m)).collect();
        sorted.sort_by(|a, b| {
            a.0.cmp(&b.0).then_with(|| self.types.compare_names(a.1.name, b.1.name))
        });
        sorted
    }

    /// A method whose name a reader might take for `want`.
    fn lookalike(&self, subject: &Subject<'_>, want: Name) -> (Reason, Option<Member>) {
        let sorted = subject.by_letters.get_or_init(|| self.by_letters(subject));
        let letters = self.types.name_text(want).to_lowercase();
        let rest = &sorted[sorted.partition_point(|entry| entry.0 < letters)..];
        let alike = rest.iter().take_while(|entry| entry.0 == letters).map(|entry| entry.1);
        let judge = |member: Member| match subject.has(&member) {
            false => (2, Reason::Missing, member),
            true if member.name.text() == want.text() => (0, Reason::Unexported, member),
            true => (1, Reason::WrongCase, member),
        };
        let best = alike.map(judge).min_by_key(|judged| judged.0);
        best.map_or((Reason::Missing, None), |(_, reason, member)| (reason, Some(member)))
    }

    fn method_problem(
        &self,
        subject: &Subject<'_>,
        interface: TypeId,
        fault: &Fault,
        by_pointer: Option<TypeId>,
    ) -> Problem {
        let types = self.types;
        let want = types.display_method(fault.want);
        let (have, want) = match fault.have.filter(|_| fault.reason != Reason::Ambiguous) {
            None => (None, want.to_string()),
            Some(Member { name, kind: MemberKind::Field { ty, .. }, .. }) => {
                (Some(format!("{} {}", types.name_text(name), types.display(ty))), want.to_string())
            }
            Some(Member { name, kind: MemberKind::Method { signature, .. }, .. }) => {
                let have = types.display_method(Method { name, signature });
                match (Method { name, signature }) == fault.want {
                    true => (Some(have.to_string()), want.to_string()),
                    false => {
                        let (have, want) = contrast(have, want);
                        (Some(have), want)
                    }
                }
            }
        };
        let namesakes = fault.have.map_or(&[][..], |have| subject.selectors.lookup(have.name));
        let position = fault.have.and_then(|have| self.member_position(&subject.selectors, &have));
        let wanted_at = self.locate(interface, fault.want.name);
        Problem {
            method: Some(types.name_text(fault.want.name).into()),
            reason: fault.reason,
            position: position.or_else(|| self.declared_at(subject.ty)),
            have,
            want,
            want_position: wanted_at.map(|(_, place)| place),
            via: namesakes.iter().flat_map(|have| self.ways_to(&subject.selectors, have)).collect(),
            fix: self.fix(subject, interface, fault, by_pointer),
        }
    }

    fn member_position(&self, selectors: &Selectors, member: &Member) -> Option<Place> {
        Some(self.locate(selectors.holder(member).ty, member.name)?.1)
    }

    /// The selectors that reach a promoted member, such as `Conn.Close`.
    pub(super) fn ways_to(&self, selectors: &Selectors, member: &Member) -> Vec<String> {
        let spell = |path: Vec<Name>| {
            let names = path.into_iter().chain([member.name]).map(|n| self.types.name_text(n));
            names.collect::<Vec<_>>().join(".")
        };
        selectors.routes(member).into_iter().filter(|path| !path.is_empty()).map(spell).collect()
    }

    fn whole_type_problem(&self, ty: TypeId, interface: TypeId, reason: Reason) -> Problem {
        Problem {
            method: None,
            reason,
            position: self.declared_at(ty),
            have: Some(self.types.spell(ty)),
            want: self.types.spell(interface),
            want_position: self.declared_at(interface),
            via: Vec::new(),
            fix: None,
        }
    }

    fn pointer_to_interface(
        &self,
        ty: TypeId,
        interface: TypeId,
        wanted: &Interface,
    ) -> Option<Problem> {
        let Type::Pointer(elem) = *self.types.get(self.types.underlying(ty).ok()?) else {
            return None;
        };
        wanted.methods().first().and(self.types.as_interface(elem).ok()?)?;
        let fix = Fix::DropPointer(self.types.spell(elem));
        Some(Problem {
            fix: self.satisfies(elem, interface).then_some(fix),
            ..self.whole_type_problem(ty, interface, Reason::PointerToInterface)
        })
    }

    /// The underlying type of `ty`, if every union of `wanted` would have `ty` given a `~` there.
    pub(super) fn term_without_tilde(&self, ty: TypeId, wanted: &Interface) -> Option<TypeId> {
        let underlying = self.types.underlying(ty).ok().filter(|&underlying| underlying != ty)?;
        let has_it = |union: &[Term]| union.iter().any(|term| [ty, underlying].contains(&term.ty));
        let would_do = !wanted.unions().is_empty()
            && wanted.unions().iter().all(|union| has_it(union))
            && (!wanted.requires_comparable() || self.types.is_strictly_comparable(ty) == Ok(true));
        would_do.then_some(underlying)
    }

    fn not_in_type_set(
        &self,
        ty: TypeId,
        interface: TypeId,
        wanted: &Interface,
    ) -> Option<Problem> {
        let types = self.types;
        if types.in_type_set(ty, interface) != Ok(false) {
            return None;
        }
        let mut problem = self.whole_type_problem(ty, interface, Reason::NotInTypeSet);
        match types.terms(wanted) {
            Ok(None) => problem.want = "comparable".into(),
            Ok(Some(terms)) if terms.is_empty() => {
                problem.want = "nothing: its type set is empty".into()
            }
            Ok(Some(terms)) => {
                let tilde = |tilde| if tilde { "~" } else { "" };
                let spelled =
                    terms.iter().map(|t| format!("{}{}", tilde(t.tilde), types.display(t.ty)));
                problem.want = spelled.collect::<Vec<_>>().join(" | ");
                let underlying = self.term_without_tilde(ty, wanted);
                problem.fix = underlying.map(|it| Fix::AddTilde(types.spell(it)));
            }
            Err(_) => {}
        }
        Some(problem)
    }
}

/// Why `member`, which has the wanted name, does not count.
fn reason_for(subject: &Subject<'_>, member: &Member) -> Reason {
    match member.kind {
        _ if member.ambiguous => Reason::Ambiguous,
        MemberKind::Field { .. } => Reason::Field,
        _ if !subject.has(member) => Reason::PointerReceiver,
        _ => Reason::WrongSignature,
    }
}
