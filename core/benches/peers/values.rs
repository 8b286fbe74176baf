//! Operations on interface values beside the same in Go.

use crate::contest::Contest;
use crate::go;
use crate::support::Result;
use crate::support::values::MAX_RECEIVERS;

/// How many dynamic types a site sees, whether all of them pass or half, and the target.
const SITES: [(usize, bool, f64); 5] =
    [(1, true, 1.0), (8, true, 1.0), (8, false, 1.0), (1000, true, 2.0), (1000, false, 2.0)];

pub fn without_sites() -> Result {
    Contest::on_every_input("runtime", |contest, _| {
        for (name, work, peer) in [
            ("convert", "conversion", "Go's assertE2I"),
            ("assert_no_site", "assertion without a site", "Go's assertE2I2"),
        ] {
            contest.print(work, name, (peer, contest.go(name)), 1.5);
        }
    })
}

pub fn calls() -> Result {
    go::build()?;
    for types in [1, MAX_RECEIVERS] {
        let contest = Contest::run("call", types, format!("dynamic types: {types}"))?;
        contest.print("checked call", "call", ("Go's x.M()", contest.go("call")), 1.0);
    }
    Ok(())
}

pub fn at_a_site() -> Result {
    go::build()?;
    for (types, all_pass, target) in SITES {
        let (case, share) = if all_pass { ("assert_positive", "all") } else { ("assert", "half") };
        let input = format!("dynamic types: {types}, {share} passing");
        let contest = Contest::run(case, types, input)?;
        contest.print("cached assertion", case, ("Go's x.(I)", contest.go(case)), target);
    }
    Ok(())
}
