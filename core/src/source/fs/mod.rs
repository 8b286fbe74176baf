//! The file system that source is read from: the disk, or something that stands in for it.

mod layer;

use std::ffi::OsString;
use std::fmt::Debug;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

pub(crate) use layer::{Layer, Replacement};

/// Where a [`Loader`](super::Loader) reads files and folders. It never writes.
///
/// Paths are absolute, except that [`canonicalize`](Self::canonicalize) may be given one that
/// starts at the current folder. What does not exist gives [`io::ErrorKind::NotFound`].
pub trait FileSystem: Debug + Send + Sync {
    /// Opens a file, following links.
    fn open(&self, path: &Path) -> io::Result<OpenFile<'_>>;

    /// Calls `visit` with the name and kind of each entry of a folder, in any order.
    fn read_dir(&self, dir: &Path, visit: &mut dyn FnMut(OsString, FileKind)) -> io::Result<()>;

    /// Describes a file or folder, following links.
    fn metadata(&self, path: &Path) -> io::Result<Metadata>;

    /// Whether `path` itself is a symbolic link, which may dangle.
    fn is_symlink(&self, path: &Path) -> bool;

    /// The absolute path, free of links, of something that exists.
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf>;

    /// The whole of a file.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open(path)?.reader.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Whether `path` leads to a regular file.
    fn is_file(&self, path: &Path) -> bool {
        self.metadata(path).is_ok_and(|it| it.kind == FileKind::File)
    }

    /// Whether `path` leads to a folder.
    fn is_dir(&self, path: &Path) -> bool {
        self.metadata(path).is_ok_and(|it| it.kind == FileKind::Folder)
    }

    /// The present version of a file or folder, if it exists and has one.
    fn stamp(&self, path: &Path) -> Option<FileStamp> {
        self.metadata(path).ok()?.stamp
    }
}

/// A file that is open for reading.
pub struct OpenFile<'a> {
    /// Its content. A loader may stop after the first few kilobytes.
    pub reader: Box<dyn Read + 'a>,
    /// Its length in bytes when it was opened.
    pub len: u64,
    /// Its version when it was opened, as in [`Metadata::stamp`].
    pub stamp: Option<FileStamp>,
}

/// What is known of a file or folder without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metadata {
    /// Never [`FileKind::Symlink`], since links are followed.
    pub kind: FileKind,
    /// Its version. What has none is read again by every load.
    pub stamp: Option<FileStamp>,
}

/// What an entry of a folder is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A regular file.
    File,
    /// A folder.
    Folder,
    /// A symbolic link.
    Symlink,
    /// A pipe, a socket or a device.
    Other,
}

/// A version of a file's content, or of a folder's list of entries. If a path has the same
/// [settled](Self::is_settled) stamp twice, it has not changed in between.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileStamp(Version);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Version {
    /// Changes whenever the content does, except within one tick of the file system's clock.
    Status {
        len: u64,
        identity: (u64, u64),
        changed: Duration,
    },
    Id([u8; 32]),
}

impl FileStamp {
    /// The stamp of content that an id names exactly, such as a git object's or a counter of
    /// edits. The first 32 bytes count.
    pub fn from_id(id: &[u8]) -> FileStamp {
        FileStamp(Version::Id(std::array::from_fn(|at| id.get(at).copied().unwrap_or(0))))
    }

    /// Whether any write after `now` gives another stamp. Take `now` before reading.
    pub fn is_settled(&self, now: SystemTime) -> bool {
        let Version::Status { changed, .. } = self.0 else { return true };
        // A time in whole seconds suggests a file system that counts them in ones or twos.
        let tick = Duration::from_millis(if changed.subsec_nanos() == 0 { 2100 } else { 50 });
        now.duration_since(UNIX_EPOCH).is_ok_and(|now| now.saturating_sub(changed) > tick)
    }

    /// Goes by the status change time, which, unlike the modification time, no program can set.
    #[cfg(unix)]
    fn on_disk(file: &std::fs::Metadata) -> Option<FileStamp> {
        use std::os::unix::fs::MetadataExt;
        let changed =
            Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
        let identity = (file.dev(), file.ino());
        Some(FileStamp(Version::Status { len: file.len(), identity, changed }))
    }

    #[cfg(not(unix))]
    fn on_disk(file: &std::fs::Metadata) -> Option<FileStamp> {
        let changed = file.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
        Some(FileStamp(Version::Status { len: file.len(), identity: (0, 0), changed }))
    }
}

/// The operating system's files.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl FileSystem for Disk {
    fn open(&self, path: &Path) -> io::Result<OpenFile<'_>> {
        let file = std::fs::File::open(path)?;
        let status = file.metadata()?;
        let stamp = FileStamp::on_disk(&status);
        Ok(OpenFile { reader: Box::new(file), len: status.len(), stamp })
    }

    fn read_dir(&self, dir: &Path, visit: &mut dyn FnMut(OsString, FileKind)) -> io::Result<()> {
        for entry in std::fs::read_dir(dir)? {
            let entry = entry?;
            // An entry that is gone already has no type.
            if let Ok(kind) = entry.file_type() {
                visit(entry.file_name(), kind_of(kind));
            }
        }
        Ok(())
    }

    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let status = path.metadata()?;
        Ok(Metadata { kind: kind_of(status.file_type()), stamp: FileStamp::on_disk(&status) })
    }

    fn is_symlink(&self, path: &Path) -> bool {
        path.is_symlink()
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        std::fs::read(path)
    }
}

fn kind_of(kind: std::fs::FileType) -> FileKind {
    match kind {
        _ if kind.is_file() => FileKind::File,
        _ if kind.is_dir() => FileKind::Folder,
        _ if kind.is_symlink() => FileKind::Symlink,
        _ => FileKind::Other,
    }
}
