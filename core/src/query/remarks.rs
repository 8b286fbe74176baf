//! Places, causes, notes and fixes: data to a program, and one string in JSON and on the wire.
//!
//! A sentence is never read back into its kind. One that comes from a service stays `Worded`.

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::source::Diagnostic;
use crate::types::{Basic, Kind};

/// A place in a source file. It displays as `path:line:column`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// The file: relative to the asker's folder if it is inside that or their repository, else
    /// absolute.
    pub path: PathBuf,
    /// The line, from 1.
    pub line: u32,
    /// The column in bytes, from 1.
    pub column: u32,
}

impl Place {
    fn parse(text: String) -> Option<Place> {
        let (rest, column) = text.rsplit_once(':')?;
        let (path, line) = rest.rsplit_once(':')?;
        Some(Place { path: path.into(), line: line.parse().ok()?, column: column.parse().ok()? })
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // `Path::display` and `write!` are several times slower, and each row has a place.
        let path = self.path.to_str().map_or_else(|| self.path.to_string_lossy(), Into::into);
        let (mut line, mut column) = (itoa::Buffer::new(), itoa::Buffer::new());
        let pieces = [&path, ":", line.format(self.line), ":", column.format(self.column)];
        pieces.into_iter().try_for_each(|piece| f.write_str(piece))
    }
}

/// Why an answer cannot be known, or may lack rows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's sentence explains its fields")]
pub enum Cause {
    /// Source could not be read, or does not settle the matter.
    Source(Box<Diagnostic>),
    /// There are this many more of those.
    More(usize),
    /// What `name` denotes cannot be known.
    Name { name: String, cause: Box<Cause> },
    /// Whether `ty` implements `interface` cannot be known.
    Pair { ty: String, interface: String, cause: Option<Box<Cause>> },
    /// A baseline names the standard library, and there is no Go installation.
    NeedsGo,
    /// A baseline names this package, which may well exist but is not loaded.
    NotLoaded(String),
    /// A baseline names this type, which a compiled program has no descriptor for.
    NotLinked(String),
    /// A baseline has no pair of the user's own.
    ForeignBaseline,
    /// This is so in the base that the source is compared with.
    InBase(Box<Cause>),
    /// Packages that only the base imports are missing.
    BaseNotDownloaded,
    /// No package of the user's own is loaded, so none is compared with the base.
    NothingOwn,
    /// The filter keeps none of a baseline's pairs of the user's own.
    FilteredBaseline,
    /// This pattern matches neither a loaded package nor one of a baseline.
    UnmatchedPattern(String),
    /// As a service worded it.
    Worded(String),
}

impl Display for Cause {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Cause::Source(diagnostic) => diagnostic.fmt(f),
            Cause::More(count) => write!(f, "{count} more problems"),
            Cause::Name { name, cause } => write!(f, "{name} cannot be known: {cause}"),
            Cause::Pair { ty, interface, cause } => {
                write!(f, "cannot tell whether {ty} implements {interface}")?;
                cause.iter().try_for_each(|cause| write!(f, ": {cause}"))
            }
            Cause::NeedsGo => write!(f, "the baseline names the standard library; install Go"),
            Cause::NotLinked(name) => {
                write!(f, "the baseline names {name}, which is gone or was dropped by the linker")
            }
            Cause::NotLoaded(package) => write!(
                f,
                "the baseline names {package}, which is not loaded; `itab diff` without --server \
                 looks for it"
            ),
            Cause::ForeignBaseline => {
                write!(f, "the baseline has no pair of your own modules, so it guards nothing")
            }
            Cause::InBase(cause) => write!(f, "in the base: {cause}"),
            Cause::BaseNotDownloaded => write!(
                f,
                "the base needs packages that are not downloaded; run `go mod download` in a \
                 checkout of it, which `git worktree add FOLDER REF` makes"
            ),
            Cause::NothingOwn => {
                write!(f, "no package of your own is loaded, so the comparison guards nothing")
            }
            Cause::FilteredBaseline => write!(
                f,
                "the options leave the baseline no pair of your own modules, so it guards nothing"
            ),
            Cause::UnmatchedPattern(pattern) => write!(
                f,
                "{pattern} matches no package of the source or the baseline, so it guards nothing"
            ),
            Cause::Worded(text) => f.write_str(text),
        }
    }
}

/// A remark on what the asker may have meant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's sentence explains its fields")]
pub enum Note {
    /// No loaded type is in a package that matches this pattern.
    UnmatchedPattern(String),
    /// The limit on rows left out this many.
    LeftOut(usize),
    /// What was given as `interface` implements what was given as `ty`.
    ImplementsInReverse { ty: String, interface: String },
    /// What was given as `inner` wraps what was given as `wrapper`.
    WrapsInReverse { wrapper: String, inner: String },
    /// The pointer to `ty` implements `more` interfaces than are listed.
    PointerImplements { ty: String, more: usize },
    /// The wrapper would lose `more` interfaces of the pointer to `inner`.
    PointerLoses { inner: String, more: usize },
    /// The type is a pointer to this interface, and so has no methods.
    PointerToInterface(String),
    /// The type lacks `method` because each of `ways` selects one.
    Ambiguous { method: String, ways: Vec<String> },
    /// As a service worded it.
    Worded(String),
}

