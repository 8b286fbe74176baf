//! Questions whose answers depend on what a compiled program leaves out.

use itab_core::query::{
    Assertions, Check, Diff, Env, Filter, Implementers, Itabs, Matrix, Methods, Query,
};
use itab_core::source::Program;
use itab_core::workspace::Snapshot;

use super::builds::{BUILDS, HOST};

#[test]
#[ignore = "needs Go, Go 1.19 in OLD_GOROOT and Go 1.27 in NEW_GOROOT"]
fn what_the_linker_dropped_is_unknown_unless_that_settles_it() {
    let cases = [
        ("*store.File", "interface{ Tune(complex64, int16) int8 }", None),
        ("*store.File", "interface{ Tune(complex64, int16) int8; Absent() }", Some(false)),
        ("store.File", "interface{ Tune(complex64, int16) int8 }", Some(false)),
        // The program has `func() int`, so a signature that it lacks is another.
        ("Wide", "Sizer", Some(false)),
        ("Wide", "interface{ Len() (complex128, int8) }", None),
        ("Tied", "Sizer", Some(false)),
        ("struct{ Deep }", "Sizer", Some(true)),
        ("struct{ Counts; Queue }", "Sizer", Some(false)),
        ("struct{ Deep; Queue }", "Sizer", None),
        ("struct{ Deep; Queue; error }", "error", Some(true)),
        ("*List[int]", "Getter[int]", Some(true)),
        ("*store.List[codec.Token]", "store.Getter[int]", Some(false)),
        ("*List[float32]", "Sizer", None),
        ("example.com/linked/store.Phantom[example.com/linked.hidden]", "main.Sizer", Some(true)),
        ("main.Twin", "error", Some(false)),
        ("*main.Twin·2", "error", Some(true)),
    ];
    for build in BUILDS {
        let snapshot = build.snapshot();
        for (ty, interface, expected) in cases {
            let check = snapshot.ask(Check { ty: ty.into(), interface: interface.into() }).unwrap();
            assert_eq!(check.implements, expected, "{build:?}: {check:?}");
            assert_eq!(check.cause.is_some(), expected.is_none(), "{build:?}: {check:?}");
        }
    }
}

#[test]
#[ignore = "needs Go"]
fn a_listing_is_incomplete_only_if_a_row_is_open() {
    let snapshot = HOST.snapshot();
    let implementers = |it: &str| snapshot.ask(Implementers { interface: it.into() }).unwrap();
    assert!(!implementers("Sizer").incomplete);
    assert!(!implementers("interface{ Absent(complex64) }").incomplete);
    assert!(implementers("interface{ Tune(complex64, int16) int8 }").incomplete);

    let methods = snapshot.ask(Methods { ty: "Wrapper".into() }).unwrap().items;
    let signatures = Vec::from_iter(methods.iter().map(|it| it.signature.as_str()));
    let read = "Read([]byte) (int, error)";
    assert_eq!(signatures, ["Close() error", "Len() int", read, "Tune(?)", "seal()", "seal()"]);
}

#[test]
#[ignore = "needs Go"]
fn the_main_module_is_the_users_own() {
    let snapshot = HOST.snapshot();
    let only = |pattern: &str| {
        let filter = Filter { only: vec![pattern.into()], ..Filter::default() };
        snapshot.answer(&Query { filter, ..Query::from(Itabs) }).unwrap().items
    };
    let all = snapshot.ask(Itabs).unwrap().items;
    let own = Vec::from_iter(all.iter().filter(|it| it.ty.contains("example.com/")).cloned());
    assert!((20..all.len()).contains(&own.len()));
    assert_eq!([only("work"), only("./...")], [own.clone(), own]);
    let negative = all.iter().filter(|it| it.negative).map(|it| &*it.ty);
    assert_eq!(Vec::from_iter(negative), ["example.com/linked.Padded", "example.com/linked.Wide"]);

    let env = snapshot.ask(Env).unwrap();
    assert_eq!((&*env.goos, &*env.goarch), ("linux", "amd64"));
    assert_eq!(Vec::from_iter(env.modules.keys()), ["example.com/linked"]);
    let error = snapshot.ask(Assertions::default()).unwrap_err();
    assert!(error.to_string().contains("function bodies"), "{error}");
}

#[test]
#[ignore = "needs Go"]
fn a_type_that_is_not_linked_is_not_thereby_lost() {
    let snapshot = HOST.snapshot();
    let saved = snapshot.ask(Matrix).unwrap().items.to_string();
    let diff = |more: &str| {
        let baseline = format!("{saved}{more}").parse().unwrap();
        let listing = snapshot.ask(Diff::new(baseline)).unwrap();
        (listing.items.lost.len(), listing.incomplete)
    };
    assert_eq!(diff(""), (0, false));
    assert_eq!(diff("example.com/linked.Sizer\texample.com/linked.Wide\n"), (1, false));
    let dropped = "example.com/linked/store.Closer\t*example.com/linked/store.File\n";
    assert_eq!(diff(dropped), (0, true));
}

#[test]
fn source_has_no_itabs() {
    let snapshot = Snapshot::from(Program::from_sources(&[("m/m.go", "package m")]));
    assert!(snapshot.ask(Itabs).unwrap_err().to_string().contains("--binary"));
}
