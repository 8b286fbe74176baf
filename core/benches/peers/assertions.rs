//! A call site's cached assertion beside Go's `x.(I)`, on the same stream of dynamic types.

use itab_core::types::TypeId;
use itab_core::value::{self, AssertSite, Pinned, Runtime, Value};

use crate::go;
use crate::row::Row;
use crate::support::Result;
use crate::support::process::{in_turn, with_case};
use crate::support::timing::best;
use crate::support::workload::{Grid, Pair, Program, count_positive};

/// How many dynamic types the site sees, whether all of them pass or half, and the target.
const CASES: [(usize, bool, f64); 5] =
    [(1, true, 1.0), (8, true, 1.0), (8, false, 1.0), (1000, true, 2.0), (1000, false, 2.0)];

pub fn cached() -> Result {
    go::build()?;
    let program = Program::declare()?;
    for (types, all_pass, target) in CASES {
        let (case, share) = if all_pass { ("assert_positive", "all") } else { ("assert", "half") };
        let [go] = in_turn([with_case(go::command(), case, types, 1)])?;
        let ours = measure(&program, types, all_pass)?;
        let work = &format!("cached assertion, dynamic types: {types}, {share} passing");
        println!(
            "{}",
            Row { work, peer: "Go's x.(I)", theirs: go[case], ours, unit: "ns", target }
        );
    }
    Ok(())
}

fn measure(program: &Program, types: usize, all_pass: bool) -> Result<f64> {
    let runtime = Runtime::new(program.declarations.clone());
    let values = program.types.iter().map(|&pointer| runtime.zero(pointer));
    let values = values.collect::<value::Result<Vec<Value>>>()?;
    let site = runtime.assert_site(TypeId::ANY, program.interfaces[0])?;

    let mut stream = Grid { types, interfaces: 1 }.sample(0);
    // Only even types implement the interface.
    stream.iter_mut().for_each(|pair| pair.ty <<= u16::from(all_pass));
    let want = count_positive(&stream);
    let round = |_| assert_eq!(assert_all(&site, &runtime.pin(), &values, &stream), want);
    round(0);
    Ok(best(1, stream.len(), round).cpu)
}

#[inline(never)]
fn assert_all(site: &AssertSite, pinned: &Pinned<'_>, values: &[Value], stream: &[Pair]) -> usize {
    let passes = |pair: &&Pair| {
        let asserted = site.assert_ok(pinned, &values[usize::from(pair.ty)]);
        asserted.expect("the values are the runtime's own").is_some()
    };
    stream.iter().filter(passes).count()
}
