//! Seeded damage to valid source. Any text must give a result that can be walked.

use crate::source::syntax::parse_type;
use fastrand::Rng;

use super::{outline, parse};

const SOURCE: &str = r#"// Package p has a little of everything.
package p

import (
	"unsafe"
	. "example.com/q"
)

const (
	A, B uint8 = iota + 1, 'x' << iota
	C, D
	E = len("é\n") * int(unsafe.Sizeof(table[0])) / 0x1p1
)

var table = [...]S{{}, C: {n: 1}, /* } */ {}}
var x, ok = any(f()).(*S)

type S struct {
	n, m int `tag`
	*List[S]
	Q
	pad [len(table2)]byte
}

var table2 [E]chan<- func(...int) (a, b error)

type List[T interface{ ~int | S }] struct{ next *List[T] }
type Alias[K comparable, P *K,] = map[K]P
type I interface {
	error
	M(a, b [2]int) <-chan S
}

func (l *List[U]) M(a, b [2]int) <-chan S { s := `}` + "{"; _ = s; return nil }
func (S) Map[T any](f func(S) T) T { panic('}') }
func f() *S
"#;

const SPLINTERS: &[&[u8]] = &[
    b"{",
    b"}",
    b"(",
    b")",
    b"[",
    b"]",
    b"\"",
    b"'",
    b"`",
    b"\\",
    b"/*",
    b"*/",
    b"//",
    b"\n",
    b"\r",
    b";",
    b",",
    b".",
    b"...",
    b"*",
    b"=",
    b":",
    b"~",
    b"|",
    b"\0",
    b"\xff",
    b"\xc3",
    b"\xef\xbb\xbf",
    b"\nfunc ",
    b"\ntype ",
    b"\nconst (",
    b" struct{",
    b"\n<<<<<<< a\n",
    b"\n>>>>>>> b\n",
    b"0x",
];

fn mangle(random: &mut Rng, text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..random.usize(1..5) {
        let start = random.usize(..=bytes.len());
        let end = bytes.len().min(start + random.usize(..12));
        let elsewhere = random.usize(..text.len());
        match random.usize(..10) {
            0 => bytes.truncate(start),
            1..=3 => drop(bytes.drain(start..end)),
            4..=6 => drop(bytes.splice(start..start, random.choice(SPLINTERS).unwrap().to_vec())),
            _ => drop(
                bytes.splice(start..end, text.bytes().skip(elsewhere).take(random.usize(..30))),
            ),
        }
    }
    bytes
}

#[test]
fn mangled_files_parse_or_say_why_not() {
    assert_eq!(parse(SOURCE).errors, []);
    let mut random = Rng::with_seed(3);
    for _ in 0..3000 {
        let source = mangle(&mut random, SOURCE);
        let file = parse(&source);
        let outline = outline::of_file(&file);
        assert!(!file.errors.is_empty() || !outline.contains('?'), "silently lost: {outline}");
    }
}

#[test]
fn mangled_type_expressions_parse_or_say_why_not() {
    let text = r#"map["a/b".K]func(x ...c.d/e.T[int, [f.N + 1]byte]) struct{ *g.H; i interface{ M() } "t" }"#;
    let mut random = Rng::with_seed(4);
    for _ in 0..5000 {
        let mangled = String::from_utf8_lossy(&mangle(&mut random, text)).into_owned();
        match parse_type(&mangled) {
            Ok(parsed) => assert!(!outline::of_expr(&parsed.tree, parsed.root).contains('?')),
            Err(error) => assert!(error.pos.column as usize <= mangled.len() + 1),
        }
    }
}
