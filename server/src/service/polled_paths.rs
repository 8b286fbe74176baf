//! Notices the changes that raise no event in a watched folder, by looking at a few paths.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// What a path led to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FileStamp {
    Nothing,
    /// Without a time, since what happens inside a folder is its watch's business.
    Folder {
        id: (u64, u64),
    },
    File {
        id: (u64, u64),
        changed: (i64, i64),
        bytes: u64,
    },
}

impl FileStamp {
    fn of(path: &Path) -> FileStamp {
        let Ok(found) = path.metadata() else { return FileStamp::Nothing };
        let (id, changed) = ((found.dev(), found.ino()), (found.ctime(), found.ctime_nsec()));
        match found.is_dir() {
            true => FileStamp::Folder { id },
            false => FileStamp::File { id, changed, bytes: found.len() },
        }
    }
}

/// The most that differs from the last poll.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Change {
    File,
    /// Watches may now be on folders that have lost their names.
    Folder,
}

#[derive(Default)]
pub(super) struct PolledPaths(BTreeMap<PathBuf, FileStamp>);

impl PolledPaths {
    /// Follows just these paths from now on, and returns those that are new and exist.
    pub(super) fn follow<'a>(&mut self, paths: &'a BTreeSet<PathBuf>) -> Vec<&'a PathBuf> {
        self.0.retain(|path, _| paths.contains(path));
        let mut added = Vec::from_iter(paths.iter().filter(|path| !self.0.contains_key(*path)));
        self.0.extend(added.iter().map(|&path| (path.clone(), FileStamp::of(path))));
        added.retain(|&path| self.0[path] != FileStamp::Nothing);
        added
    }

    pub(super) fn poll(&mut self) -> Option<Change> {
        let compare = |(path, stamp): (&PathBuf, &mut FileStamp)| match std::mem::replace(
            stamp,
            FileStamp::of(path),
        ) {
            before if before == *stamp => None,
            FileStamp::Folder { .. } => Some(Change::Folder),
            FileStamp::Nothing | FileStamp::File { .. } => Some(Change::File),
        };
        self.0.iter_mut().filter_map(compare).max()
    }
}
