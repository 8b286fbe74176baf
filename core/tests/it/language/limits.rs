//! Long chains and wide declarations load, and what is past a limit is refused.
//!
//! At these sizes, recursion would overflow a test's stack and quadratic time would not finish.

use super::transcript::{Loaded, load};

const CHAIN: usize = 100_000;

/// `line` for each number below `count`, with `#` for that number and `@` for the next.
fn repeat(count: usize, line: &str) -> String {
    let numbered = |n: usize| line.replace('#', &n.to_string()).replace('@', &(n + 1).to_string());
    (0..count).map(|n| numbered(n) + "\n").collect()
}

/// Declarations that each depend on the next, and `end`, where `#` is the last number.
fn chain(count: usize, line: &str, end: &str) -> Loaded {
    let end = end.replace('#', &count.to_string());
    load(&format!("package p\nimport \"unsafe\"\n{end}\n{}", repeat(count, line)))
}

#[track_caller]
fn assert_refused(loaded: &Loaded, limit: &str) {
    let diagnostics = loaded.program.diagnostics();
    assert!(!diagnostics.is_empty(), "nothing was refused");
    assert!(diagnostics.iter().all(|it| it.message.contains(limit)), "{}", diagnostics[0]);
}

#[test]
fn a_chain_of_aliases_loads() {
    assert_eq!(chain(CHAIN, "type A# = A@", "type A# = int").answer("p.A0"), "int");
}

#[test]
fn a_chain_of_definitions_loads() {
    let loaded = chain(CHAIN, "type T# T@", "type T# error");
    assert_eq!(loaded.answer("methods p.T0"), "Error() string");
}

#[test]
fn a_chain_of_constants_loads_but_is_too_much_for_a_client() {
    let loaded = chain(CHAIN, "const c# = c@ + 1", "type T [c0]int; const c# = 0");
    assert_eq!(loaded.answer("underlying p.T"), "[100000]int");
    assert_eq!(loaded.answer("[p.c99000]int"), "[1000]int");
    assert!(loaded.answer("[p.c0]int").contains("too much work"));
}

#[test]
fn a_chain_of_structs_has_a_size() {
    let end = "type Size [unsafe.Sizeof(T0{})]byte; type T# int32";
    let loaded = chain(CHAIN / 4, "type T# struct{ F T@ }", end);
    assert_eq!(loaded.answer("underlying p.Size"), "[4]byte");
}

#[test]
fn a_long_cycle_is_reported_once() {
    let loaded = chain(CHAIN / 4, "type T# struct{ F T@ }", "type T# struct{ F T0 }");
    assert_eq!(loaded.program.diagnostics().len(), 1);
    assert_eq!(loaded.answer("layout p.T777"), "unknown");
}

#[test]
fn one_declaration_may_need_many_later_ones() {
    let count = 10_000;
    let (embedded, sum) = (repeat(count, "I#[int]"), repeat(count, "c# +"));
    let later = repeat(count, "type I#[T any] interface{ M#() T }; const c# = 1");
    let loaded =
        load(&format!("package p; type I interface{{ {embedded} }}; type T [{sum} 0]int; {later}"));
    assert_eq!(loaded.answer("p.I : p.I9999[int]"), "yes");
    assert_eq!(loaded.answer("underlying p.T"), "[10000]int");
}

#[test]
fn many_types_may_share_and_look_into_one_wide_struct() {
    let fields = repeat(10_000, "F# int8");
    let end = format!("var s S; type S struct{{ {fields} }}");
    let loaded = chain(10_000, "type T# S; type A# [unsafe.Offsetof(s.F#)]int", &end);
    assert_eq!(loaded.answer("underlying p.A9999"), "[9999]int");
}

#[test]
fn a_type_may_have_ten_thousand_methods() {
    let (wanted, methods) = (repeat(10_000, "M#()"), repeat(10_000, "func (T) M#() {}"));
    let loaded = load(&format!("package p; type I interface{{ {wanted} }}; type T int; {methods}"));
    assert_eq!(loaded.answer("struct{ p.T } : p.I"), "yes");
    assert_eq!(loaded.answer("p.T : interface{ p.I; M10000() }"), "no M10000");
}

#[test]
fn the_deepest_expressions_that_parse_are_evaluated() {
    let nest = |open: &str, core: &str, close: &str| {
        let texts = (1..=200).rev().map(|n| [&open.repeat(n), core, &close.repeat(n)].concat());
        let loaded = load("package p; type G[T any] int");
        let mut answers = texts.map(|text| loaded.answer(&format!("methods [1]{text}")));
        assert!(answers.any(|answer| answer.is_empty()), "{open}");
    };
    nest("interface{ M(", "int", ") }");
    nest("struct{ F ", "int", " }");
    nest("p.G[", "int", "]");
    nest("[unsafe.Sizeof(", "[1]int", "{})]int8");
    nest("[len(", "[1]int", "{}) + 0]int");
}

