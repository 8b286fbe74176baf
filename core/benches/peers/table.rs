//! The table beside Go's `runtime.getitab`, and beside having no cache.

use crate::contest::{Contest, SIZES};
use crate::row::Row;
use crate::support::Result;
use crate::support::process::{in_turn, own, with_case};

const PEER: &str = "Go's getitab";

/// Each kind of hit, and its target against Go at each size. Go has only the first two kinds.
const HITS: [(&str, &str, [f64; 3]); 4] = [
    ("hit", "hit that reads a method", [1.9, 2.4, 4.0]),
    ("hit_no_reader", "the same without a reader", [1.5; 3]),
    ("verdict", "hit, yes or no", [5.5, 5.0, 6.0]),
    ("batch", "hits in batches, yes or no", [4.5, 7.0, 13.0]),
];

pub fn hits() -> Result {
    Contest::on_every_input("hit", |contest, size| {
        for (name, work, targets) in HITS {
            contest.print(work, name, (PEER, contest.go("hit")), targets[size]);
        }
        let (name, work, _) = HITS[0];
        contest.print(work, name, ("no cache", contest.ours("no_cache")), 1.0);
    })
}

pub fn threads() -> Result {
    for (pairs, size) in SIZES {
        let on = |threads| own().map(|command| with_case(command, "hit", pairs, threads));
        let [theirs, ours] = in_turn([on(1)?, on(2)?])?.map(|figures| figures["hit_wall"]);
        let work = &format!("hits on two threads, {size} dense pairs");
        println!(
            "{}",
            Row { work, peer: "one thread", theirs, ours, unit: "wall ns", target: 1.9 }
        );
    }
    Ok(())
}

pub fn misses() -> Result {
    Contest::on_every_input("miss", |contest, size| {
        let target = [2.5, 3.5, 4.0][size];
        contest.print("miss, growth included", "miss", (PEER, contest.go("miss")), target);
        if size == SIZES.len() - 1 {
            let name = "bytes_per_pair";
            contest.print("bytes a pair", name, (PEER, contest.go(name)), 1.0 / 0.55);
        }
    })
}
