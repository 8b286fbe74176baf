//! What `diff` makes of the edits between two snapshots of a workspace.

use itab_core::query::Diff;
use itab_core::source::Changes;
use itab_core::workspace::Workspace;

use super::tree::{Tree, World};

const PROJECT: &str = r#"m/go.mod: module x.io/m | go 1.22 | require x.io/d v1.0.0
    m/host/host.go: package host | import "x.io/m/api" | func Start(p any) { | type service interface{ Register(api.Port) } | _ = p.(service) | _ = p.(interface{ Env() []string }) | }
    m/host/close.go: package host | import "x.io/m/api" | func Stop(s api.Store) { _ = s.(flusher) } | type flusher interface{ Flush(); Dirty() bool }
    m/host/switch.go: package host | func Show(x any) { switch x.(type) { | case error: | case interface{ Label() string }: | } }
    m/host/host_windows.go: package host | func Pipe(x any) { _ = x.(interface{ Handle() uintptr }) }
    m/api/api.go: package api | import "x.io/m/internal/p" | type Port = p.Port | type Store interface{ Get() Port } | type Sizer interface{ Size() int } | type Cache = p.Cache
    m/api/disk.go: package api | import "x.io/d" | type Disk struct{ d.Base; path string } | func (Disk) Get() Port | func (Disk) Flush() | func (Disk) Dirty() bool | func (Disk) Open()
    m/internal/p/p.go: package p | type Port int | type plugin struct{} | func (plugin) Register(Port) | func (plugin) Env() []string | func (plugin) Handle() uintptr
    m/internal/p/cache.go: package p | type Cache struct{ n int } | func (*Cache) Size() int | type buf struct{ b []byte } | func (buf) Size() (n int) | func (buf) Flush( ) | func (buf) Dirty() (b bool)
    m/internal/p/set.go: package p | type set[T any] struct{} | func (set[T]) Encode() T | type failure struct{} | func (failure) Error() string | func (failure) Label() string
    m/internal/p/shop.go: package p | import "x.io/d" | type shop struct{ d.UnimplementedShop } | func (*shop) Buy() error
    m/internal/p/stall.go: package p | import "x.io/d" | type till struct{} | func (till) Buy() (err error) | type stub struct{ d.UnimplementedShop } | type stall struct{ till; stub }
    m/internal/p/win_windows.go: package p | func (Port) Handle() (h uintptr)
    m/web/web.go: package web | type envs interface{ Env() []string } | func Wrap() any { type wrapper struct{ envs; n int }; return wrapper{} }
    m/web/web_test.go: package web | type fake struct{} | func (fake) Env() (all []string)"#;

const DEPENDENCY: &str = "d.go: package d | type Base struct{} | func (Base) Size() int | type Opener interface{ Open() } \
    | type Shop interface{ Buy() error } | type UnimplementedShop struct{} | func (UnimplementedShop) Buy() error \
    | func Marshal(v any) { _ = v.(interface{ Encode() string }) }";

