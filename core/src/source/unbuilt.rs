//! Methods that a project spells out in text which is in none of its builds.
//!
//! Only `audit` asks, and only once it has something to report, so no load pays for this. The files
//! are read as they are then, and one that cannot be read has no methods.

use std::collections::BTreeSet;
use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::Program;
use super::fs::FileKind;
use super::input::SourcePackage;
use super::load::is_go_file;
use super::syntax::{Keep, parse_file, strings};

/// The name in each `) Name(` that a `{` follows on its line.
fn method_headers(text: &[u8]) -> impl Iterator<Item = &str> {
    let lines = text.split(|&byte| byte == b'\n');
    let headers = lines.filter_map(|line| Some(&line[..memchr::memrchr(b'{', line)?]));
    headers.flat_map(|header| header.split(|&byte| byte == b')').skip(1)).filter_map(|after| {
        let name = &after.strip_prefix(b" ")?[..memchr::memchr(b'(', after)? - 1];
        str::from_utf8(name).ok().filter(|it| it.chars().all(|c| c.is_alphanumeric() || c == '_'))
    })
}

impl Program {
    fn text(&self, path: &Path) -> Option<Vec<u8>> {
        self.project().file_system()?.read(path).ok()
    }

    /// The names of the methods that the strings of a file declare, as those of a generator do.
    pub(crate) fn methods_in_strings(&self, path: &Path) -> Vec<String> {
        let text = self.text(path).unwrap_or_default();
        strings(&text).flat_map(method_headers).map(String::from).collect()
    }

    /// For each receiver, the names of its methods in the files of `package`'s folder that are not
    /// among those that were `read`.
    pub(crate) fn methods_left_out(
        &self,
        package: &SourcePackage,
        read: &HashSet<&Path>,
    ) -> HashMap<String, BTreeSet<String>> {
        let (mut found, mut paths) = (HashMap::<_, BTreeSet<_>>::default(), Vec::new());
        let folder = package.files.first().and_then(|file| file.path.parent());
        if let Some((fs, folder)) = self.project().file_system().zip(folder) {
            // Reading a pipe would block.
            let is_file = |path: &Path, kind| kind == FileKind::File || fs.is_file(path);
            let listed = fs.read_dir(folder, &mut |name, kind| {
                let path = folder.join(&name);
                if is_go_file(&name) && !read.contains(&*path) && is_file(&path, kind) {
                    paths.push(path);
                }
            });
            listed.ok();
        }
        for text in paths.iter().filter_map(|path| self.text(path)) {
            let file = parse_file(&text, Keep::Nothing);
            for method in &file.methods {
                let [receiver, name] =
                    [method.receiver.base, method.name].map(|it| &file.tree[it.ident]);
                found.entry(receiver.into()).or_default().insert(name.into());
            }
        }
        found
    }
}
