//! A damaged file gives no verdict that a whole version of it might not give.

use itab_core::query::Check;
use itab_core::source::Loader;
use itab_core::workspace::Snapshot;

use super::tree::{Tree, World};

const METHOD: &str = "func (T) A() {}\n";
const WHOLE: &str = "package m\nfunc (T) A() {}\n";

fn tree() -> Tree {
    Tree::new(
        World::WithoutGo,
        "m/go.mod: module example.com/m | go 1.21
        m/a.go: package m | type T struct{}
        m/a_test.go: package m_test | type T struct{}",
    )
}

/// Whether `ty` has the method `A`, once `file` holds `text`.
fn has_method(tree: &Tree, file: &str, text: &[u8], ty: &str) -> Option<bool> {
    std::fs::write(tree.root.join(file), text).unwrap();
    let snapshot = Snapshot::from(Loader::new(tree.config("m", ". --tests")).load().unwrap());
    let question = Check { ty: ty.into(), interface: "interface{ A() }".into() };
    match snapshot.answer(&question.into()) {
        Ok(check) => check.implements,
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn assert_all<T: AsRef<[u8]>>(expected: Option<bool>, texts: impl IntoIterator<Item = T>) {
    let tree = tree();
    for text in texts {
        let found = has_method(&tree, "m/b.go", text.as_ref(), "example.com/m.T");
        assert_eq!(found, expected, "{}", text.as_ref().escape_ascii());
    }
}

/// The conflict between two texts in each style, and with markers deleted by hand.
fn conflicts(ours: &str, theirs: &str) -> Vec<String> {
    let git = format!("<<<<<<< HEAD\n{ours}=======\n{theirs}>>>>>>> it's\n");
    let nested = "<<<<<<<<< one\n=========\n>>>>>>>>> two\n";
    vec![
        format!("<<<<<<< HEAD\n{ours}||||||| base\n=======\n{theirs}>>>>>>> topic\n"),
        format!("<<<<<<< HEAD\n{ours}||||||| base\n{nested}=======\n{theirs}>>>>>>> topic\n"),
        format!("<<<<<<< 1 of 1\n%%%%%%% one\n {ours}+++++++ two\n{theirs}>>>>>>> 1 of 1\n"),
        format!(">>>> ORIGINAL\n==== THEIRS\n{theirs}==== YOURS\n{ours}<<<<\n"),
        format!("<<<<< HEAD\n{ours}=====\n{theirs}>>>>> topic\n"),
        format!("{ours}=======\n{theirs}>>>>>>> topic\n"),
        format!("{ours}=======\n{theirs}"),
        format!("<<<<<<< HEAD\n{ours}=======\n{theirs}"),
        git.replace('\n', "\r\n"),
        git,
    ]
}

#[track_caller]
fn assert_conflicts_are_unknown(before: &str, sides: [&str; 2], after: &str) {
    let both_ways = [conflicts(sides[0], sides[1]), conflicts(sides[1], sides[0])].concat();
    assert_all(None, both_ways.iter().map(|conflict| format!("{before}{conflict}{after}")));
}

#[test]
fn a_conflict_in_the_header_leaves_membership_unknown() {
    let (linux, plan9) = ("//go:build linux\n\n", "//go:build plan9\n\n");
    assert_conflicts_are_unknown("", ["// 2025\n", "// 2026\n"], &format!("\n{plan9}{WHOLE}"));
    assert_conflicts_are_unknown("", [linux, plan9], WHOLE);
    assert_conflicts_are_unknown("// Licence.\n\n", ["", "// +build plan9\n\n"], WHOLE);
    assert_conflicts_are_unknown("// +build plan9\n\n", ["", linux], WHOLE);
    assert_conflicts_are_unknown(linux, ["package m\n", "package other\n"], METHOD);
    let [ours, theirs] = [plan9, linux].map(|line| format!("*/\n{line}package m\n"));
    assert_all(None, [format!("/*\n<<<<<<< a\n{ours}=======\n{theirs}>>>>>>> b\n{METHOD}")]);
}

#[test]
fn a_conflict_below_the_header_hides_what_it_may_change() {
    let head = "package m\n";
    assert_conflicts_are_unknown(head, ["", METHOD], "");
    assert_conflicts_are_unknown(head, ["", "import \"C\"\n"], METHOD);
    assert_conflicts_are_unknown("package m\nfunc f() {\n", ["", "}\nfunc (T) A() {\n"], "}\n");
    for (open, close) in [("/*", "*/"), ("var _ = `", "`")] {
        let left_open = conflicts("", &format!("{open}\n"));
        assert_all(None, left_open.iter().map(|it| format!("{head}{it}{METHOD}// {close}\n")));
        let sides = format!("<<<<<<< a\n{close}\n{METHOD}=======\n{close}\n>>>>>>> b\n");
        assert_all(None, [format!("{head}{open}\n{sides}")]);
    }
}

#[test]
fn other_text_above_the_package_clause_leaves_membership_unknown() {
    let excluded = format!("//go:build plan9\n\n{WHOLE}");
    let garbage = ["x", "\u{feff}\u{feff}", "#!/bin/go\n", "```go\n", "\0", "\0\0\0\0\n", "// \0"];
    assert_all(None, garbage.map(|garbage| format!("{garbage}{excluded}")));
    assert_all(None, ["", "\n", "// Licence.\n", METHOD, "pakage m\nfunc (T) A() {}\n"]);
    assert_all(None, [WHOLE.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()]);
}

#[test]
fn erased_bytes_never_give_the_opposite_verdict() {
    let with = "// +build linux\n\npackage m\n/* A\nis */\n// it.\nfunc (T) A() { _ = `\n` }\n";
    let excluded = format!("// Licence.\n\n//go:build plan9\n\n{WHOLE}");
    let other_signature = "package m\nfunc (T) A() int\n";
    let commented = format!("package m\n// Old.\n/*\n{METHOD}// */\n");
    let tree = tree();
    for (text, truth) in
        [(with, true), (&excluded, false), (other_signature, false), (&commented, false)]
    {
        for start in 0..text.len() {
            for (length, byte) in [(text.len(), 0), (12, 0), (text.len(), 0xff)] {
                let mut bytes = text.as_bytes().to_vec();
                bytes[start..text.len().min(start + length)].fill(byte);
                let found = has_method(&tree, "m/b.go", &bytes, "example.com/m.T");
                assert_ne!(found, Some(!truth), "{}", bytes.escape_ascii());
            }
        }
    }
    assert_all(None, [vec![0; 4096]]);
}

#[test]
fn damage_that_cannot_matter_leaves_the_verdict() {
    let conflict = "<<<<<<< HEAD\n// 2025\n=======\n// 2026\n>>>>>>> topic\n";
    let tails = [conflict, "\0\0\0\0", "// \0\0\0\0", "{{.Template}}\n"];
    assert_all(Some(false), tails.map(|tail| format!("//go:build plan9\n\n{tail}{WHOLE}")));
    assert_all(Some(false), [format!("/*\n{conflict}*/\n\n//go:build plan9\n\n{WHOLE}")]);
    assert_all(
        Some(true),
        [
            format!("/*\n{conflict}*/\n{WHOLE}"),
            format!("package m\nconst _ = `\n{conflict}`\n{METHOD}"),
            format!("package m\n{conflict}{METHOD}"),
            format!("package m\n// \0\n{METHOD}"),
            format!("{WHOLE}\0\0\0\0"),
        ],
    );
}

#[test]
fn a_damaged_test_file_may_belong_to_the_external_tests() {
    let tree = tree();
    for text in ["\0\0\0\0", "<<<<<<< HEAD\n", "// \0\0\0\0"] {
        assert_eq!(has_method(&tree, "m/b_test.go", text.as_bytes(), "example.com/m_test.T"), None);
    }
}
