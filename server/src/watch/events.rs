//! Learns from the system which paths have changed.
//!
//! Folders are watched rather than files, since editors save by renaming a new file over the old.
//!
//! Invariant: a folder is reported as changed after each watch that is put on it, so nothing that
//! happened between its reading and its watching is missed.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use itab_core::source::Watch;
use notify::{
    Config, ErrorKind, Event, EventHandler, EventKindMask, PathOp, RecommendedWatcher, Watcher,
};

use crate::threads::{Wakeup, lock};

/// With more changed paths than this, looking at everything is as quick.
const MAX_PATHS: usize = 1024;

/// macOS watches a tree as cheaply as a folder, but allows few of either.
const WATCHES_TREES: bool = cfg!(target_os = "macos");

/// What has changed since it was last taken.
#[derive(Debug, Default)]
struct Pending {
    paths: BTreeSet<PathBuf>,
    /// Whether `paths` is incomplete.
    overflowed: bool,
}

impl Pending {
    fn add(&mut self, path: PathBuf) {
        self.overflowed |= self.paths.len() >= MAX_PATHS;
        if !self.overflowed {
            self.paths.insert(path);
        }
    }
}

#[derive(Clone, Debug)]
struct Handler {
    watch: Arc<Mutex<Arc<Watch>>>,
    pending: Arc<Mutex<Pending>>,
    wakeup: Wakeup,
}

impl EventHandler for Handler {
    fn handle_event(&mut self, event: notify::Result<Event>) {
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            lock(&self.pending).overflowed = true;
            return self.wakeup.wake();
        };
        let watch = lock(&self.watch).clone();
        for path in event.paths.into_iter().filter(|path| watch.concerns(path)) {
            lock(&self.pending).add(path);
            self.wakeup.wake();
        }
    }
}

/// The device and inode of a folder.
type Identity = Option<(u64, u64)>;

#[derive(Debug)]
pub(super) struct FolderEvents {
    watcher: Option<RecommendedWatcher>,
    handler: Handler,
    watch: Arc<Watch>,
    /// The folders whose name can come to mean another with no event: those with no watched
    /// parent, and links.
    entrances: BTreeMap<PathBuf, Identity>,
    /// The folders whose watch was refused.
    refused: BTreeSet<PathBuf>,
    /// Whether each device that was met raises an event for every change.
    devices: BTreeMap<u64, bool>,
    /// Whether folders have been watched but not looked at since, and are too many to name.
    unchecked: bool,
}

impl FolderEvents {
    /// Watches nothing yet. Events will wake `wakeup`.
    pub fn new(wakeup: Wakeup) -> FolderEvents {
        let handler = Handler { watch: Arc::default(), pending: Arc::default(), wakeup };
        // Opens are left out, or each load would cause the next.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher = RecommendedWatcher::new(handler.clone(), config.with_follow_symlinks(false));
        let (watch, entrances, refused, devices, unchecked) = Default::default();
        let watcher = watcher.inspect_err(warn_of_polling).ok();
        FolderEvents { watcher, handler, watch, entrances, refused, devices, unchecked }
    }

    /// As if the system had no watcher to give.
    #[cfg(test)]
    pub fn refused(wakeup: Wakeup) -> FolderEvents {
        FolderEvents { watcher: None, ..FolderEvents::new(wakeup) }
    }

    pub fn watched_folders(&self) -> usize {
        self.watcher.as_ref().map_or(0, |_| self.watch.folders.len() - self.refused.len())
    }

    pub fn follow(&mut self, watch: Watch) {
        let (old, new) = (std::mem::replace(&mut self.watch, Arc::new(watch)), self.watch.clone());
        *lock(&self.handler.watch) = new.clone();
        let removed = Vec::from_iter(old.folders.difference(&new.folders));
        let added = Vec::from_iter(new.folders.difference(&old.folders));
        // A folder whose parent has come or gone is watched in another way.
        let is_entrance = |watch: &Watch, folder: &Path| !has_watched_parent(watch, folder);
        let kept = old.folders.intersection(&new.folders);
        let moved =
            Vec::from_iter(kept.filter(|it| is_entrance(&old, it) != is_entrance(&new, it)));
        self.unwatch(&[&removed[..], &moved].concat());
        let added = [added, moved].concat();
        self.watch(&added);
        self.unchecked |= added.len() > MAX_PATHS / 2;
        if !self.unchecked {
            lock(&self.handler.pending).paths.extend(added.iter().map(|&it| it.clone()));
        }
        if !added.is_empty() {
            self.handler.wakeup.wake();
        }
    }

