//! What a save costs, and changes that nothing tells of.

use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, Instant};
use std::{fs, thread};

use itab::client::Client;
use itab::service::{Options, Service};

use super::harness::{Ask, Endpoint, FILES, GO_MOD, Module, Served, eventually, options};

fn watched(module: Module) -> (Served, Client) {
    let served = module.serve(|options| options.no_watch = false);
    let client = served.client();
    (served, client)
}

#[test]
fn what_changes_no_answer_causes_no_reload() {
    let module = Module::new();
    module.write("node_modules/old/index.js", "");
    let (served, mut client) = watched(module);
    let module = &served.module;
    module.write("files.go", FILES);
    fs::File::open(module.path("go.mod")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    fs::create_dir(module.path("empty")).unwrap();
    fs::remove_dir_all(module.path("node_modules/old")).unwrap();
    (0..50).for_each(|n| module.write(&format!("node_modules/p{n}/lib/index.js"), ""));
    eventually(|| client.figure("watched_folders") == 103);
    thread::sleep(Duration::from_millis(500));
    assert_eq!([client.figure("reloads"), client.figure("generation")], [0, 1]);

    module.write("empty/door.go", "package empty\ntype Door int\n");
    eventually(|| client.ask("IMPLEMENTS Door any") == 1);
}

#[test]
fn a_save_that_changes_no_type_keeps_the_table_and_moves_the_positions() {
    let (served, mut client) = watched(Module::new());
    assert_eq!(client.ask("IMPLEMENTS Pipe Closer"), 1);
    assert_eq!(client.ask("DESCRIBE Pipe")["position"], "files.go:8:6");
    let moved = FILES.replace("return 0, nil", "println()\nreturn 1, nil");
    let with_function = moved.replace("type File", "func helper() {}\ntype File");
    for (text, position) in [(moved, "files.go:9:6"), (with_function, "files.go:10:6")] {
        served.module.write("files.go", &text);
        eventually(|| client.ask("DESCRIBE Pipe")["position"] == position);
        assert_eq!(client.ask("IMPLEMENTS Pipe Closer"), 1);
    }
    let figures = ["cache_hits", "cache_misses", "names_parsed"];
    assert_eq!(figures.map(|name| client.figure(name)), [2, 1, 2]);
}

#[test]
fn a_spelling_follows_its_constant_while_the_table_stays() {
    let module = Module::new();
    let source = |length| {
        format!(
            "package m\nconst N = {length}\ntype Sum int\nfunc (Sum) Get() [2]int {{ panic(0) }}\n"
        )
    };
    module.write("sum.go", &source(2));
    let (served, mut client) = watched(module);
    for _new_and_then_known in 0..2 {
        assert_eq!(client.ask("IMPLEMENTS Sum interface{Get()[m.N]int}"), 1);
    }
    assert_eq!(client.figure("names_parsed"), 2);
    served.module.write("sum.go", &source(3));
    eventually(|| client.figure("reloads") == 1);
    assert_eq!(client.figure("cache_entries"), 1);
    assert_eq!(client.ask("IMPLEMENTS Sum interface{Get()[m.N]int}"), 0);
}

/// A write through a hard link raises no event in the file's other folders.
#[test]
fn a_change_that_raises_no_event_is_found() {
    let module = Module::new();
    module.write("../elsewhere/door.go", "package m\ntype Door int\n");
    fs::hard_link(module.path("../elsewhere/door.go"), module.path("door.go")).unwrap();
    let (served, mut client) = watched(module);
    for name in ["First", "Second"] {
        let text = format!("package m\ntype {name} int\n");
        fs::write(served.module.path("../elsewhere/door.go"), text).unwrap();
        eventually(|| client.ask(&format!("IMPLEMENTS {name} any")) == 1);
    }
}

#[test]
fn a_hanging_go_makes_the_service_stale_until_it_answers_again() {
    let module = Module::new();
    let hang = module.path("../hang");
    let script = format!(
        "#!/bin/sh\nif [ -e '{}' ]; then exec /bin/sleep 30; fi\n\
         echo '{{\"GOOS\": \"linux\", \"GOARCH\": \"amd64\", \"GOVERSION\": \"go1.22.0\"}}'\n",
        hang.display()
    );
    module.write("../bin/go", &script);
    fs::set_permissions(module.path("../bin/go"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut config = module.config();
    config.env.push(("PATH".into(), module.path("../bin").display().to_string()));
    config.go_timeout = Some(Duration::from_secs(2));
    let mut service = None;
    // Another test's child process may hold the script open for a moment.
    eventually(|| {
        service = Service::start(Options { no_watch: false, ..options() }, config.clone()).ok();
        service.is_some()
    });
    let served = Served { service: service.unwrap(), module };
    let mut client = served.client();

    fs::write(&hang, "").unwrap();
    served.module.write("go.mod", &GO_MOD.replace("/m", "/n"));
    eventually(|| client.figure("stale") == 1);
    assert!(client.info("last_reload_error").contains("did not finish within 2s"));
    assert_eq!(client.ask("IMPLEMENTS example.com/m.Pipe Closer"), 1);
    fs::remove_file(&hang).unwrap();
    eventually(|| client.figure("stale") == 0);
    assert_eq!(client.ask("IMPLEMENTS example.com/n.Pipe Closer"), 1);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "takes most of a minute"]
fn a_large_vendored_tree_is_polled_within_seconds_and_a_hundredth_of_a_core() {
    let module = Module::new();
    let (mut imports, mut listed) = ("package m\n".to_owned(), String::new());
    for package in (0..1500).map(|n| format!("x.io/dep/g{}/p{n}", n % 40)) {
        let dir = module.path(&format!("vendor/{package}"));
        fs::create_dir_all(&dir).unwrap();
        (0..6).for_each(|n| fs::write(dir.join(format!("f{n}.go")), "package p\n").unwrap());
        imports += &format!("import _ {package:?}\n");
        listed += &format!("{package}\n");
    }
    module.write("imports.go", &imports);
    module.write("vendor/modules.txt", &format!("# x.io/dep v1.0.0\n## explicit\n{listed}"));
    module.write("go.mod", &format!("{GO_MOD}require x.io/dep v1.0.0\n"));
    fs::hard_link(module.path("vendor/x.io/dep/g7/p7/f0.go"), module.path("../link.go")).unwrap();
    let process =
        super::harness::Process::start(&mut super::harness::Process::command(&module.path("")));
    let mut client = process.client();
    let ticks = || -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/stat", process.child.id())).unwrap();
        status.split(' ').skip(13).take(2).map(|it| it.parse::<u64>().unwrap()).sum()
    };
    thread::sleep(Duration::from_secs(2));
    // A tick is a hundredth of a second.
    let (before, seconds) = (ticks(), 30);
    thread::sleep(Duration::from_secs(seconds));
    let spent = ticks() - before;
    assert!(spent < seconds, "{spent} ticks");

    let saved = Instant::now();
    fs::write(module.path("../link.go"), "package p\ntype Door int\n").unwrap();
    eventually(|| client.ask("IMPLEMENTS Door any") == 1);
    println!("{spent} ticks, and found after {:?}", saved.elapsed());
    assert!(saved.elapsed() < Duration::from_secs(20), "{:?}", saved.elapsed());
}
