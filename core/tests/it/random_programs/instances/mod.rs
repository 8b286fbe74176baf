//! Generic rows. The compiler must accept a witness of each row, and `go/types` must find no pair
//! among the instances over a pool of arguments that has no row.

mod generator;

use std::collections::BTreeMap;
use std::process::Command;

use itab_core::query::{Implementers, Pair};
use itab_core::types::{Argument, OpenType, Receiver};
use itab_core::workspace::Snapshot;

use self::generator::{DECLARATIONS, PARAM_PREFIX, generate};
use super::{load, seeds};
use crate::loading::tree::{Tree, World, go};

const PROGRAMS: u64 = 4;
const QUALIFIER: &str = "m/g.";

/// `*T1` for `*m/g.T1[int]`.
fn declared_name(spelled: &str) -> String {
    spelled.split('[').next().unwrap().replace(QUALIFIER, "")
}

/// The rows of all interfaces about the types `T0..`, each under the line that the judge prints.
fn rows(snapshot: &Snapshot) -> BTreeMap<String, Pair> {
    let listings = (0..DECLARATIONS).flat_map(|at| {
        let listing =
            snapshot.ask(Implementers { interface: format!("{QUALIFIER}I{at}") }).unwrap();
        assert_eq!(listing.causes, []);
        listing.items
    });
    let generated = listings.filter(|row| declared_name(&row.ty).contains('T'));
    let line = |row: &Pair| format!("{} {}", declared_name(&row.interface), declared_name(&row.ty));
    generated.map(|row| (line(&row), row)).collect()
}

/// Go source that declares an argument for each parameter, and uses the row as it was listed.
fn witness(snapshot: &Snapshot, row: &Pair, number: usize) -> String {
    let types = snapshot.universe();
    let open = |spelled: &str| {
        let name = declared_name(spelled);
        let declared = format!("{QUALIFIER}{}", name.trim_start_matches('*'));
        let open = types.open(snapshot.program().resolve(types, &declared).unwrap());
        let ty = if name.starts_with('*') { types.pointer(open.ty).unwrap() } else { open.ty };
        OpenType { ty, ..open }
    };
    let mut text = format!("func use{number}[_ {}]() {{}}\n", row.interface);
    text += &format!("var _ = use{number}[{}]\n", row.ty);
    for (param, argument) in
        types.find_witness(&open(&row.ty), &open(&row.interface)).unwrap().unwrap()
    {
        let name = types.spell(param);
        match argument {
            Argument::Type(ty) => text += &format!("type {name} = {}\n", types.spell(ty)),
            Argument::New { underlying, methods } => {
                let underlying = underlying.map_or("struct{}".into(), |ty| types.spell(ty));
                text += &format!("type {name} {underlying}\n");
                for (method, receiver) in methods {
                    let star = if receiver == Receiver::Pointer { "*" } else { "" };
                    let method = (types.spell(method.signature)).replacen(
                        "func",
                        types.name_text(method.name),
                        1,
                    );
                    text += &format!("func ({star}{name}) {method} {{ panic(0) }}\n");
                }
            }
        }
    }
    text.replace(QUALIFIER, "").replace(PARAM_PREFIX, &format!("W{number}_"))
}

#[test]
#[ignore = "needs Go"]
fn a_generic_row_exists_exactly_when_some_instance_implements() {
    let tree = Tree::new(World::WithGo, "go.mod: module m | go 1.24");
    let config = tree.config("", "./g");
    tree.write("judge/main.go", include_str!("judge.go"));
    go(&config, &["build", "-o", "bin/judge", "./judge"]);
    let (mut listed, mut in_pool) = (0, 0);
    for seed in seeds(PROGRAMS) {
        let source = generate(seed);
        tree.write("g/g.go", &source);
        let mut judge = Command::new(tree.root.join("bin/judge"));
        let judged = judge.arg(tree.root.join("g/g.go")).output().unwrap();
        assert!(judged.status.success(), "{source}{}", String::from_utf8_lossy(&judged.stderr));

        let snapshot = load(&config);
        let rows = rows(&snapshot);
        for line in String::from_utf8(judged.stdout).unwrap().lines() {
            // An argument from outside the pool may let the value do what the judge's pointer does.
            let has_row = rows.contains_key(line) || rows.contains_key(&line.replace('*', ""));
            assert!(has_row, "{source}\nseed {seed} has no row for {line}");
            in_pool += 1;
        }
        listed += rows.len();

        let witnesses = rows.values().zip(0..).map(|(row, at)| witness(&snapshot, row, at));
        let proof = source + &witnesses.collect::<String>();
        tree.write(&format!("seed{seed}/g.go"), &proof);
        go(&config, &["build", &format!("./seed{seed}")]);
    }
    let asked = seeds(PROGRAMS).count() * DECLARATIONS * DECLARATIONS;
    println!("{listed} rows of {asked} pairs, {in_pool} of them with arguments in the pool");
    assert!((asked / 20..asked / 2).contains(&listed), "{listed} of {asked} is lopsided");
    assert!(3 * in_pool > 2 * listed, "the pool shows only {in_pool} of {listed} rows");
}
