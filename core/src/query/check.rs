//! Does this type implement that interface?

use super::context::QueryContext;
use super::{Check, ErrorCode, QueryError};
use crate::itab::Verdict;
use crate::types::TypeId;

fn undecided(ty: String, interface: String) -> Check {
    Check { ty, interface, implements: None, problems: Vec::new(), cause: None, notes: Vec::new() }
}

impl QueryContext<'_> {
    pub(super) fn check(&self, ty: &str, interface: &str) -> Result<Check, QueryError> {
        let (left, right) = (self.resolve(ty), self.resolve(interface));
        let cause = match (&left, &right) {
            (&Ok(ty), &Ok(interface)) => return self.compare(ty, interface),
            (Err(error), _) | (_, Err(error)) if error.code() != ErrorCode::Unknown => {
                return Err(error.clone());
            }
            (Err(error), _) | (_, Err(error)) => error.to_string(),
        };
        let name = |resolved: Result<TypeId, _>, written: &str| {
            resolved.map_or_else(|_| written.trim().to_owned(), |ty| self.spell(ty))
        };
        Ok(Check { cause: Some(cause), ..undecided(name(left, ty), name(right, interface)) })
    }

    fn compare(&self, ty: TypeId, interface: TypeId) -> Result<Check, QueryError> {
        let verdict = self.analysis.universe().reader().implements(ty, interface);
        let mut check = undecided(self.spell(ty), self.spell(interface));
        match verdict.map_err(|_| self.analysis.not_interface(ty, interface))? {
            Verdict::Yes => check.implements = Some(true),
            Verdict::Unknown => check.cause = self.cause_of_unknown(ty, interface),
            Verdict::No => {
                check.implements = Some(false);
                check.problems = self.problems(&self.subject(ty), interface);
                if self.holds_in_reverse(ty, interface) {
                    let Check { ty, interface, .. } = &check;
                    check.notes.push(format!("{interface} implements {ty}; are they swapped?"));
                }
            }
        }
        Ok(check)
    }

    fn holds_in_reverse(&self, ty: TypeId, interface: TypeId) -> bool {
        let wanted = self.types.requirements(ty);
        wanted.is_ok_and(|wanted| wanted.method_count() > 0 && self.implements(interface, wanted))
    }

    pub(super) fn cause_of_unknown(&self, ty: TypeId, interface: TypeId) -> Option<String> {
        let doubt = self.types.satisfies(ty, interface).ok()?.err()?;
        Some(self.doubt_text(doubt))
    }
}
