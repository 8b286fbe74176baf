//! What comes back. The serialised field names are those of `--json` and of the wire.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Cause, Fix, Note, Place};

/// What a front end needs to know of any answer. Serialised whole, it is the reply on the wire.
pub trait Answer: Serialize + DeserializeOwned + fmt::Debug {
    /// The objects of `--json`, one a line.
    fn objects(&self) -> impl Iterator<Item: Serialize> {
        std::iter::once(self)
    }

    /// Yes or done, no or failed, or `None` if that cannot be known.
    fn verdict(&self) -> Option<bool>;

    /// Why rows may be missing.
    fn causes(&self) -> &[Cause] {
        &[]
    }

    /// Remarks on what the asker may have meant.
    fn notes(&self) -> &[Note] {
        &[]
    }

    /// Keeps only the first so many rows, and notes how many it left out.
    fn limit(&mut self, _rows: NonZeroUsize) {}
}

/// The rows of a [`Listing`]: a `Vec`, or something more compact. They serialise as a list.
pub trait Rows: Serialize + DeserializeOwned + fmt::Debug {
    /// Each row.
    fn rows(&self) -> impl Iterator<Item: Serialize>;

    /// Keeps the first `count` rows, and says how many it dropped.
    fn keep_first(&mut self, count: usize) -> usize;

    /// Whether a row should fail a CI job.
    fn has_failure(&self) -> bool {
        false
    }
}

impl<T: Serialize + DeserializeOwned + fmt::Debug> Rows for Vec<T> {
    fn rows(&self) -> impl Iterator<Item: Serialize> {
        self.iter()
    }

    fn keep_first(&mut self, count: usize) -> usize {
        self.drain(count.min(self.len())..).len()
    }
}

/// Rows, and whether they are all there is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing<R> {
    /// The rows, each of them certain.
    pub items: R,
    /// Whether rows may be missing.
    pub incomplete: bool,
    /// Why, each with its place and remedy.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<Cause>,
    /// Remarks on what the asker may have meant.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
}

impl<R> Listing<R> {
    pub(super) fn new(items: R, causes: Vec<Cause>, notes: Vec<Note>) -> Listing<R> {
        Listing { items, incomplete: !causes.is_empty(), causes, notes }
    }

    pub(super) fn add_causes(&mut self, causes: impl IntoIterator<Item = Cause>) {
        self.causes.extend(causes);
        self.incomplete = !self.causes.is_empty();
    }
}

impl<R: Rows> Answer for Listing<R> {
    fn objects(&self) -> impl Iterator<Item: Serialize> {
        self.items.rows()
    }

    fn verdict(&self) -> Option<bool> {
        (!self.incomplete).then(|| !self.items.has_failure())
    }

    fn causes(&self) -> &[Cause] {
        &self.causes
    }

    fn notes(&self) -> &[Note] {
        &self.notes
    }

    fn limit(&mut self, rows: NonZeroUsize) {
        let dropped = self.items.keep_first(rows.get());
        self.notes.extend((dropped > 0).then_some(Note::LeftOut(dropped)));
    }
}

/// The ways in which a type fails an interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// It has no such method.
    Missing,
    /// It has the method in another letter case.
    WrongCase,
    /// It has that unexported name, but from another package.
    Unexported,
    /// It has the method with another signature.
    WrongSignature,
    /// It has the method only on its pointer.
    PointerReceiver,
    /// It has the name twice at the shallowest depth.
    Ambiguous,
    /// It has a field of that name.
    Field,
    /// It is a pointer to an interface.
    PointerToInterface,
    /// It fails a constraint's type terms, or `comparable`.
    NotInTypeSet,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One reason why a type does not implement an interface.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    /// The interface's method, unless the problem is with the whole type.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// What kind of problem it is.
    pub reason: Reason,
    /// Where the offending method or field is declared, or else the type.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Place>,
    /// What the type has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub have: Option<String>,
    /// What the interface asks for.
    pub want: String,
    /// Where the interface asks for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub want_position: Option<Place>,
    /// The selector that reaches the offender through embedded fields, such as `Conn.Close`.
    /// An ambiguous name has one for each way.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub via: Vec<String>,
    /// What to do about it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<Fix>,
}

/// What sets an implementer apart from a type that has the methods in its own right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ImplementerKind {
    /// It is an interface itself.
    Interface,
    /// It is a struct that embeds the interface, and so would inherit a new method unseen.
    Embedder,
    /// It is a function that fits a function type.
    Function,
    /// It is a method that fits a function type.
    Method,
}

/// A type that implements an interface.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pair {
    /// The interface's full name.
    pub interface: Arc<str>,
    /// The type's full name, with a `*` if it takes the pointer.
    #[serde(rename = "type")]
    pub ty: Arc<str>,
    /// Where the side that was not asked about is declared, or its `method`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Place>,
    /// If either side is generic, the arguments that its parameters need. One that may be
    /// anything is left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bindings: Option<BTreeMap<String, String>>,
    /// Where the interface is asked for, if it is a literal or the question is about that.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub asserted_at: Vec<Place>,
    /// The builds in which the row holds, if the primary one is not among them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub builds: Vec<String>,
    /// In a row of `implementers`, what sets the type apart.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<ImplementerKind>,
    /// The method that was asked about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub method: Option<Box<str>>,
    /// The type that declares that method, if it is not the listed one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub promoted_from: Option<Box<str>>,
    /// The selector that reaches that method through embedded fields.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub via: Option<Box<str>>,
}

/// A type that does not implement an interface, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mismatch {
    /// The two.
    #[serde(flatten)]
    pub pair: Pair,
    /// What is wrong.
    pub problems: Vec<Problem>,
}
