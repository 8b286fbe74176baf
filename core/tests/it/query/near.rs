//! Types that almost implement an interface.

use expect_test::expect;

use super::*;

#[test]
fn one_slip_comes_first_and_mere_absence_not_at_all() {
    let m = program(
        "
        type Flusher interface{ Flush() }
        type Exact struct{}; func (*Exact) Flush() {}
        type Absent struct{}; func (Absent) Sync() {}
        type Afar struct{}; func (Afar) Flush(int, bool) error
        type Checked struct{}; func (*Checked) Flush() error
        type Loud struct{}; func (Loud) FLUSH() {}
        type Also struct{}; func (Also) Flush() {}
        type Tie struct { Exact; Also }
        type Gen[T any] struct{}; func (Gen[T]) Flush(T) {}
        ",
    );
    expect_answer(
        &m,
        near("Flusher"),
        expect![[r#"
        m.Flusher <- m.Loud [Flush wrong-case]
        m.Flusher <- m.Tie [Flush ambiguous]
        m.Flusher <- *m.Checked [Flush wrong-signature]
        m.Flusher <- m.Gen[T] {} [Flush wrong-signature]
        m.Flusher <- m.Afar [Flush wrong-signature]
    "#]],
    );
}

#[test]
fn at_most_half_of_the_methods_may_be_absent() {
    let m = program(
        "
        type Store interface { Get() int; Put(int); Del(); Len() int }
        type Smaller interface { Get() int; Put(int); Del() }
        type Three struct{ Two }; func (Three) Del() {}
        type Two struct{ One }; func (Two) Put(int) {}
        type One struct{}; func (One) Get() int
        type Typo struct{ Three }; func (Typo) Len() uint
        type Unrelated struct{}; func (Unrelated) Get(string) bool; func (Unrelated) Put() error
        ",
    );
    expect_answer(
        &m,
        near("Store"),
        expect![[r#"
        m.Store <- m.Typo [Len wrong-signature]
        m.Store <- m.Three [Len missing]
        m.Store <- m.Two [Del missing] [Len missing]
    "#]],
    );
}

#[test]
fn a_field_is_near_only_if_it_holds_the_very_function() {
    let m = program(
        "
        type Closer interface{ Close() error }
        type Hook struct{ Close func() error }
        type Price struct{ Close float64 }
        type Other struct{ Close func(int) }
        type Slip struct{}; func (Slip) Close() {}
        ",
    );
    expect_answer(
        &m,
        near("Closer"),
        expect![[r#"
        m.Closer <- m.Slip [Close wrong-signature]
        m.Closer <- m.Hook [Close field]
    "#]],
    );
}

#[test]
fn outside_a_type_set_only_a_missing_tilde_is_near() {
    let m = program(
        "
        type Key interface{ int | string }
        type Named interface { ~int; Name() string }
        type ID int; func (ID) Name() []byte
        type Ratio float64; func (Ratio) Name() []byte
        ",
    );
    expect_answer(
        &m,
        near("Key"),
        expect![[r#"
        m.Key <- m.ID [- not-in-type-set]
    "#]],
    );
    expect_answer(
        &m,
        near("Named"),
        expect![[r#"
        m.Named <- m.ID [Name wrong-signature]
    "#]],
    );
}

/// `count` types, each declared by `template` with its own name for `@`.
fn many(count: usize, template: &str) -> String {
    (0..count).map(|n| format!("\n{}", template.replace('@', &format!("T{n}")))).collect()
}

#[test]
fn a_common_method_alone_is_no_attempt() {
    let declarations = "
        type Cache interface { Get(int, string); Close() error }
        type Half struct{}; func (Half) Get(int, string) {}
        type Slip struct{ T0 }; func (Slip) Get(string) {}
        type Hidden struct{ T0 }; func (Hidden) get(int, string) {}
        type Helper int; func (Helper) close() error
        type Private struct{ T0 }; func (Private) get() int";
    let closers = many(20, "type @ int; func (@) Close() error");
    expect_answer(
        &program(&(declarations.to_owned() + &closers)),
        near("Cache"),
        expect![[r#"
        m.Cache <- m.Hidden [Get wrong-case]
        m.Cache <- m.Slip [Get wrong-signature]
        m.Cache <- m.Half [Close missing]
    "#]],
    );
}

#[test]
fn former_implementers_are_near_unless_a_smaller_interface_explains_them() {
    let grown = many(20, "type @ int; func (@) Put(string) error")
        + "\ntype Sink interface { Put(string) error; Flush() }";
    let count = |source: &str| program(source).ask(near("Sink")).unwrap().items.len();
    assert_eq!(count(&grown), 20);
    assert_eq!(count(&(grown + "\ntype Putter interface{ Put(string) error }")), 0);
}

#[test]
fn the_implementers_of_an_embedded_interface_are_no_attempts() {
    let sorted =
        "type @ int; func (@) Swap(int, int); func (@) Len() int; func (@) Less(int, int) bool";
    let declarations = "
        type Sorter interface { Swap(int, int); Len() int; Less(int, int) bool }
        type Heap interface { Sorter; Push(any); Pop() any }
        type Stack struct{ T0 }; func (Stack) Push(any)";
    let m = program(&(declarations.to_owned() + &many(20, sorted)));
    assert_eq!(render(&m, near("Heap")), "m.Heap <- m.Stack [Pop missing]\n");
}

#[test]
fn a_rare_name_needs_one_of_the_wanted_types() {
    let m = program(
        "
        type Ref int; type Sink int
        type Opener interface{ Open(Ref, bool) (Sink, error) }
        type Old int; func (Old) Open() Sink
        type Door int; func (Door) Open() bool",
    );
    assert_eq!(render(&m, near("Opener")), "m.Opener <- m.Old [Open wrong-signature]\n");
}

#[test]
fn a_name_with_many_meanings_needs_a_like_signature() {
    let declarations = "
        type Reader interface{ Read([]byte) (int, error) }
        type Slip int; func (Slip) Read([]byte) int";
    let others = many(8, "type @ int; func (@) Read() (@, error)");
    expect_answer(
        &program(&(declarations.to_owned() + &others)),
        near("Reader"),
        expect![[r#"
        m.Reader <- m.Slip [Read wrong-signature]
    "#]],
    );
}
