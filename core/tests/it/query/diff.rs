//! The guard against lost pairs.

use expect_test::expect;

use super::*;

fn today() -> Snapshot {
    program(
        "
        type Closer interface{ Close() }
        type Same struct{}; func (Same) Close() {}
        type Weaker struct{}; func (*Weaker) Close() {}
        type Stronger struct{}; func (Stronger) Close() {}
        type Changed struct{}; func (Changed) Close() error
        type Renamed = Same
        type Generic[T any] struct{}
        type Former struct{}
        ",
    )
}

const LINES: [&str; 8] = [
    "m.Closer\t*m.Stronger",
    "m.Closer\tm.Changed",
    "m.Closer\tm.Deleted",
    "m.Closer\tm.Generic",
    "m.Closer\tm.Renamed",
    "m.Closer\tm.Same",
    "m.Closer\tm.Weaker",
    "m.Former\tm.Same",
];

#[test]
fn each_loss_is_explained() {
    let m = today();
    expect_answer(
        &m,
        diff(LINES.join("\n")),
        expect![[r#"
        Lost m.Closer <- m.Changed [Close wrong-signature]
        Lost m.Closer <- m.Deleted (m.Deleted is gone)
        Lost m.Closer <- m.Generic (m.Generic[T] is now generic)
        Lost m.Closer <- m.Weaker [Close pointer-receiver]
        Lost m.Former <- m.Same (m.Former is no longer an interface)
        Gained m.Closer <- m.Stronger
    "#]],
    );
}

#[test]
fn a_baseline_reads_the_same_however_it_was_saved() {
    let lines: Vec<&str> = LINES.into_iter().rev().chain(LINES).collect();
    let saved = format!("\u{feff}# pairs\r\n\r\n{} # last \r\n", lines.join(" \r\n"));
    assert_eq!(render(&today(), diff(saved)), render(&today(), diff(LINES.join("\n"))));
}

#[test]
fn any_other_line_is_an_error_with_its_number() {
    for line in
        ["m.I m.T", "m.I\tm.T\tyes", "m.I\t", "I\tT", "m.I\t**m.T", "<<<<<<< HEAD", "*m.I\tm.T"]
    {
        let answer = refusal(
            &format!("# first\n\nm.Closer\tm.Same\n{line}\n").parse::<PairTable>().unwrap_err(),
        );
        assert!(answer.starts_with("ERR line 4 of the baseline"), "{line:?} gave {answer}");
    }
}

#[test]
fn other_peoples_pairs_raise_no_alarm() {
    let m = program(
        "
        type T int; func (T) Error() string
        ",
    );
    expect_answer(&m, diff("error\tm.T\nerror\t*os.Gone\nruntime.stringer\tm.T\n"), expect![""]);
}

#[test]
fn a_pair_counts_if_either_side_is_chosen() {
    let m = files(&[
        ("a/a.go", "package a; type I interface{ M() }"),
        ("b/b.go", "package b; type T int"),
        ("c/c.go", "package c; type T int"),
    ]);
    expect_answer(
        &m,
        Query {
            filter: Filter { only: vec!["a".into()], ..Filter::default() },
            ..diff("a.I\tb.T\na.I\tc.T").into()
        },
        expect![[r#"
            Lost a.I <- b.T [M missing]
            Lost a.I <- c.T [M missing]
        "#]],
    );
    expect_answer(
        &m,
        Query {
            filter: Filter { only: vec!["b".into()], ..Filter::default() },
            ..diff("a.I\tb.T\na.I\tc.T").into()
        },
        expect![[r#"
            Lost a.I <- b.T [M missing]
        "#]],
    );
}

#[test]
fn broken_source_reports_no_false_loss() {
    let m = files(&[
        (
            "m/a.go",
            "package m; type I interface{ M() }; type T int; type U int; func (U) M(int) {}",
        ),
        ("m/b.go", "package m; func (T) M( {}\ntype V strukt {}"),
    ]);
    expect_answer(
        &m,
        diff("m.I\tm.T\nm.I\tm.U\nm.I\tm.V\nm.I\tm.W\nm.I\tdep.X\n"),
        expect![[r#"
            Lost m.I <- m.U [M wrong-signature]
            incomplete: m/b.go:1:24: syntax error: unexpected {, expected a type
            incomplete: m/b.go:2:15: syntax error: unexpected {, expected the end of the declaration
        "#]],
    );
}

#[test]
fn a_pattern_that_chooses_nothing_is_pointed_out() {
    let filter = Filter { only: vec!["m".into(), "typo/...".into()], ..Filter::default() };
    let question = Query { filter, ..diff(String::new()).into() };
    expect_answer(
        &program("; type T int"),
        question,
        expect![[r#"
        incomplete: typo/... matches no package of the source or the baseline, so it guards nothing
    "#]],
    );
}

#[test]
fn a_baseline_that_guards_nothing_is_pointed_out() {
    for baseline in ["# empty", "io.Closer\tformer.example/m.Same"] {
        let answer = render(&today(), diff(baseline));
        assert!(answer.ends_with("so it guards nothing\n"), "{answer}");
    }
}

#[test]
fn a_namesake_in_another_package_hides_no_loss() {
    let m = files(&[
        ("m/m.go", "package m; type Other int"),
        ("m/v2/m.go", "package m; type T int; func (T) Error() string"),
    ]);
    expect_answer(
        &m,
        diff("error\tm.T\nerror\tm/v2.T"),
        expect![[r#"
        Lost error <- m.T (m.T is gone)
    "#]],
    );
}

#[test]
fn an_empty_baseline_passes_only_for_own_source_without_pairs() {
    let quiet = ("quiet/q.go", "package quiet; type Q int");
    let paired = ("m/m.go", "package m; type T int; func (T) Error() string");
    for filter in [
        Filter { only: vec!["quiet".into()], ..Filter::default() },
        Filter { exclude: vec!["m/...".into()], ..Filter::default() },
    ] {
        let ask = |m: Snapshot| render(&m, Query { filter: filter.clone(), ..diff("").into() });
        assert!(ask(files(&[quiet, paired])).ends_with("so it guards nothing\n"), "{filter:?}");
        assert_eq!(ask(files(&[quiet, ("m/m.go", "package m; type T int")])), "", "{filter:?}");
    }
    assert!(render(&files(&[]), diff("")).ends_with("so it guards nothing\n"));
}

#[test]
fn only_what_the_compiler_misses_counts_by_default() {
    let m = program(
        "
        type Closer interface{ Close() }
        type stopper interface{ stop() }
        type asked interface{ ask() }
        type Public struct{}
        type hidden struct{}
        type Gained struct{}; func (Gained) Close() {}
        func f(x any, c Closer) { _ = x.(asked); _ = c.(stopper) }
        ",
    );
    let baseline = "m.Closer\tm.Public\nm.Closer\tm.hidden\nm.Closer\tm.Deleted\nm.Gone\tm.Public\n\
        m.asked\tm.hidden\nm.stopper\tm.hidden";
    expect_answer(
        &m,
        Diff::new(baseline.parse().unwrap()),
        expect![[r#"
            Lost m.Closer <- m.Public [Close missing]
            Lost m.asked <- m.hidden [ask missing]
        "#]],
    );
}
