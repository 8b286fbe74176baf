//! Remembers what a load asked about `go.mod` files, links and the like, so as to ask again later.

use std::ffi::OsString;
use std::hash::BuildHasher;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::SystemTime;

use dashmap::DashMap;
use foldhash::fast::{FixedState, RandomState};

use crate::source::fs::{FileKind, FileStamp, FileSystem, Metadata, OpenFile};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Probe {
    Content,
    Kind,
    RealPath,
}

#[derive(Debug)]
struct Answer {
    /// `None` if the probe failed.
    hash: Option<u64>,
    /// While a file has this stamp, its content need not be read again.
    stamp: Option<FileStamp>,
}

/// A file system that records its answers, except on folder listings, whose readers keep track of
/// them. Go files are not read through it.
#[derive(Debug)]
pub(super) struct Probes {
    fs: RwLock<Arc<dyn FileSystem>>,
    answers: DashMap<(Probe, PathBuf), Answer, RandomState>,
}

fn hash<T: std::hash::Hash>(answer: &io::Result<T>) -> Option<u64> {
    answer.as_ref().ok().map(|it| FixedState::default().hash_one(it))
}

fn kind(metadata: &io::Result<Metadata>) -> Option<u64> {
    metadata.as_ref().ok().map(|it| it.kind as u64)
}

impl Probes {
    pub fn new(fs: Arc<dyn FileSystem>) -> Probes {
        Probes {
            fs: fs.into(),
            answers: DashMap::with_hasher_and_shard_amount(RandomState::default(), 4),
        }
    }

    /// Asks `fs` from now on, also for whether the earlier answers still hold.
    pub fn switch_to(&self, fs: Arc<dyn FileSystem>) {
        *self.fs.write().unwrap_or_else(PoisonError::into_inner) = fs;
    }

    pub fn fs(&self) -> Arc<dyn FileSystem> {
        self.fs.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn record(&self, probe: Probe, path: &Path, hash: Option<u64>) {
        self.answers.entry((probe, path.into())).or_insert(Answer { hash, stamp: None });
    }

    /// Whether any path that `is_wanted` would now give another answer.
    pub fn have_changed(&self, is_wanted: impl Fn(&Path) -> bool) -> bool {
        let now = SystemTime::now();
        self.answers.iter_mut().filter(|it| is_wanted(&it.key().1)).any(|mut entry| {
            let ((probe, path), answer) = entry.pair_mut();
            let hash = match probe {
                Probe::Kind => kind(&self.fs().metadata(path)),
                Probe::RealPath => hash(&self.fs().canonicalize(path)),
                Probe::Content => {
                    let stamp = self.fs().stamp(path).filter(|stamp| stamp.is_settled(now));
                    let known = std::mem::replace(&mut answer.stamp, stamp);
                    if known.is_some() && known == stamp {
                        answer.hash
                    } else {
                        hash(&self.fs().read(path))
                    }
                }
            };
            hash != answer.hash
        })
    }
}

impl FileSystem for Probes {
    fn open(&self, path: &Path) -> io::Result<OpenFile<'_>> {
        let (stamp, bytes) = (self.stamp(path), self.read(path)?);
        Ok(OpenFile { len: bytes.len() as u64, reader: Box::new(Cursor::new(bytes)), stamp })
    }

    fn read_dir(&self, dir: &Path, visit: &mut dyn FnMut(OsString, FileKind)) -> io::Result<()> {
        self.fs().read_dir(dir, visit)
    }

    fn is_symlink(&self, path: &Path) -> bool {
        self.fs().is_symlink(path)
    }

    fn stamp(&self, path: &Path) -> Option<FileStamp> {
        self.fs().stamp(path)
    }

    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let metadata = self.fs().metadata(path);
        self.record(Probe::Kind, path, kind(&metadata));
        metadata
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        let real = self.fs().canonicalize(path);
        self.record(Probe::RealPath, path, hash(&real));
        real
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = self.fs().read(path);
        self.record(Probe::Content, path, hash(&bytes));
        bytes
    }
}
