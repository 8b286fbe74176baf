//! What function bodies add to the listings, `cases`, and `lost` with one operand.

use expect_test::expect;
use itab_core::query::{AllTypes, Cases, Lost, Matrix};

use super::{check, expect_answer, implementers, interfaces, near, program, render};

const SOURCE: &str = "
type Reader interface{ Read() }
type closer interface{ close() }
type File int; func (File) Read(); func (*File) close(); func (*File) Seek()
type Pipe[T any] int; func (Pipe[T]) Read()
type Counter struct{ Reader }
func F(r Reader, x any) {
    type both struct{ Reader; closer }
    _ = struct{ closer; Reader }{}
    switch r.(type) {
    case Pipe[int]:
    case interface{ Seek(); close() }:
    case closer:
    default:
    }
    _ = x.(interface{ Seek() })
}";

#[test]
fn local_and_literal_types_are_listed_as_operands() {
    let m = program(SOURCE);
    expect_answer(
        &m,
        implementers("closer"),
        expect![[r#"
        m.closer <- *m.File
        m.closer <- m.both@F
        m.closer <- struct{m.closer; m.Reader}
    "#]],
    );
    expect_answer(
        &m,
        interfaces("*File"),
        expect![[r#"
        interface{Seek(); m.close()} <- *m.File
        interface{Seek()} <- *m.File
        m.Reader <- *m.File
        m.closer <- *m.File
    "#]],
    );
    expect_answer(
        &m,
        near("interface{ Read() int }"),
        expect![[r#"
            interface{Read() int} <- m.Counter [Read wrong-signature]
            interface{Read() int} <- m.File [Read wrong-signature]
            interface{Read() int} <- m.Pipe[T] {} [Read wrong-signature]
            interface{Read() int} <- m.Reader [Read wrong-signature]
            interface{Read() int} <- m.both@F [Read wrong-signature]
            interface{Read() int} <- struct{m.closer; m.Reader} [Read wrong-signature]
        "#]],
    );
    expect_answer(
        &m,
        AllTypes::default(),
        expect![[r#"
        m.Counter
        m.File
        m.Reader
        m.both@F
        m.closer
        struct{m.closer; m.Reader}
        error
    "#]],
    );
    assert!(!render(&m, Matrix).contains(['@', '{']));

    let rows = [m.ask(implementers("closer")), m.ask(interfaces("*File"))];
    for row in rows.into_iter().flat_map(|it| it.unwrap().items) {
        assert_eq!(m.ask(check(&row.ty, &row.interface)).unwrap().implements, Some(true));
        assert_eq!(row.asserted_at.len(), usize::from(row.interface.contains('{')));
        assert!(row.position.is_some());
    }
}

#[test]
fn each_possible_type_takes_its_first_case() {
    let (m, at) = (program(SOURCE), |position: &str| Cases { position: position.into() });
    expect_answer(
        &m,
        at("m/m.go:10"),
        expect![[r#"
        m.Pipe[int] Some(11)
        *m.File Some(12)
        m.both@F Some(13)
        *m.both@F Some(13)
        struct{m.closer; m.Reader} Some(13)
        *struct{m.closer; m.Reader} Some(13)
        m.Counter None
        *m.Counter None
        m.File None
        m.Pipe[T] None
        *m.Pipe[T] None
    "#]],
    );
    assert_eq!(render(&m, at("m/../m/m.go:13:7")), render(&m, at("m/m.go:10")));
    assert!(render(&m, at("m/m.go:16")).starts_with("*m.File Some(16)\n"));
    let errors = ["m/m.go:2", "m/n.go:10", "m/m.go"].map(|it| render(&m, at(it)));
    expect![[r#"
        ERR m/m.go:2: no assertion or type switch is on this line
        ERR m/n.go:10: no build that was loaded has this file
        ERR m/m.go: a position is FILE:LINE or FILE:LINE:COLUMN
    "#]]
    .assert_eq(&errors.concat());
}

#[test]
fn a_wrapper_hides_what_is_asked_of_the_interface_that_it_wraps() {
    let (m, lost) = (program(SOURCE), |ty: &str| Lost { wrapper: ty.into(), inner: None });
    expect_answer(
        &m,
        lost("Counter"),
        expect![[r#"
        interface{Seek(); m.close()} <- m.Counter [Seek missing] [close missing]
        m.closer <- m.Counter [close missing]
    "#]],
    );
    let rows = m.ask(lost("Counter")).unwrap().items;
    assert_eq!(Vec::from_iter(rows.iter().map(|it| it.pair.asserted_at[0].line)), [12, 13]);
    expect_answer(
        &m,
        lost("File"),
        expect![[r#"
        ERR m.File has no field of an interface that it implements; name the type that it wraps as a second argument
    "#]],
    );
}

#[test]
fn each_instance_of_a_generic_type_takes_its_own_case() {
    let m = program(
        "
        type G[X any] struct{}; func (G[X]) Get() X

        func H[X any](x any) { switch x.(type) {
        case G[int]:
        case interface{ Get() int }:
        case interface{ Get() string }:
        case []X:
        } }",
    );
    expect_answer(
        &m,
        Cases { position: "m/m.go:4".into() },
        expect![[r#"
        m.G[int] Some(5)
        *m.G[int] Some(6)
        m.G[string] Some(7)
        *m.G[string] Some(7)
        []X Some(8)
        m.G[X] None
        *m.G[X] None
    "#]],
    );
}

#[test]
fn a_switch_that_unwraps_sees_through_the_wrapper() {
    let source = "
        type Writer interface{ Write() }; type File int; func (File) Write(); func (File) Flush()
        type Wrapper struct{ Writer }; func (Wrapper) Unwrap() Writer
        func F(w Writer) { switch w.(type) { case interface{ Flush() }: case interface{ Unwrap() Writer }: } }";
    let lost =
        |source: &str| render(&program(source), Lost { wrapper: "Wrapper".into(), inner: None });
    assert_eq!(lost(source), "");
    assert!(
        lost(&source.replace("(Wrapper) Unwrap", "(Wrapper) Inner")).contains("[Flush missing]")
    );
}

#[test]
fn a_literal_is_listed_however_its_site_names_it() {
    let file = |name: &str, text: &str| (format!("m/{name}.go"), format!("package m\n{text}"));
    let files = [
        file(
            "t",
            "type T int; func (T) A(); func (T) B(); func (T) C(); func (T) D(); func (T) E()",
        ),
        file("names", "type B = interface{ B() }; type Same[X any] = X; var c interface{ C() }"),
        file("a", "func a(x any) { _ = x.(interface /* spaced */ { A() }) }"),
        file("b", "func b(x any) { _ = x.(interface{}); _ = x.(Same[B]) }"),
        file("c", "import \"errors\"; func fc(err error) { errors.As(err, &c) }"),
        file("d", "func d(x any) { type D = interface{ D() }; switch x.(type) { case D: } }"),
        file("e", "func e(x any) { var _ interface{ E() }; _ = x.(error) }"),
    ];
    let sources = Vec::from_iter(files.iter().map(|(path, text)| (&**path, &**text)));
    let m = super::files(&sources);
    let rows = m.ask(interfaces("T")).unwrap().items;
    let sites = rows.iter().flat_map(|row| row.asserted_at.iter().map(move |at| (row, at)));
    let sites = sites.map(|(row, at)| format!("{} {}\n", row.interface, at.path.display()));
    expect![[r#"
        interface{A()} m/a.go
        interface{B()} m/b.go
        interface{C()} m/c.go
        interface{D()} m/d.go
    "#]]
    .assert_eq(&sites.collect::<String>());
}
