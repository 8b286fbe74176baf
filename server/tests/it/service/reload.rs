//! Answers follow the source.

use std::os::unix::fs::symlink;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{fs, thread};

use itab::client::Client;
use itab::service::{Options, Service};
use itab_core::source::Config;
use serde_json::json;

use super::harness::{Ask, Endpoint, FILES, GO_MOD, Module, Served, eventually, options};

fn watched() -> Served {
    Module::new().serve(|options| options.no_watch = false)
}

fn closer(package: &str, name: &str) -> String {
    format!("package {package}\ntype {name} int\nfunc ({name}) Close() error {{ return nil }}\n")
}

#[test]
fn new_changed_and_deleted_files_show_by_themselves() {
    let served = watched();
    let (module, mut client) = (&served.module, served.client());
    assert!(client.fails_with("IMPLEMENTS Door Closer", "NOTYPE"));
    for _saves_that_each_replace_the_file in 0..2 {
        module.write("door.go", &closer("m", "Door"));
        eventually(|| client.ask("IMPLEMENTS Door Closer") == 1);
        fs::write(module.path("door.go"), "package m\ntype Door int\n").unwrap();
        eventually(|| client.ask("IMPLEMENTS Door Closer") == 0);
    }
    assert_eq!(client.ask("DESCRIBE Door")["kind"], "int");
    fs::remove_file(module.path("door.go")).unwrap();
    eventually(|| client.fails_with("DESCRIBE Door", "NOTYPE"));
}

#[test]
fn a_change_shows_within_a_second() {
    let served = watched();
    let mut client = served.client();
    let mut delays: Vec<Duration> = Vec::from_iter((0..7).map(|n| {
        let saved = Instant::now();
        served.module.write("door.go", &closer("m", &format!("Door{n}")));
        eventually(|| client.ask(&format!("IMPLEMENTS Door{n} Closer")) == 1);
        saved.elapsed()
    }));
    // The median, since a busy machine may delay any one.
    delays.sort_unstable();
    assert!(delays[3] < Duration::from_secs(1), "{delays:?}");
}

#[test]
fn new_moved_and_remade_folders_are_followed() {
    let served = watched();
    let (module, mut client) = (&served.module, served.client());
    let mut appears = |path: &str, name: &str| {
        module.write(&format!("{path}/x.go"), &closer("c", name));
        eventually(|| client.ask(&format!("IMPLEMENTS example.com/m/{path}.{name} Closer")) == 1);
    };
    appears("a/b/c", "First");
    appears("a/b/c", "Second");
    fs::remove_dir_all(module.path("a")).unwrap();
    appears("a/b/c", "Third");
    appears("a/b/c", "Fourth");
    fs::rename(module.path("a"), module.path("moved")).unwrap();
    appears("a/b/c", "Fifth");
    appears("moved/b/c", "Sixth");
    appears("a/b/c", "Seventh");
}

#[test]
fn edits_to_go_mod_are_followed() {
    let served = watched();
    let (module, mut client) = (&served.module, served.client());
    module.write("../dep/go.mod", "module example.com/dep\n\ngo 1.22\n");
    module.write("../dep/dep.go", &closer("dep", "Old"));
    module.write("use.go", "package m\nimport _ \"example.com/dep\"\n");
    let required = "require example.com/dep v1.0.0\nreplace example.com/dep => ../dep\n";
    module.write("go.mod", &format!("module example.com/n\n\ngo 1.22\n{required}"));
    eventually(|| client.ask("IMPLEMENTS dep.Old example.com/n.Closer") == 1);
    module.write("../dep/dep.go", &closer("dep", "New"));
    eventually(|| client.ask("IMPLEMENTS dep.New Closer") == 1);
}

#[test]
fn a_burst_ends_on_its_last_change_and_then_all_is_quiet() {
    let served = watched();
    let (module, mut client) = (&served.module, served.client());
    (0..300)
        .for_each(|n| module.write(&format!("p{}/x.go", n % 30), &closer("p", &format!("T{n}"))));
    eventually(|| (270..300).all(|n| client.ask(&format!("IMPLEMENTS T{n} Closer")) == 1));
    assert!(client.figure("reloads") < 150);

    // Neither a load's own reads nor files that are not source may cause another load.
    eventually(|| {
        let before = client.figure("generation");
        module.write("notes.txt", "");
        module.write(".git/x.go", "");
        thread::sleep(Duration::from_millis(400));
        client.figure("generation") == before
    });
}

