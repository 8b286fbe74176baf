//! What comes back. The serialised field names are those of `--json` and of the wire.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Not;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The answer to a [`Question`](super::Question).
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Answer {
    /// To `Check`.
    Check(Check),
    /// To `Describe`.
    Descriptor(Descriptor),
    /// To `Types`.
    Types(Listing<Descriptor>),
    /// To `Implementers`, `Interfaces` and `Matrix`.
    Pairs(Listing<Pair>),
    /// To `Near` and `Lost`.
    Mismatches(Listing<Mismatch>),
    /// To `Methods`.
    Methods(Listing<MethodRow>),
    /// To `Diff`.
    Changes(Listing<Change>),
}

/// Rows, and whether they are all there is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing<T> {
    /// The rows, each of them certain.
    pub items: Vec<T>,
    /// Whether rows may be missing.
    pub incomplete: bool,
    /// Why, each with its place and remedy.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<String>,
    /// Remarks on what the asker may have meant.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// Whether a type implements an interface, and if not, every reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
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
    pub cause: Option<String>,
    /// Remarks on what the asker may have meant.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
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
    pub position: Option<String>,
    /// What the type has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub have: Option<String>,
    /// What the interface asks for.
    pub want: String,
    /// Where the interface asks for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub want_position: Option<String>,
    /// The selector that reaches the offender through embedded fields, such as `Conn.Close`.
    /// An ambiguous name has one for each way.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub via: Vec<String>,
    /// What to do about it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

/// A type that implements an interface.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pair {
    /// The interface's full name.
    pub interface: Arc<str>,
    /// The type's full name, with a `*` if it takes the pointer.
    #[serde(rename = "type")]
    pub ty: Arc<str>,
    /// Where the side that was not asked about is declared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<String>,
    /// If either side is generic, the arguments that its parameters need. One that may be
    /// anything is left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bindings: Option<BTreeMap<String, String>>,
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

/// A method of a type or of its pointer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MethodRow {
    /// The type that has it: the one asked about, or else its pointer.
    #[serde(rename = "type")]
    pub ty: String,
    /// Its name.
    pub method: String,
    /// Its name and signature, as an interface would list it.
    pub signature: String,
    /// Whether the type asked about lacks it, and only its pointer has it.
    pub pointer_only: bool,
    /// The type that declares it, if that is another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub promoted_from: Option<String>,
    /// The selector that reaches it through embedded fields.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub via: Option<String>,
    /// Where it is declared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<String>,
}

/// What Go's runtime knows of a type. What cannot be known is `None`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Descriptor {
    /// Its full name.
    #[serde(rename = "type")]
    pub ty: String,
    /// Its kind, as `reflect` spells it.
    pub kind: Option<String>,
    /// Its size in bytes.
    pub size: Option<u64>,
    /// Its alignment in bytes.
    pub align: Option<u64>,
    /// How many leading bytes hold all its pointers.
    pub ptrdata: Option<u64>,
    /// Whether `==` is defined on it.
    pub comparable: Option<bool>,
    /// Whether a value sits directly in an interface's data word.
    pub direct: Option<bool>,
    /// A digit for each word of `ptrdata`: 1 for a pointer. A very long one ends in `...`.
    pub pointer_mask: Option<String>,
    /// How many methods its method set has.
    pub methods: usize,
    /// The fields of a struct.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<FieldLayout>,
    /// Whether it still needs type arguments.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub generic: bool,
    /// Whether it is an interface that only a type parameter can have.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub constraint: bool,
    /// Where it is declared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<String>,
    /// Why some of this cannot be known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
}

/// Where a field lies in its struct.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FieldLayout {
    /// Its name.
    pub name: String,
    /// The full name of its type.
    #[serde(rename = "type")]
    pub ty: String,
    /// Its offset in bytes.
    pub offset: Option<u64>,
    /// Its size in bytes.
    pub size: Option<u64>,
}

/// Which way a pair has gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    /// The baseline has it, and it no longer holds.
    Lost,
    /// It holds, and the baseline lacks it.
    Gained,
}

/// A difference between a baseline and today's matrix.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// Lost or gained.
    pub change: ChangeKind,
    /// The pair, as the baseline or the matrix has it.
    #[serde(flatten)]
    pub pair: Pair,
    /// Why a lost pair no longer holds, if both sides still exist.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<Problem>,
    /// What became of a side, otherwise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
}
