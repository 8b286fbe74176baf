//! Jumping over bodies and comments, at every alignment to the blocks that are compared at once.

use super::{outline, parse};

const TRAPS: &[&str] = &[
    r#""}""#,
    r#""\"}""#,
    r#""\\""#,
    r#""//""#,
    r#""/*`'""#,
    "'}'",
    r"'\''",
    r"'\\'",
    "'\"'",
    "'`'",
    "`}\\`",
    "`\n}\ntype Leak int\n\"`",
    "// } \" ' ` /*\n",
    "/* } \" // \n ' */",
    "/*/ } */",
    "/***/",
    "a / b",
    "a << b",
    "{ type Local int }",
    "\ntype Local int\n",
    "é",
];

#[test]
fn nothing_in_a_body_ends_it_early() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let body: String = (0..random.usize(..6))
            .map(|_| " ".repeat(random.usize(1..40)) + random.choice(TRAPS).unwrap())
            .collect();
        let file = parse(format!("package p\nfunc f() {{{body}}}; type After int"));
        assert_eq!(outline::of_file(&file), "type After int\nfunc f func()()\n", "{body}");
    }
}

#[test]
fn runs_of_comments_hide_no_line() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..500 {
        let mut source = String::from("package p\n");
        let mut declared = 0;
        for _ in 0..random.usize(..30) {
            source += random.choice(["", "", "\t", "\t\t", " "]).unwrap();
            match random.usize(..6) {
                0 => {
                    source += random.choice(["type T int", "/**/type T int // x"]).unwrap();
                    declared += 1;
                }
                1 => {}
                _ => {
                    source += &format!("//{}", "/ type".repeat(30).split_at(random.usize(..150)).0)
                }
            }
            source += random.choice(["\n", "\r\n"]).unwrap();
        }
        assert_eq!(outline::of_file(&parse(&source)), "type T int\n".repeat(declared), "{source}");
    }
}

#[test]
#[ignore = "needs Go"]
fn every_file_of_the_go_installation_parses() {
    let root = std::process::Command::new("go").args(["env", "GOROOT"]).output().unwrap().stdout;
    let mut pending = vec![std::path::Path::new(str::from_utf8(&root).unwrap().trim()).join("src")];
    let mut files = 0;
    while let Some(path) = pending.pop() {
        if path.is_dir() && !path.ends_with("testdata") {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "go") {
            assert_eq!(parse(std::fs::read(&path).unwrap()).errors, [], "{}", path.display());
            files += 1;
        }
    }
    assert!(files > 4000, "only {files} files");
}
