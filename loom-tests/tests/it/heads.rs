//! The cache that a runtime's conversions and assertions go through.

use std::sync::Arc;

use loom_tests::value::HeadCache;

use crate::support::{FULL, explore, pair};

#[test]
fn racing_conversions_agree_on_one_head_while_the_cache_grows() {
    let winners = explore(|schedule| {
        let cache = Arc::new(HeadCache::default());
        (0..FULL).for_each(|n| _ = cache.head(pair(n), || n as u32));
        let convert = |head: u32| {
            move |cache: &HeadCache| {
                assert_eq!(cache.head(pair(1), || panic!("an entry was lost")), 1);
                cache.head(pair(FULL), || head)
            }
        };
        // The first head fits in a packed slot, and the second does not.
        let (a, b) = schedule.race(&cache, convert(7), convert(1 << 31));
        assert_eq!(a, b, "a pair has two heads");
        a
    });
    assert_eq!(winners, [7, 1 << 31]);
}
