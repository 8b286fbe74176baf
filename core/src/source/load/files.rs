//! Reads and parses files in parallel, and remembers them from one load to the next.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use foldhash::HashMap;
use rayon::prelude::*;

use super::constraint::{Header, Tags};
use crate::source::Diagnostic;
use crate::source::fs::{FileStamp, FileSystem, OpenFile};
use crate::source::syntax::{MAX_FILE_BYTES, ParsedFile, parse_file};

/// How much of a file is read before its build constraints are looked at. Copying this much
/// costs about as much as the second read that it usually saves.
const FIRST_READ: usize = 16 << 10;

/// How far a load has come. Clones share their counts, which start again with each load.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Counts>);

#[derive(Debug, Default)]
struct Counts {
    files: AtomicUsize,
    parsed: AtomicUsize,
}

impl Progress {
    /// How many files have been looked at.
    pub fn files(&self) -> usize {
        self.0.files.load(Relaxed)
    }

    /// How many of them had to be parsed, being neither excluded nor known from an earlier load.
    pub fn parsed(&self) -> usize {
        self.0.parsed.load(Relaxed)
    }
}

/// What came of reading a file.
#[derive(Clone, Debug)]
pub(super) enum Outcome {
    Parsed(Arc<ParsedFile>),
    Excluded,
    Failed(Box<Diagnostic>),
}

#[derive(Debug)]
struct Known {
    stamp: FileStamp,
    outcome: Outcome,
    /// Whether the load under way has asked for it.
    used: bool,
}

/// The files of the last load.
#[derive(Debug)]
pub(super) struct Files {
    fs: Arc<dyn FileSystem>,
    known: HashMap<OsString, Known>,
    /// The tags that the outcomes hold for.
    tags: Tags,
    /// One for each thread at work, kept until the load ends.
    buffers: Mutex<Vec<Vec<u8>>>,
    progress: Progress,
}

impl Files {
    pub fn new(fs: Arc<dyn FileSystem>) -> Files {
        let (known, tags, buffers, progress) = Default::default();
        Files { fs, known, tags, buffers, progress }
    }

    pub fn progress(&self) -> Progress {
        self.progress.clone()
    }

    pub fn begin(&mut self, tags: &Tags) {
        if self.tags != *tags {
            self.known.clear();
            self.tags = tags.clone();
        }
        self.progress.0.files.store(0, Relaxed);
        self.progress.0.parsed.store(0, Relaxed);
    }

    /// Forgets the files that this load did not ask for.
    pub fn end(&mut self) {
        self.known.retain(|_, known| std::mem::take(&mut known.used));
        self.buffers = Mutex::default();
    }

    /// The outcome of each file, in order.
    pub fn read(&mut self, paths: &[PathBuf]) -> Vec<Outcome> {
        let now = SystemTime::now();
        // Short runs, since a single generated file can outweigh a hundred others.
        let read: Vec<_> = paths.par_iter().with_max_len(8).map(|path| self.fetch(path)).collect();
        let outcomes = paths.iter().zip(read).map(|(path, (stamp, outcome))| {
            if let Some(stamp) = stamp.filter(|stamp| stamp.is_settled(now)) {
                self.known
                    .insert(path.into(), Known { stamp, outcome: outcome.clone(), used: true });
            }
            outcome
        });
        outcomes.collect()
    }

    fn fetch(&self, path: &Path) -> (Option<FileStamp>, Outcome) {
        self.progress.0.files.fetch_add(1, Relaxed);
        if let Some(known) = self.known.get(path.as_os_str())
            && self.fs.stamp(path) == Some(known.stamp)
        {
            return (Some(known.stamp), known.outcome.clone());
        }
        let buffers = || self.buffers.lock().unwrap_or_else(PoisonError::into_inner);
        let mut buffer = buffers().pop().unwrap_or_default();
        let fetched = self.parse(path, &mut buffer).unwrap_or_else(|error| {
            // A file that was deleted since its folder was listed is no fault; a dangling link is.
            if error.kind() == io::ErrorKind::NotFound && !self.fs.is_symlink(path) {
                return (None, Outcome::Excluded);
            }
            let problem = Diagnostic::problem(format!("cannot read the file: {error}"));
            (None, Outcome::Failed(Box::new(problem.in_file(path))))
        });
        buffers().push(buffer);
        fetched
    }

    fn parse(&self, path: &Path, buffer: &mut Vec<u8>) -> io::Result<(Option<FileStamp>, Outcome)> {
        let OpenFile { reader, len, stamp } = self.fs.open(path)?;
        let len = usize::try_from(len).unwrap_or(usize::MAX);
        let mut text = Text { reader, buffer, filled: 0 };
        let early = self.tags.judge(text.up_to(len.min(FIRST_READ))?, len <= FIRST_READ);
        if len > MAX_FILE_BYTES && matches!(early, None | Some(Header::Included)) {
            return Err(io::Error::other(format!("it has more than {MAX_FILE_BYTES} bytes")));
        }
        let header = match early {
            None => self.tags.judge(text.up_to(len)?, true),
            known => known,
        };
        let outcome = match header {
            Some(Header::Excluded) => Outcome::Excluded,
            Some(Header::Malformed { line, fault }) => Outcome::Failed(Box::new(
                Diagnostic::problem(fault.to_string()).in_file(path).at(line, 1),
            )),
            Some(Header::Included) | None => {
                self.progress.0.parsed.fetch_add(1, Relaxed);
                Outcome::Parsed(Arc::new(parse_file(text.up_to(len)?)))
            }
        };
        Ok((stamp, outcome))
    }
}

/// The start of a file, in a buffer that stays initialised from one file to the next.
struct Text<'a> {
    reader: Box<dyn Read + 'a>,
    buffer: &'a mut Vec<u8>,
    filled: usize,
}

impl Text<'_> {
    /// The first `len` bytes, or fewer if the file has shrunk. Knowing the length saves the read
    /// that would find the end.
    fn up_to(&mut self, len: usize) -> io::Result<&[u8]> {
        if self.buffer.len() < len {
            self.buffer.reserve_exact(len - self.buffer.len());
            self.buffer.resize(len, 0);
        }
        while self.filled < len {
            match self.reader.read(&mut self.buffer[self.filled..len]) {
                Ok(0) => break,
                Ok(count) => self.filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(&self.buffer[..self.filled])
    }
}
