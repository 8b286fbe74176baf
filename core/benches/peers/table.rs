//! The table beside Go's `runtime.getitab` and `dashmap`.

use crate::go;
use crate::row::Row;
use crate::support::Result;
use crate::support::process::{Figures, in_turn, own, with_case};

const SIZES: [(usize, &str); 3] = [(1_000, "1k"), (100_000, "100k"), (1_000_000, "1M")];

/// Each kind of hit, and its target against Go at each size. Go has only the first kind.
const HITS: [(&str, &str, [f64; 3]); 3] = [
    ("hit", "hit, with the method table", [1.5, 2.0, 2.5]),
    ("verdict", "hit, yes or no", [1.5, 2.3, 4.0]),
    ("batch", "hits in batches", [2.5, 4.0, 8.0]),
];

struct Contest {
    go: Figures,
    dashmap: Figures,
    ours: Figures,
}

impl Contest {
    fn run(case: &str, pairs: usize) -> Result<Contest> {
        let commands = [go::command(), own("dashmap")?, own("itab")?];
        let [go, dashmap, ours] = in_turn(commands.map(|it| with_case(it, case, pairs, 1)))?;
        Ok(Contest { go, dashmap, ours })
    }

    fn print(&self, work: &str, (go_name, name): (&str, &str), unit: &str, target: f64) {
        let (theirs, ours) = (self.go[go_name], self.ours[name]);
        let row = Row { work, peer: "Go's getitab", theirs, ours, unit, target };
        println!("{row}");
        println!("{}", Row { peer: "dashmap", theirs: self.dashmap[name], target: 1.0, ..row });
    }
}

pub fn hits() -> Result {
    go::build()?;
    for (index, (pairs, size)) in SIZES.into_iter().enumerate() {
        let contest = Contest::run("hit", pairs)?;
        for (name, work, targets) in HITS {
            contest.print(&format!("{work}, {size} pairs"), ("hit", name), "ns", targets[index]);
        }
        let on = |threads| own("itab").map(|command| with_case(command, "hit", pairs, threads));
        let [theirs, ours] = in_turn([on(1)?, on(2)?])?.map(|figures| figures["hit_wall"]);
        let work = &format!("hits on two threads, {size} pairs");
        println!(
            "{}",
            Row { work, peer: "one thread", theirs, ours, unit: "wall ns", target: 1.9 }
        );
    }
    Ok(())
}

pub fn misses() -> Result {
    go::build()?;
    for (pairs, size) in SIZES {
        let contest = Contest::run("miss", pairs)?;
        contest.print(&format!("miss, growth included, {size} pairs"), ("miss", "miss"), "ns", 2.0);
        if pairs == 1_000_000 {
            let name = "bytes_per_pair";
            contest.print(
                &format!("bytes a pair, {size} pairs"),
                (name, name),
                "bytes",
                1.0 / 0.85,
            );
        }
    }
    Ok(())
}
