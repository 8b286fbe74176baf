//! What the base's declarations and packages are called today.

use foldhash::{HashMap, HashSet};

use super::sides::{Both, Side};
use crate::types::{PackageId, TypeId};

#[derive(Default)]
pub(super) struct Renames {
    later: HashMap<TypeId, TypeId>,
    earlier: HashMap<TypeId, TypeId>,
    pub(super) packages: HashMap<PackageId, PackageId>,
    /// The declarations that still look for their match.
    pub(super) pending: HashSet<(Side, TypeId)>,
}

impl Renames {
    pub(super) fn add(&mut self, old: TypeId, new: TypeId) {
        self.pending.remove(&(Side::Old, old));
        self.later.insert(old, new);
        if self.pending.remove(&(Side::New, new)) {
            self.earlier.insert(new, old);
        }
    }

    /// Each declaration that has another name or package today.
    pub(super) fn pairs(&self) -> impl Iterator<Item = Both<TypeId>> {
        self.later.iter().map(|(&old, &new)| Both { old, new })
    }

    /// What the base calls a declaration of today, if it has it.
    pub(super) fn earlier(&self, new: TypeId) -> TypeId {
        self.earlier.get(&new).copied().unwrap_or(new)
    }

    /// The id that a declaration has today, or `None` while that is being found out.
    pub(super) fn identity(&self, side: Side, ty: TypeId) -> Option<TypeId> {
        let later = self.later.get(&ty).filter(|_| side == Side::Old);
        (!self.pending.contains(&(side, ty))).then(|| later.copied().unwrap_or(ty))
    }

    /// The id that a package has today.
    pub(super) fn package(&self, side: Side, id: PackageId) -> PackageId {
        self.packages.get(&id).filter(|_| side == Side::Old).copied().unwrap_or(id)
    }
}
