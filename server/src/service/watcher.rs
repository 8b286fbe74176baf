//! Notices changes to the source.
//!
//! Folders are watched rather than files, since editors save by renaming a new file over the old.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use itab_core::source::Watch;
use notify::event::ModifyKind;
use notify::{
    Config, ErrorKind, Event, EventHandler, EventKind, EventKindMask, PollWatcher,
    RecommendedWatcher, RecursiveMode, Watcher,
};

use super::polled_paths::{Change, PolledPaths};

/// How often files are examined when the system has no more watches to give.
const POLL_INTERVAL: Duration = Duration::from_millis(400);

/// The coarsest clock that a file system keeps, in seconds.
const TIMESTAMP_SLACK: u64 = 2;

#[derive(Default)]
struct Interest {
    watch: Watch,
    /// The folders whose watch is known to stand.
    covered: BTreeSet<PathBuf>,
}

#[derive(Clone)]
struct Handler {
    interest: Arc<Mutex<Interest>>,
    changed: Arc<dyn Fn() + Send + Sync>,
}

impl Handler {
    fn interest(&self) -> MutexGuard<'_, Interest> {
        self.interest.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl EventHandler for Handler {
    fn handle_event(&mut self, event: notify::Result<Event>) {
        let Ok(event) = event else { return };
        let mut interest = self.interest();
        if event.need_rescan() {
            interest.covered.clear();
        } else if !event.paths.iter().any(|path| interest.watch.concerns(path)) {
            return;
        }
        // A watch follows the folder, not its name, and another folder may take that name.
        if matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))) {
            for path in &event.paths {
                if interest.covered.contains(path) {
                    interest.covered.retain(|folder| !folder.starts_with(path));
                }
            }
        }
        (self.changed)();
    }
}

pub(super) struct SourceWatcher {
    handler: Handler,
    watcher: Box<dyn Watcher + Send>,
    watched: BTreeSet<PathBuf>,
    polled: PolledPaths,
    polling: bool,
}

impl SourceWatcher {
    /// A watcher of nothing yet, that will call `changed` from a thread of its own.
    pub(super) fn new(changed: impl Fn() + Send + Sync + 'static) -> SourceWatcher {
        let handler = Handler { interest: Arc::default(), changed: Arc::new(changed) };
        let idle = Box::new(notify::NullWatcher);
        let mut this = SourceWatcher {
            handler,
            watcher: idle,
            watched: BTreeSet::new(),
            polled: PolledPaths::default(),
            polling: false,
        };
        match RecommendedWatcher::new(this.handler.clone(), config()) {
            Ok(watcher) => this.watcher = Box::new(watcher),
            Err(error) => this.poll_instead(&error),
        }
        this
    }

    pub(super) fn folders(&self) -> usize {
        self.watched.len()
    }

    /// Whether anything that no event tells of has changed since the last call.
    pub(super) fn poll(&mut self) -> bool {
        let change = self.polled.poll();
        if change == Some(Change::Folder) {
            self.handler.interest().covered.clear();
        }
        change.is_some()
    }

    /// Watches what a load that began at `since` has read. Returns whether something may have
    /// changed after it was read and before it was watched.
    pub(super) fn cover(&mut self, watch: Watch, since: SystemTime) -> bool {
        let wanted = self.targets(&watch);
        let mut interest = self.handler.interest();
        let kept: BTreeSet<_> = interest.covered.intersection(&wanted).cloned().collect();
        *interest = Interest { watch: watch.clone(), covered: wanted.clone() };
        drop(interest);

        for folder in std::mem::replace(&mut self.watched, wanted).difference(&kept) {
            // It fails if the folder has gone, and its watch with it.
            let _ = self.watcher.unwatch(folder);
        }
        let added = Vec::from_iter(self.watched.difference(&kept).cloned());
        for folder in &added {
            match self.watcher.watch(folder, self.mode(&watch, folder)) {
                Err(error) if matches!(error.kind, ErrorKind::MaxFilesWatch) && !self.polling => {
                    self.poll_instead(&error);
                    return self.cover(watch, since);
                }
                Err(_) => drop(self.handler.interest().covered.remove(folder)),
                Ok(()) => {}
            }
        }
        let polled = self.polled.follow(&watch.landmarks);
        let is_new = |folder: &&PathBuf| match self.covers_trees() {
            true => added.iter().any(|root| folder.starts_with(root)),
            false => !kept.contains(*folder),
        };
        watch.folders.iter().filter(is_new).chain(polled).any(|path| touched(path, since))
    }

    /// macOS watches a tree as cheaply as a folder, but allows few of either.
    fn covers_trees(&self) -> bool {
        cfg!(target_os = "macos") && !self.polling
    }

    fn targets(&self, watch: &Watch) -> BTreeSet<PathBuf> {
        let inside = |folder: &Path| {
            watch.roots.iter().any(|root| folder.starts_with(root) && folder != root)
        };
        let folders =
            watch.folders.iter().filter(|folder| !(self.covers_trees() && inside(folder)));
        folders.cloned().collect()
    }

    fn mode(&self, watch: &Watch, folder: &PathBuf) -> RecursiveMode {
        match self.covers_trees() && watch.roots.contains(folder) {
            true => RecursiveMode::Recursive,
            false => RecursiveMode::NonRecursive,
        }
    }

    fn poll_instead(&mut self, why: &notify::Error) {
        tracing::warn!(why = ?why.to_string(), "cannot watch the source, so it will be polled");
        self.polling = true;
        self.watched.clear();
        self.handler.interest().covered.clear();
        match PollWatcher::new(self.handler.clone(), config()) {
            Ok(watcher) => self.watcher = Box::new(watcher),
            Err(error) => tracing::error!(%error, "cannot poll the source; send RELOAD on changes"),
        }
    }
}

/// Opens are left out, or each load would cause the next.
fn config() -> Config {
    let config = Config::default().with_event_kinds(EventKindMask::CORE);
    config.with_follow_symlinks(false).with_poll_interval(POLL_INTERVAL)
}

/// Whether the file or folder, or a file in it, may have changed since then.
fn touched(path: &Path, since: SystemTime) -> bool {
    let since = since.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
    let entries = path.read_dir().into_iter().flatten().flatten();
    let mut all = entries.map(|entry| entry.metadata()).chain([path.metadata()]);
    all.any(|found| found.map_or(true, |it| it.ctime().unsigned_abs() + TIMESTAMP_SLACK >= since))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use itab_core::source::{self, Loader};

    use super::*;

    #[test]
    fn polling_notices_an_edit_when_there_are_no_watches() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("m.go");
        fs::write(folder.path().join("go.mod"), "module m\n\ngo 1.22\n").unwrap();
        fs::write(&file, "package m").unwrap();
        let env = ["PATH", "GOROOT"].map(|name| (name.into(), "".into())).into_iter().collect();
        let config = source::Config { dir: folder.path().into(), env, ..Default::default() };
        let mut loader = Loader::new(config);
        loader.load().unwrap();

        let (sender, changes) = std::sync::mpsc::channel();
        let mut watcher = SourceWatcher::new(move || _ = sender.send(()));
        watcher.poll_instead(&notify::Error::new(ErrorKind::MaxFilesWatch));
        assert!(watcher.cover(loader.watch(), SystemTime::UNIX_EPOCH));
        assert!(!watcher.cover(loader.watch(), SystemTime::UNIX_EPOCH));
        assert!(changes.recv_timeout(POLL_INTERVAL * 2).is_err());
        fs::write(&file, "package m; type T int").unwrap();
        changes.recv_timeout(Duration::from_secs(60)).unwrap();
    }
}
