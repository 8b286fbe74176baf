//! Exit statuses, streams, colour and input files.

use std::io::Read;
use std::process::Stdio;

use super::{Module, NO_GO, feed, finish, run, without_go};

#[test]
fn the_status_is_the_verdict() {
    let module = Module::new();
    module.write(
        "lost/lost.go",
        "package lost\nimport \"nowhere.example/x\"\ntype T struct{ x.T }\n",
    );
    let status = |line| run(&module, line).status;
    assert_eq!(status("check *File Reader"), 0);
    assert_eq!(status("check File Reader"), 1);
    assert_eq!(status("check lost.T Reader"), 2);
    assert_eq!(status("check Nothing Reader"), 2);
    assert_eq!(status("check File"), 2);
    assert_eq!(status("describe lost.T"), 2);
    assert_eq!(status("matrix --server 127.0.0.1:1 --tests"), 2);
}

#[test]
fn positions_are_relative_inside_the_repository_unless_patterns_are_given() {
    let module = Module::new();
    module.write("sub/sub.go", "package sub\n");
    let line = "check example.com/m.File example.com/m.Closer --json";
    assert!(run(&module, line).out.contains(r#""position":"files.go:7:14""#));
    let absolute = module.path("files.go").canonicalize().unwrap();
    assert!(
        run(&module, &format!("{line} -C sub")).out.contains(r#""position":"../files.go:7:14""#)
    );
    let from_below = run(&module, &format!("{line} -C sub -p .")).out;
    assert!(
        from_below.contains(&format!(r#""position":"{}:7:14""#, absolute.display())),
        "{from_below}"
    );
}

#[test]
fn full_names_load_only_their_packages() {
    let module = Module::new();
    module.write("broken/broken.go", "package broken\ntype {");
    assert_eq!(run(&module, "check *example.com/m.File example.com/m.Reader").err, "");
    assert!(run(&module, "check *File Reader").err.contains("broken/broken.go:2:6"));
}

#[test]
fn a_short_name_is_ambiguous_even_beside_a_full_one() {
    let module = Module::new();
    module.write("other/m.go", "package m\ntype File int");
    module.write("third/third.go", "package third");
    for line in ["check m.File example.com/m.Closer", "check File example.com/m.Closer"] {
        let error = run(&module, &format!("{line} -C third")).err;
        assert!(error.contains("example.com/m.File, example.com/m/other.File"), "{error}");
    }
}

#[test]
fn an_incomplete_listing_says_so_apart_from_its_rows() {
    let module = Module::new();
    let whole = run(&module, "matrix");
    module.write("broken/broken.go", "package broken\ntype {");
    let partial = run(&module, "matrix");
    assert_eq!((whole.status, whole.err.as_str(), partial.status), (0, "", 2));
    assert_eq!(partial.out, whole.out);
    assert_eq!(partial.err.matches("broken/broken.go:2:6").count(), 1);
    assert!(partial.err.ends_with("this listing is incomplete\n"));
}

#[test]
fn a_batch_adds_a_column_and_ends_with_the_worst_status() {
    let module = Module::new();
    assert_eq!(feed(&module, "check -", b"Pipe\tCloser").status, 0);
    let saved =
        feed(&module, "check -", "\u{feff}Pipe\tCloser\r\n\r\nFile\tCloser\t\r\n".as_bytes());
    assert_eq!((saved.status, saved.out.as_str()), (1, "Pipe\tCloser\tyes\nFile\tCloser\tno\n"));

    module.write(
        "lost/lost.go",
        "package lost\nimport \"nowhere.example/x\"\ntype T struct{ x.T }\n",
    );
    let mixed = feed(&module, "check -", b"no tab\nlost.T\tCloser\nPype\tCloser\nPipe\tCloser\n");
    let verdicts: Vec<_> =
        mixed.out.lines().map(|line| line.rsplit('\t').next().unwrap()).collect();
    assert_eq!((mixed.status, &verdicts[..]), (2, &["error", "unknown", "error", "yes"][..]));
    assert!(mixed.err.contains("line 3: no type named Pype; did you mean example.com/m.Pipe"));
}

#[test]
fn a_baseline_guards_in_any_encoding_that_a_shell_writes() {
    let module = Module::new();
    let matrix = run(&module, "matrix").out;
    let utf16 = format!("\u{feff}{}", matrix.replace('\n', "\r\n"));
    let utf16: Vec<u8> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(module.path("wide.tsv"), utf16).unwrap();
    let same = run(&module, "diff wide.tsv");
    assert_eq!((same.status, same.out.as_str()), (0, ""));

    module.write("more.go", "package m\ntype Sink int\nfunc (Sink) Close() error");
    assert_eq!(run(&module, "diff wide.tsv").status, 0);
    let with_sink = run(&module, "matrix").out;
    module.write("more.go", "package m\ntype Sink int\nfunc (*Sink) Close() error");
    assert_eq!(feed(&module, "diff -", with_sink.as_bytes()).status, 1);
    module.write("more.go", "package m\ntype Sink int\nfunc (Sink) Close( error");
    let broken = feed(&module, "diff -", with_sink.as_bytes());
    assert_eq!((broken.status, broken.out.as_str()), (2, ""));
    assert!(run(&module, "diff absent.tsv").err.contains("cannot read absent.tsv"));
}

#[test]
fn a_deleted_package_is_a_loss_under_a_relative_pattern() {
    let module = Module::new();
    let baseline = b"error\texample.com/m/gone.T\n";
    assert_eq!(feed(&module, "diff - --all --only ./...", baseline).status, 1);
    module.write("other/other.go", "package other\ntype T int\nfunc (T) Error() string");
    let both = [baseline, &b"error\texample.com/m/other.T\n"[..]].concat();
    assert_eq!(feed(&module, "diff - --all --only ./other/...", &both).status, 0);
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let module = Module::new().with_grid(300);
    for line in ["matrix", "matrix --json"] {
        let mut command = without_go(&module.path(""));
        command.args(line.split(' ')).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), NO_GO.as_bytes()));
    }
}

#[test]
fn only_colour_puts_escapes_in_the_output() {
    let module = Module::new();
    module.write("a\x1b[31m\n.go", "package m\ntype Odd int\nfunc (*Odd) Close() error");
    let plain = run(&module, "check Odd Closer").out;
    assert!(!plain.contains('\x1b') && plain.contains(r"a\u{1b}[31m\n.go:3:13"), "{plain}");
    let mut forced = without_go(&module.path(""));
    forced.args(["check", "Pipe", "Closer"]).env("CLICOLOR_FORCE", "1");
    assert!(finish(&mut forced, b"").out.contains("\x1b[32myes"));
}

#[test]
fn completions_know_the_commands() {
    for shell in ["bash", "zsh", "fish"] {
        let script = run(&Module::new(), &format!("completions {shell}")).out;
        assert!(script.contains("implementers") && script.contains("no-generated"));
    }
}

#[test]
fn an_import_path_does_not_hide_a_package_of_that_name() {
    let module = Module::new();
    module.write("go.mod", "module errors\n");
    module.write("mine/errors.go", "package errors\ntype Mine int\nfunc (Mine) Error() string");
    assert_eq!(
        run(&module, "check errors.Mine error").out,
        "yes: errors/mine.Mine implements error\n"
    );
}

#[test]
fn a_package_that_the_patterns_miss_is_no_loss() {
    let module = Module::new();
    module.write("sub/sub.go", "package sub\ntype T int\nfunc (T) Close() error");
    let baseline = run(&module, "matrix").out;
    let same = feed(&module, "diff - -C sub", baseline.as_bytes());
    assert_eq!((same.status, same.out.as_str()), (0, ""));

    module.write("sub/sub.go", "package sub\ntype T int");
    let changed = feed(&module, "diff - -C sub", baseline.as_bytes());
    assert!(changed.status == 1 && changed.out.contains("missing method Close"), "{changed:?}");

    module.write("sub/sub.go", "//go:build ignore\n\npackage sub\ntype T int");
    let excluded = feed(&module, "diff - --all", baseline.as_bytes());
    assert!(excluded.status == 1 && excluded.out.contains("sub.T is gone"), "{excluded:?}");
}

#[test]
fn without_go_a_standard_interface_is_no_loss() {
    let unknown = feed(&Module::new(), "diff -", b"io.Closer\texample.com/m.Pipe\n");
    assert!(unknown.status == 2 && !unknown.out.contains("lost"), "{unknown:?}");
}

#[test]
fn the_cause_in_a_file_that_was_set_aside_is_relative_too() {
    let module = Module::new();
    module.write("stray.go", "package stray");
    let unknown = run(&module, "check Pipe interface{Absent()}");
    assert!(unknown.out.contains("\n  stray.go:1:9: found packages"), "{unknown:?}");
}

#[test]
fn each_help_begins_with_the_summary_in_the_list_of_commands() {
    let module = Module::new();
    let all = run(&module, "--help").out;
    let list =
        all.lines().skip_while(|it| *it != "Commands:").skip(1).take_while(|it| !it.is_empty());
    let entries = Vec::from_iter(list.filter_map(|it| it.strip_prefix("  ")?.split_once("  ")));
    assert!(entries.len() > 15, "{all}");
    for (name, summary) in entries.into_iter().filter(|it| !["", "help"].contains(&it.0)) {
        let help = run(&module, &format!("{name} --help")).out;
        assert!(help.starts_with(summary.trim()), "{name}: {help}");
    }
}
