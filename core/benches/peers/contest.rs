//! One case, run in turn by the Go program and by this one.

use crate::go;
use crate::row::Row;
use crate::support::Result;
use crate::support::cases::SPARSE;
use crate::support::process::{Figures, in_turn, own, with_case};

pub const SIZES: [(usize, &str); 3] = [(1_000, "1k"), (100_000, "100k"), (1_000_000, "1M")];

pub struct Contest {
    go: Figures,
    ours: Figures,
    suffix: &'static str,
    /// What was measured on, for the end of each row's name.
    input: String,
}

impl Contest {
    pub fn run(case: &str, pairs: usize, input: String) -> Result<Contest> {
        let commands = [go::command(), own()?];
        let [go, ours] = in_turn(commands.map(|it| with_case(it, case, pairs, 1)))?;
        Ok(Contest { go, ours, suffix: if case.ends_with(SPARSE) { SPARSE } else { "" }, input })
    }

    /// Runs `case` on dense and on sparse pairs of each size, and passes `report` the size's index.
    pub fn on_every_input(case: &str, report: impl Fn(&Contest, usize)) -> Result {
        go::build()?;
        for (suffix, density) in [("", "dense"), (SPARSE, "sparse")] {
            for (index, (pairs, size)) in SIZES.into_iter().enumerate() {
                let input = format!("{size} {density} pairs");
                report(&Contest::run(&format!("{case}{suffix}"), pairs, input)?, index);
            }
        }
        Ok(())
    }

    pub fn go(&self, name: &str) -> f64 {
        self.go[&format!("{name}{}", self.suffix)]
    }

    pub fn ours(&self, name: &str) -> f64 {
        self.ours[&format!("{name}{}", self.suffix)]
    }

    /// Prints our figure called `name` beside a peer's.
    pub fn print(&self, work: &str, name: &str, (peer, theirs): (&str, f64), target: f64) {
        let unit = if name.starts_with("bytes") { "bytes" } else { "ns" };
        let work = &format!("{work}, {}", self.input);
        println!("{}", Row { work, peer, theirs, ours: self.ours(name), unit, target });
    }
}
