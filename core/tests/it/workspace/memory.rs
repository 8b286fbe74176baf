//! Files, folders and links in memory.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::hash::{BuildHasher, Hash};
use std::io::{self, Cursor, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::RwLock;

use itab_core::source::fs::{FileKind, FileStamp, FileSystem, Metadata, OpenFile};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Entry {
    Folder,
    /// Its text, and how often it has been touched.
    File(String, u32),
    /// To an absolute path.
    Link(PathBuf),
}

/// By absolute path.
#[derive(Clone, Debug, Default)]
pub struct Entries(pub BTreeMap<PathBuf, Entry>);

impl Entries {
    /// Makes the folders on the way, and replaces whatever was there.
    pub fn put(&mut self, path: &Path, entry: Entry) {
        self.take(path);
        self.0.extend(path.ancestors().skip(1).map(|dir| (dir.to_owned(), Entry::Folder)));
        self.0.insert(path.into(), entry);
    }

    pub fn write(&mut self, path: &Path, text: &str) {
        self.put(path, Entry::File(text.into(), 0));
    }

    /// Removes `root` and all that is under it.
    pub fn take(&mut self, root: &Path) -> Vec<(PathBuf, Entry)> {
        self.0.extract_if(.., |path, _| path.starts_with(root)).collect()
    }

    pub fn rename(&mut self, from: &Path, to: &Path) {
        let moved = self.take(from);
        self.take(to);
        for (path, entry) in moved {
            let rest = path.strip_prefix(from).unwrap();
            self.put(&to.iter().chain(rest).collect::<PathBuf>(), entry);
        }
    }

    fn resolve(&self, path: &Path) -> io::Result<(PathBuf, &Entry)> {
        let mut real = PathBuf::new();
        for component in path.components() {
            match component {
                Component::ParentDir => drop(real.pop()),
                _ => real.push(component),
            }
            if let Entry::Link(target) = self.0.get(&real).ok_or(ErrorKind::NotFound)? {
                real = self.resolve(target)?.0;
            }
        }
        let entry = self.0.get(&real).ok_or(ErrorKind::NotFound)?;
        Ok((real, entry))
    }

    fn children(&self, dir: &Path) -> Vec<(OsString, FileKind)> {
        let below = self.0.range(dir.to_owned()..).take_while(|(path, _)| path.starts_with(dir));
        let children = below.filter(|(path, _)| path.parent() == Some(dir));
        children.map(|(path, entry)| (path.file_name().unwrap().into(), entry.kind())).collect()
    }
}

impl Entry {
    pub fn kind(&self) -> FileKind {
        match self {
            Entry::Folder => FileKind::Folder,
            Entry::File(..) => FileKind::File,
            Entry::Link(_) => FileKind::Symlink,
        }
    }
}

#[derive(Debug, Default)]
pub struct Memory(pub RwLock<Entries>);

fn stamp(content: impl Hash) -> Option<FileStamp> {
    Some(FileStamp::from_id(&foldhash::fast::FixedState::default().hash_one(content).to_le_bytes()))
}

impl FileSystem for Memory {
    fn open(&self, path: &Path) -> io::Result<OpenFile<'_>> {
        match self.0.read().unwrap().resolve(path)?.1 {
            file @ Entry::File(text, _) => {
                let reader = Box::new(Cursor::new(text.clone()));
                Ok(OpenFile { reader, len: text.len() as u64, stamp: stamp(file) })
            }
            _ => Err(ErrorKind::IsADirectory.into()),
        }
    }

    fn read_dir(&self, dir: &Path, visit: &mut dyn FnMut(OsString, FileKind)) -> io::Result<()> {
        let entries = self.0.read().unwrap();
        let (real, Entry::Folder) = entries.resolve(dir)? else {
            return Err(ErrorKind::NotADirectory.into());
        };
        let children = entries.children(&real);
        drop(entries);
        children.into_iter().for_each(|(name, kind)| visit(name, kind));
        Ok(())
    }

    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let entries = self.0.read().unwrap();
        let (real, entry) = entries.resolve(path)?;
        let stamp = match entry {
            Entry::Folder => stamp(format!("{:?}", entries.children(&real))),
            file => stamp(file),
        };
        Ok(Metadata { kind: entry.kind(), stamp })
    }

    fn is_symlink(&self, path: &Path) -> bool {
        let entries = self.0.read().unwrap();
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return false };
        let entry =
            entries.resolve(parent).ok().and_then(|(dir, _)| entries.0.get(&dir.join(name)));
        matches!(entry, Some(Entry::Link(_)))
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(self.0.read().unwrap().resolve(path)?.0)
    }
}
