//! What is found in function bodies.

use std::path::Path;

use expect_test::{Expect, expect};
use itab_core::source::{BodyError, Changes, Denotation, Program, SiteKind};
use itab_core::types::{Dialect, TypeId, Types};
use itab_core::workspace::{Snapshot, Workspace};

use crate::loading::tree::{Tree, World};

fn snapshot(source: &str) -> Snapshot {
    Program::from_sources(&[("m/m.go", source)]).into()
}

fn spell(types: &Types, ty: TypeId) -> String {
    types.display(ty).dialect(Dialect::Qualified).to_string()
}

/// A line for each site, and for each problem.
fn sites(snapshot: &Snapshot) -> String {
    let (program, types) = (snapshot.program(), snapshot.universe());
    let (bodies, mut lines) = (program.bodies(types).unwrap(), String::new());
    for (_, found) in bodies.sites(bodies.files()) {
        for site in &found.sites {
            let operand = site.operand.map_or("?".into(), |ty| spell(types, ty));
            let via = if let SiteKind::Idiom(idiom) = site.kind { idiom.name() } else { "" };
            let line = program.locate(site.position).unwrap().line;
            lines += &format!("{line}: {operand}.({}){via}\n", spell(types, site.target));
        }
        found.problems.iter().for_each(|it| lines += &format!("{}\n", program.describe(it)));
    }
    lines
}

fn check(source: &str, expected: Expect) {
    expected.assert_eq(&sites(&snapshot(source)));
}

const SAMPLE: &str = r#"package m
import ("errors"; r "reflect")
type I interface{ M() I }
type G[T any] struct{ v T }
func keys[M ~map[K]V, K comparable, V any](m M) func(func(K) bool)
var table = map[string]func(any){"k": func(v any) { _ = v.(I).M().(error) }}
func (g *G[U]) F(err error, m map[I]int) (out any) {
	type local struct{ I; u U }
	for k := range keys(m) { _ = k.(local) }
	switch err := err.(type) {
	case nil, I: _ = err. /* */ (I)
	case interface{ m() }: _ = err.(*G[U])
	default:
	}
	var target interface{ Timeout() bool }
	errors.As(err, &target)
	_, _ = r.TypeOf((*I)(nil)).Elem(), r.TypeFor[int]()
	_ = missing().(I) // x.(y)
	return out.(struct{ error })
}
"#;

