//! The buffers that a parse fills, kept by each thread from one file to the next.
//!
//! A finished file is copied out at its exact size. That is cheaper than growing a dozen vectors
//! and a hash table from nothing for every file, and leaves no gaps in the heap.

use std::cell::Cell;
use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::source::syntax::{Ident, ParsedFile, Tree};

/// The buffers of a longer text are handed over rather than kept.
const LONGEST_REUSED: usize = 1 << 20;

thread_local! {
    static SPARE: Cell<Option<Buffers>> = const { Cell::new(None) };
}

#[derive(Default)]
pub(super) struct Buffers {
    pub file: ParsedFile,
    pub idents: Idents,
}

impl Buffers {
    /// Empty buffers.
    pub fn take() -> Buffers {
        SPARE.take().unwrap_or_default()
    }

    /// The file that was read into these buffers from `length` bytes of text.
    pub fn finish(mut self, length: usize) -> ParsedFile {
        if length > LONGEST_REUSED {
            self.file.shrink_to_fit();
            return self.file;
        }
        let file = self.file.clone();
        self.file.clear();
        self.idents.table.clear();
        SPARE.set(Some(self));
        file
    }
}

/// Finds a tree's [`Ident`]s by their text. Each keeps its hash, so growth reads no text.
#[derive(Default)]
pub(super) struct Idents {
    table: HashTable<(u32, Ident)>,
    state: RandomState,
}

impl Idents {
    #[inline]
    pub fn intern(&mut self, tree: &mut Tree, text: &str) -> Ident {
        let mut hasher = self.state.build_hasher();
        hasher.write(text.as_bytes());
        let hash = hasher.finish() as u32;
        // The table reads both ends of a hash.
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let same = |&(other, ident): &(u32, Ident)| other == hash && tree.spells(ident, text);
        if let Some(&(_, ident)) = self.table.find(widen(hash), same) {
            return ident;
        }
        let ident = tree.add_ident(text);
        self.table.insert_unique(widen(hash), (hash, ident), |&(hash, _)| widen(hash));
        ident
    }
}
