//! Where Go keeps the modules that it has downloaded.

use std::path::PathBuf;
use std::sync::Arc;

use dashmap::DashMap;
use foldhash::fast::RandomState;

use super::mod_file::{ModFile, Source};
use super::version::Module;
use crate::source::fs::FileSystem;

/// It remembers its answers, since many modules of a repository ask the same. Clones share them.
#[derive(Clone, Debug)]
pub(super) struct ModuleCache {
    root: PathBuf,
    folders: Arc<DashMap<Source, Option<PathBuf>, RandomState>>,
    mod_files: Arc<DashMap<Source, Option<Arc<ModFile>>, RandomState>>,
}

impl ModuleCache {
    pub fn new(root: PathBuf) -> ModuleCache {
        ModuleCache { root, folders: Arc::default(), mod_files: Arc::default() }
    }

    /// The module's files, if they are all there. The path of a folder is freed of links.
    pub fn folder(&self, source: &Source, fs: &dyn FileSystem) -> Option<PathBuf> {
        remembered(&self.folders, source, || match source {
            Source::Folder(dir) => fs.canonicalize(dir).ok(),
            Source::Cache(module) => {
                let folder = self.root.join(escape(&module.to_string()));
                let complete = self.root.is_absolute()
                    && fs.is_dir(&folder)
                    && !fs.is_file(&self.download(module, "partial"));
                complete.then_some(folder)
            }
        })
    }

    /// The module's `go.mod`, which Go fetches without the rest.
    pub fn mod_file(&self, source: &Source, fs: &dyn FileSystem) -> Option<Arc<ModFile>> {
        remembered(&self.mod_files, source, || {
            let path = match source {
                Source::Folder(dir) => dir.join("go.mod"),
                Source::Cache(module) => self.download(module, "mod"),
            };
            ModFile::read_leniently(&path, fs).map(Arc::new)
        })
    }

    fn download(&self, module: &Module, extension: &str) -> PathBuf {
        let Module { path, version } = module;
        self.root.join(escape(&format!("cache/download/{path}/@v/{version}.{extension}")))
    }
}

fn remembered<T: Clone>(
    answers: &DashMap<Source, T, RandomState>,
    source: &Source,
    find: impl FnOnce() -> T,
) -> T {
    let known = answers.get(source).map(|it| it.clone());
    known.unwrap_or_else(|| answers.entry(source.clone()).or_insert_with(find).clone())
}

/// `A` is stored as `!a`, for file systems that ignore case.
fn escape(name: &str) -> String {
    let mut escaped = String::with_capacity(name.len());
    for character in name.chars() {
        if character.is_ascii_uppercase() {
            escaped.push('!');
        }
        escaped.push(character.to_ascii_lowercase());
    }
    escaped
}
