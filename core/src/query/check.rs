//! Does this type implement that interface?

use serde::{Deserialize, Serialize};

use super::context::QueryContext;
use super::labels::spell_labels;
use super::{Answer, Cause, Field, Note, Parameter, Problem, QueryError, Question};
use crate::types::TypeId;

/// Does the type implement the interface, and if not, why not?
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Check {
    /// The type.
    pub ty: String,
    /// The interface.
    pub interface: String,
}

impl Question for Check {
    const NAME: &str = "check";
    const SUMMARY: &str = "Say whether a type implements an interface, and if not, every reason";
    const EXAMPLES: &[&str] = &[
        "itab check '*bytes.Buffer' io.Writer",
        "itab check 'store.List[int]' 'interface{ Len() int }'",
        "printf 'os.File\\tio.Reader\\n' | itab check -",
    ];
    const SEARCHES: bool = false;
    type Answer = CheckResult;

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Field::Type(&mut self.ty).named("type", "The type"),
            Field::Type(&mut self.interface).named("interface", "The interface, or a constraint"),
        ]
    }

    fn answer(&self, context: &QueryContext<'_>) -> Result<Self::Answer, QueryError> {
        let mut check = context.check(&self.ty, &self.interface)?;
        if let Some(verdict) = check.implements {
            [check.builds, check.differs_in] = context.other_verdicts(self, verdict);
        }
        Ok(check)
    }
}

/// Whether a type implements an interface, and if not, every reason.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckResult {
    /// The type's full name.
    #[serde(rename = "type")]
    pub ty: String,
    /// The interface's full name.
    pub interface: String,
    /// The verdict, unless it cannot be known.
    pub implements: Option<bool>,
    /// What is wrong, in the order of the interface's methods.
    pub problems: Vec<Problem>,
    /// Why the verdict cannot be known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    /// The builds that have this verdict, if the primary one lacks a type that was named.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub builds: Vec<String>,
    /// The builds that have the opposite verdict.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub differs_in: Vec<String>,
    /// Remarks on what the asker may have meant.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
}

impl Answer for CheckResult {
    fn verdict(&self) -> Option<bool> {
        self.implements
    }

    fn notes(&self) -> &[Note] {
        &self.notes
    }
}

impl QueryContext<'_> {
    fn check(&self, ty: &str, interface: &str) -> Result<CheckResult, QueryError> {
        let side = |written: &str| match self.resolve(written) {
            Ok(ty) => Ok((self.spell(ty), Ok(ty))),
            Err(QueryError::Unknown(cause)) => Ok((written.trim().to_owned(), Err(cause))),
            Err(error) => Err(error),
        };
        let ((ty, left), (interface, right)) = (side(ty)?, side(interface)?);
        let mut check = CheckResult { ty, interface, ..CheckResult::default() };
        let (ty, interface) = match (left, right) {
            (Ok(left), Ok(right)) => (left, right),
            (Err(cause), _) | (_, Err(cause)) => {
                return Ok(CheckResult { cause: Some(cause), ..check });
            }
        };
        let verdict = self.types.satisfies(ty, interface);
        match verdict.map_err(|_| self.not_interface(ty, interface))? {
            Ok(true) => check.implements = Some(true),
            Err(doubt) => check.cause = Some(self.cause_of(doubt)),
            Ok(false) => {
                check.implements = Some(false);
                check.problems = self.problems(&self.subject(ty), interface);
                if self.holds_in_reverse(ty, interface) {
                    let (ty, interface) = (check.ty.clone(), check.interface.clone());
                    check.notes.push(Note::ImplementsInReverse { ty, interface });
                }
            }
        }
        Ok(check)
    }

    /// The labels of the builds that have `verdict`, unless the primary one has, and of those that
    /// have the opposite.
    fn other_verdicts(&self, check: &Check, verdict: bool) -> [Vec<String>; 2] {
        let (mut same, mut opposite) = (Vec::from_iter(self.label(&[])), Vec::new());
        for context in self.later_builds().filter(|it| it.operand_side().changed) {
            let [ty, interface] = [&check.ty, &check.interface].map(|it| context.resolve(it).ok());
            match ty.zip(interface).and_then(|it| context.types.satisfies(it.0, it.1).ok()?.ok()) {
                Some(theirs) if theirs != verdict => opposite.extend(context.label(&[])),
                Some(_) if !same.is_empty() => same.extend(context.label(&[])),
                _ => {}
            }
        }
        [same, opposite].map(|labels| spell_labels(&labels))
    }

    fn holds_in_reverse(&self, ty: TypeId, interface: TypeId) -> bool {
        let wanted = self.types.requirements(ty);
        wanted.is_ok_and(|wanted| wanted.method_count() > 0 && self.satisfies(interface, ty))
    }
}
