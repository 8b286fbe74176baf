//! A runtime's cache of heads, which is private in `itab-core`, with numbers for heads.

#[path = "../../core/src/value/head_cache.rs"]
mod head_cache;

mod word {
    #[derive(Clone, Copy)]
    pub(super) struct Head(pub(super) u32);

    impl Head {
        pub(super) fn code(self) -> u32 {
            self.0
        }

        pub(super) fn from_code(code: u32) -> Head {
            Head(code)
        }
    }
}

use word::Head;

use crate::itab::slots::Key;
use crate::types::TypeId;

pub struct HeadCache(head_cache::HeadCache);

impl Default for HeadCache {
    fn default() -> Self {
        HeadCache(head_cache::HeadCache::new())
    }
}

impl HeadCache {
    /// Takes the steps that `Runtime::test` takes.
    pub fn head(&self, (ty, target): (TypeId, TypeId), make: impl FnOnce() -> u32) -> u32 {
        let key = Key::new(ty, target);
        let cached = self.0.peek(key).or_else(|| self.0.get(key));
        let head = cached.or_else(|| self.0.get_or_insert_with(key, || Some(Head(make()))));
        head.expect("`make` always gives one").0
    }
}
