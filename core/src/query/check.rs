//! Does this type implement that interface?

use super::inquiry::Inquiry;
use super::{Check, QueryError};
use crate::itab::Verdict;
use crate::types::TypeId;

impl Inquiry<'_> {
    pub(super) fn check(&self, ty: &str, interface: &str) -> Result<Check, QueryError> {
        let (ty, interface) = (self.resolve(ty)?, self.resolve(interface)?);
        let verdict = self.analysis.universe().reader().implements(ty, interface);
        let mut check = Check {
            ty: self.spell(ty),
            interface: self.spell(interface),
            implements: None,
            problems: Vec::new(),
            cause: None,
            notes: Vec::new(),
        };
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
        let doubt = self.types.satisfies(ty, interface).ok()?.truth().err()?;
        Some(self.doubt_text(doubt))
    }
}
