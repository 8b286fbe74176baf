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
