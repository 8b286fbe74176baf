//! Small integer handles. Each is meaningful only to the declarations that issued it.

use std::num::NonZeroU32;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(NonZeroU32);

        impl $name {
            pub(crate) const fn from_index(index: usize) -> Self {
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }

            /// The id's position in a dense table, counting from zero.
            #[inline]
            pub const fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    )*};
}

ids! {
    /// A type. Two types are identical exactly when their ids are equal.
    TypeId
    /// An interned string.
    Symbol
    /// A [`Package`](super::Package).
    PackageId
    /// The [`Cause`](super::Cause) of something being unreadable.
    CauseId
}

impl TypeId {
    /// Every id is below `1 << BITS`, which leaves a pair of ids some spare bits in a word.
    pub const BITS: u32 = 30;

    /// The id as an integer that is never zero.
    #[inline]
    pub const fn get(self) -> u32 {
        self.0.get()
    }
}

/// The [`Decl`](super::Decl) of a named type or an alias.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DeclId {
    pub(crate) package: Option<PackageId>,
    pub(crate) index: u32,
}

/// A source file, by its place among its package's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId {
    pub(crate) package: PackageId,
    pub(crate) index: u32,
}
