//! `--server` changes where the answer comes from, and nothing else.

use itab::service::Service;
use itab_core::source::Config;

use super::{Module, feed, finish, run, without_go};
use crate::service::harness::{Endpoint, Served, options};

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
    let questions: [(&str, &[u8]); 17] = [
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
        ("env", b""),
        ("diff - --all", b"example.com/m.Closer\texample.com/m.File\n"),
        ("diff -", b"example.com/m.Reader\texample.com/m.Pipe\n"),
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

#[test]
fn another_checkout_gets_its_own_paths() {
    let checkout = || {
        let module = Module::new();
        module.write("sub/sub.go", "package sub\ntype T int\nfunc (T) Close() error");
        module.write("broken/broken.go", "package broken\ntype {");
        module
    };
    for service_has_git in [false, true] {
        let (theirs, ours) = (checkout(), checkout());
        ours.write("../.git/HEAD", "");
        if service_has_git {
            theirs.write("../.git/HEAD", "");
        }
        let served = theirs.serve(|_| {});
        let address = served.address().to_string();
        let absolute = format!("{}/...", ours.path("sub").canonicalize().unwrap().display());
        for (folder, only) in [("", "./..."), ("", &absolute), ("sub", "."), ("sub", "../...")] {
            let run = |place: &[&str]| {
                let question = ["implementers", "example.com/m.Closer", "--only", only];
                finish(without_go(&ours.path(folder)).args(question).args(place), b"")
            };
            let local = run(&[]);
            assert!(
                local.out.contains("sub.go:2:6") && local.err.contains("broken.go"),
                "{local:?}"
            );
            assert_eq!(run(&["--server", &address]), local, "{folder} {only}");
        }
    }
}

#[test]
fn other_code_is_not_taken_for_a_checkout() {
    let (served, other) = (Module::new().serve(|_| {}), Module::new());
    other.write("go.mod", "module example.com/other\n");
    let listed = run(&other, &format!("implementers Closer --server {}", served.address())).out;
    let file = served.module.path("files.go").canonicalize().unwrap();
    assert!(listed.contains(&format!("\t{}:", file.display())), "{listed}");
}

#[test]
fn a_setting_that_the_service_does_not_share_is_an_error() {
    let module = Module::new();
    let config = Config { tags: vec!["b,a".into()], ..module.config() };
    let service = Service::start(options(), config).unwrap();
    let served = Served { service, module };
    let ask = |name, value, operands: &[&str]| {
        let mut command = without_go(&served.module.path(""));
        command.env(name, value).args(["check", "--server", &served.address().to_string()]);
        finish(command.args(operands), b"")
    };
    for (name, value, theirs) in [
        ("GOOS", "windows", "GOOS=linux"),
        ("GOARCH", "386", "GOARCH=amd64"),
        ("CGO_ENABLED", "1", "CGO_ENABLED=0"),
        ("GOEXPERIMENT", "arenas", "GOEXPERIMENT=;"),
        ("GOFLAGS", "-mod=mod -tags=a", "-tags=a,b"),
        ("GOFLAGS", "-tags=", "-tags=a,b"),
    ] {
        for operands in [&["Pipe", "Closer"][..], &["-"]] {
            let refused = ask(name, value, operands);
            assert!(refused.status == 2 && refused.err.contains(theirs), "{refused:?}");
        }
    }
    for (name, value) in [("GOOS", ""), ("GOFLAGS", "-mod=mod"), ("GOFLAGS", "'--tags=a b a'")] {
        assert_eq!(ask(name, value, &["Pipe", "Closer"]).status, 0, "{name}={value}");
    }
}

#[test]
fn a_saved_setting_counts_unless_the_environment_overrides_it() {
    let served = Module::new().serve(|_| {});
    let (home, file) = (served.module.path("_home"), served.module.path("_home/saved"));
    for path in ["saved", ".config/go/env", "Library/Application Support/go/env"] {
        served.module.write(&format!("_home/{path}"), "GOOS=linux\nGOOS=windows\n");
    }
    for (goenv, goos, status) in
        [(&*file.to_string_lossy(), "", 2), ("", "", 2), ("", "linux", 0), ("off", "", 0)]
    {
        let mut command = without_go(&served.module.path(""));
        command.env("HOME", &home).envs([
            ("XDG_CONFIG_HOME", ""),
            ("GOENV", goenv),
            ("GOOS", goos),
        ]);
        command.args(["check", "Pipe", "Closer", "--server", &served.address().to_string()]);
        let run = finish(&mut command, b"");
        assert_eq!(
            (run.status, run.err.contains("GOOS=windows")),
            (status, status == 2),
            "{run:?}"
        );
    }
}

#[test]
fn a_package_that_the_service_has_not_loaded_is_unknown_and_not_lost() {
    let module = Module::new();
    module.write("_aside/t.go", "package aside\ntype T int\nfunc (T) Close() error");
    let served = module.serve(|_| {});
    let baseline = b"example.com/m.Closer\texample.com/m/_aside.T\n";
    assert_eq!(feed(&served.module, "diff -", baseline).status, 0);
    let remote = feed(&served.module, &format!("diff - --server {}", served.address()), baseline);
    assert!(remote.status == 2 && !remote.out.contains("lost"), "{remote:?}");
    assert!(remote.err.contains("example.com/m/_aside, which is not loaded"), "{remote:?}");
}
