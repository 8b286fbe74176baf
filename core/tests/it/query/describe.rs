//! Descriptors and method sets.

use expect_test::expect;

use super::*;

#[test]
fn a_descriptor_has_layout_and_pointers() {
    let m = program(
        "
        type T struct { flag bool; name string; err error; n int32 }
        type Box[V any] struct{ v V }
        ",
    );
    expect_answer(
        &m,
        describe("T"),
        expect![[r#"
        {"type":"m.T","kind":"struct","size":48,"align":8,"ptrdata":40,"comparable":true,"direct":false,"pointer_mask":"01001","methods":0,"fields":[{"name":"flag","type":"bool","offset":0,"size":1},{"name":"name","type":"string","offset":8,"size":16},{"name":"err","type":"error","offset":24,"size":16},{"name":"n","type":"int32","offset":40,"size":4}],"position":"m/m.go:2:14"}
    "#]],
    );
    expect_answer(
        &m,
        describe("Box[*T]"),
        expect![[r#"
        {"type":"m.Box[*m.T]","kind":"struct","size":8,"align":8,"ptrdata":8,"comparable":true,"direct":true,"pointer_mask":"1","methods":0,"fields":[{"name":"v","type":"*m.T","offset":0,"size":8}],"position":"m/m.go:3:14"}
    "#]],
    );
    expect_answer(
        &m,
        describe("Box"),
        expect![[r#"
        {"type":"m.Box[V]","kind":"struct","size":null,"align":null,"ptrdata":null,"comparable":null,"direct":null,"pointer_mask":null,"methods":0,"fields":[{"name":"v","type":"V","offset":null,"size":null}],"generic":true,"position":"m/m.go:3:14","cause":"it depends on the type parameter V"}
    "#]],
    );
}

#[test]
fn types_without_a_layout_are_listed_on_request() {
    let m = program(
        "
        type T int; type Alias = T; type _ int
        type List[E any] []E
        type Number interface{ ~int }
        ",
    );
    expect_answer(
        &m,
        AllTypes { generic: false },
        expect![[r#"
        m.T
        error
    "#]],
    );
    expect_answer(
        &m,
        AllTypes { generic: true },
        expect![[r#"
        m.List[E]
        m.Number
        m.T
        comparable
        error
    "#]],
    );
}

#[test]
fn methods_tell_where_they_come_from() {
    let m = program(
        "
        type Reader interface{ Read() }
        type Conn interface{ Reader; Close() }
        type File struct{}; func (File) Close() {}; func (*File) Sync() {}
        type T struct { Conn; File }
        func (T) name() string
        ",
    );
    expect_answer(
        &m,
        methods("T"),
        expect![[r#"
        {"type":"m.T","method":"Read","signature":"Read()","pointer_only":false,"promoted_from":"m.Reader","via":"Conn.Read","position":"m/m.go:2:32"}
        {"type":"*m.T","method":"Sync","signature":"Sync()","pointer_only":true,"promoted_from":"m.File","via":"File.Sync","position":"m/m.go:4:66"}
        {"type":"m.T","method":"name","signature":"name() string","pointer_only":false,"position":"m/m.go:6:18"}
        Close is ambiguous: Conn.Close, File.Close
    "#]],
    );
    expect_answer(
        &m,
        methods("*File"),
        expect![[r#"
        {"type":"*m.File","method":"Close","signature":"Close()","pointer_only":false,"position":"m/m.go:4:41"}
        {"type":"*m.File","method":"Sync","signature":"Sync()","pointer_only":false,"position":"m/m.go:4:66"}
    "#]],
    );
    expect_answer(
        &m,
        methods("*Conn"),
        expect!["a pointer to an interface has no methods; try m.Conn\n"],
    );
}
