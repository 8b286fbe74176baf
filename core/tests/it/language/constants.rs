//! Array lengths, by exact constant arithmetic.

use expect_test::expect;

use super::transcript::check;

#[test]
fn iota_counts_lines_and_repeats_the_expression() {
    check(
        r#"
            package p
            import "q"
            const (
                a, b = iota + 1, 1 << (iota * 2)
                _, _
                c, d
                e uint8 = ^uint8(iota)
                f
            )
            type T struct{ C [c]int; D [d]int; F [f]int; Q [q.Count]int }
            -- q/q.go --
            package q
            type Op uint16
            const (First Op = iota; second; Count)
        "#,
        expect![[r#"
            underlying p.T => struct{C [3]int; D [16]int; F [251]int; Q [2]int}
            [q.Count + q.second]int => [3]int
        "#]],
    );
}

#[test]
fn literals_of_every_base_and_kind() {
    check(
        "
            package p
        ",
        expect![[r#"
            [0x_1F + 0o17 + 017 + 0b11]int => [64]int
            [1e3]int => [1000]int
            [0x1.8p1]int => [3]int
            [12.50e-1 * 4]int => [5]int
            [010.0]int => [10]int
            ['a' + '\n']int => [107]int
            [-(010i * 1i)]int => [10]int
            [0e999999999999]int => [0]int
        "#]],
    );
}

#[test]
fn untyped_arithmetic_is_exact() {
    check(
        "
            package p
            const big = 1 << 500
        ",
        expect![[r#"
            [p.big >> 498]int => [4]int
            [7 / 2 * 2]int => [6]int
            [7 / 2.0 * 2]int => [7]int
            [-7 / 2 + 5]int => [2]int
            [-7 % 3 + 5]int => [4]int
            [-7 >> 1 + 5]int => [1]int
            [(0.1 + 0.2) * 10]int => [3]int
            [1e300 / 1e298]int => [100]int
            [1 + 2*3 - 4 | 8]int => [11]int
            [15 &^ 5 ^ 1]int => [11]int
            [^-4]int => [3]int
            [2.0 << 2.0 / 3]int => [2]int
            [(1 + 2i) * (1 - 2i)]int => [5]int
            [real((3 + 4i) / (1 + 2i)) * 5]int => [11]int
            [imag(complex(1, 6))]int => [6]int
            [min(3, 2.0, 4) / 4 * 2]int => [1]int
            [max(1, 'a', 3)]int => [97]int
        "#]],
    );
}

#[test]
fn typed_constants_keep_their_type() {
    check(
        "
            package p
            type Size uint8
            const half float64 = 0.5
            const seven int = 7.0
        ",
        expect![[r#"
            [^p.Size(1)]int => [254]int
            [^uint(0) >> 63]int => [1]int
            [p.seven / 2.0]int => [3]int
            [int(p.half * 6)]int => [3]int
            [int(float32(16777217))]int => [16777216]int
            [int(float32(16777219))]int => [16777220]int
            [int(float64(1<<53 + 1) - 1<<53)]int => [0]int
            [int(float32(0x1p-150) * 0x1p100 * 0x1p100)]int => [0]int
            [int(float32(0x1.1p-150) * 0x1p100 * 0x1p50)]int => [2]int
            [int(real(complex64(16777217 + 1i)))]int => [16777216]int
            [int8(-128) + 127 + 2]int => [1]int
        "#]],
    );
}

#[test]
fn strings_have_lengths_in_bytes() {
    check(
        r#"
            package p
            type Text string
            const greeting Text = "héllo" + `\n`
        "#,
        expect![[r#"
            [len(p.greeting)]int => [8]int
            [len("\xff\u00ff\377")]int => [4]int
            [len(string('世'))]int => [3]int
            [len(string(rune(-1)))]int => [3]int
            [len(max("b", "aaa"))]int => [1]int
        "#]],
    );
}

#[test]
fn what_go_refuses_is_refused() {
    check(
        "
            package p
        ",
        expect![[r#"
            [-1]int => error: invalid array length: a length or index is negative
            [1.5]int => error: invalid array length: a constant is not an integer
            [float64(2)]int => error: invalid array length: a constant is not an integer
            ["a"]int => error: invalid array length: a constant is not an integer
            [1 << 63]int => error: invalid array length: a constant overflows its type
            [uint8(255) + 1]int => error: a constant overflows its type
            [-uint(1)]int => error: a constant overflows its type
            [int(float32(1e39))]int => error: a constant overflows its type
            [int(2.5)]int => error: a constant is not an integer
            [int8(1) + int16(1)]int => error: mismatched types in a constant expression
            [1 / 0]int => error: division by zero
            [1.0 / (0 * 1i)]int => error: division by zero
            [5.0 % 2]int => error: the operation is not defined on this kind of constant
            [max(0i, int8(2))]int => error: the operation is not defined on this kind of constant
            [1 << -1]int => error: invalid shift count
            [1 << 512 >> 512]int => error: a constant needs more than 512 bits
            [iota]int => error: iota outside a constant
            [len([]int{})]int => error: the expression is not constant
            [int]int => error: int is not a value
        "#]],
    );
}

#[test]
fn len_and_cap_of_arrays_are_constant() {
    check(
        r#"
            package p
            const last = 9
            type Header struct{ Inner; Name [12]byte }
            type Inner struct{ Grid *[2][5]int }
            var (
                names = [...]string{"a", "b", "c"}
                sparse = [...]int{last: 1, 2, 3: 4}
                header Header
                pointer = &names
                rows []struct{ Cells [6]int }
                index map[string][7]int
            )
            type T struct {
                A [len(names)]int
                B [cap(sparse)]int
                C [len(Header{}.Name)]int
                D [len(header.Grid[0])]int
                E [len(pointer) + len(*pointer)]int
                F [len(rows[1:][0].Cells)]int
                G [len(index["a"])]int
                H [len((*Header)(nil).Name)]int
            }
        "#,
        expect![[r#"
            underlying p.T => struct{A [3]int; B [11]int; C [12]int; D [5]int; E [6]int; F [6]int; G [7]int; H [12]int}
            [len(p.names)]int => [3]int
        "#]],
    );
}

#[test]
fn sizes_of_literals_variables_and_fields() {
    check(
        r#"
            package p
            import "unsafe"
            type Pad [64 - unsafe.Sizeof(Later{})%64]byte
            type Later struct{ A byte; Embedded; Z Box[int16] }
            type Embedded struct{ B int32; C int64 }
            type Box[T any] struct{ V [3]T }
            var later *Later
            type T struct {
                A [unsafe.Alignof(later.B)]int
                B [unsafe.Offsetof(later.C)]int
                C [unsafe.Offsetof(later.Embedded.C)]int
                D [unsafe.Sizeof(Box[int16]{})]int
                E [unsafe.Sizeof((*Pad)(nil))]int
                F [unsafe.Sizeof('a') + unsafe.Sizeof("") + unsafe.Sizeof(1 < 2 && true)]int
            }
        "#,
        expect![[r#"
            underlying p.Pad => [32]byte
            underlying p.T => struct{A [4]int; B [16]int; C [8]int; D [6]int; E [8]int; F [21]int}
            [unsafe.Sizeof(p.Later{}.Z)]int => [6]int
        "#]],
    );
}

#[test]
fn sizes_of_calls_and_operations() {
    check(
        r#"
            package p
            import "unsafe"
            type Clock struct{ Inner }
            type Inner struct{}
            func (Inner) Now() [3]int32 { panic(0) }
            func (Clock) Unrelated(T) {}
            func pair() (int8, int16) { panic(0) }
            func zero[E any]() E { panic(0) }
            var (
                clock Clock
                _, second = pair()
                queue = make(chan [5]byte)
                boxed any
                _, ok = boxed.(int)
            )
            type T struct {
                A [unsafe.Sizeof(clock.Now())]int
                B [unsafe.Sizeof(1 + second)]int
                C [unsafe.Sizeof(<-queue)]int
                D [unsafe.Sizeof(ok) + unsafe.Sizeof(second > 1)]int
                E [unsafe.Sizeof(*new(int32))]int
                F [unsafe.Sizeof(zero[[7]byte]())]int
                G [unsafe.Sizeof(boxed.(string)) + unsafe.Sizeof(pair)]int
                H [unsafe.Sizeof(append([]byte("a"), 1))]int
                I [unsafe.Sizeof(1<<second) + unsafe.Sizeof(1<<second + second)]int
            }
        "#,
        expect![[r#"
            underlying p.T => struct{A [12]int; B [2]int; C [5]int; D [2]int; E [4]int; F [7]int; G [24]int; H [24]int; I [10]int}
        "#]],
    );
}

#[test]
fn lengths_follow_method_expressions_and_inferred_calls() {
    check(
        r#"package p
        import "unsafe"
        type T struct{}
        func (*T) Key(...int) [7]byte
        func pair[E any](a, b E) [2]E
        func first[E any](s []E, n int) (E, bool)
        func all[E any](e ...E) E
        var method = (*T).Key
        var key = method(nil)
        var small int16
        var head, _ = first([][5]int{}, 0)
        type A = [len(key)]byte
        type B = [unsafe.Sizeof(pair(1, small))]byte
        type C = [unsafe.Sizeof(pair('a', 1))]byte
        type D = [unsafe.Sizeof(pair(1, 2i))]byte
        type E = [len(head)]byte
        type F = [unsafe.Sizeof(all([]int8{}...))]byte
        type G = [unsafe.Sizeof(all(1, small, 2)) + unsafe.Sizeof(all('a'))]byte
        func same[E any](e E) E
        func apply[A, B any](a A, f func(A) B) B
        type H = [unsafe.Sizeof(apply(small, same))]byte"#,
        expect![[r#"
            p.A => [7]byte
            p.B => [4]byte
            p.C => [8]byte
            p.D => [32]byte
            p.E => [5]byte
            p.F => [1]byte
            p.G => [6]byte
            layout p.H => unknown
            ! p/p.go:21:25: cannot work out the type of this expression, which an array length needs
        "#]],
    );
}
