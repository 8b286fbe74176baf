//! Where Go keeps the modules that it has downloaded.

use std::path::PathBuf;

use super::version::Module;
use crate::source::fs::FileSystem;

#[derive(Clone, Debug)]
pub(super) struct ModuleCache(PathBuf);

impl ModuleCache {
    pub fn new(root: PathBuf) -> ModuleCache {
        ModuleCache(root)
    }

    /// The module's files, if they are all there.
    pub fn folder(&self, module: &Module, fs: &dyn FileSystem) -> Option<PathBuf> {
        let folder = self.0.join(escape(&module.to_string()));
        let complete = self.0.is_absolute()
            && fs.is_dir(&folder)
            && !fs.is_file(&self.download(module, "partial"));
        complete.then_some(folder)
    }

    /// Where the module's `go.mod` is kept, which Go fetches without the rest.
    pub fn mod_file(&self, module: &Module) -> PathBuf {
        self.download(module, "mod")
    }

    fn download(&self, module: &Module, extension: &str) -> PathBuf {
        let Module { path, version } = module;
        self.0.join(escape(&format!("cache/download/{path}/@v/{version}.{extension}")))
    }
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