#[test]
fn sites_have_their_targets_and_operands() {
    check(
        SAMPLE,
        expect![[r#"
            6: any.(m.I)
            6: m.I.(error)
            9: m.I.(m.local@G.F[T])
            11: error.(m.I)
            11: error.(m.I)
            12: error.(interface{m.m()})
            12: interface{m.m()}.(*m.G[T])
            16: error.(interface{Timeout() bool})errors.As
            17: any.(m.I)reflect.TypeOf
            18: ?.(m.I)
            19: any.(struct{m.error = error})
        "#]],
    );
}

#[test]
fn a_switch_keeps_its_nil_and_default() {
    let snapshot = snapshot(SAMPLE);
    let bodies = snapshot.program().bodies(snapshot.universe()).unwrap();
    let found = &bodies.sites(bodies.files())[0].1;
    let clauses = found.switches[0].clauses.iter();
    let shape: Vec<Vec<_>> =
        clauses.map(|it| it.cases.iter().map(|it| it.1.is_some()).collect()).collect();
    assert_eq!(shape, [vec![false, true], vec![true], vec![]]);
    assert_eq!(found.sites[3].kind, SiteKind::Case { switch: 0 });
}

#[test]
fn local_and_literal_types_have_methods_and_can_be_named() {
    let snapshot = snapshot(
        "package m
        type inner struct{}
        func (*inner) Error() string
        func F() { type t struct{ inner; next *t }; { type t interface{ error }; type a = t } }
        func init() { type t struct{ error } }
        func init() { type t int; _ = struct{ *inner; n int }{}; _ = struct{ t }{} }
        var V = []struct{ error }{}",
    );
    let (program, types) = (snapshot.program(), snapshot.universe());
    let bodies = program.bodies(types).unwrap();
    let (found, mut lines) = (&bodies.types(bodies.files())[0].1, String::new());
    for ty in found.named.iter().copied().chain(found.literals.iter().map(|it| it.0)) {
        let name = spell(types, ty);
        assert_eq!(program.resolve(types, &name), Ok(ty), "{name}");
        let methods =
            [types.method_set(ty), types.pointer_method_set(ty)].map(|it| it.iter().count());
        lines += &format!("{name} {methods:?}\n");
    }
    expect![[r#"
        m.t@F [0, 1]
        m.t@F#2 [1, 0]
        m.t@init.m [1, 1]
        m.t@init.m#2 [0, 0]
        struct{*m.inner; m.n int} [1, 1]
        struct{m.t@init.m#2} [0, 0]
        struct{m.error = error} [1, 1]
    "#]]
    .assert_eq(&lines);
}

fn denotation(snapshot: &Snapshot, path: &Path, line: u32, column: Option<u32>) -> String {
    let types = snapshot.universe();
    match snapshot.program().bodies(types).unwrap().denotation(path, line, column) {
        Ok(Denotation::Type(ty)) => types.spell(ty),
        Ok(Denotation::Value(ty)) => format!("a {}", types.spell(ty)),
        Ok(Denotation::Method { receiver, method }) => {
            format!("({}).{}", types.spell(receiver), types.name_text(method.name))
        }
        Err(error) => error.to_string(),
    }
}

#[test]
fn identifiers_denote_types_methods_and_values() {
    let snapshot = snapshot(SAMPLE);
    let at = |line: usize, text: &str| {
        let column = SAMPLE.lines().nth(line - 1).unwrap().find(text).filter(|_| !text.is_empty());
        denotation(&snapshot, Path::new("m/m.go"), line as u32, column.map(|it| it as u32 + 1))
    };
    assert_eq!([at(3, ""), at(3, "M"), at(4, "G")], ["m.I", "(m.I).M", "m.G"]);
    assert_eq!([at(6, "M()"), at(7, ""), at(7, "G")], ["(m.I).M", "(*m.G[T]).F", "m.G"]);
    assert_eq!([at(8, "local"), at(9, "k "), at(19, "out")], ["m.local@G.F", "a m.I", "a any"]);
    assert_eq!(at(15, "Timeout"), "(interface{Timeout() bool}).Timeout");
    assert_eq!(at(18, "missing"), BodyError::Unknown("missing".into()).to_string());
    assert_eq!(at(19, "return"), BodyError::NoName.to_string());
}

#[test]
fn directives_are_found_only_in_comments() {
    let snapshot = snapshot(
        "package m\n//sumtype:decl\n// S is closed.\ntype S interface{ s() }\n\
         var v = `\n//itab:ignore no\n` //itab:ignore a-rule\n//itab:ignored",
    );
    let file = snapshot.program().bodies(snapshot.universe()).unwrap().files().next().unwrap();
    let found = file.directives().iter().map(|it| (it.line, it.subject_line, &*it.argument));
    assert_eq!(Vec::from_iter(found), [(2, 4, ""), (7, 7, "a-rule")]);
}

#[test]
fn a_broken_statement_makes_unknown_what_it_may_declare() {
    check(
        "package m\nfunc F(x, y error) {\n{\nx := any(1 +)\n_ = x.(int)\n_ = y.(int)\n}\n_ = x.(int)\n}",
        expect![[r#"
            5: ?.(int)
            6: error.(int)
            8: error.(int)
            m/m.go:4:13: syntax error: unexpected ), expected an expression
        "#]],
    );
}

#[test]
fn a_mangled_body_costs_only_its_own_function() {
    let (start, end) = (SAMPLE.find("\ttype local").unwrap(), SAMPLE.len() - 2);
    let words: Vec<&str> =
        SAMPLE[start..end].split_inclusive([' ', '(', ')', '.', '\n', '[']).collect();
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..1500 {
        let mut words = words.clone();
        for _ in 0..random.usize(1..4) {
            let (at, other) = (random.usize(..words.len()), words[random.usize(..words.len())]);
            match random.usize(..4) {
                0 => words.truncate(at + 1),
                1 => words[at] = "",
                2 => words.insert(at, random.choice(["func(", "{", "type ", ":= ", "\""]).unwrap()),
                _ => words.insert(at, other),
            }
        }
        let body = words.concat().replace("/*", "");
        let source = format!("{}{body}\n}}\nfunc After(v I) {{ _ = v.(int8) }}", &SAMPLE[..start]);
        let snapshot = snapshot(&source);
        let found = sites(&snapshot);
        assert!(found.starts_with("6: any.(m.I)\n") && found.contains(": m.I.(int8)"), "{source}");
        denotation(&snapshot, Path::new("m/m.go"), random.u32(7..20), None);
    }
}

/// The sizes are such that quadratic time, or recursion, would not pass.
#[test]
fn long_and_deep_bodies_are_read() {
    let long = ["{ x := x; _ = x }\n", "x, _ := x, 0\n", "if x := x; false {} else "];
    let chain: String = (0..10_000).map(|it| format!("v{} := v{it}\n", it + 1)).collect();
    let statements = long.map(|it| it.repeat(5000) + "{}\nv10000 := x").into_iter();
    for body in statements.chain([format!("v0 := x\n{chain}\nx{}", ".F()".repeat(1000))]) {
        let found =
            sites(&snapshot(&format!("package m\nfunc F(x error) {{ {body}\n_ = v10000.(int) }}")));
        assert!(found.ends_with(": error.(int)\n"), "{found}");
    }
    for (open, close) in
        [("{", "}"), ("func() {", "}"), ("_ = T{", "}"), ("if x {", "}"), ("(", ")")]
    {
        let body = open.repeat(5000) + &close.repeat(5000);
        let found =
            sites(&snapshot(&format!("package m\nfunc F(x error) {{ {body}\n_ = x.(int) }}")));
        assert!(found.starts_with("3: error.(int)\nm/m.go:2:"), "{found}");
    }
}

#[test]
fn each_snapshot_answers_from_its_own_text() {
    let tree = Tree::new(World::WithoutGo, "go.mod: module m | go 1.24");
    let write = |result: &str, body: &str| {
        let text =
            format!("package m\nfunc g() {result} {{ return nil }}\nfunc F() {{ {body} }}\n");
        tree.write("m.go", &text);
    };
    write("any", "type t int; _ = g().(t)");
    let mut workspace = Workspace::new(tree.config("", "./..."));
    let first = workspace.load().unwrap();
    let path = first.program().project().dir().join("m.go");
    assert_eq!(denotation(&first, &path, 2, Some(10)), "any");

    write("any", "\n_ = g().(string)");
    let second = workspace.update(&first, &Changes::Editable).unwrap().unwrap();
    assert!(second.shares_table_with(&first));
    assert_eq!([sites(&first), sites(&second)], ["3: any.(m.t@F)\n", "4: any.(string)\n"]);
    assert_eq!(denotation(&first, &path, 2, Some(10)), BodyError::Changed.to_string());

    write("error", "\n_ = g().(string)");
    let third = workspace.update(&second, &Changes::Editable).unwrap().unwrap();
    assert_eq!([sites(&second), sites(&third)], ["4: any.(string)\n", "4: error.(string)\n"]);
}
