//! What large listings may cost.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::*;

fn repeated(count: usize, declare: impl FnMut(usize) -> String) -> String {
    (0..count).map(declare).collect()
}

/// Each of `side` types implements each of `side` interfaces, which also implement each other.
fn dense(side: usize) -> Snapshot {
    let m = program(&repeated(side, |n| {
        format!("\ntype T{n} int; func (T{n}) M() {{}}; type I{n} interface{{ M() }}")
    }));
    m.ask(implementers("I0")).unwrap();
    m
}

fn peak_bytes(work: impl FnOnce()) -> usize {
    allocation_counter::measure(work).bytes_max as usize
}

#[test]
fn a_matrix_and_its_diff_take_a_few_bytes_a_pair() {
    let (m, pairs) = (dense(250), 250 * 499);
    let baseline = m.ask(Matrix).unwrap().items.to_string();
    assert_eq!(baseline.lines().count(), pairs);
    let peaks = [
        peak_bytes(|| drop(m.ask(Matrix))),
        peak_bytes(|| assert_eq!(m.ask(diff(&baseline)).unwrap().verdict(), Some(true))),
        peak_bytes(|| assert_eq!(m.ask(diff("")).unwrap().items.gained.iter().len(), pairs)),
    ];
    // A growing vector holds its old and its new room for a moment.
    assert!(peaks.iter().all(|&bytes| bytes < 16 * pairs), "{peaks:?} for {pairs} pairs");
}

/// Asks within a few bytes and after a cancellation, with operands that give many rows.
fn assert_bounded<Q: Question>(m: &Snapshot, question: Q) {
    let (query, total) = (Query::from(question), Arc::new(AtomicUsize::new(0)));
    let length = json(&m.answer(&query).unwrap()).len();
    assert!(m.answer_within(&query, &Budget::new(length)).is_ok(), "{query:?}");

    let budget = Budget::new(1000).counted_in(total.clone());
    assert_eq!(m.answer_within(&query, &budget).unwrap_err(), BudgetError::TooLong(1000).into());
    assert!((1000..1500).contains(&total.load(Relaxed)), "{query:?} went on to {total:?}");
    drop(budget);
    assert_eq!(total.load(Relaxed), 0);

    let budget =
        Budget::new(length).counted_in(total.clone()).cancelled_by(Arc::new(AtomicBool::new(true)));
    assert_eq!(m.answer_within(&query, &budget).unwrap_err(), BudgetError::Cancelled.into());
    assert!(total.load(Relaxed) < 500, "{query:?} went on after it was cancelled");
}

#[test]
fn every_listing_stops_at_its_budget() {
    let m = dense(60);
    assert_bounded(&m, Matrix);
    assert_bounded(&m, AllTypes { generic: false });
    assert_bounded(&m, implementers("I0"));
    assert_bounded(&m, interfaces("T0"));
    assert_bounded(&m, near("interface{ M(int) }"));
    assert_bounded(&m, lost("int", "T0"));
    assert_bounded(&m, diff(""));
    let with_losses = repeated(60, |n| format!("m.I0\tm.Gone{n}\n"));
    assert_bounded(&m, diff(with_losses + &m.ask(Matrix).unwrap().items.to_string()));
}

#[test]
fn a_matrix_that_is_too_long_is_refused_before_it_is_held() {
    let (m, budget) = (dense(500), Budget::new(64 << 10));
    let peak = peak_bytes(|| assert!(m.answer_within(&Matrix.into(), &budget).is_err()));
    assert!(peak < 256 << 10, "{peak}");
}

