//! Valid Go.

use expect_test::expect;

use super::{check, outline, parse};

#[test]
fn imports() {
    check(
        "import \"a\"; import (); import (. \"b\"; _ `c`\n d \"d/\\x65\")",
        expect![[r#"
        import Default a
        import Dot b
        import Blank c
        import d d/e
    "#]],
    );
}

#[test]
fn type_literals() {
    check(
        "type (
            A = map[pkg.K][]*[2]G[int, pkg.H[V],]
            B chan<- chan int
            C chan <-chan int
            D chan (<-chan int)
            E <-chan <-chan (int)
            F func() func(func()) (func())
        )",
        expect![[r#"
            type A = map[<pkg>.K][]*array(2, G[int, <pkg>.H[V]])
            type B chanSend(chanBoth(int))
            type C chanSend(chanBoth(int))
            type D chanBoth(chanReceive(int))
            type E chanReceive(chanReceive(int))
            type F func()(func(func()())(func()()))
        "#]],
    );
}

#[test]
fn fields_are_told_from_embedded_types() {
    check(
        r#"type S struct {
            a, b int "x\ty"
            E; *P; pkg.Q ``; *pkg.R[int] `tag`
            G[T]
            H[K, V] "tag"
            c [N]T
            d []T
            e [N](T)
            f [len("]")]*T
            _ struct{}
            g int "\xff"
        }"#,
        expect![[r#"
            type S struct{a int "x\ty"; b int "x\ty"; embedded E E; embedded P *P; embedded Q <pkg>.Q; embedded R *<pkg>.R[int] "tag"; embedded G G[T]; embedded H H[K, V] "tag"; c array(N, T); d []T; e array(N, T); f array(call(len; "]"), *T); _ struct{}; g int "\u{10ffff}"}
        "#]],
    );
}

#[test]
fn parameters_are_told_from_their_types() {
    check(
        "func a(x, y)
        func b(x, y int, z ...string) (n int, err error)
        func c(x, pkg.Y, []z, w) (x, y)
        func d(G[T], H[K, V]) G[T]
        func e(x [N]T, y []T, z (T), w <-chan T,) ()
        func f(...T)
        func g[K comparable, V, W ~int | ~uint](_ K) [2]V {}",
        expect![[r#"
            func a func(x, y)()
            func b func(int, int, string...)(int, error)
            func c func(x, <pkg>.Y, []z, w)(x, y)
            func d func(G[T], H[K, V])(G[T])
            func e func(array(N, T), []T, T, chanReceive(T))()
            func f func(T...)()
            func g[K comparable, V ~int | ~uint, W ~int | ~uint] func(K)(array(2, V))
        "#]],
    );
}

#[test]
fn interfaces() {
    check(
        "type I interface { M(); m(int) error; io.Reader; G[T]; ~int; A | ~[]B |\n C; (D); *E; func() }",
        expect![[r#"
            type I interface{M func()(); m func(int)(error); <io>.Reader; G[T]; ~int; A | ~[]B | C; D; *E; func()()}
        "#]],
    );
}

#[test]
fn type_parameters_are_told_from_array_lengths() {
    check(
        "type A[N] int
        type B[P *C] int
        type C[P (C)] int
        type D[P *C | Q] int
        type E[N * unsafe.Sizeof(new([]int))] int
        type F[len([2]int{})] int
        type G[pkg.N] int
        type H[P *C,] int
        type I[P *[]C] int
        type J[P *C | ~int] int
        type K[P ([]C)] int
        type L[P *C | struct{}, Q any] int
        type M[P []C] int
        type N[P <-chan C] int
        type O[P, Q any] = int
        type P[T P[T]] int
        type Q[P (C) | func()] int",
        expect![[r#"
            type A array(N, int)
            type B array((P Mul C), int)
            type C array(call(P; C), int)
            type D array((P Mul C Or Q), int)
            type E array((N Mul call(<unsafe>.Sizeof; call(new; []int))), int)
            type F array(call(len; value(array(2, int))), int)
            type G array(<pkg>.N, int)
            type H[P *C] int
            type I[P *[]C] int
            type J[P *C | ~int] int
            type K[P []C] int
            type L[P *C | struct{}, Q any] int
            type M[P []C] int
            type N[P chanReceive(C)] int
            type O[P any, Q any] = int
            type P[T P[T]] int
            type Q[P C | func()()] int
        "#]],
    );
}

#[test]
fn receivers() {
    check(
        "func (T) a() {}
        func (t *T) b() {}
        func ((T)) c() {}
        func (t (*(T)),) d() {}
        func (G[A]) e() {}
        func (_ *G[_, B]) _() {}
        func (T) Map[U any]( // why
            f func(T) U,
        ) U {}",
        expect![[r#"
            method T.a func()()
            method *T.b func()()
            method T.c func()()
            method *T.d func()()
            method G[A].e func()()
            method *G[_, B]._ func()()
            method T.Map generic [U any](f func(T) U) U
        "#]],
    );
}

#[test]
fn constants_repeat_with_iota() {
    check(
        "const (a, b T = iota, 1 << iota; _, c\n d = 1; e); const f = iota",
        expect![[r#"
        const a T = iota @0
        const b T = (1 Shl iota) @0
        const _ T = iota @1
        const c T = (1 Shl iota) @1
        const d = 1 @2
        const e = 1 @3
        const f = iota @0
    "#]],
    );
}

#[test]
fn operators_bind_as_in_go() {
    check(
        "const a = 1 + 2*3 - 4<<5&^6 | 7
        const b = x || y && !z == (1 < 2) != w
        const c = -^+1 % (2 ^ 3) / 4 >> 5 & 6 <= 7 >= 8 > 9",
        expect![[r#"
            const a = (1 Add (2 Mul 3) Sub (4 Shl 5 AndNot 6) Or 7) @0
            const b = (x LogicalOr (y LogicalAnd (Not(z) Equal (1 Less 2) NotEqual w))) @0
            const c = (Minus(Complement(Plus(1))) Rem (2 Xor 3) Div 4 Shr 5 And 6 LessEqual 7 GreaterEqual 8 Greater 9) @0
        "#]],
    );
}

#[test]
fn literals() {
    check(
        r#"const a = f(0, 1_000, 0X_Ff, 0o17, 0_17, 0B1, 0x1e+2)
        const b = f(1., .5, 09.5, 1E+3, 1_0.0_1e1_0, 0x1.8P-2, 0x.8p0, 089i, 0x1p2i)
        const c = f('a', 'é', '\'', '\n', '\377', '\xff', '\u00e9', '\U0001F600')
        const d = f("", "é\"\\\a\000\xff\u00e9", `\n"`)"#,
        expect![[r#"
            const a = call(f; 0, 1000, 0xff, 0o17, 017, 0b1, (0x1e Add 2)) @0
            const b = call(f; Float(1.), Float(.5), Float(09.5), Float(1e+3), Float(10.01e10), Float(0x1.8p-2), Float(0x.8p0), Imaginary(089), Imaginary(0x1p2)) @0
            const c = call(f; U+0061, U+00E9, U+0027, U+000A, U+00FF, U+00FF, U+00E9, U+1F600) @0
            const d = call(f; "", "\xc3\xa9\"\\\x07\x00\xff\xc3\xa9", "\\n\"") @0
        "#]],
    );
}

#[test]
fn variables_keep_what_gives_their_type() {
    check(
        r#"var a, b int = 1, 2
        var c, d = &T{x: "}"}, func() int { return 1 }()
        var e, ok = m["key"].(T)
        var f = pkg.V.field[1:][:2:3]
        var g = (<-chan int)(nil)
        var h = <-chan int(nil)
        var i = append(G[A, []B]{}, x.(y)...)
        var j = [len("kept")]struct{ x int "tag" }{}"#,
        expect![[r#"
            var a int
            var b int
            var c = Address(value(T))
            var d = call(value(func()(int)); )
            var e = value(T) #0
            var ok = value(T) #1
            var f = <pkg>.V.field[:][:]
            var g = call(chanReceive(int); nil)
            var h = Receive(call(chanBoth(int); nil))
            var i = call(append; value(G[A, []B]), value(y))
            var j = value(array(call(len; "kept"), struct{x int "tag"}))
        "#]],
    );
}

#[test]
fn array_literals_are_counted() {
    check(
        r#"var a = [...]int{}
        var b = [...]string{",", `:
        }`, f(1, 2), x[1:2], /* , */ g[A, B](), // ,
        }
        var c = [...]T{{a: 1, b: 2}, N + 1: {}, {}, ':': {}, len("ab"): {}}
        var d = [...]byte{0x1, 2,
            3, 9: 4, 5, 6+1, 1.5, 1_0, 7, // 8,
            8,
        }
        var after int"#,
        expect![[r#"
            var a = [...]int{}
            var b = [...]string{0+5}
            var c = [...]T{0+1, (N Add 1)+2, U+003A+1, call(len; "ab")+1}
            var d = [...]byte{0+3, 9+7}
            var after int
        "#]],
    );
}

#[test]
fn names_follow_unicode_classes() {
    check(
        "type Größe int; type 世界٣ int; type ǅʰ int; type a_very_long_name_with_an_é_in_it int
        type e\u{301} int
        type ٣ int
        type Ⅷ int",
        expect![[r#"
            type Größe int
            type 世界٣ int
            type ǅʰ int
            type a_very_long_name_with_an_é_in_it int
            type e ?
            2:15: syntax error: invalid character '\u{301}' (U+0301)
            3:14: syntax error: invalid character '٣' (U+0663)
            4:14: syntax error: invalid character 'Ⅷ' (U+2167)
        "#]],
    );
}

#[test]
fn a_comment_with_a_newline_ends_a_line() {
    check(
        "type A int /* \n */ type B /* */ int // x\ntype /*/ \n */ C int",
        expect![[r#"
        type A int
        type B int
        type C int
    "#]],
    );
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let clean = "package p\n\n// Doc.\nconst s = `a\nb`\n\ntype T struct {\n\tx int `a\nb`\n}\n";
    let saved = format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n"));
    assert_eq!(parse(saved), parse(clean));
    assert!(outline::of_file(&parse(clean)).contains(r#"const s = "a\nb""#));
}

#[test]
fn generated_files_say_so_before_the_package_clause() {
    let mark = "// Code generated by stringer; DO NOT EDIT.";
    assert!(parse(format!("// Licence.\r\n\r\n{mark}\r\n\r\npackage p")).generated);
    assert!(!parse(format!("package p\n{mark}\n")).generated);
    assert!(!parse(format!("{mark} Really.\npackage p")).generated);
}
