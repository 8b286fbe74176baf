//! Methods that a project spells out in text which is in none of its builds.
//!
//! Only `audit` asks, and only once it has something to report, so no load pays for this. The files
//! are read as they are then, and one that cannot be read has no methods.

use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::Program;
use super::fs::FileKind;
use super::input::SourcePackage;
use super::load::is_go_file;
use super::syntax::{Expr, Keep, parse_file, strings};

/// What can be told of a type without resolving any name.
#[derive(Default)]
pub(crate) struct LeftOutType {
    /// The name of each method, and how many parameters and results it has.
    pub methods: HashSet<(String, [usize; 2])>,
    /// Whether it may get more from an embedded field.
    pub embeds: bool,
}

/// Keeps the search of one long line linear.
const MAX_HEADER_BYTES: usize = 512;

/// The name and the number of parameters in each `func (...) Name(...)` that a `{` follows on its line.
fn method_headers(text: &[u8]) -> impl Iterator<Item = (String, usize)> {
    let lines = text.split(|&byte| byte == b'\n');
    let headers = lines.filter_map(|line| {
        line.get(memchr::memmem::find(line, b"func (")?..memchr::memrchr(b'{', line)?)
    });
    let after_receivers = headers.flat_map(|header| {
        memchr::memmem::find_iter(header, b") ")
            .map(|at| &header[at + 2..header.len().min(at + MAX_HEADER_BYTES)])
    });
    after_receivers.filter_map(|after| {
        let end = after.iter().position(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_')?;
        let count = count_parameters(after[end..].strip_prefix(b"(")?)?;
        Some((String::from_utf8_lossy(&after[..end]).into_owned(), count))
    })
}

/// `list` starts after its `(`, and must have its `)`.
fn count_parameters(list: &[u8]) -> Option<usize> {
    let (mut depth, mut commas) = (0_usize, 0);
    for (at, byte) in list.iter().enumerate() {
        match byte {
            b')' if depth == 0 => return Some(commas + usize::from(at > 0)),
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            b',' if depth == 0 => commas += 1,
            _ => {}
        }
    }
    None
}

impl Program {
    /// The methods that the strings of a file declare, as those of a generator do, each with its
    /// number of parameters.
    pub(crate) fn methods_in_strings(&self, path: &Path) -> Vec<(String, usize)> {
        let text = self.project().read(path).unwrap_or_default();
        // A generator often writes one line from several strings.
        let (mut joined, mut end) = (Vec::new(), 0);
        for string in strings(&text) {
            joined.extend(text[end..string.start].contains(&b'\n').then_some(b'\n'));
            end = string.end;
            joined.extend_from_slice(&text[string]);
        }
        method_headers(&joined).collect()
    }

    /// What the files of `package`'s folder that were not `read` say of each type, by its name.
    pub(crate) fn types_left_out(
        &self,
        package: &SourcePackage,
        read: &HashSet<&Path>,
    ) -> HashMap<String, LeftOutType> {
        let (mut found, mut paths) = (HashMap::<_, LeftOutType>::default(), Vec::new());
        if let Some((fs, folder)) = self.project().file_system().zip(package.folder()) {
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
        for text in paths.iter().filter_map(|path| self.project().read(path).ok()) {
            let file = parse_file(&text, Keep::Nothing);
            for method in &file.methods {
                let [receiver, name] =
                    [method.receiver.base, method.name].map(|it| &file.tree[it.ident]);
                if let Expr::Func { types, params, .. } = file.tree[method.signature] {
                    let counts = [params as usize, types.len() - params as usize];
                    found.entry(receiver.into()).or_default().methods.insert((name.into(), counts));
                }
            }
            for declared in &file.types {
                if matches!(file.tree[declared.ty], Expr::Struct(fields) if file.tree[fields].iter().any(|it| it.embedded))
                {
                    found.entry(file.tree[declared.name.ident].into()).or_default().embeds = true;
                }
            }
        }
        found
    }
}
