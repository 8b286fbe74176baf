//! Reloading under load.

use crate::support::proxy::Proxy;
use crate::support::{loadgen, loadgen_at, run};

#[test]
fn a_hundred_reloads_under_load_leave_memory_flat() {
    let arguments = "--json --reloads 100 --pairs 5000 --connections 8 --rate 5000 --duration 2s";
    let outcome = run(loadgen(arguments)).passed();
    assert_eq!((outcome.count("reloads/done"), outcome.count("cache/generations")), (100, 100));
    assert_eq!(outcome.count("unanswered"), 0);

    let resident = |reloads: std::ops::Range<usize>| {
        let mut bytes: Vec<_> =
            reloads.map(|it| outcome.count(&format!("reloads/resident_bytes/{it}"))).collect();
        bytes.sort_unstable();
        bytes[bytes.len() / 2]
    };
    let (early, late) = (resident(20..40), resident(80..100));
    assert!(early > 0 && late < early + early / 4, "{}", outcome.report["reloads"]);
}

#[test]
fn a_refused_reload_ends_the_run() {
    let proxy = Proxy::start(|it| (it.words[0] == "RELOAD").then(|| "-ERR no source\r\n".into()));
    let arguments = "--pairs 500 --connections 1 --reloads 2 --duration 200ms";
    run(loadgen_at(&proxy.address, arguments)).failed(3, "refused RELOAD: ERR no source");
}
