//! The table on the key streams of `peers/go-getitab`, printed as that program prints.
//!
//! Arguments select cases: `hit` (with `verdict` and `batch`), `miss` (with `bytes_per_pair`) and
//! `pause`. It needs no Go.

#[path = "../support/mod.rs"]
mod support;

use support::process::{in_turn, measure_if_asked, own, with_case};
use support::workload::GRIDS;
use support::{Result, is_selected};

fn main() -> Result {
    if measure_if_asked()? {
        return Ok(());
    }
    println!("case\tpairs\tthreads\tns_per_op");
    for case in ["hit", "miss", "pause"].into_iter().filter(|case| is_selected(case)) {
        for pairs in GRIDS.map(|grid| grid.size()) {
            for threads in [1, 2] {
                let [figures] = in_turn([with_case(own("itab")?, case, pairs, threads)])?;
                for (name, figure) in figures {
                    println!("{name}\t{pairs}\t{threads}\t{figure:.2}");
                }
            }
        }
    }
    Ok(())
}
