//! What `audit` reports.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::query::{Place, Problem, Rows};

/// A kind of fault. It displays as its name, which `//itab:ignore` takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "`summary` explains each")]
pub enum Rule {
    DeadAssertion,
    ImpossibleAssertion,
    UnreachableCase,
    WrongCase,
    MissingCase,
}

impl Rule {
    /// Every rule.
    pub const ALL: [Rule; 5] = [
        Rule::DeadAssertion,
        Rule::ImpossibleAssertion,
        Rule::UnreachableCase,
        Rule::WrongCase,
        Rule::MissingCase,
    ];

    /// What it finds, in one sentence.
    pub const fn summary(self) -> &'static str {
        match self {
            Rule::DeadAssertion => "No type of any build passes this assertion or case.",
            Rule::ImpossibleAssertion => "No type could ever pass this assertion or case.",
            Rule::UnreachableCase => "An earlier case takes every type that this one would.",
            Rule::WrongCase => {
                "Only its letter case keeps this method from satisfying an asserted interface, or \
                 from overriding an embedded method."
            }
            Rule::MissingCase => "This switch leaves out a member of a sum type.",
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One fault.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// Its kind.
    pub rule: Rule,
    /// The target, the method or the `switch` that is at fault.
    pub position: Place,
    /// What is wrong, in one line.
    pub message: String,
    /// The type that comes nearest to passing, or that has the method.
    #[serde(rename = "type", default, skip_serializing_if = "Option::is_none")]
    pub ty: Option<String>,
    /// Why the nearest type fails.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<Problem>,
    /// The other places that the message speaks of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<Place>,
    /// The builds that have the file, if the primary one does not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub builds: Vec<String>,
}

/// Findings in order of position. Any one fails a CI job.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Findings(pub Vec<Finding>);

impl Rows for Findings {
    fn rows(&self) -> impl Iterator<Item: Serialize> {
        self.0.rows()
    }

    fn keep_first(&mut self, count: usize) -> usize {
        self.0.keep_first(count)
    }

    fn has_failure(&self) -> bool {
        !self.0.is_empty()
    }
}