#[test]
fn a_broken_file_makes_what_depends_on_it_unknown_until_it_is_mended() {
    let served = watched();
    let (module, mut client) = (&served.module, served.client());
    module.write("broken.go", "package m\nfunc (Pipe) Read(p []byte (int, error) {");
    eventually(|| client.fails_with("IMPLEMENTS Pipe Reader", "UNKNOWN"));
    assert!(client.ask("IMPLEMENTS Pipe Reader").as_str().unwrap().contains("broken.go"));
    assert!(client.fails_with("ITAB Pipe Reader", "UNKNOWN"));
    assert!(client.fails_with("ASSERT any Pipe Reader", "UNKNOWN"));
    assert!(client.fails_with("SWITCH Pipe Reader Closer", "UNKNOWN"));
    assert_eq!(client.ask("CHECK Pipe Reader")["implements"], json!(null));
    assert_eq!(client.ask("IMPLEMENTERS Reader")["incomplete"], true);
    assert_eq!(client.ask("IMPLEMENTS Pipe Closer"), 1);
    module.write("broken.go", "package m\nfunc (Pipe) Read(p []byte) (int, error) { panic(0) }");
    eventually(|| client.ask("IMPLEMENTS Pipe Reader") == 1);
}

#[test]
fn source_that_cannot_be_read_leaves_the_old_generation() {
    let served = watched();
    let (module, mut client) = (&served.module, served.client());
    fs::remove_dir_all(module.path("")).unwrap();
    assert!(client.fails_with("RELOAD", "ERR cannot reload, so the old source stays: "));
    assert_eq!(client.info("last_reload_status"), "failed");
    assert_eq!(client.figure("stale"), 1);

    module.write("go.mod", GO_MOD);
    module.write("files.go", &(FILES.to_owned() + "type Back int"));
    eventually(|| client.ask("IMPLEMENTS Back any") == 1 && client.figure("stale") == 0);
    module.write("go.mod", "module example.com/m\nrequire (\n");
    eventually(|| client.figure("stale") == 1);
    assert!(client.info("last_reload_error").contains("go.mod"));
    assert_eq!(client.ask("IMPLEMENTS Back any"), 1);
    module.write("go.mod", GO_MOD);
    eventually(|| client.info("last_reload_status") == "ok");
}

#[test]
fn without_watching_only_reload_reads_files() {
    let served = Module::new().serve(|_| {});
    let (mut client, mut other) = (served.client(), served.client());
    served.module.write("door.go", &closer("m", "Door"));
    served.module.write("sub/sub.go", &closer("sub", "Gate"));
    thread::sleep(Duration::from_millis(200));
    assert!(other.fails_with("IMPLEMENTS Door Closer", "NOTYPE"));
    assert!(other.fails_with("CHECK example.com/m/sub.Gate Closer", "NOTYPE"));
    assert_eq!(client.ask("RELOAD"), "OK");
    assert_eq!(other.ask("MIMPLEMENTS Door Closer"), json!([1]));
}

/// In one version `X` has only `A`, and in the other only `B`, so a mixed answer would show.
#[test]
fn each_request_and_each_exec_sees_one_version_during_reloads() {
    let version = |method| {
        format!(
            "package m\ntype A interface{{ A() }}\ntype B interface{{ B() }}\ntype X int\nfunc (X) {method}() {{}}"
        )
    };
    let module = Module::new();
    module.write("x.go", &version("A"));
    // The expressions below fill so small a cache in the middle of a request.
    let served = module.serve(|options| options.max_memory = 1 << 20);
    let filler = String::from_iter((0..3000).map(|n| format!(" interface{{F{n}()}}")));
    let done = AtomicBool::new(false);
    let keep_asking = |ask: &dyn Fn(&mut itab::client::Client) -> [serde_json::Value; 2]| {
        let mut client = served.client();
        while !done.load(Relaxed) {
            let [a, b] = ask(&mut client).map(|answer| answer.as_u64().unwrap());
            assert_eq!(a + b, 1);
        }
    };
    let ends = |reply: serde_json::Value| {
        let answers = reply.as_array().unwrap();
        [answers[0].clone(), answers[answers.len() - 1].clone()]
    };
    thread::scope(|scope| {
        scope.spawn(|| keep_asking(&|client| ends(client.ask("MIMPLEMENTS X A B"))));
        scope.spawn(|| {
            keep_asking(&|client| ends(client.ask(&format!("MIMPLEMENTS X A{filler} B"))))
        });
        scope.spawn(|| {
            keep_asking(&|client| {
                let slow = format!("MIMPLEMENTS X{filler}");
                for line in ["MULTI", "IMPLEMENTS X A", &slow, "IMPLEMENTS X B"] {
                    client.ask(line);
                }
                ends(client.ask("EXEC"))
            })
        });
        let mut client = served.client();
        let reloaded = Vec::from_iter(["B", "A"].repeat(20).into_iter().map(|method| {
            served.module.write("x.go", &version(method));
            thread::sleep(Duration::from_millis(10));
            [client.ask("RELOAD"), client.ask(&format!("IMPLEMENTS X {method}"))]
        }));
        done.store(true, Relaxed);
        assert_eq!(reloaded, vec![[json!("OK"), json!(1)]; 40]);
    });
}

