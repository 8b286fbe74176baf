//! Threads race on sites, itabs and variables. This is also the test to run under a leak checker.

use std::cell::RefCell;
use std::sync::{Arc, Barrier};
use std::thread;
use std::time::{Duration, Instant};

use itab_core::types::TypeId;
use itab_core::value::{AssertSite, Result, SwitchSite, Value, retired_caches};

use super::World;

const THREADS: usize = 4;
const ROUNDS: usize = 8;
const TYPES: u64 = 64;
const STEPS: usize = 400;

struct Round {
    assert: AssertSite,
    switch: SwitchSite,
    /// A `*Link` that points to itself, and whose `Held` the threads pass values through.
    shared: Value,
}

/// A `List` or a plain array, of one of many types, that holds `token`.
fn random_value(w: &World, rng: &mut fastrand::Rng, list: TypeId, token: &Value) -> Result<Value> {
    let len = rng.u64(1..TYPES);
    let array = w.array(len, TypeId::ANY)?;
    let value = w.compose(array, vec![token.clone(); len as usize])?;
    if rng.bool() {
        return Ok(value);
    }
    let value = w.compose(w.instantiate(list, &[array])?, [value])?;
    if rng.bool() { w.address(&value) } else { Ok(value) }
}

fn race(w: &World, round: &Round, token: &Value, seed: u64) -> Result<()> {
    let (list, mut rng) = (w.ty("List"), fastrand::Rng::with_seed(seed));
    let held = w.part_pointer(&round.shared, 1)?;
    for _ in 0..STEPS {
        w.store(&held, &random_value(w, &mut rng, list, token)?)?;
        let (value, pinned) = (w.part(&w.load(&round.shared)?, 1)?, w.pin());
        let (ty, _) = w.strip_pointer(w.type_of(&value)?.unwrap());
        let is_list = w.decl(ty).is_some();
        let namer = round.assert.assert_ok(&pinned, &value)?;
        assert_eq!(namer.map(|it| w.name_of(&it)).transpose()?, is_list.then(|| w.spell(ty)));
        let matched = round.switch.switch(&pinned, &value)?;
        assert_eq!(matched.clause, is_list.then_some(1));
        assert!(w.equal(&matched.value, &value)?);
        assert_eq!(w.hash(&matched.value)?, w.hash(&value)?);
    }
    Ok(())
}

/// Other tests of this process may be pinned, and then the last of them collects.
fn wait_until_nothing_is_retired() {
    let start = Instant::now();
    while retired_caches() > 0 {
        assert!(start.elapsed() < Duration::from_secs(120), "idle threads keep retired caches");
        thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn threads_get_right_answers_and_leak_nothing() -> Result<()> {
    let w = World::new().with_names();
    let (namer, object) = (w.ty("Namer"), Arc::new(()));
    let token = w.make_object(w.ty("chan int"), Arc::clone(&object))?;
    for number in 0..ROUNDS {
        let round = Round {
            assert: w.assert_site(TypeId::ANY, namer)?,
            switch: w.switch_site(TypeId::ANY, &[[Some(TypeId::ERROR)], [Some(namer)]])?,
            shared: w.fresh("Link"),
        };
        w.set(&round.shared, 0, &round.shared);
        let start = Barrier::new(THREADS);
        let run = |thread| {
            start.wait();
            race(&w, &round, &token, (number * THREADS + thread) as u64)
        };
        thread::scope(|scope| {
            let threads: Vec<_> = (0..THREADS).map(|n| scope.spawn(move || run(n))).collect();
            threads.into_iter().try_for_each(|thread| thread.join().unwrap())
        })?;
        wait_until_nothing_is_retired();
    }
    drop((w, token));
    assert_eq!(Arc::strong_count(&object), 1);
    Ok(())
}

#[test]
fn sites_and_values_work_while_a_thread_ends() {
    struct AtExit(World, Value, Arc<()>);
    impl Drop for AtExit {
        fn drop(&mut self) {
            let site = self.0.assert_site(TypeId::ANY, TypeId::STRING).unwrap();
            assert!(site.assert_ok(&self.0.pin(), &self.1).unwrap().is_some());
            assert!(site.assert_ok(&self.0.pin(), &self.0.int(1)).unwrap().is_none());
            assert_eq!(Arc::strong_count(&self.2), 2);
        }
    }
    thread_local!(static KEPT: RefCell<Option<AtExit>> = const { RefCell::new(None) });
    let witness = Arc::new(());
    let kept = Arc::clone(&witness);
    let work = move || {
        let w = World::new();
        let text = w.make(TypeId::STRING, "boxed").unwrap();
        // Locals are dropped last to first, so this outlives the library's own.
        KEPT.set(Some(AtExit(w, text, kept)));
        KEPT.with_borrow(|kept| drop(kept.as_ref().unwrap().0.pin()));
    };
    thread::spawn(work).join().unwrap();
    assert_eq!(Arc::strong_count(&witness), 1);
    wait_until_nothing_is_retired();
}
