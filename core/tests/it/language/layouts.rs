//! Sizes, alignments and pointers, as the gc compiler lays them out.

use expect_test::expect;

use super::transcript::{check, load};

#[test]
fn fields_are_padded_to_their_alignment() {
    check(
        "
            package p
            type Padded struct{ A bool; B int64; C uint16 }
            type EndsEmpty struct{ A int32; B struct{} }
            type AllEmpty struct{ A [0]int64; B struct{} }
        ",
        expect![[r#"
            layout p.Padded => 24 8 0 [0, 8, 16]
            layout p.EndsEmpty => 8 4 0 [0, 4]
            layout p.AllEmpty => 0 8 0 [0, 0]
            layout complex64 => 8 4 0
            layout [3]p.EndsEmpty => 24 4 0
        "#]],
    );
}

#[test]
fn ptrdata_ends_after_the_last_pointer() {
    check(
        "
            package p
            type Entry struct{ N int; S string; Tail [4]int }
        ",
        expect![[r#"
            layout p.Entry => 56 8 16 [0, 8, 24]
            layout [2]p.Entry => 112 8 72
            layout []int => 24 8 8
            layout error => 16 8 16
            layout [0]*int => 0 8 0
            layout uintptr => 8 8 0
            layout func() => 8 8 8
        "#]],
    );
}

#[test]
fn the_compiler_knows_some_types_by_name() {
    check(
        r#"
            package p
            import ("sync/atomic"; "internal/runtime/sys")
            type align64 struct{}
            type Plain struct{ _ align64; B byte }
            type Counter struct{ B byte; C atomic.Byte }
            type Span struct{ _ sys.NotInHeap }
            -- sync/atomic/a.go --
            package atomic
            type align64 struct{}
            type Byte struct{ _ align64; v byte }
            -- internal/runtime/sys/s.go --
            package sys
            type nih struct{}
            type NotInHeap struct{ _ nih }
        "#,
        expect![[r#"
            layout p.Plain => 1 1 0 [0, 0]
            layout p.Counter => 16 8 0 [0, 8]
            layout *p.Span => 8 8 0
        "#]],
    );
}

#[test]
fn a_type_may_be_too_large_to_have_a_size() {
    check(
        "
            package p
            type Huge [1 << 40][1 << 40]byte
        ",
        expect![[r#"
            layout p.Huge => unknown: p.Huge is too large for the target
            layout *p.Huge => 8 8 8
        "#]],
    );
}

#[test]
fn masks_and_directness_follow_the_pointers() {
    let loaded = load("package p");
    let facts = |text| {
        let ty = loaded.resolve(text).unwrap();
        (loaded.types.pointer_mask(ty, 64).unwrap(), loaded.types.is_direct(ty).unwrap())
    };
    assert_eq!(facts("*int"), (vec![true], true));
    assert_eq!(facts("int"), (vec![], false));
    assert_eq!(facts("any"), (vec![false, true], false));
    assert_eq!(facts("struct{ _ struct{}; P [1]map[int]int }"), (vec![true], true));
    assert_eq!(facts("[2]struct{ S string; N int }"), (vec![true, false, false, true], false));
}
