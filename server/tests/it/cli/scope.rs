//! What the options leave out, and how the output says where a row holds.

use super::{Module, finish, without_go};

/// Standard output, then standard error.
fn printed(line: &str) -> String {
    let module = Module::new();
    module.write("m_test.go", "package m\ntype fake struct{ Pipe }");
    module.write(
        "m_plan9.go",
        "package m\ntype Nine struct{ Pipe }\nfunc (Box[T]) Close() error { return nil }",
    );
    module.write("m_plan9_test.go", "package m\ntype fakeNine struct{ Nine }");
    let mut command = without_go(&module.path(""));
    let run = finish(
        command.env_remove("GOOS").env_remove("GOARCH").args(line.split(' ')),
        b"fake\tCloser\n",
    );
    run.out + &run.err
}

#[test]
fn text_says_in_which_builds_a_row_holds() {
    assert!(
        printed("implementers Closer")
            .contains("example.com/m.fakeNine\tm_plan9_test.go:2:6\t\t[plan9,test]\n")
    );
    assert!(printed("check Box[int] Closer").ends_with("  but it does in [plan9]\n"));
    assert!(printed("check fake Closer").ends_with("example.com/m.Closer in [test]\n"));
    assert!(printed("matrix").contains("example.com/m.Closer\texample.com/m.Nine\n"));
    assert_eq!(printed("check -"), "fake\tCloser\tyes\n");
    assert_eq!(printed("implementers Closer --tests"), printed("implementers Closer"));
}

#[test]
fn a_name_that_is_left_out_says_what_brings_it_in() {
    for (operands, remedy) in [
        ("fake --no-tests", "drop --no-tests"),
        ("fake -p .", "add --tests"),
        ("Nine -p .", "drop -p"),
        ("Nine --platform linux --no-tests", "drop --platform"),
        ("fakeNine --platform linux --no-tests", "drop --no-tests and drop --platform"),
    ] {
        let error = printed(&format!("describe {operands}"));
        assert!(
            error.ends_with(&format!(" is loaded; {remedy} to bring it in\n")),
            "{operands}: {error}"
        );
    }
    assert_eq!(printed("describe Nothing --no-tests"), "itab: error: no type named Nothing\n");
}