/// Serves from `link`, beside the module, and waits out the reloads that new files cause.
fn watched_through_a_link(module: Module) -> (Served, Client) {
    symlink("m", module.path("../link")).unwrap();
    let config = Config { dir: module.path("").with_file_name("link"), ..module.config() };
    let service = Service::start(Options { no_watch: false, ..options() }, config).unwrap();
    let served = Served { service, module };
    let mut client = served.client();
    assert_eq!(client.ask("RELOAD"), "OK");
    (served, client)
}

#[test]
fn the_target_of_a_linked_file_is_followed() {
    let module = Module::new();
    module.write("../shared/door.go", "package m\ntype Door int\n");
    symlink("../shared/door.go", module.path("door.go")).unwrap();
    let (served, mut client) = watched_through_a_link(module);
    assert_eq!(client.ask("IMPLEMENTS Door Closer"), 0);
    served.module.write("../shared/door.go", &closer("m", "Door"));
    eventually(|| client.ask("IMPLEMENTS Door Closer") == 1);
}

#[test]
fn a_workspace_or_replacing_folder_that_comes_later_is_followed() {
    let replacing = format!("{GO_MOD}require lib v0.0.0\nreplace lib => ../lib\n");
    for (go_mod, go_work) in [(GO_MOD, Some("go 1.22\nuse ./m\nuse ./lib\n")), (&replacing, None)] {
        let module = Module::new();
        module.write("go.mod", go_mod);
        module.write("gate.go", "package m\nimport \"lib\"\ntype Gate struct{ lib.Door }\n");
        let (Served { module, service: _running }, mut client) = watched_through_a_link(module);
        assert!(client.fails_with("IMPLEMENTS Gate Closer", "UNKNOWN"));
        module.write("../lib/go.mod", "module lib\n\ngo 1.22\n");
        module.write("../lib/door.go", &closer("lib", "Door"));
        go_work.inspect(|text| module.write("../go.work", text));
        eventually(|| client.ask("IMPLEMENTS Gate Closer") == 1);
    }
}

#[test]
fn a_checkout_swapped_by_a_link_or_by_renaming_its_parent_is_followed() {
    let (served, mut client) = watched_through_a_link(Module::new());
    let module = &served.module;
    let release = |folder: &str, name: &str| {
        module.write(&format!("../{folder}/app/go.mod"), GO_MOD);
        module.write(&format!("../{folder}/app/m.go"), &closer("m", name));
    };
    let rename = |from, to| fs::rename(module.path(from), module.path(to)).unwrap();
    let mut sees = |name| eventually(|| client.ask(&format!("IMPLEMENTS {name} any")) == 1);

    release("live", "Second");
    symlink("live/app", module.path("../next")).unwrap();
    rename("../next", "../link");
    sees("Second");
    release("staged", "Third");
    rename("../live", "../old");
    rename("../staged", "../live");
    sees("Third");
    module.write("../live/app/m.go", &closer("m", "Fourth"));
    sees("Fourth");
}

#[test]
fn an_imported_folder_that_wildcards_skip_is_followed_from_before_it_exists() {
    let module = Module::new();
    let gate = "package m\nimport \"example.com/m/_made/lib\"\ntype Gate struct{ lib.Door }\n";
    module.write("gate.go", gate);
    let (served, mut client) = watched_through_a_link(module);
    assert!(client.fails_with("IMPLEMENTS Gate Closer", "UNKNOWN"));
    fs::create_dir_all(served.module.path("_made/lib")).unwrap();
    eventually(|| client.figure("watched_folders") > 1);
    served.module.write("_made/lib/door.go", &closer("lib", "Door"));
    eventually(|| client.ask("IMPLEMENTS Gate Closer") == 1);
}
