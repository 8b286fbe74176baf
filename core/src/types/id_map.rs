//! A write-once side table indexed by type.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::TypeId;

const PAGE: usize = 64;
const DIRECTORIES: usize = (TypeId::BITS - PAGE.ilog2()) as usize + 1;

type Cells<T> = OnceLock<Box<[OnceLock<T>]>>;

/// Holds one value for each type that has been asked about. Reading takes no lock, and values
/// never move, so a lookup returns a plain reference.
pub(crate) struct IdMap<T> {
    /// Directory `n` lists `2^n` pages. Directories and pages are allocated on first use.
    directories: [Cells<Box<[OnceLock<T>]>>; DIRECTORIES],
    bytes: AtomicUsize,
}

impl<T> Default for IdMap<T> {
    fn default() -> Self {
        IdMap { directories: [const { OnceLock::new() }; DIRECTORIES], bytes: AtomicUsize::new(0) }
    }
}

impl<T> IdMap<T> {
    /// The directory, the page within it, and the cell within that.
    #[inline]
    fn locate(id: TypeId) -> (usize, usize, usize) {
        let page = id.index() / PAGE + 1;
        let directory = page.ilog2() as usize;
        (directory, page - (1 << directory), id.index() % PAGE)
    }

    /// The value stored for `id`.
    #[inline]
    pub fn get(&self, id: TypeId) -> Option<&T> {
        let (directory, page, cell) = Self::locate(id);
        self.directories.get(directory)?.get()?.get(page)?.get()?.get(cell)?.get()
    }

    /// Stores `value` unless another thread came first, and returns whichever is kept.
    pub fn insert(&self, id: TypeId, value: T) -> &T {
        let (directory, page, cell) = Self::locate(id);
        let pages = self.allocate(&self.directories[directory], 1 << directory);
        self.allocate(&pages[page], PAGE)[cell].get_or_init(|| value)
    }

    /// The stored value, or else a new one. `make` runs under no lock, so it may use the map.
    #[inline(always)]
    pub fn get_or_insert_with(&self, id: TypeId, make: impl FnOnce() -> T) -> &T {
        self.get(id).unwrap_or_else(|| self.insert(id, make()))
    }

    /// The memory of the table itself, without what its values own.
    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    pub(super) fn clear(&mut self) {
        if *self.bytes.get_mut() > 0 {
            *self = IdMap::default();
        }
    }

    fn allocate<'a, U>(&self, cells: &'a Cells<U>, len: usize) -> &'a [OnceLock<U>] {
        cells.get_or_init(|| {
            self.bytes.fetch_add(len * size_of::<OnceLock<U>>(), Relaxed);
            (0..len).map(|_| OnceLock::new()).collect()
        })
    }
}
