//! What a compiled program says of its types, beside what its source does.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use itab_core::binary::Flag;
use itab_core::query::{AllTypes, Check, Describe, Descriptor};
use itab_core::source::{Config, Loader};
use itab_core::types::Kind;
use itab_core::workspace::Snapshot;

use super::builds::{BUILDS, Build, FOLDER, Go, Link, printed};

fn source(build: Build) -> Snapshot {
    let patterns = vec!["./...".into(), "runtime".into()];
    let config = Config { dir: FOLDER.into(), patterns, env: build.env(), ..Config::default() };
    Loader::new(config).load().unwrap().into()
}

fn is_own(name: &str) -> bool {
    name.starts_with("example.com/")
}

/// The types that the source of the plain build can name.
fn nameable(build: Build, snapshot: &Snapshot) -> Vec<Descriptor> {
    let mut types = snapshot.ask(AllTypes::default()).unwrap().items;
    types.retain(|it| !it.ty.contains('·') && it.ty != "comparable");
    types.retain(|it| is_own(&it.ty) || build.2 != Link::External);
    types.retain(|it| {
        !["example.com/linked.itab", "example.com/linked.descriptor"].contains(&&*it.ty)
    });
    types
}

#[test]
#[ignore = "needs Go, Go 1.19 in OLD_GOROOT and Go 1.27 in NEW_GOROOT"]
fn descriptors_equal_the_layouts_from_source() {
    for build in BUILDS {
        let (source, types) = (source(build), nameable(build, &build.snapshot()));
        assert!(types.iter().filter(|it| is_own(&it.ty)).count() >= 27, "{build:?}: {types:?}");
        for written in types {
            let computed = source.ask(Describe { ty: written.ty.clone() });
            let mut computed = computed.unwrap_or_else(|error| panic!("{build:?}: {error}"));
            // Go 1.19 keeps some of the runtime's pointers from the collector by a comment.
            if build.0 == Go::Old && !is_own(&written.ty) {
                (computed.ptrdata, computed.direct) = (written.ptrdata, written.direct);
                computed.pointer_mask = written.pointer_mask.clone();
            }
            if written.ty.ends_with("linked.Large") {
                let flag = if build.0 == Go::Old { Flag::GcProgram } else { Flag::GcMaskOnDemand };
                assert!(written.flags.as_ref().unwrap().contains(&flag), "{build:?}");
            }
            let written = Descriptor { hash: None, flags: None, ..written };
            assert_eq!(written, Descriptor { position: None, ..computed }, "{build:?}");
        }
    }
}

#[test]
#[ignore = "needs Go, Go 1.19 in OLD_GOROOT and Go 1.27 in NEW_GOROOT"]
fn every_verdict_on_linked_types_is_that_of_go_types() {
    let [oracle, input] =
        ["binary-oracle", "binary-pairs"].map(|it| Path::new(env!("CARGO_TARGET_TMPDIR")).join(it));
    let mut go = Command::new("go");
    go.args(["build", "-buildvcs=false", "-o"]).arg(&oracle);
    printed(go.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/peers/oracle")));

    for build in BUILDS {
        let snapshot = build.snapshot();
        // The oracle reads the standard library of one release.
        let mut types = nameable(build, &snapshot);
        types.retain(|it| is_own(&it.ty) || it.ty == "error" || build.0 == Go::Current);
        let (mut pairs, mut ours) = (String::new(), String::new());
        for interface in types.iter().filter(|it| it.kind == Some(Kind::Interface)) {
            for ty in types.iter().flat_map(|it| [it.ty.clone(), format!("*{}", it.ty)]) {
                let pair = format!("{ty}\t{}", interface.ty);
                let check = snapshot.ask(Check { ty, interface: interface.ty.clone() }).unwrap();
                let verdict =
                    check.implements.map_or("unknown", |it| if it { "yes" } else { "no" });
                pairs += &format!("{pair}\n");
                ours += &format!("{pair}\t{verdict}\n");
            }
        }
        fs::write(&input, pairs).unwrap();
        let mut judge = Command::new(&oracle);
        judge.args(["check", "./..."]).current_dir(FOLDER).stdin(File::open(&input).unwrap());
        let theirs = printed(judge.envs(Build(Go::Current, build.1, Link::Plain).env()));
        assert!(theirs.matches("\tyes").count() > 40, "{build:?}: {theirs}");
        assert_eq!(ours.lines().count(), theirs.lines().count(), "{build:?}");
        ours.lines().zip(theirs.lines()).for_each(|(a, b)| assert_eq!(a, b, "{build:?}"));
    }
}
