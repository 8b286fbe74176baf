//! A file system that differs from another in some paths.

use std::ffi::OsString;
use std::io::{self, Cursor, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::{FileKind, FileStamp, FileSystem, Metadata, OpenFile};

/// What stands at a path, in place of whatever is at and under it.
#[derive(Clone, Debug)]
pub(crate) enum Replacement {
    Nothing,
    /// The content of this other file.
    File(PathBuf),
    Text(Arc<[u8]>, Option<FileStamp>),
    /// A link, which is listed but not followed.
    Symlink,
}

/// Paths match by their spelling. The folders on the way to a replacement exist.
#[derive(Debug)]
pub(crate) struct Layer {
    base: Arc<dyn FileSystem>,
    replaced: HashMap<PathBuf, Replacement>,
    /// The entries that are added to a folder, or with `None`, taken from it.
    listings: HashMap<PathBuf, HashMap<OsString, Option<FileKind>>>,
}

/// What a path leads to.
enum Found<'a> {
    InBase(&'a Path),
    Text(&'a Arc<[u8]>, Option<FileStamp>),
    /// One that has a replacement in it.
    Folder,
}

impl Layer {
    pub fn new(base: Arc<dyn FileSystem>, replaced: HashMap<PathBuf, Replacement>) -> Layer {
        let mut listings = HashMap::<PathBuf, HashMap<_, _>>::default();
        for (path, replacement) in &replaced {
            let mut kind = match replacement {
                Replacement::Nothing => None,
                Replacement::Symlink => Some(FileKind::Symlink),
                _ => Some(FileKind::File),
            };
            for (dir, name) in path.ancestors().filter_map(|it| it.parent().zip(it.file_name())) {
                let listed =
                    listings.entry(dir.into()).or_default().entry(name.into()).or_default();
                if kind.is_none() || std::mem::replace(listed, kind) == kind {
                    break;
                }
                kind = Some(FileKind::Folder);
            }
        }
        Layer { base, replaced, listings }
    }

    fn is_masked(&self, path: &Path) -> bool {
        path.ancestors().any(|it| self.replaced.contains_key(it))
    }

    fn find<'a>(&'a self, path: &'a Path) -> io::Result<Found<'a>> {
        let has_additions =
            || self.listings.get(path).is_some_and(|it| it.values().any(Option::is_some));
        match self.replaced.get(path) {
            Some(Replacement::File(other)) => Ok(Found::InBase(other)),
            Some(Replacement::Text(text, stamp)) => Ok(Found::Text(text, *stamp)),
            _ if has_additions() => Ok(Found::Folder),
            _ if self.is_masked(path) => Err(ErrorKind::NotFound.into()),
            _ => Ok(Found::InBase(path)),
        }
    }
}

impl FileSystem for Layer {
    fn open(&self, path: &Path) -> io::Result<OpenFile<'_>> {
        match self.find(path)? {
            Found::InBase(same) if same == path => self.base.open(path),
            // Not `NotFound`, which would pass for a file that has just been deleted.
            Found::InBase(other) => self.base.open(other).map_err(|error| {
                io::Error::other(format!("it is replaced by {}: {error}", other.display()))
            }),
            Found::Text(text, stamp) => {
                let reader = Box::new(Cursor::new(text.clone()));
                Ok(OpenFile { reader, len: text.len() as u64, stamp })
            }
            Found::Folder => Err(ErrorKind::IsADirectory.into()),
        }
    }

    fn read_dir(&self, dir: &Path, visit: &mut dyn FnMut(OsString, FileKind)) -> io::Result<()> {
        let changes = self.listings.get(dir);
        let mut unchanged = |name: OsString, kind: FileKind| {
            if changes.is_none_or(|it| !it.contains_key(&name)) {
                visit(name, kind);
            }
        };
        match self.find(dir)? {
            Found::InBase(same) if same == dir => self.base.read_dir(dir, &mut unchanged)?,
            Found::Folder if self.is_masked(dir) || !self.base.is_dir(dir) => {}
            Found::Folder => self.base.read_dir(dir, &mut unchanged)?,
            _ => return Err(ErrorKind::NotADirectory.into()),
        }
        for (name, kind) in changes.into_iter().flatten() {
            // A link on the way to a replacement stays a link, which wildcards pass over.
            let is_link = *kind == Some(FileKind::Folder) && self.is_symlink(&dir.join(name));
            kind.iter()
                .for_each(|&it| visit(name.clone(), if is_link { FileKind::Symlink } else { it }));
        }
        Ok(())
    }

    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        match self.find(path)? {
            Found::InBase(actual) => {
                let Metadata { kind, stamp } = self.base.metadata(actual)?;
                Ok(Metadata { kind, stamp: stamp.filter(|_| !self.listings.contains_key(path)) })
            }
            Found::Text(_, stamp) => Ok(Metadata { kind: FileKind::File, stamp }),
            Found::Folder => Ok(Metadata { kind: FileKind::Folder, stamp: None }),
        }
    }

    fn is_symlink(&self, path: &Path) -> bool {
        matches!(self.replaced.get(path), Some(Replacement::Symlink))
            || !self.is_masked(path) && self.base.is_symlink(path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        let in_parent = || match path.parent().zip(path.file_name()) {
            Some((dir, name)) => Ok(self.canonicalize(dir)?.join(name)),
            None => Ok(path.into()),
        };
        match self.find(path)? {
            _ if self.is_masked(path) => in_parent(),
            Found::Folder => self.base.canonicalize(path).or_else(|_| in_parent()),
            _ => self.base.canonicalize(path),
        }
    }
}
