//! The ids that several sets of declarations have in common.
//!
//! A package's id follows from its path, and a named type's from its package and name. So the
//! declarations of one package can be used again beside another version of what it imports.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use dashmap::DashMap;
use foldhash::fast::RandomState;

use super::interner::Interner;
use super::{CauseId, FileId, PackageId, Symbol, Type, TypeId};

/// A place in a source file, in a form that edits to comments and bodies leave alone. Only
/// the program that it came from can turn it into a line and a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub(crate) file: FileId,
    pub(crate) anchor: u32,
}

/// Something that could not be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    /// What is wrong, and the remedy if there is one.
    pub message: String,
    /// Where, if it has a place.
    pub position: Option<Position>,
}

/// A type, and what is known of it without looking inside named types.
pub(super) struct Entry {
    pub(super) ty: Type,
    pub(super) parts: u32,
    /// How many levels of parts it has.
    pub(super) depth: u8,
    /// Whether it spells out a struct with an embedded field.
    pub(super) has_embedding: bool,
    pub(super) has_params: bool,
    /// Whether it mentions an unreadable or C type, and so may equal a type with another id.
    pub(super) has_opaque: bool,
    /// The first type whose newest part this one is. See `Types::intern`.
    pub(super) first_user: OnceLock<TypeId>,
    /// The next type with the same newest part as this one.
    pub(super) next_user: OnceLock<TypeId>,
}

/// Only ever grows, so an id never changes its meaning.
pub(crate) struct IdSpace {
    pub(super) hasher: RandomState,
    pub(super) symbols: Interner<Box<str>>,
    pub(super) types: Interner<Entry>,
    /// Each with the cause that it is a copy of, if it is one.
    causes: boxcar::Vec<(Cause, Option<CauseId>)>,
    packages: DashMap<Box<str>, PackageId, RandomState>,
    /// For each package, every name that some version of it has declared, and its type.
    declared_names: boxcar::Vec<Mutex<Vec<(Symbol, TypeId)>>>,
}

impl std::fmt::Debug for IdSpace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("IdSpace").field("ids", &self.len()).finish_non_exhaustive()
    }
}

impl Default for IdSpace {
    fn default() -> IdSpace {
        let foreign = Cause { message: "an id belongs to another universe".into(), position: None };
        IdSpace {
            hasher: RandomState::default(),
            symbols: Interner::starting_at(0),
            types: Interner::starting_at(0),
            causes: boxcar::vec![(foreign, None)],
            packages: DashMap::with_hasher_and_shard_amount(RandomState::default(), 16),
            declared_names: boxcar::Vec::new(),
        }
    }
}

impl IdSpace {
    /// How many ids have been issued.
    pub(crate) fn len(&self) -> usize {
        self.symbols.end() + self.types.end() + self.causes.count()
    }

    /// The id of the package with this import path.
    pub(crate) fn package(&self, path: &str) -> PackageId {
        let issue = || *self.packages.entry(path.into()).or_insert_with(|| self.new_package());
        self.find_package(path).unwrap_or_else(issue)
    }

    pub(super) fn find_package(&self, path: &str) -> Option<PackageId> {
        self.packages.get(path).map(|id| *id)
    }

    pub(super) fn new_package(&self) -> PackageId {
        PackageId::from_index(self.declared_names.push(Mutex::default()))
    }

    pub(super) fn declared_names(
        &self,
        package: PackageId,
    ) -> MutexGuard<'_, Vec<(Symbol, TypeId)>> {
        self.declared_names[package.index()].lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn add_cause(&self, cause: Cause) -> CauseId {
        CauseId::from_index(self.causes.push((cause, None)))
    }

    pub(crate) fn cause(&self, id: CauseId) -> &Cause {
        &self.causes.get(id.index()).unwrap_or(&self.causes[0]).0
    }

    /// The same cause under a new id, for an unknown type that must equal no other.
    #[cfg(feature = "source")]
    pub(crate) fn copy_cause(&self, id: CauseId) -> CauseId {
        let copy = (self.cause(id).clone(), Some(self.original_cause(id)));
        CauseId::from_index(self.causes.push(copy))
    }

    #[cfg(feature = "source")]
    pub(crate) fn original_cause(&self, id: CauseId) -> CauseId {
        self.causes.get(id.index()).and_then(|cause| cause.1).unwrap_or(id)
    }
}