/// The matrix matches large interfaces by bits, and `implementers` by the merge.
#[test]
fn large_interfaces_have_the_same_rows_in_the_matrix() {
    let mut random = fastrand::Rng::with_seed(1);
    let chain = repeated(150, |n| {
        let parent = random.usize(n.saturating_sub(2)..=n);
        let receiver = if random.usize(..60) == 0 { "*" } else { "" };
        let (embedded, result) = match random.usize(..70) {
            0 => ("; gone.T", ""),
            1 => ("", "gone.T"),
            _ => ("", ""),
        };
        let (next, extra) = (n + 1, if n > 140 { embedded } else { "" });
        format!(
            "\ntype I{next} interface{{ I{parent}; A{n}(); B{n}() }}
            type T{next} struct{{ T{parent}{extra} }}
            func ({receiver}T{next}) A{n}() {{}}; func (T{next}) B{n}() {{}}
            type U{next} struct{{ *T{next} }}; func (U{next}) B{parent}() {result}"
        )
    });
    let m = program(&format!("; import `gone`; type I0 interface{{}}; type T0 struct{{}}{chain}"));
    let rows = (1..=150).flat_map(|n| m.ask(implementers(format!("I{n}"))).unwrap().items);
    let rows: Vec<Pair> = rows.collect();
    let expected: PairTable = rows.iter().map(|row| (&*row.interface, &*row.ty, &[][..])).collect();
    assert!(rows.len() > 5000 && rows.iter().any(|row| row.ty.starts_with('*')), "{}", rows.len());
    assert!(m.ask(Matrix).unwrap().items == expected);
}

#[test]
fn structs_that_embed_a_large_type_share_its_methods() {
    let base = repeated(500, |n| format!("\nfunc (*Base) M{n}() {{}}"));
    let structs = repeated(1000, |n| {
        format!("\ntype T{n} struct{{ U{n} }}; type U{n} struct{{ Base }}; func (T{n}) M{n}() {{}}")
    });
    let m = program(&format!(
        "\ntype I interface{{ M1(); M2() }}; type Base struct{{}}{base}{structs}"
    ));
    let peak = peak_bytes(|| {
        assert_eq!(m.ask(implementers("I")).unwrap().items.len(), 2001);
        assert_eq!(m.ask(Matrix).unwrap().items.iter().len(), 2001);
    });
    assert!(peak < 2000 * 500 * 2, "{peak} bytes for a million promoted methods");
}

#[test]
fn instances_of_a_large_generic_type_share_its_methods() {
    let base = repeated(500, |n| format!("\nfunc (Base[T]) M{n}(T) {{}}"));
    let structs = repeated(1000, |n| format!("\ntype T{n} struct{{ Base[[{n}]int] }}"));
    let m = program(&format!(
        "\ntype I interface{{ M1([7]int) }}; type Base[T any] struct{{}}{base}{structs}"
    ));
    let peak = peak_bytes(|| {
        let rows = m.ask(implementers("I")).unwrap().items;
        assert_eq!(Vec::from_iter(rows.iter().map(|it| &*it.ty)), ["m.Base[[7]int]", "m.T7"]);
        assert_eq!(m.ask(Matrix).unwrap().items.to_string(), "m.I\tm.T7\n");
    });
    assert!(peak < 1000 * 500 * 4, "{peak} bytes for half a million promoted methods");
}

#[test]
fn promoted_methods_are_counted_without_being_kept() {
    let base = repeated(500, |n| format!("\nfunc (Base) M{n}() {{}}"));
    let structs = repeated(400, |n| format!("\ntype T{n} struct{{ Base; M{n} int }}"));
    let m = program(&format!("\ntype Base struct{{}}{base}{structs}"));
    let peak = peak_bytes(|| {
        let rows = m.ask(AllTypes { generic: false }).unwrap().items;
        assert_eq!(rows.iter().filter(|row| row.methods == 499).count(), 400);
    });
    assert!(peak < 400 * 500 * 8, "{peak} bytes for 200,000 promoted methods");
}