impl Display for Note {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Note::UnmatchedPattern(pattern) => {
                write!(f, "no loaded type is in a package that matches {pattern}")
            }
            Note::LeftOut(1) => write!(f, "--limit left out 1 more row"),
            Note::LeftOut(count) => write!(f, "--limit left out {count} more rows"),
            Note::ImplementsInReverse { ty, interface } => {
                write!(f, "{interface} implements {ty}; are they swapped?")
            }
            Note::WrapsInReverse { wrapper, inner } => {
                write!(f, "{inner} wraps {wrapper}; are they swapped?")
            }
            Note::PointerImplements { ty, more } => write!(f, "*{ty} implements {more} more"),
            Note::PointerLoses { inner, more } => {
                write!(f, "*{inner} implements {more} more that the wrapper does not")
            }
            Note::PointerToInterface(interface) => {
                write!(f, "a pointer to an interface has no methods; try {interface}")
            }
            Note::Ambiguous { method, ways } => {
                write!(f, "{method} is ambiguous: {}", ways.join(", "))
            }
            Note::Worded(text) => f.write_str(text),
        }
    }
}

/// What to do about a [`Problem`](super::Problem).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's sentence explains its fields")]
pub enum Fix {
    /// Use this pointer, which implements the interface.
    UsePointer(String),
    /// Use this interface in place of the pointer to it.
    DropPointer(String),
    /// The pointer to `ty` has `method`, though it too fails the interface.
    PointerHas { ty: String, method: String },
    /// The pointer to `ty` has `method`, which differs from the wanted one in letter case.
    PointerHasOtherCase { ty: String, method: String },
    /// Of all pointers, only `pointer` has `method`.
    UsePlainPointer { pointer: String, method: String },
    /// Rename the method `from` to `to`.
    Rename { from: String, to: String },
    /// Only `package` can declare `method`, so embed `ty`, or if there is none, another of its.
    EmbedExported { package: String, method: String, ty: Option<String> },
    /// Embed `ty`, since a type that is defined as it does not inherit `method`.
    EmbedDefinition { ty: String, method: String },
    /// This unexported method is wanted by a literal, which is in no package.
    NameTheInterface(String),
    /// Declare the ambiguous `method` on `ty` itself.
    Declare { ty: String, method: String },
    /// Put a `~` before this term of the constraint.
    AddTilde(String),
    /// The signature of `method` needs `hidden`, a type or package that is out of reach.
    EmbedForHidden { method: String, hidden: String },
    /// A signature needs this package, which imports the type's own.
    BreakImportCycle(String),
    /// Only some builds have this method.
    DeclareInEachBuild(String),
    /// As a service worded it.
    Worded(String),
}

impl Display for Fix {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Fix::UsePointer(pointer) => write!(f, "{pointer} implements it"),
            Fix::DropPointer(ty) => write!(f, "{ty} implements it, without the pointer"),
            Fix::PointerHas { ty, method } => write!(f, "*{ty} has {method}"),
            Fix::PointerHasOtherCase { ty, method } => {
                write!(f, "only *{ty} has {method}, in another letter case")
            }
            Fix::UsePlainPointer { pointer, method } => {
                write!(f, "use {pointer}: no other pointer has its {method}")
            }
            Fix::Rename { from, to } => write!(f, "rename {from} to {to}"),
            Fix::EmbedExported { package, method, ty } => {
                let ty = ty.as_deref().unwrap_or("one of its types");
                write!(f, "only {package} can declare this {method}: embed {ty}")
            }
            Fix::EmbedDefinition { ty, method } => {
                write!(f, "a defined type inherits no methods: embed {ty} to get {method}")
            }
            Fix::NameTheInterface(method) => {
                write!(f, "a literal is in no package: name an interface that declares {method}")
            }
            Fix::Declare { ty, method } => write!(f, "declare {method} on {ty} to choose one"),
            Fix::AddTilde(term) => write!(f, "the term ~{term} would allow it"),
            Fix::EmbedForHidden { method, hidden } => {
                write!(f, "this package cannot name {hidden}: embed a type that has {method}")
            }
            Fix::BreakImportCycle(package) => {
                write!(f, "importing {package} would make a cycle: move the type, or what it needs")
            }
            Fix::DeclareInEachBuild(method) => {
                write!(
                    f,
                    "only other builds have this file: declare {method} in one that they lack"
                )
            }
            Fix::Worded(text) => f.write_str(text),
        }
    }
}

impl Display for Kind {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

fn kind_named(name: String) -> Option<Kind> {
    use Kind::{Array, Chan, Func, Interface, Map, Pointer, Slice, Struct};
    let composite = [Struct, Interface, Pointer, Slice, Array, Map, Chan, Func].into_iter();
    composite.chain(Basic::ALL.iter().copied().map(Kind::Basic)).find(|kind| kind.name() == name)
}

/// Serialises each type as it displays, and reads it back with the function beside it.
macro_rules! as_strings {
    ($($ty:ident: $read:expr,)*) => {$(
        impl Serialize for $ty {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $ty {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Option::from($read(String::deserialize(deserializer)?))
                    .ok_or_else(|| de::Error::custom(concat!("a malformed ", stringify!($ty))))
            }
        }
    )*};
}

as_strings! {
    Place: Place::parse,
    Kind: kind_named,
    Cause: Cause::Worded,
    Note: Note::Worded,
    Fix: Fix::Worded,
}