/// The losses after `edits`, each `FILE: OLD => NEW`, `PATH = TEXT`, `PATH -> PATH` or `rm PATH`.
/// `*` is every file.
fn losses(edits: &[&str]) -> String {
    let tree = Tree::new(World::WithoutGo, PROJECT);
    tree.publish("x.io/d@v1.0.0", "go 1.22", DEPENDENCY);
    let grown = DEPENDENCY.replace("Open() }", "Open(); Shut() }").replace("Size()", "Len()");
    tree.publish("x.io/d@v1.1.0", "go 1.22", &grown);
    tree.publish("x.io/d@v1.2.0", "go 1.22", &DEPENDENCY.replace("Encode()", "Encode(int)"));
    let mut workspace = Workspace::new(tree.config("m", "GOOS= GOARCH="));
    let base = workspace.load().unwrap();
    let path = |name: &str| tree.root.join("m").join(name);
    for edit in edits {
        if let Some((file, (old, new))) =
            edit.split_once(": ").and_then(|it| Some((it.0, it.1.split_once(" => ")?)))
        {
            let all = PROJECT.lines().map(|line| &line.trim().split_once(": ").unwrap().0[2..]);
            let edited = all
                .filter(|name| file == "*" || name.ends_with(&format!("/{file}")) || *name == file)
                .filter(|name| {
                    let text = std::fs::read_to_string(path(name)).unwrap();
                    text.contains(old) && std::fs::write(path(name), text.replace(old, new)).is_ok()
                });
            assert_ne!(edited.count(), 0, "{edit}");
        } else if let Some((name, text)) = edit.split_once(" = ") {
            std::fs::write(path(name), text).unwrap();
        } else if let Some((from, to)) = edit.split_once(" -> ") {
            std::fs::rename(path(from), path(to)).unwrap();
        } else {
            std::fs::remove_file(path(edit.strip_prefix("rm ").unwrap())).unwrap();
        }
    }
    let today = workspace.update(&base, &Changes::Everything).unwrap().unwrap();
    let listing = today.ask(Diff::default().since(base)).unwrap();
    assert_eq!(listing.causes, [], "{edits:?}");
    let rows = listing.items.lost.iter().map(|it| {
        let methods = it.reason.problems().iter().filter_map(|it| it.method.clone());
        let files =
            it.asserted_at.iter().map(|at| at.path.file_name().unwrap().display().to_string());
        let words = [it.rule.unwrap().to_string(), it.ty.replace("x.io/m/", "")].into_iter();
        Vec::from_iter(words.chain(methods).chain(files).chain(it.builds.clone())).join(" ")
    });
    Vec::from_iter(rows).join("; ")
}

