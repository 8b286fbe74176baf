//! A map from bytes to values that many threads read and extend.
//!
//! It is a hash trie under a wide root. An entry never moves, so there is no rehash to wait for,
//! and a lookup takes no lock and writes nothing. Nothing is removed: the whole map goes with its
//! generation.

use std::hash::{BuildHasher, Hasher};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crossbeam_utils::CachePadded;
use foldhash::fast::RandomState;
use smallvec::SmallVec;

/// How many keys are looked up together.
const RUN: usize = 32;

const BRANCH_BITS: u32 = 2;
const BRANCHES: usize = 1 << BRANCH_BITS;

/// An allowance for the allocator's header and rounding, on a node, its key and its value.
const ALLOCATION_OVERHEAD: usize = 48;

type Link<V> = OnceLock<Box<Node<V>>>;

#[repr(C)]
struct Node<V> {
    hash: u64,
    value: V,
    /// Most names fit in the node, which spares a lookup one wait for memory.
    key: SmallVec<[u8; 56]>,
    below: [Link<V>; BRANCHES],
}

pub(super) struct Memo<V> {
    /// Seeded at random, so that a client cannot choose keys that collide.
    hasher: RandomState,
    roots: Box<[Link<V>]>,
    bytes: CachePadded<AtomicUsize>,
}

impl<V> Memo<V> {
    /// An empty map whose root takes at most about `bytes`.
    pub(super) fn with_root_bytes(bytes: usize) -> Self {
        let count = 1 << (bytes / size_of::<Link<V>>()).max(1).ilog2();
        let roots: Box<[_]> = (0..count).map(|_| OnceLock::new()).collect();
        let bytes = CachePadded::new(AtomicUsize::new(size_of_val(&*roots)));
        Memo { hasher: RandomState::default(), roots, bytes }
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    #[inline(always)]
    pub(super) fn get(&self, key: &[u8]) -> Option<&V> {
        Some(&self.find(self.hash(key), key).get()?.value)
    }

    /// Passes `each` what [`Memo::get`] gives for the first [`RUN`] of `keys`, in order. It is
    /// faster, since it waits for the memory of all of them at once.
    #[inline]
    pub(super) fn get_run<'k>(
        &self,
        keys: impl Iterator<Item = &'k [u8]>,
        mut each: impl FnMut(Option<&V>),
    ) {
        let mut run = SmallVec::<[_; RUN]>::new();
        for key in keys.take(RUN) {
            let hash = self.hash(key);
            run.push((hash, key, self.root(hash)));
        }
        for (.., root) in &run {
            std::hint::black_box(root.get().map(|node| node.hash));
        }
        for &(hash, key, root) in &run {
            each(descend(root, hash, key).get().map(|node| &node.value));
        }
    }

    /// Adds `value`, which owns `value_bytes` of heap, unless `key` has one already.
    pub(super) fn insert(&self, key: &[u8], value: V, value_bytes: usize) {
        let hash = self.hash(key);
        let mut node = Box::new(Node {
            hash,
            key: SmallVec::from_slice(key),
            value,
            below: Default::default(),
        });
        let key_bytes = if node.key.spilled() { key.len() } else { 0 };
        while let Err(unplaced) = self.find(hash, key).set(node) {
            if self.get(key).is_some() {
                return;
            }
            node = unplaced;
        }
        let bytes = size_of::<Node<V>>() + key_bytes + value_bytes + ALLOCATION_OVERHEAD;
        self.bytes.fetch_add(bytes, Relaxed);
    }

    /// The link that holds `key`, or else the empty one where it belongs.
    #[inline(always)]
    fn find(&self, hash: u64, key: &[u8]) -> &Link<V> {
        descend(self.root(hash), hash, key)
    }

    #[inline]
    fn root(&self, hash: u64) -> &Link<V> {
        &self.roots[hash as usize & (self.roots.len() - 1)]
    }

    #[inline]
    fn hash(&self, key: &[u8]) -> u64 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(key);
        hasher.finish()
    }
}

#[inline(always)]
fn descend<'m, V>(mut link: &'m Link<V>, hash: u64, key: &[u8]) -> &'m Link<V> {
    let mut path = hash;
    while let Some(node) = link.get()
        && (node.hash != hash || node.key[..] != *key)
    {
        path = path.rotate_left(BRANCH_BITS);
        link = &node.below[path as usize % BRANCHES];
    }
    link
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn racing_threads_keep_each_key_once() {
        let (memo, alone) = (Memo::with_root_bytes(0), Memo::with_root_bytes(0));
        let fill = |memo: &Memo<u32>| {
            for number in 0..5000u32 {
                memo.insert(number.to_string().as_bytes(), number, 0);
                assert_eq!(memo.get(number.to_string().as_bytes()), Some(&number));
            }
        };
        std::thread::scope(|scope| drop([(); 4].map(|()| scope.spawn(|| fill(&memo)))));
        fill(&alone);
        assert_eq!(memo.bytes(), alone.bytes());
        assert_eq!(memo.get(b"5000"), None);
    }
}
