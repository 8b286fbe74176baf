//! The linked itabs of stripped programs.

use std::collections::{BTreeSet, HashMap};
use std::process::Command;

use itab_core::binary::Binary;
use itab_core::query::Itabs;
use object::{Object, ObjectSegment};

use super::builds::{BUILDS, Build, Go, HOST, Link, PRINTING, printed};

/// Evens out the ways in which the linker and itab spell the same type.
fn comparable(name: &str) -> String {
    let respellings = [
        (" ", ""),
        ("example.com/linked.", "main."),
        ("%2e", "."),
        ("·", "."),
        ("interface{}", "any"),
        ("[]uint8", "[]byte"),
    ];
    respellings.iter().fold(name.into(), |name, (from, to)| name.replace(from, to))
}

fn pairs(build: Build) -> Vec<String> {
    let rows = build.snapshot().ask(Itabs).unwrap().items;
    let pairs = rows.iter().map(|row| comparable(&format!("{},{}", row.ty, row.interface)));
    let mut pairs: Vec<String> = pairs.collect();
    pairs.sort_unstable();
    pairs
}

/// The address of each symbol of the program that is not stripped.
fn symbols(build: Build) -> HashMap<String, u64> {
    let listing = printed(Command::new("go").args(["tool", "nm"]).arg(build.link(false)));
    let symbols = listing.lines().filter_map(|line| {
        let (address, rest) = line.trim_start().split_once(' ')?;
        Some((comparable(rest.split_once(' ')?.1), u64::from_str_radix(address, 16).ok()?))
    });
    symbols.collect()
}

#[test]
#[ignore = "needs Go, and Go 1.19 in OLD_GOROOT"]
fn they_are_those_that_nm_finds_in_the_whole_file() {
    for build in BUILDS.into_iter().filter(|build| build.0 != Go::New) {
        let symbols = symbols(build);
        let named = symbols
            .keys()
            .filter_map(|it| it.strip_prefix("go:itab.").or(it.strip_prefix("go.itab.")));
        assert_eq!(pairs(build), Vec::from_iter(BTreeSet::from_iter(named)), "{build:?}");
    }
}

#[test]
#[ignore = "needs Go, Go 1.19 in OLD_GOROOT and Go 1.27 in NEW_GOROOT"]
fn a_method_has_the_address_of_its_symbol_or_none() {
    for build in BUILDS {
        let (symbols, rows) = (symbols(build), build.snapshot().ask(Itabs).unwrap().items);
        let mut addresses = Vec::new();
        for row in rows.iter().filter(|row| !row.ty.contains(['[', '·', '{'])) {
            let (package, name) = row.ty.trim_start_matches('*').rsplit_once('.').unwrap();
            for method in row.methods.iter().filter(|it| it.name != "seal") {
                // An itab calls the method of the pointer, unless the value is itself one word.
                let receivers = [format!("(*{name})"), name.into()];
                let named =
                    receivers.map(|it| comparable(&format!("{package}.{it}.{}", method.name)));
                let known = named.map(|name| symbols.get(&name).copied());
                assert!(known.contains(&method.address), "{build:?}: {row:?} against {known:?}");
                assert!(method.address.is_some() || known[0].is_none(), "{build:?}: {row:?}");
                addresses.push(method.address);
            }
        }
        let kept = addresses.iter().flatten().count();
        assert!((6..addresses.len()).contains(&kept), "{build:?}: {addresses:?}");
    }
}

#[test]
#[ignore = "needs Go, and Go 1.27 in NEW_GOROOT"]
fn without_their_symbols_they_are_the_table_of_the_running_program() {
    let snapshot = PRINTING.snapshot();
    let binary = snapshot.program().binary().unwrap();
    let hash = |ty| binary.descriptor(ty).unwrap().hash;
    let table = printed(&mut Command::new(PRINTING.stripped()));
    assert_eq!(table.lines().count(), binary.itabs().len());
    for itab in binary.itabs() {
        let pair = format!("{} {} ", hash(itab.interface), hash(itab.ty));
        let first = table.lines().find_map(|line| line.strip_prefix(&pair)).expect(&pair);
        assert_eq!(first == "0", itab.methods.is_empty());
        assert!(itab.methods.first().and_then(|it| it.1).is_none_or(|it| first == it.to_string()));
    }

    // The table has no names, and other targets do not run here.
    let own = |build| {
        Vec::from_iter(
            pairs(build).into_iter().filter(|it| it.contains("main.") || it.contains("linked/")),
        )
    };
    for build in BUILDS.into_iter().filter(|build| build.0 == Go::New) {
        assert_eq!(own(build), own(HOST), "{build:?}");
    }
}

#[test]
#[ignore = "needs Go and gcc"]
fn pointers_may_stand_only_in_relocations() {
    let whole =
        std::fs::read(Build(Go::Current, "linux/amd64", Link::External).stripped()).unwrap();
    let (object, mut zeroed) = (object::File::parse(&*whole).unwrap(), whole.clone());
    // This is how LLVM's linker leaves them.
    for (address, _) in object.dynamic_relocations().unwrap() {
        for segment in object.segments() {
            let (start, len) = segment.file_range();
            if let Some(offset) = address.checked_sub(segment.address()).filter(|&it| it < len) {
                zeroed[(start + offset) as usize..][..8].fill(0);
            }
        }
    }
    assert!(zeroed != whole);
    let itabs = |file| Binary::parse(file).unwrap().itabs().to_vec();
    assert_eq!(itabs(zeroed), itabs(whole));
}
