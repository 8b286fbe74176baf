//! The call-site cache, on crossbeam-epoch's own loom build. Loom sees into that crate only under
//! a flag that breaks its ordinary use, so these models run apart:
//!
//! ```sh
//! RUSTFLAGS='--cfg crossbeam_loom' cargo test -p loom-tests --test sites --release --target-dir target/sites
//! ```

#![cfg(crossbeam_loom)]
#![allow(unsafe_code)]

#[path = "../../../core/src/value/cache.rs"]
mod cache;
// The models have a collector each, and not the process's.
#[allow(dead_code)]
#[path = "../../../core/src/value/epochs.rs"]
mod epochs;
#[path = "../it/support/explore.rs"]
mod explore;
mod sync;

use std::num::NonZeroU32;
use std::sync::Arc;

use loom::cell::UnsafeCell;

use cache::SiteCache;
use epochs::{Epochs, Pin};
use explore::{explore, explore_within};
use sync::live_arrays;

/// A new site has room for the first key. The second makes it grow, and has room for no third.
const KEYS: [u32; 3] = [1, 2, 3];

/// Collecting takes hundreds of atomic steps, too many to interleave more finely.
const PREEMPTIONS_WHILE_COLLECTING: usize = 1;

struct World {
    cache: SiteCache,
    epochs: Epochs,
    /// Stands for the itab's routes, which are written before an answer names them.
    routes: UnsafeCell<u32>,
}

// SAFETY: loom reports any access to the cell that is not ordered.
unsafe impl Sync for World {}

impl World {
    fn with(keys: &[u32]) -> Arc<World> {
        // SAFETY: it serves this cache alone, through `pinned`.
        let epochs = unsafe { Epochs::new() };
        let world = World { cache: SiteCache::new(), epochs, routes: UnsafeCell::new(0) };
        keys.iter().for_each(|&key| world.insert(key));
        Arc::new(world)
    }

    fn pinned<R>(&self, work: impl FnOnce(&Pin<'_>) -> R) -> R {
        work(&self.epochs.register().pin())
    }

    fn insert(&self, key: u32) {
        self.pinned(|pin| self.cache.insert(NonZeroU32::new(key).unwrap(), !key, pin));
    }

    /// Whether `key` is cached, in which case its answer must be its own.
    fn has(&self, key: u32) -> bool {
        let answer = self.pinned(|pin| self.cache.get(NonZeroU32::new(key).unwrap(), pin));
        answer.inspect(|&answer| assert_eq!(answer, !key, "a wrong answer")).is_some()
    }
}

fn assert_no_garbage() {
    assert_eq!(live_arrays(), 1, "an idle site has retired tables");
}

#[test]
fn a_hit_sees_what_was_written_before_its_insert() {
    let outcomes = explore(|schedule| {
        let write = |world: &World| {
            // Pinning is a fence, which would order an earlier write by itself.
            world.pinned(|pin| {
                // SAFETY: loom checks the access.
                world.routes.with_mut(|routes| unsafe { *routes = 7 });
                world.cache.insert(NonZeroU32::new(KEYS[0]).unwrap(), 0, pin);
            });
        };
        let read = |world: &World| {
            world.pinned(|pin| {
                let hit = world.cache.peek(KEYS[0].into(), pin);
                // SAFETY: as above.
                hit.map(|_| world.routes.with(|routes| unsafe { *routes }))
            })
        };
        schedule.race(&World::with(&[]), write, read).1
    });
    assert_eq!(outcomes, [None, Some(7)]);
}

#[test]
fn a_reader_racing_growth_keeps_its_table_and_leaves_no_garbage() {
    let outcomes = explore_within(PREEMPTIONS_WHILE_COLLECTING, |schedule| {
        let world = World::with(&KEYS[..1]);
        let read = |world: &World| {
            world.pinned(|pin| {
                KEYS.map(|key| world.cache.get(NonZeroU32::new(key).unwrap(), pin) == Some(!key))
            })
        };
        let ((), seen) = schedule.race(&world, |world| world.insert(KEYS[1]), read);
        assert_no_garbage();
        seen
    });
    assert_eq!(outcomes, [[true, false, false], [true, true, false]], "an entry was lost");
}

#[test]
fn racing_growers_keep_old_entries_and_free_each_table_once() {
    let outcomes = explore_within(PREEMPTIONS_WHILE_COLLECTING, |schedule| {
        let world = World::with(&KEYS[..1]);
        // This pin is the last, so the racers leave the collecting to it.
        world.pinned(|_| {
            schedule.race(&world, |world| world.insert(KEYS[1]), |world| world.insert(KEYS[2]))
        });
        assert_no_garbage();
        KEYS.map(|key| world.has(key))
    });
    let expected = [[true, false, true], [true, true, false], [true, true, true]];
    assert_eq!(outcomes, expected, "an entry was lost");
}

#[test]
fn racing_inserts_cache_their_key_and_a_dropped_site_frees_its_table() {
    let outcomes = explore_within(PREEMPTIONS_WHILE_COLLECTING, |schedule| {
        let world = World::with(&[]);
        schedule.race(&world, |world| world.insert(KEYS[0]), |world| world.insert(KEYS[0]));
        let cached = world.has(KEYS[0]);
        drop(world);
        (cached, live_arrays())
    });
    assert_eq!(outcomes, [(true, 0)], "a table was leaked");
}
