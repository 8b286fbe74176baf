//! The small values by which a syntax tree refers to its nodes, names and places.

use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::Range;

#[cfg(doc)]
use super::{Expr, Tree};

/// A place in a file. Both numbers count from 1, and columns count bytes, as Go's do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pos {
    pub line: u32,
    pub column: u32,
}

/// An identifier where it is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Declared {
    /// Its text, which may be [`Ident::BLANK`].
    pub ident: Ident,
    pub pos: Pos,
}

/// A distinct piece of text in one [`Tree`]: an identifier, an import path, a tag or a number.
/// Equal texts have equal handles, so work on a name can be done once for a whole file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ident(NonZeroU32);

impl Ident {
    /// `_`, in every tree.
    pub const BLANK: Ident = Ident::from_index(0);

    pub(super) const fn from_index(index: usize) -> Ident {
        Ident(NonZeroU32::MIN.saturating_add(index as u32))
    }

    /// A dense index, below [`Tree::ident_count`].
    #[inline]
    pub const fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// An [`Expr`] in one [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExprId(NonZeroU32);

impl ExprId {
    pub(super) const fn from_index(index: usize) -> ExprId {
        ExprId(NonZeroU32::MIN.saturating_add(index as u32))
    }

    #[inline]
    pub const fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// A name that one function declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LocalId(u32);

impl LocalId {
    pub const fn from_index(index: usize) -> LocalId {
        LocalId(index as u32)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A slice of one of a [`Tree`]'s arenas.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct List<T> {
    pub(super) start: u32,
    pub(super) len: u32,
    pub(super) item: PhantomData<T>,
}

impl<T> List<T> {
    pub const EMPTY: List<T> = List { start: 0, len: 0, item: PhantomData };

    pub fn len(self) -> usize {
        self.len as usize
    }

    /// Where its items are in their arena.
    pub(crate) fn indexes(self) -> Range<u32> {
        self.start..self.start + self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

impl<T> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}+{}", self.start, self.len)
    }
}
