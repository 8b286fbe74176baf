//! The reloader, as a front end other than the service uses it.

use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, RwLock};
use std::time::Duration;
use std::{fs, io};

use itab::watch::{ReloadError, ReloadThread, Reloader, Reloads, WatchOptions};
use itab_core::source::fs::{Disk, FileKind, FileSystem, Metadata, OpenFile};
use itab_core::workspace::Workspace;

use crate::service::harness::{GO_MOD, Module, eventually};

/// The disk, which hangs while `gate` is held for writing.
#[derive(Debug, Default)]
struct Mount {
    gate: RwLock<()>,
    go_files_looked_at: AtomicUsize,
}

impl Mount {
    fn disk(&self, path: &Path) -> Disk {
        drop(self.gate.read());
        self.go_files_looked_at
            .fetch_add(path.extension().is_some_and(|it| it == "go").into(), Relaxed);
        Disk
    }
}

impl FileSystem for Mount {
    fn open(&self, path: &Path) -> io::Result<OpenFile<'_>> {
        self.disk(path);
        Disk.open(path)
    }

    fn read_dir(&self, dir: &Path, visit: &mut dyn FnMut(OsString, FileKind)) -> io::Result<()> {
        self.disk(dir).read_dir(dir, visit)
    }

    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        self.disk(path).metadata(path)
    }

    fn is_symlink(&self, path: &Path) -> bool {
        self.disk(path).is_symlink(path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.disk(path).canonicalize(path)
    }
}

fn start(module: &Module, mount: &Arc<Mount>, options: WatchOptions) -> (Reloads, ReloadThread) {
    let reloader =
        Reloader::new(Workspace::with_file_system(module.config(), mount.clone()), options);
    (reloader.reloads(), reloader.spawn(None).unwrap())
}

async fn has(reloads: &Reloads, name: &str) -> bool {
    reloads.fresh().await.unwrap().resolve(name).is_ok()
}

#[tokio::test]
async fn a_fresh_snapshot_has_the_save_of_an_instant_ago() {
    for watch in [true, false] {
        let module = Module::new();
        let (reloads, _running) =
            start(&module, &Arc::default(), WatchOptions { watch, ..WatchOptions::default() });
        let mut rng = fastrand::Rng::with_seed(1);
        for n in 0..300 {
            let dir = ["", "a/", "a/b/", "c/d/e/"][rng.usize(..4)];
            let (path, text) = (format!("{dir}x.go"), format!("package m\ntype T{n} int\n"));
            match rng.u8(..8) {
                0 => drop(fs::remove_dir_all(module.path("a"))),
                1 => drop(fs::rename(module.path("a"), module.path(&format!("moved{n}")))),
                _ => {}
            }
            if rng.bool() || fs::write(module.path(&path), &text).is_err() {
                module.write(&path, &text);
            }
            assert!(has(&reloads, &format!("T{n}")).await, "{path}, save {n}");
        }
    }
}

#[tokio::test]
async fn it_has_changes_that_raise_no_event_in_the_project() {
    let module = Module::new();
    module.write("../shared/door.go", "package m\n");
    symlink("../shared/door.go", module.path("door.go")).unwrap();
    module.write("gate.go", "package m\nimport _ \"example.com/m/_made/lib\"\n");
    let (reloads, _running) = start(&module, &Arc::default(), WatchOptions::default());
    assert!(!has(&reloads, "Linked").await);
    module.write("../shared/door.go", "package m\ntype Linked int\n");
    assert!(has(&reloads, "Linked").await);
    module.write("_made/lib/lib.go", "package lib\ntype Made int\n");
    assert!(has(&reloads, "Made").await);

    let (top, old) = (module.path("..").canonicalize().unwrap(), tempfile::tempdir().unwrap());
    fs::rename(top, old.path().join("old")).unwrap();
    module.write("go.mod", GO_MOD);
    for name in ["Swapped", "Later", "Last"] {
        module.write("files.go", &format!("package m\ntype {name} int\n"));
        assert!(has(&reloads, name).await, "{name}");
    }
}

/// The temporary folder must be on a local file system.
#[tokio::test]
#[cfg(target_os = "linux")]
async fn without_saves_it_looks_at_no_go_file() {
    let (module, mount) = (Module::new(), Arc::new(Mount::default()));
    let (reloads, _running) = start(&module, &mount, WatchOptions::default());
    let first = reloads.fresh().await.unwrap();
    let mut idle = 0;
    for _ in 0..100 {
        let before = mount.go_files_looked_at.load(Relaxed);
        assert!(reloads.fresh().await.unwrap().shares_table_with(&first));
        idle += usize::from(mount.go_files_looked_at.load(Relaxed) == before);
    }
    // A poll may fall among them.
    assert!(idle > 50, "{idle}");
}

#[tokio::test]
async fn a_failure_is_given_until_it_is_mended() {
    let module = Module::new();
    module.write("go.mod", "module (\n");
    let (reloads, running) = start(&module, &Arc::default(), WatchOptions::default());
    assert!(matches!(reloads.fresh().await, Err(ReloadError::Load(_))));
    module.write("go.mod", GO_MOD);
    assert!(has(&reloads, "Pipe").await);
    drop(running);
    assert!(matches!(reloads.fresh().await, Err(ReloadError::Stopped)));
}

#[test]
fn a_hung_mount_is_a_failure_while_it_lasts_and_does_not_hold_up_stopping() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let (module, mount) = (Module::new(), Arc::new(Mount::default()));
    let options = WatchOptions { watch: true, deadline: Duration::from_secs(1) };
    let (reloads, running) = start(&module, &mount, options);
    let is_overdue = || matches!(reloads.status().failure, Some(ReloadError::Overdue(_)));
    assert!(runtime.block_on(has(&reloads, "Pipe")));

    let hang = mount.gate.write().unwrap();
    eventually(is_overdue);
    assert!(matches!(runtime.block_on(reloads.reload()), Err(ReloadError::Overdue(_))));
    drop(hang);
    eventually(|| reloads.status().failure.is_none());

    let _hang = mount.gate.write().unwrap();
    eventually(is_overdue);
    drop(running);
}