#[test]
fn types_that_grow_through_aliases_are_refused() {
    let deep = chain(1000, "type A# = *A@", "type A# = int; type Fine int");
    assert_refused(&deep, "nested more than 256 levels");
    assert_eq!(deep.answer("p.Fine : any"), "yes");
    assert_refused(&chain(100, "type A# = func(A@) A@", "type A# = int"), "parts when written out");
    let doubling = chain(100, "type A#[T any] = A@[A@[T]]", "type A#[T any] = map[*T]T");
    assert_refused(&doubling, "a type ");
}

#[test]
fn fields_that_share_a_type_do_not_double_the_work() {
    let nested = ["struct{ A, B ".repeat(60), "int".into(), " }".repeat(60)].concat();
    assert_refused(&load(&format!("package p; type T {nested}")), "parts when written out");
    assert!(load("package p").answer(&nested).contains("more than 65536 parts"));
}

#[test]
fn a_long_name_or_tag_counts_each_time_that_it_is_written() {
    let (loaded, long) = (load("package p"), "X".repeat(60_000));
    for leaf in ["struct{ A int `#` }", "struct{ # int }", "interface{ #() }"] {
        let leaf = leaf.replace('#', &long);
        assert_eq!(loaded.answer(&format!("{leaf} : any")), "yes");
        let nested = ["struct{ A, B ".repeat(8), leaf, " }".repeat(8)].concat();
        assert!(loaded.answer(&nested).contains("more than 65536 parts"));
    }
}

#[test]
fn promotion_stops_at_a_stated_depth() {
    let loaded = chain(300, "type T# struct{ T@ }", "type T# struct{ error }");
    assert_eq!(loaded.answer("p.T100 : error"), "yes");
    assert_eq!(
        loaded.answer("p.T0 : error"),
        "unknown: fields are embedded more than 256 levels deep"
    );
}

#[test]
fn endless_instantiation_is_cut_short() {
    let loaded = load(
        "package p
        type L[T any] struct{ *N[[]T] }
        type R[T any] struct{ *N[*T] }
        type N[T any] struct{ *L[T]; *R[T] }
        func (N[T]) M() {}",
    );
    assert_eq!(loaded.answer("p.N[int] : interface{ M() }"), "yes");
    let cut = "unknown: a type expands to more than 10000 generic instances";
    assert_eq!(loaded.answer("p.N[int] : error"), cut);
}

#[test]
fn interfaces_cannot_inherit_without_bound() {
    let (methods, embedded) = (repeat(4096, "M#()"), repeat(1100, "Big"));
    let loaded = load(&format!(
        "package p; type Big interface{{ {methods} }}; type I interface{{ {embedded} }}
        type Small interface{{ error }}"
    ));
    assert_refused(&loaded, "inherit more than");
    assert_eq!(loaded.answer("p.Big : p.I"), "unknown");
    assert_eq!(loaded.answer("error : p.Small"), "yes");
}

#[test]
fn huge_constants_are_refused() {
    let squares = chain(100, "const c# = c@ * c@", "type T [c0]int; const c# = 3");
    assert_refused(&squares, "more than 512 bits");
    let fractions = chain(100, "const c# = c@ * c@", "type T [c0]int; const c# = 0.3");
    assert_refused(&fractions, "more than 4096 bits");
    let strings = chain(100, "const c# = c@ + c@", r#"type T [len(c0)]int; const c# = "ab""#);
    assert_refused(&strings, "overflows");
    assert_eq!(strings.answer("[len(p.c60)]int"), format!("[{}]int", 1u64 << 41));
    assert!(strings.answer("[1e999999999]int").contains("more than 4096 bits"));
    assert!(strings.answer(&format!("[{}]int", "9".repeat(50_000))).contains("bits"));
}

#[test]
fn a_clients_text_is_bounded() {
    let loaded = load("package p");
    let sums = format!("[{}0]int", "1e-1000 - 1e-1000 + ".repeat(1000));
    assert!(loaded.answer(&sums).contains("too much work"));
    assert!(loaded.answer(&"x".repeat(70_000)).contains("longer than 65536 bytes"));
    let terms = (0..2000).map(|n| format!("[{n}]int")).collect::<Vec<_>>().join("|");
    assert!(loaded.answer(&format!("interface{{{terms}}}")).contains("more than 1024 type terms"));
}
