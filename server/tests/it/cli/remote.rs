//! `--server` changes where the answer comes from, and nothing else.

use super::{Module, finish, without_go};
use crate::service::harness::Endpoint;

#[test]
fn every_question_prints_the_same_through_a_service() {
    let module = Module::new();
    module.write(
        "sub/sub.go",
        "package sub
        import \"example.com/m\"
        type Wrapper struct{ m.Reader; n int8 }
        type Getter[T any] interface{ Get() T }
        type Typo struct{}
        func (Typo) CLOSE() error",
    );
    let served = module.serve(|_| {});
    let address = served.address().to_string();
    let questions: [(&str, &[u8]); 15] = [
        ("check File ReadCloser", b""),
        ("check Fyle Closer", b""),
        ("check Closer File", b""),
        ("check -", b"File\tCloser\nPipe\tCloser\nPipe\tFile\nodd"),
        ("implementers Closer", b""),
        ("implementers Reader --only ./sub --no-generated", b""),
        ("implementers Getter", b""),
        ("interfaces File", b""),
        ("near Closer", b""),
        ("lost Wrapper *File", b""),
        ("methods Wrapper", b""),
        ("describe Wrapper", b""),
        ("types --generic", b""),
        ("matrix", b""),
        ("diff -", b"example.com/m.Closer\texample.com/m.File\n"),
    ];
    for (line, input) in questions {
        for format in [&[][..], &["--json"]] {
            let run = |place: &[&str]| {
                let mut command = without_go(&served.module.path(""));
                finish(command.args(line.split(' ')).args(format).args(place), input)
            };
            let local = run(&[]);
            assert_ne!((local.out.as_str(), local.err.as_str()), ("", ""), "{line}");
            assert_eq!(run(&["--server", &address]), local, "{line} {format:?}");
        }
    }
}

#[test]
fn positions_are_seen_from_the_clients_folder() {
    let module = Module::new();
    module.write("sub/sub.go", "package sub\ntype T int\nfunc (T) Close() error");
    let served = module.serve(|_| {});
    let mut command = without_go(&served.module.path("sub"));
    command.args([
        "implementers",
        "Closer",
        "--only",
        ".",
        "--server",
        &served.address().to_string(),
    ]);
    assert_eq!(finish(&mut command, b"").out, "example.com/m/sub.T\tsub.go:2:6\n");
}

#[test]
fn many_problems_are_cut_short_in_the_same_way() {
    let module = Module::new();
    for n in 0..150 {
        module.write(&format!("broken/{n}.go"), "package broken\ntype {");
    }
    let served = module.serve(|_| {});
    let run = |place: &[&str]| {
        let question = ["interfaces", "File"];
        finish(without_go(&served.module.path("")).args(question).args(place), b"")
    };
    let local = run(&[]);
    assert!(local.err.contains("50 more problems") && local.err.lines().count() < 110);
    assert_eq!(run(&["--server", &served.address().to_string()]), local);
}

#[test]
fn a_batch_longer_than_the_pipeline_keeps_its_order() {
    let module = Module::new();
    let served = module.serve(|_| {});
    let long = format!("struct{{ {} int }}\tany\n", "a".repeat(40_000));
    let lines = |n| format!("[{n}]int\tany\nno tab\n[{n}]int\tCloser\n[{n}]int\tint\n");
    let input = [long.clone(), (0..400).map(lines).collect(), long].concat();
    for format in [&[][..], &["--json"]] {
        let run = |place: &[&str]| {
            let mut command = without_go(&served.module.path(""));
            finish(command.args(["check", "-"]).args(format).args(place), input.as_bytes())
        };
        let local = run(&[]);
        assert_eq!((local.out.lines().count(), local.err.lines().count()), (1602, 800));
        assert_eq!(run(&["--server", &served.address().to_string()]), local);
    }
}
