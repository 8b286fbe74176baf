//! The table on the key streams of `peers/go-getitab`, printed as that program prints.
//!
//! Arguments select cases: `hit` (with `verdict`, `batch` and more), `miss` (with
//! `bytes_per_pair`), `pause`, `hit_sparse` and `miss_sparse`. It needs no Go.

#[path = "../support/mod.rs"]
mod support;

use support::process::{in_turn, measure_if_asked, own, with_case};
use support::workload::GRIDS;
use support::{Result, is_selected};

const CASES: [&str; 5] = ["hit", "miss", "pause", "hit_sparse", "miss_sparse"];

fn main() -> Result {
    if measure_if_asked()? {
        return Ok(());
    }
    println!("case\tpairs\tthreads\tns_per_op");
    for case in CASES.into_iter().filter(|case| is_selected(case)) {
        for pairs in GRIDS.map(|grid| grid.size()) {
            for threads in [1, 2] {
                let [figures] = in_turn([with_case(own()?, case, pairs, threads)])?;
                for (name, figure) in figures {
                    println!("{name}\t{pairs}\t{threads}\t{figure:.2}");
                }
            }
        }
    }
    Ok(())
}
