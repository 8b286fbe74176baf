//! Loading from a file system other than the disk.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Cursor, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use itab_core::source::Loader;
use itab_core::source::fs::{FileKind, FileStamp, FileSystem, Metadata, OpenFile};

use super::reload::names;
use super::tree::{Tree, World};

/// Files by path. Each is stamped with a hash of its text, as git does.
#[derive(Debug, Default)]
struct Memory(Mutex<BTreeMap<PathBuf, &'static str>>);

fn stamp(text: &str) -> Option<FileStamp> {
    use std::hash::BuildHasher;
    Some(FileStamp::from_id(&foldhash::fast::FixedState::default().hash_one(text).to_le_bytes()))
}

impl FileSystem for Memory {
    fn open(&self, path: &Path) -> io::Result<OpenFile<'_>> {
        let text = *self.0.lock().unwrap().get(path).ok_or(ErrorKind::NotFound)?;
        let reader = Box::new(Cursor::new(text));
        Ok(OpenFile { reader, len: text.len() as u64, stamp: stamp(text) })
    }

    fn read_dir(&self, dir: &Path, visit: &mut dyn FnMut(OsString, FileKind)) -> io::Result<()> {
        self.metadata(dir)?;
        let mut entries = BTreeMap::new();
        for rest in self.0.lock().unwrap().keys().filter_map(|path| path.strip_prefix(dir).ok()) {
            let kind = if rest.iter().count() == 1 { FileKind::File } else { FileKind::Folder };
            entries.extend(rest.iter().next().map(|name| (name.to_owned(), kind)));
        }
        entries.into_iter().for_each(|(name, kind)| visit(name, kind));
        Ok(())
    }

    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let files = self.0.lock().unwrap();
        match files.get(path) {
            Some(text) => Ok(Metadata { kind: FileKind::File, stamp: stamp(text) }),
            None if files.keys().any(|file| file.starts_with(path)) => {
                Ok(Metadata { kind: FileKind::Folder, stamp: None })
            }
            None => Err(ErrorKind::NotFound.into()),
        }
    }

    fn is_symlink(&self, _: &Path) -> bool {
        false
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.metadata(path).map(|_| path.components().collect())
    }
}

#[test]
fn a_project_that_is_not_on_disk_loads_and_reloads() {
    let empty = Tree::new(World::WithoutGo, "");
    let memory = Arc::new(Memory::default());
    let write = |path: &str, text| memory.0.lock().unwrap().insert(empty.root.join(path), text);
    write("go.work", "go 1.21\nuse ./m\nreplace x.io/r => ./r");
    write("m/go.mod", "module x.io/m\ngo 1.21\nrequire x.io/r v1.0.0");
    write("m/a/a.go", "package a\nimport \"x.io/r\"\ntype A r.R");
    write("r/go.mod", "module x.io/r\nrequire x.io/d v1.0.0");
    write("r/r.go", "package r\nimport \"x.io/d\"\ntype R d.D");
    write("cache/cache/download/x.io/d/@v/v1.0.0.mod", "module x.io/d");
    write("cache/x.io/d@v1.0.0/d.go", "package d\nimport \"std\"\ntype D std.S");
    write("go/src/std/s.go", "package std\ntype S int");
    let mut loader = Loader::with_file_system(empty.config("m", "GOROOT=$ROOT/go"), memory.clone());
    let program = loader.load().unwrap();
    assert_eq!((names(&program).as_str(), program.diagnostics()), ("A D R S", &[][..]));

    // A stamp made from an id is settled at once.
    write("m/a/a.go", "package a\nimport \"x.io/r\"\ntype B r.R");
    assert_eq!(names(&loader.load().unwrap()), "B D R S");
    assert_eq!((loader.progress().files(), loader.progress().parsed()), (4, 1));
    assert!(loader.watch().folders.contains(&empty.root.join("m/a")));

    write(
        "vendor/modules.txt",
        "## workspace\n# x.io/r v1.0.0 => ./r\n## explicit\nx.io/r\n# x.io/r => ./r\n",
    );
    write("vendor/x.io/r/r.go", "package r\ntype R int\ntype Vendored int");
    assert_eq!(names(&loader.load().unwrap()), "B R S Vendored");
}
