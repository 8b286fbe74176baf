//! What `diff` finds: pairs that are lost, and pairs that are gained.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::full_name::FullName;
use super::{PairTable, Place, Problem, Rows};

/// How today's source differs from a base or a baseline. It serialises as one list, losses first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// The pairs that no longer hold.
    pub lost: Vec<Loss>,
    /// The pairs that hold and did not, if all changes were asked for.
    pub gained: PairTable,
    /// The packages without which some pairs cannot be judged.
    pub(super) unloaded: Vec<String>,
}

/// A pair that no longer holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loss {
    /// The interface's full name.
    pub interface: Arc<str>,
    /// The type's full name, with a `*` if it takes the pointer.
    pub ty: Arc<str>,
    /// Why it is lost.
    pub reason: LossReason,
    /// Why that matters. A loss without one is listed only among all changes.
    pub rule: Option<LossRule>,
    /// Where the type is declared.
    pub position: Option<Place>,
    /// The assertions that the type no longer passes, the user's own first.
    pub asserted_at: Vec<Place>,
    /// The builds in which it is lost, if the primary one is not among them.
    pub builds: Vec<String>,
}

impl Loss {
    pub(super) fn new(interface: Arc<str>, ty: Arc<str>, reason: LossReason) -> Loss {
        let (rule, position, asserted_at, builds) = Default::default();
        Loss { interface, ty, reason, rule, position, asserted_at, builds }
    }
}

/// A kind of loss that the compiler will not catch. It displays as its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "`summary` explains each")]
pub enum LossRule {
    LostAssertion,
    LostImplementation,
    UnimplementedStub,
}

impl LossRule {
    /// Every rule.
    pub const ALL: [LossRule; 3] =
        [LossRule::LostAssertion, LossRule::LostImplementation, LossRule::UnimplementedStub];

    /// What it finds, in one sentence.
    pub const fn summary(self) -> &'static str {
        match self {
            LossRule::LostAssertion => "A type no longer passes an assertion that it can reach.",
            LossRule::LostImplementation => {
                "An exported type no longer implements an exported interface."
            }
            LossRule::UnimplementedStub => {
                "A type's own method has given way to that of an embedded stub."
            }
        }
    }
}

impl fmt::Display for LossRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Why a pair no longer holds. Each name is that of the side at fault.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LossReason {
    /// Both sides still exist, and this is what is wrong.
    Problems(Box<[Problem]>),
    /// Its package no longer declares it.
    Gone(Arc<str>),
    /// Its package was looked for, and not found.
    PackageGone(Arc<str>),
    /// It now has type parameters.
    Generic(Arc<str>),
    /// It is no longer an interface.
    NotInterface(Arc<str>),
    /// The type still implements the interface, but through a stub.
    Stub {
        /// The method that it no longer declares.
        method: Arc<str>,
        /// The embedded type that has it.
        stub: Arc<str>,
        /// A new method of the type that has its signature.
        renamed: Option<Arc<str>>,
    },
    /// As a service worded it.
    Worded(Arc<str>),
}

impl LossReason {
    /// What is wrong, if both sides still exist.
    pub fn problems(&self) -> &[Problem] {
        if let LossReason::Problems(problems) = self { problems } else { &[] }
    }

    /// What became of a side, otherwise.
    pub fn cause(&self) -> Option<String> {
        Some(match self {
            LossReason::Problems(_) => return None,
            LossReason::Gone(name) => format!("{name} is gone"),
            LossReason::PackageGone(name) => {
                format!("{name} is gone: no package {} is loaded", FullName(name).import_path())
            }
            LossReason::Generic(name) => format!("{name} is now generic"),
            LossReason::NotInterface(name) => format!("{name} is no longer an interface"),
            LossReason::Stub { method, stub, renamed } => {
                let fix = renamed.as_ref().map(|it| format!("; rename {it} to {method}"));
                format!("{method} now falls through to {stub}{}", fix.unwrap_or_default())
            }
            LossReason::Worded(text) => text.to_string(),
        })
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Direction {
    Lost,
    Gained,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Row<'a> {
    change: Direction,
    interface: Cow<'a, str>,
    #[serde(rename = "type")]
    ty: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rule: Option<LossRule>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    position: Option<Cow<'a, Place>>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    asserted_at: Cow<'a, [Place]>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    problems: Cow<'a, [Problem]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cause: Option<String>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    builds: Cow<'a, [String]>,
}

impl<'a> Row<'a> {
    fn gained((interface, ty, builds): (&'a str, &'a str, &'a [String])) -> Row<'a> {
        let (interface, ty, problems) = (interface.into(), ty.into(), Cow::default());
        Row {
            change: Direction::Gained,
            interface,
            ty,
            rule: None,
            position: None,
            asserted_at: Cow::default(),
            problems,
            cause: None,
            builds: builds.into(),
        }
    }

    pub(super) fn lost(loss: &'a Loss) -> Row<'a> {
        Row {
            change: Direction::Lost,
            problems: loss.reason.problems().into(),
            cause: loss.reason.cause(),
            rule: loss.rule,
            position: loss.position.as_ref().map(Cow::Borrowed),
            asserted_at: loss.asserted_at[..].into(),
            ..Row::gained((&loss.interface, &loss.ty, &loss.builds))
        }
    }

    fn into_loss(self) -> Loss {
        let reason = match self.cause {
            Some(cause) => LossReason::Worded(cause.into()),
            None => LossReason::Problems(self.problems.into()),
        };
        Loss {
            rule: self.rule,
            position: self.position.map(Cow::into_owned),
            asserted_at: self.asserted_at.into(),
            builds: self.builds.into(),
            ..Loss::new(self.interface.into(), self.ty.into(), reason)
        }
    }
}

impl Rows for Changes {
    fn rows(&self) -> impl Iterator<Item: Serialize> {
        self.lost.iter().map(Row::lost).chain(self.gained.with_builds().map(Row::gained))
    }

    fn keep_first(&mut self, count: usize) -> usize {
        let dropped = self.lost.drain(count.min(self.lost.len())..).len();
        dropped + self.gained.keep_first(count - self.lost.len())
    }

    fn has_failure(&self) -> bool {
        !self.lost.is_empty()
    }
}

impl Serialize for Changes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows())
    }
}

impl<'de> Deserialize<'de> for Changes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rows = Vec::<Row<'_>>::deserialize(deserializer)?.into_iter();
        let (lost, gained): (Vec<_>, Vec<_>) = rows.partition(|it| it.change == Direction::Lost);
        Ok(Changes {
            lost: lost.into_iter().map(Row::into_loss).collect(),
            gained: gained.iter().map(|row| (&*row.interface, &*row.ty, &*row.builds)).collect(),
            unloaded: Vec::new(),
        })
    }
}