    /// The paths that may have changed since the last call, or `None` if any may have. Unless they
    /// `must_be_whole`, those whose events are still to come, or never come, are left out.
    pub fn take(&mut self, must_be_whole: bool) -> Option<BTreeSet<PathBuf>> {
        let is_enough = !must_be_whole || self.deliver_all_events();
        let Pending { mut paths, overflowed } = std::mem::take(&mut *lock(&self.handler.pending));
        let swapped = self.entrances.iter().filter(|(folder, was)| identity(folder) != **was);
        paths.extend(swapped.map(|(folder, _)| folder.clone()));

        // A watch follows the folder, not its name, and another folder may have taken that name.
        let watch = self.watch.clone();
        let doubtful = match overflowed {
            true => BTreeSet::from_iter(&watch.folders),
            false => paths.iter().flat_map(|path| tree(&watch.folders, path)).collect(),
        };
        self.watch(&Vec::from_iter(doubtful));
        paths.extend(watch.unwatched.iter().cloned());
        let is_named = !std::mem::take(&mut self.unchecked) && !overflowed;
        (is_enough && is_named).then_some(paths)
    }

    /// Says whether the handler has now heard of every change that was finished before this call.
    fn deliver_all_events(&mut self) -> bool {
        let is_reliable = self.refused.is_empty() && self.devices.values().all(|&it| it);
        let watcher = self.watcher.as_mut().filter(|_| is_reliable && cfg!(target_os = "linux"));
        // inotify queues an event before the write returns. The watcher's thread reads the whole
        // queue for the first request, and has handed it on before it takes the second.
        watcher.is_some_and(|watcher| (0..2).all(|_| watcher.update_paths(Vec::new()).is_ok()))
    }

    fn unwatch(&mut self, folders: &[&PathBuf]) {
        for &folder in folders {
            let was_entrance = self.entrances.remove(folder).is_some();
            self.refused.remove(folder);
            if was_entrance || !WATCHES_TREES {
                // It fails if the folder has gone, and its watch with it.
                drop(self.watcher.as_mut().map(|watcher| watcher.unwatch(folder)));
            }
        }
    }

    fn watch(&mut self, folders: &[&PathBuf]) {
        let Some(watcher) = &mut self.watcher else { return };
        let (had_refusals, mut requests) = (!self.refused.is_empty(), Vec::new());
        for &folder in folders {
            let is_entrance = !has_watched_parent(&self.watch, folder) || folder.is_symlink();
            let identity = identity(folder);
            if is_entrance {
                self.entrances.insert(folder.clone(), identity);
            }
            let Some((device, _)) = identity else {
                self.refused.insert(folder.clone());
                continue;
            };
            self.refused.remove(folder);
            self.devices.entry(device).or_insert_with(|| is_local(folder));
            match WATCHES_TREES {
                true => requests.extend(is_entrance.then(|| PathOp::watch_recursive(folder))),
                false => requests.push(PathOp::watch_non_recursive(folder)),
            }
        }
        while !requests.is_empty() {
            let Err(mut error) = watcher.update_paths(requests) else { return };
            self.refused.extend(error.origin.map(PathOp::into_path));
            if matches!(error.source.kind, ErrorKind::MaxFilesWatch) {
                self.refused.extend(error.remaining.drain(..).map(PathOp::into_path));
                if !had_refusals {
                    warn_of_polling(&error.source);
                }
            }
            requests = error.remaining;
        }
    }
}

fn warn_of_polling(why: &notify::Error) {
    tracing::warn!(why = ?why.to_string(), "cannot watch the source, so it will be polled");
}

fn has_watched_parent(watch: &Watch, folder: &Path) -> bool {
    folder.parent().is_some_and(|parent| watch.folders.contains(parent))
}

/// Those of `folders` that are `root` or under it.
fn tree<'a>(folders: &'a BTreeSet<PathBuf>, root: &PathBuf) -> impl Iterator<Item = &'a PathBuf> {
    folders.range::<PathBuf, _>(root..).take_while(move |folder| folder.starts_with(root))
}

fn identity(folder: &Path) -> Identity {
    folder.metadata().ok().map(|found| (found.dev(), found.ino()))
}

/// Whether only this kernel writes to the folder's file system. It cannot tell of what another
/// machine, or the host of a virtual one, writes to a shared mount.
#[cfg(target_os = "linux")]
fn is_local(folder: &Path) -> bool {
    const LOCAL: [u32; 8] = [
        0xEF53,      // ext2 to ext4
        0x5846_5342, // XFS
        0x9123_683E, // Btrfs
        0x2FC1_2FC1, // ZFS
        0xF2F5_2010, // F2FS
        0xCA45_1A4E, // bcachefs
        0x0102_1994, // tmpfs
        0x794C_7630, // overlayfs
    ];
    rustix::fs::statfs(folder).is_ok_and(|found| LOCAL.contains(&(found.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
fn is_local(_: &Path) -> bool {
    false
}