#[track_caller]
fn check(cases: &[(&[&str], &str)]) {
    let found = cases.iter().map(|(edits, expected)| (edits, expected, losses(edits)));
    let wrong = Vec::from_iter(found.filter(|(_, expected, found)| *expected != found));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

const MOVE: [&str; 2] =
    ["*: \"x.io/m/internal/p\" => p \"x.io/m/internal/q\"", "internal/p -> internal/q"];

#[test]
fn renames_moves_and_deletions_are_no_losses() {
    check(&[
        (&["*: plugin => addon"], ""),
        (&["*: Port => Number", "*: service => registrar", "*: flusher => syncer"], ""),
        (&["*: Register => Enroll", "*: Env => Environment"], ""),
        (&MOVE, ""),
        (&["cache.go: Cache => lru", "cache.go: type lru => type Cache = lru; type lru"], ""),
        (
            &[
                "rm api/disk.go",
                "rm internal/p/shop.go",
                "rm internal/p/stall.go",
                "set.go: Encode => Write",
            ],
            "",
        ),
        (&["*: x.io/m => x.io/m/v2"], ""),
        (&["rm internal/p/set.go", "rm internal/p/shop.go", "rm web/web_test.go"], ""),
        (&["rm host/host.go", "p.go: Register => Unused"], ""),
        (&["set.go: func (failure) Label => func (failure) Name"], ""),
        (&["cache.go: func (buf) Flush( ) => ", "cache.go: func (buf) Size() (n int) => "], ""),
        (
            &[
                "p.go: plugin => other",
                "p.go: Register(Port) => Run()",
                "p.go: Env() []string => Wait(int)",
            ],
            "",
        ),
        (&["host.go: Env() []string => Close() error"], ""),
    ]);
}

#[test]
fn a_type_that_no_longer_passes_an_assertion_is_lost() {
    check(&[
        (&["p.go: Register => Enroll"], "lost-assertion internal/p.plugin Register host.go"),
        (&["p.go: (plugin) Env => (*plugin) Env"], "lost-assertion internal/p.plugin Env host.go"),
        (&["set.go: Encode() T => Encode() []T"], "lost-assertion internal/p.set[T] Encode d.go"),
        (&["disk.go: Flush() => Flush() error"], "lost-assertion api.Disk Flush close.go"),
        (&["web.go: envs; n => n"], "lost-assertion web.wrapper@Wrap Env host.go"),
    ]);
}

#[test]
fn so_is_one_that_was_also_renamed_or_moved() {
    check(&[
        (
            &["*: plugin => addon", "p.go: Register => Enroll"],
            "lost-assertion internal/p.addon Register host.go",
        ),
        (
            &["*: Port => Number", "p.go: Register => Enroll"],
            "lost-assertion internal/p.plugin Register host.go",
        ),
        (
            &["p.go: Env() => Env(int)", MOVE[0], MOVE[1]],
            "lost-assertion internal/q.plugin Env host.go",
        ),
        (
            &["*: x.io/m => x.io/m/v2", "p.go: Env => Vars"],
            "lost-assertion v2/internal/p.plugin Env host.go",
        ),
        (
            &["p.go: Env => Vars", "host/host.go -> host/start.go"],
            "lost-assertion internal/p.plugin Env start.go",
        ),
    ]);
}

#[test]
fn so_is_one_that_an_edited_assertion_leaves_behind() {
    check(&[
        (&["host.go: Register( => Enroll("], "lost-assertion internal/p.plugin Enroll host.go"),
        (
            &["host.go: api.Port => api.Port, bool"],
            "lost-assertion internal/p.plugin Register host.go",
        ),
        (&["close.go: Flush() => Flush(); Sync()"], "lost-assertion api.Disk Sync close.go"),
        (
            &["close.go: flusher => syncer", "close.go: Flush => Sync"],
            "lost-assertion api.Disk Sync close.go",
        ),
        (&["go.mod: v1.0.0 => v1.2.0"], "lost-assertion internal/p.set[T] Encode d.go"),
    ]);
}

#[test]
fn every_build_is_compared() {
    check(&[
        (
            &["p.go: Handle => Fd"],
            "lost-assertion internal/p.plugin Handle host_windows.go windows",
        ),
        (
            &["rm internal/p/win_windows.go"],
            "lost-assertion internal/p.Port Handle host_windows.go windows",
        ),
        (&["web_test.go: Env => Vars"], "lost-assertion web.fake Env host.go test"),
        (&["rm internal/p/win_windows.go", "rm host/host_windows.go"], ""),
    ]);
}

#[test]
fn a_type_is_followed_from_one_build_to_another() {
    let handle = "internal/p/win_windows.go -> internal/p/win_plan9.go";
    check(&[
        (
            &[
                "web_test.go: Env => Vars",
                "web/x_test.go = package web; func (plain) X()",
                "web/p.go = package web; type plain int",
            ],
            "lost-assertion web.fake Env host.go test",
        ),
        (
            &["set.go: Encode => Write", "set.go: package => //go:build pro\n\npackage"],
            "lost-assertion internal/p.set[T] Encode d.go tags=pro",
        ),
        (
            &[
                "p.go: func (plugin) Register(Port) => ",
                "internal/p/r.go = //go:build !plan9\n\npackage p; func (plugin) Register(Port)",
                "internal/p/r_plan9.go = package p",
            ],
            "lost-assertion internal/p.plugin Register host.go plan9",
        ),
        (&["host/new_plan9.go = package host; type fresh int"], ""),
        (&["rm host/host_windows.go", handle], ""),
    ]);
}

#[test]
fn exported_pairs_are_lost_only_by_the_users_own_changes() {
    check(&[
        (&["disk.go: Open => Start"], "lost-implementation api.Disk Open"),
        (&["disk.go: d.Base; => b d.Base;"], "lost-implementation api.Disk Size"),
        (&["cache.go: (*Cache) Size => (*Cache) Len"], "lost-implementation *api.Cache Size"),
        (
            &["api.go: Size() int => Size() int64"],
            "lost-implementation *api.Cache Size; lost-implementation api.Disk Size",
        ),
        (&["go.mod: v1.0.0 => v1.1.0"], ""),
    ]);
}

#[test]
fn a_method_that_falls_through_to_a_stub_is_lost() {
    check(&[
        (&["stall.go: Buy => Purchase"], "unimplemented-stub internal/p.stall"),
        (&["shop.go: Buy => Purchase"], "unimplemented-stub *internal/p.shop"),
        (
            &["shop.go: shop => store", "shop.go: func (*store) Buy() error => "],
            "unimplemented-stub *internal/p.store",
        ),
    ]);
}
