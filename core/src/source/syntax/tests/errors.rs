//! Broken Go: what is said about it, and what is still read.

use expect_test::{Expect, expect};

use super::{check, outline, parse};

fn check_file(source: impl AsRef<[u8]>, expected: Expect) {
    expected.assert_eq(&outline::of_file(&parse(source)));
}

#[test]
fn a_broken_declaration_keeps_its_name_and_spares_the_next() {
    check_file(
        "package p
type A struct {
	x int
func (A) M(a int, string) {
	type local int
}
type B in t
var v, w struct { x, y }
const c =
func (B) N() {}
",
        expect![[r#"
            type A ?
            type B ?
            method A.M ?
            method B.N func()()
            const c = ? @0
            var v = ?
            var w = ?
            4:1: syntax error: unexpected keyword func, expected a field or }
            4:11: syntax error: mixed named and unnamed parameters
            7:11: syntax error: unexpected name t, expected the end of the declaration
            8:24: syntax error: unexpected }, expected a type
            10:14: syntax error: unexpected {, expected the end of the declaration
        "#]],
    );
}

#[test]
fn recovery_works_on_one_line_and_in_indented_code() {
    check(
        "type A struct{ x y z }; type B int",
        expect![[r#"
        type A ?
        type B int
        1:30: syntax error: unexpected name z, expected a newline or }
    "#]],
    );
    check_file(
        "    package p\n    type A struct {\n    type B int",
        expect![[r#"
        type A ?
        type B int
        3:5: syntax error: unexpected keyword type, expected a field or }
    "#]],
    );
}

#[test]
fn a_group_loses_only_the_broken_line() {
    check_file(
        "package p
const (
	a = iota
	b = 1 2
	c
	d = iota
)
type (
	A struct { 1 }
	B int
func f() {}
",
        expect![[r#"
            type A ?
            type B int
            func f func()()
            const a = iota @0
            const b = ? @1
            const c = ? @2
            const d = iota @3
            4:8: syntax error: unexpected literal, expected the end of the declaration
            9:13: syntax error: unexpected literal, expected a field or }
            11:1: syntax error: unexpected keyword func, expected a name
        "#]],
    );
}

#[test]
fn unbalanced_braces_leak_no_local_types() {
    check_file(
        "package p
func extra() {
	}
	type local int
}
func missing() {
	if x {
	type local int
}
type After int
",
        expect![[r#"
            type After int
            func extra func()()
            func missing func()()
            5:1: syntax error: unexpected }, expected a declaration
            6:16: syntax error: this { is never closed
        "#]],
    );
}

#[test]
fn a_file_cut_off_anywhere_keeps_what_came_before() {
    let head = "package p\ntype Kept int\n";
    let tail = "func (k *Kept) M(a [2]string) (n int) { /* é */ s := `x` + \"y\" + 'z' }";
    for (cut, _) in tail.char_indices().skip(1) {
        let file = parse(format!("{head}{}", &tail[..cut]));
        assert!(outline::of_file(&file).starts_with("type Kept int\n"));
        let is_whole_header =
            tail[..cut].trim_end().ends_with(')') && cut > "func (k *Kept) ".len();
        assert_eq!(file.errors.is_empty(), is_whole_header, "{}", &tail[..cut]);
    }
}

#[test]
fn neither_side_of_a_merge_conflict_is_believed() {
    check_file(
        "package p
<<<<<<< HEAD
type Ours int
=======
type Theirs int
>>>>>>> topic
type S struct {
<<<<<<< HEAD
	a int
=======
	b int
>>>>>>> topic
}
func (S) M() {
<<<<<<< HEAD
	if a {
=======
	if b {
>>>>>>> topic
	}
}
func quoted() { _ = `
<<<<<<< HEAD
` }
",
        expect![[r#"
            type S ?
            method S.M func()()
            func quoted func()()
            2:1: unresolved merge conflict
            8:1: unresolved merge conflict
            15:1: unresolved merge conflict
        "#]],
    );
}

#[test]
fn encodings_are_named() {
    let units = || "package p".encode_utf16();
    let little: Vec<u8> = units().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = units().flat_map(u16::to_be_bytes).collect();
    for file in [[b"\xff\xfe", &little[..]].concat(), [b"\xfe\xff", &big[..]].concat(), little, big]
    {
        assert!(parse(file).errors[0].to_string().contains("UTF-16"));
    }
    assert!(parse("// Licence.\rpackage p\r").errors[0].to_string().contains("CR alone"));
    let harmless = b"package p\n// caf\xe9 \0\ntype T int";
    check_file(
        harmless,
        expect![[r#"
        type T int
        2:9: invalid NUL character
        2:7: invalid UTF-8; save the file as UTF-8
    "#]],
    );
    assert!(!parse(harmless).errors.iter().any(|error| error.may_hide_declarations()));
    check(
        "\n\u{feff}type T int\ntype U\u{a0}int",
        expect![[r#"
        type U ?
        2:1: syntax error: byte order mark in the middle of the file
        3:7: syntax error: invalid character '\u{a0}' (U+00A0)
    "#]],
    );
}

#[test]
fn the_package_clause_is_required() {
    check_file(
        "",
        expect![[r#"
        1:1: syntax error: unexpected end of file, expected a package clause
    "#]],
    );
    check_file(
        "type T int",
        expect![[r#"
        1:1: syntax error: unexpected keyword type, expected a package clause
    "#]],
    );
    check_file(
        "pakage p\ntype T int",
        expect![[r#"
        1:1: syntax error: unexpected name pakage, expected a package clause
    "#]],
    );
}

#[test]
fn malformed_literals_are_refused() {
    let numbers = "08 0b2 0o8 0x 1_ 1__0 0_x1 1_.0 1._0 1e 1e+ 0x1.8 0x_.8p0 0b1e1 1p1 1.2.3 1a 1I";
    let others = r#"'' 'ab' '\"' '\400' '\ud800' '\U00110000' "\'" "\q" "\x1" "\u12" "a 'a `a /*"#;
    for literal in numbers.split(' ').chain(others.split(' ')) {
        let file = parse(format!("package p\nconst c = {literal}\n"));
        let places: Vec<_> = file.errors.iter().map(|e| (e.pos.line, e.pos.column)).collect();
        assert_eq!(places, [(2, 11)], "{literal}");
    }
}

#[test]
fn each_fault_has_its_own_message() {
    check(
        "
func a(x ...int, y int)
func b(x, y ...int)
func c() (...int)
func () d()
func (x, y T) e()
func (pkg.T) f()
func (T[[]int]) g()
type H[] = int
type I G[]
type J interface { M[T any]() }
type range int
const k, l = 1
var m = 1, 2
import \"late\"
x := 1",
        expect![[r#"
            import Default late
            type H ?
            type I ?
            type J ?
            func a ?
            func b ?
            func c ?
            const k = 1 @0
            const l = ? @0
            var m = 1
            2:10: syntax error: only the final parameter can have ...
            3:13: syntax error: only the final parameter can have ...
            4:11: syntax error: only the final parameter can have ...
            5:6: syntax error: a method needs one receiver, of type T or *T
            6:6: syntax error: a method needs one receiver, of type T or *T
            7:6: syntax error: a method needs one receiver, of type T or *T
            8:6: syntax error: a method needs one receiver, of type T or *T
            9:10: syntax error: unexpected =, expected a type
            10:10: syntax error: unexpected ], expected a type argument
            11:24: syntax error: unexpected name any, expected a comma or ]
            12:6: syntax error: unexpected keyword range, expected a name
            13:7: the number of values (1) is not the number of names (2)
            14:5: the number of values (2) is not the number of names (1)
            15:1: syntax error: imports must come before other declarations
            16:1: syntax error: unexpected name x, expected a declaration
        "#]],
    );
}
