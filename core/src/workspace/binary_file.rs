//! A compiled program as the source of a workspace.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use super::plan::Loaded;
use crate::binary::Binary;
use crate::source::fs::{Disk, FileStamp, FileSystem};
use crate::source::{LoadError, Watch};

#[derive(Debug)]
pub(super) struct BinaryFile {
    path: PathBuf,
    /// The version that was last read, if any other is certain to have another stamp.
    read: Option<FileStamp>,
    /// Where `path` led when the last watch was made.
    watched: Option<PathBuf>,
}

impl BinaryFile {
    pub fn new(path: PathBuf) -> BinaryFile {
        BinaryFile { path, read: None, watched: None }
    }

    pub fn load(&mut self) -> Result<Loaded, LoadError> {
        self.read = None;
        let now = SystemTime::now();
        let stamp = Disk.stamp(&self.path).filter(|stamp| stamp.is_settled(now));
        let binary = Binary::read(&self.path)
            .map_err(|source| LoadError::Binary { path: self.path.clone(), source })?;
        self.read = stamp;
        Ok(Loaded::alone(Arc::new(binary.into())))
    }

    /// Like [`BinaryFile::load`], unless the file is as it was.
    pub fn reload(&mut self) -> Result<Option<Loaded>, LoadError> {
        let is_current = self.read.is_some() && self.read == Disk.stamp(&self.path);
        (!is_current).then(|| self.load()).transpose()
    }

    /// A link that is made to lead elsewhere raises no event here, and is left to the next poll.
    pub fn new_watch(&mut self) -> Option<Watch> {
        let target = Disk.canonicalize(&self.path).ok()?;
        (self.watched.replace(target.clone()) != Some(target.clone())).then(|| Watch::file(target))
    }
}
