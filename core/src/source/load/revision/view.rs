//! The file system of a revision.

use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;
use foldhash::HashMap;
use foldhash::fast::RandomState;

use crate::source::fs::{FileKind, FileSystem, Layer, Metadata, OpenFile, Replacement};
use crate::source::load::paths::real_path;

/// As many links as Linux follows in one path.
const MAX_LINKS: usize = 40;

/// Follows links itself, since one that is the same on disk may lead to a file that is not.
#[derive(Debug)]
pub(super) struct RevisionView {
    disk: Arc<dyn FileSystem>,
    layer: Layer,
    root: PathBuf,
    links: HashMap<PathBuf, PathBuf>,
    /// Where folders outside the checkout lead, which may be into it.
    outside: DashMap<PathBuf, PathBuf, RandomState>,
}

impl RevisionView {
    /// `links` are all those of the revision, which is checked out at `root`.
    pub fn new(
        disk: Arc<dyn FileSystem>,
        root: PathBuf,
        replaced: HashMap<PathBuf, Replacement>,
        links: HashMap<PathBuf, PathBuf>,
    ) -> RevisionView {
        let layer = Layer::new(disk.clone(), replaced);
        RevisionView { disk, layer, root, links, outside: DashMap::default() }
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        if self.links.is_empty() && path.starts_with(&self.root) {
            return Ok(path.into());
        }
        let mut resolved = PathBuf::new();
        self.follow(&mut resolved, &std::path::absolute(path)?, &mut 0)?;
        Ok(resolved)
    }

    /// Goes from `at` along `path`.
    fn follow(&self, at: &mut PathBuf, path: &Path, followed: &mut usize) -> io::Result<()> {
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => drop(at.pop()),
                other => at.push(other),
            }
            if !at.starts_with(&self.root) {
                let real = self.outside.entry(at.clone()).or_insert_with(|| {
                    match self.disk.is_symlink(at) {
                        true => real_path(at, &*self.disk),
                        false => at.clone(),
                    }
                });
                at.clone_from(&real);
            } else if let Some(target) = self.links.get(at) {
                *followed += 1;
                if *followed > MAX_LINKS {
                    return Err(io::Error::other("too many levels of symbolic links"));
                }
                at.pop();
                self.follow(at, target, followed)?;
            }
        }
        Ok(())
    }
}

impl FileSystem for RevisionView {
    fn open(&self, path: &Path) -> io::Result<OpenFile<'_>> {
        self.layer.open(&self.resolve(path)?)
    }

    fn read_dir(&self, dir: &Path, visit: &mut dyn FnMut(OsString, FileKind)) -> io::Result<()> {
        self.layer.read_dir(&self.resolve(dir)?, visit)
    }

    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        self.layer.metadata(&self.resolve(path)?)
    }

    fn is_symlink(&self, path: &Path) -> bool {
        let within = path.parent().zip(path.file_name());
        within.is_some_and(|(dir, name)| {
            self.resolve(dir).is_ok_and(|it| self.layer.is_symlink(&it.join(name)))
        })
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.layer.canonicalize(&self.resolve(path)?)
    }
}