/// `check` goes by whole method sets, which listings do not make of such structs.
#[test]
fn shared_methods_are_hidden_and_ambiguous_as_any_others() {
    let many = |line: &str| repeated(130, |n| line.replace('#', &n.to_string()));
    let source = format!(
        "; import `gone`
        type Value struct{{}}; type Pointer struct{{}}; type Box[T any] struct{{}}
        type Listed interface{{ {} }}
        type Small struct{{}}; func (Small) M1() {{}}
        type Deep struct{{ Value }}; type Loop struct{{ *Loop; Value }}
        {}",
        many("M#();"),
        many("func (Value) M#() {}; func (*Pointer) M#() {}; func (Box[T]) M#(T) {}\n"),
    );
    let fields = [
        "Value", "Pointer", "*Pointer", "Listed", "Box[int]", "Deep", "Loop", "Small", "M1 int",
        "gone.T",
    ];
    let pairs = (0..fields.len()).flat_map(|a| (a + 1..fields.len()).map(move |b| (a, b)));
    let pairs: Vec<_> = pairs.filter(|&pair| pair != (1, 2)).collect();
    let structs = repeated(pairs.len(), |n| {
        let (a, b) = (fields[pairs[n].0], fields[pairs[n].1]);
        format!("type S{n} struct{{ {a}; {b} }}; func (*S{n}) M3(int) {{}}\n")
    });
    for methods in ["M1()", "M2()", "M2(int)", "M3()", "M1(); M3(int)"] {
        let (m, interface) =
            (program(&(source.clone() + &structs)), format!("interface{{ {methods} }}"));
        let rows = m.ask(implementers(&interface)).unwrap().items;
        let listed = rows
            .iter()
            .map(|row| row.ty.to_string())
            .filter(|ty| ty.contains("m.S") && ty != "m.Small");
        let holds = |ty: &String| m.ask(check(ty, &interface)).unwrap().implements == Some(true);
        let checked = (0..pairs.len())
            .filter_map(|n| [format!("m.S{n}"), format!("*m.S{n}")].into_iter().find(holds));
        let checked = BTreeSet::from_iter(checked);
        assert_eq!(BTreeSet::from_iter(listed), checked, "{methods}");
        assert_eq!(checked.is_empty(), methods == "M3()");
    }
}

#[test]
fn near_copies_no_large_method_set() {
    let base = repeated(1000, |n| format!("\nfunc (*Base) M{n}() {{}}"));
    let structs = repeated(500, |n| format!("\ntype T{n} struct{{ Base }}"));
    let m = program(&format!(
        "\ntype I interface{{ M1(); M2(int) }}; type Base struct{{}}{base}{structs}"
    ));
    let peak = peak_bytes(|| assert_eq!(m.ask(near("I")).unwrap().items.len(), 501));
    assert!(peak < 500 * 1000 * 4, "{peak} bytes for half a million promoted methods");
}

/// Methods that nobody asks for only decide whether `near` makes whole method sets.
#[test]
fn near_finds_the_same_faults_however_many_methods_are_promoted() {
    let fields = [
        "Value",
        "Pointer",
        "*Pointer",
        "Listed",
        "Box[int]",
        "Deep",
        "Cased",
        "Get func()",
        "Put int",
        "gone.T",
    ];
    let pairs = (0..fields.len()).flat_map(|a| (a..fields.len()).map(move |b| (a, b)));
    let structs = pairs.filter(|&pair| pair != (1, 2)).map(|(a, b)| {
        let second = if a == b { "" } else { fields[b] };
        format!("type S{a}_{b} struct{{ Filler; {}; {second} }}\n", fields[a])
    });
    let source = format!(
        "; import `gone`
        type Value struct{{}}; func (Value) Get() {{}}; func (Value) Put(int) {{}}
        type Pointer struct{{}}; func (*Pointer) Get() {{}}; func (*Pointer) Len() uint
        type Listed interface{{ Put(string); Len() int }}
        type Box[T any] struct{{}}; func (Box[T]) Put(T) {{}}
        type Cased struct{{}}; func (*Cased) GET() {{}}; func (Cased) put(int) {{}}
        type Deep struct{{ Value }}; type Filler struct{{}}
        {}",
        String::from_iter(structs)
    );
    let [small, large] = [0, 130].map(|count| {
        program(&(source.clone() + &repeated(count, |n| format!("func (Filler) M{n}() {{}}\n"))))
    });
    for methods in ["Get()", "Put(int)", "Get(); Put(int)", "Get(); Put(int); Len() int"] {
        let [small, large] =
            [&small, &large].map(|m| m.ask(near(format!("interface{{ {methods} }}"))).unwrap());
        assert!(small.items.len() > 10, "{methods}");
        assert_eq!(small, large, "{methods}");
    }
}
