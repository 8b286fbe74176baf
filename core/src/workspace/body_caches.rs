//! What a snapshot keeps of its function bodies.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::build::Build;
use super::index::Index;
use crate::source::Site;
use crate::types::{Cause, Position, TypeId};

/// Which files of a build are meant. For the primary build the two are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coverage {
    /// Those that no earlier build has.
    Added,
    All,
}

/// These hold positions, so no later snapshot inherits them.
#[derive(Debug)]
pub(super) struct BodyCaches {
    pub(super) added: OnceLock<Box<[HashSet<Arc<Path>>]>>,
    /// For each build and [`Coverage`].
    builds: Box<[[BuildCaches; 2]]>,
}

#[derive(Debug, Default)]
pub(super) struct BuildCaches {
    pub(super) types: OnceLock<BodyTypes>,
    pub(super) asserted: OnceLock<Asserted>,
    pub(super) literals: OnceLock<AssertedLiterals>,
}

/// The types that have no declaration at the top of a file.
#[derive(Debug)]
pub(crate) struct BodyTypes {
    /// Local types, and struct literals that embed. The literals inside type declarations are
    /// among them, since values can have them.
    pub(crate) index: Index,
    /// Where each literal of a body first stands.
    pub(crate) literals: HashMap<TypeId, Position>,
    /// The syntax errors that may hide more.
    pub(crate) problems: Vec<Cause>,
}

/// The interfaces with methods that sites ask for.
#[derive(Debug)]
pub(crate) struct Asserted {
    /// The sites of each, the user's own first.
    pub(crate) by_target: HashMap<TypeId, Vec<Site>>,
    /// The keys of `by_target`, in order of their first sites.
    pub(crate) targets: Vec<TypeId>,
}

/// The interface literals that sites ask for. Finding only these takes far fewer functions.
#[derive(Debug)]
pub(crate) struct AssertedLiterals {
    pub(crate) index: Index,
    /// Where each is asked for, in the user's own code first.
    pub(crate) positions: HashMap<TypeId, Vec<Position>>,
}

impl BodyCaches {
    pub(super) fn new(builds: usize) -> BodyCaches {
        BodyCaches { added: OnceLock::new(), builds: (0..builds).map(|_| <_>::default()).collect() }
    }

    pub(super) fn bytes(&self) -> usize {
        fn bytes_of<T>(lists: &HashMap<TypeId, Vec<T>>) -> usize {
            lists.values().map(|list| size_of_val(&**list)).sum()
        }
        let each = self.builds.iter().flatten().map(|BuildCaches { types, asserted, literals }| {
            types.get().map_or(0, |it| it.index.bytes())
                + asserted.get().map_or(0, |it| bytes_of(&it.by_target))
                + literals.get().map_or(0, |it| it.index.bytes() + bytes_of(&it.positions))
        });
        each.sum()
    }

    pub(super) fn of(&self, build: &Build, coverage: Coverage) -> &BuildCaches {
        &self.builds[build.number()][usize::from(coverage == Coverage::All || build.is_primary())]
    }
}
