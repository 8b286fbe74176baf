//! The type expressions that clients send.

use crate::source::syntax::parse_type;
use crate::source::{has_bare_names, packages_named};
use expect_test::{Expect, expect};

use super::outline;

fn check(texts: &[&str], expected: Expect) {
    let line = |text: &&str| match parse_type(text) {
        Ok(parsed) => outline::of_expr(&parsed.tree, parsed.root) + "\n",
        Err(error) => outline::of_error(&error) + "\n",
    };
    expected.assert_eq(&texts.iter().map(line).collect::<String>());
}

#[test]
fn qualifiers_are_import_paths() {
    check(
        &[
            " *bytes.Buffer\n",
            "gopkg.in/yaml.v3.Node",
            "go/ast.Node",
            "9fans.net/go/draw.Image",
            "example.com/~me/c++/go-x_y.größe",
            r#""net/http".Handler"#,
            "example.com/m.Pair[a/b.K,map[c.K]chan<-d.V]",
            "func(a...x/y.T)(n int,err error)",
            r#"struct{ a/b.E; *"c".F; x int "tag"; y map.T }"#,
            "interface{ io.Closer; M(io.Reader); ~int|~a/b.T }",
            "[crypto/sha256.Size]byte",
            "[64/a.N - b/c.M-1 + 1.e1]byte",
            "[unsafe.Sizeof(a/b.T{}.f)]byte",
        ],
        expect![[r#"
            *<bytes>.Buffer
            <gopkg.in/yaml.v3>.Node
            <go/ast>.Node
            <9fans.net/go/draw>.Image
            <example.com/~me/c++/go-x_y>.größe
            <"net/http">.Handler
            <example.com/m>.Pair[<a/b>.K, map[<c>.K]chanSend(<d>.V)]
            func(<x/y>.T...)(int, error)
            struct{embedded E <a/b>.E; embedded F *<"c">.F; x int "tag"; y <map>.T}
            interface{<io>.Closer; M func(<io>.Reader)(); ~int | ~<a/b>.T}
            array(<crypto/sha256>.Size, byte)
            array((64 Div <a>.N Sub <b/c>.M Sub 1 Add Float(1.e1)), byte)
            array(call(<unsafe>.Sizeof; value(<a/b>.T).f), byte)
        "#]],
    );
}

#[test]
fn malformed_expressions_say_where() {
    check(
        &[
            "",
            "*",
            "io.",
            "net/http",
            "a.B c",
            "int;",
            "[]",
            "G[int",
            r#""net/http""#,
            "a\0",
            "[\"a\".(b)]c",
        ],
        expect![[r#"
            1:1: syntax error: unexpected end of input, expected a type
            1:2: syntax error: unexpected end of input, expected a type
            1:4: syntax error: unexpected end of input, expected a name
            1:4: syntax error: unexpected /, expected the end of the type
            1:5: syntax error: unexpected name c, expected the end of the type
            1:4: syntax error: unexpected ;, expected the end of the type
            1:3: syntax error: unexpected end of input, expected a type
            1:6: syntax error: unexpected end of input, expected a comma or ]
            1:1: syntax error: unexpected literal, expected a type
            1:2: syntax error: invalid character '\0' (U+0000)
            1:6: syntax error: unexpected (, expected a name
        "#]],
    );
}

#[test]
fn what_an_expression_needs_loaded() {
    assert_eq!(packages_named(r#"map[b/c.K]func("a".V, b/c.L) [d.N]T"#), ["a", "b/c", "d"]);
    assert_eq!(packages_named("io.Reader]"), [""; 0]);
    assert!(has_bare_names("[]Handler"));
    assert!(!has_bare_names("interface{ Read(p []byte, r io.Reader) error }"));
}
