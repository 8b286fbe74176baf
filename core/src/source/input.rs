//! What the loader hands to the resolver: packages of parsed files, with their imports found.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::{HashMap, HashSet};

use super::Diagnostic;
use super::syntax::ParsedFile;
use crate::types::{Origin, PackageId, Target};

/// Every package of one build. Import cycles are the resolver's to find.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sources {
    pub target: Target,
    /// Indexed by [`PackageId`]. One that is imported and is neither here nor in `absent` was
    /// left unread, since no declaration mentions it. It may be inherited from another build.
    packages: Vec<Option<Arc<SourcePackage>>>,
    /// The folders that the patterns match, as against those that they only import.
    pub matched: HashSet<PackageId>,
    /// Why a folder that is imported holds no package in this build.
    pub absent: HashMap<PackageId, Arc<str>>,
    /// Problems and notes that belong to no package.
    pub diagnostics: Vec<Diagnostic>,
}

impl Sources {
    pub fn get(&self, id: PackageId) -> Option<&Arc<SourcePackage>> {
        self.packages.get(id.index())?.as_ref()
    }

    pub fn insert(&mut self, package: Arc<SourcePackage>) {
        let index = package.id.index();
        self.packages.resize(self.packages.len().max(index + 1), None);
        self.packages[index] = Some(package);
    }

    pub fn remove(&mut self, id: PackageId) {
        self.packages.get_mut(id.index()).map(Option::take);
    }

    pub fn packages(&self) -> impl Iterator<Item = &Arc<SourcePackage>> {
        self.packages.iter().flatten()
    }

    /// One more than the index of any package.
    pub fn id_bound(&self) -> usize {
        self.packages.len()
    }
}

/// One package, with one choice of its files. Builds that choose alike share it.
#[derive(Debug)]
pub(crate) struct SourcePackage {
    pub id: PackageId,
    /// Tells it from every other, even after that is freed.
    pub serial: u64,
    /// Its import path, as `go list` prints it.
    pub path: String,
    pub name: String,
    pub origin: Origin,
    /// The resolver reports their syntax errors, and ignores the files of `unsafe`.
    pub files: Vec<SourceFile>,
    /// In order of `written`, without `"C"`.
    pub imports: Vec<SourceImport>,
    /// Any of these that is no mere note, such as a file that could not be opened, marks the
    /// package as incomplete.
    pub diagnostics: Vec<Diagnostic>,
}

/// The present text of each file that declares what its [`SourceFile`] does, but in other places.
pub(crate) type MovedFiles = Arc<HashMap<Arc<Path>, Arc<ParsedFile>>>;

/// A file of a package.
#[derive(Clone, Debug)]
pub(crate) struct SourceFile {
    /// Its absolute path.
    pub path: Arc<Path>,
    pub parsed: Arc<ParsedFile>,
}

impl PartialEq for SourceFile {
    /// Each parse belongs to one path.
    fn eq(&self, other: &SourceFile) -> bool {
        Arc::ptr_eq(&self.parsed, &other.parsed)
    }
}

impl SourceFile {
    pub fn is_test(&self) -> bool {
        is_test_file(&self.path)
    }
}

pub(crate) fn is_test_file(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b"_test.go")
}

/// An import path that some file of a package writes.
#[derive(Debug, PartialEq)]
pub(crate) struct SourceImport {
    pub written: Box<str>,
    /// Where it leads, or a message that names the path and the remedy.
    pub target: Result<PackageId, Arc<str>>,
    pub only_in_tests: bool,
}

impl SourcePackage {
    /// Where its files are, if it has any.
    pub(crate) fn folder(&self) -> Option<&Path> {
        self.files.first()?.path.parent()
    }

    /// Sets aside each file that claims another package's name, and has `find` follow the imports.
    pub fn new(
        (id, path, origin): (PackageId, String, Origin),
        mut files: Vec<SourceFile>,
        mut diagnostics: Vec<Diagnostic>,
        mut find: impl FnMut(&str) -> Result<PackageId, Arc<str>>,
    ) -> SourcePackage {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let usual = conventional_name(&path);
        let names = || files.iter().filter_map(|file| file.parsed.package_name());
        let name = names().find(|&it| it == usual).or(names().next()).unwrap_or(usual).to_owned();
        let is_stray = |it: &mut SourceFile| it.parsed.package_name().is_some_and(|it| it != name);
        for SourceFile { path: file, parsed } in files.extract_if(.., is_stray) {
            diagnostics.extend(parsed.package.map(|clause| {
                let problem = Diagnostic::problem(format!(
                    "found packages {name} and {} in one folder; move or rename one of them",
                    &parsed.tree[clause.ident]
                ));
                problem.in_file(&*file).at(clause.pos.line, clause.pos.column).in_package(&path)
            }));
        }
        let mut written = BTreeMap::new();
        for file in &files {
            for path in file.parsed.import_paths().filter(|&path| path != "C") {
                *written.entry(path).or_insert(true) &= file.is_test();
            }
        }
        let import = |(path, only_in_tests): (&str, bool)| SourceImport {
            written: path.into(),
            target: find(path),
            only_in_tests,
        };
        let (imports, serial) =
            (written.into_iter().map(import).collect(), SERIAL.fetch_add(1, Relaxed));
        SourcePackage { id, serial, path, name, origin, files, imports, diagnostics }
    }

    /// Whether the two have the same files, whose imports lead to the same packages.
    pub fn is_same_as(&self, other: &SourcePackage) -> bool {
        (self.id, self.origin, &self.files, &self.imports, &self.diagnostics)
            == (other.id, other.origin, &other.files, &other.imports, &other.diagnostics)
    }

    /// Where the import of `written` is in [`SourcePackage::imports`].
    pub fn import_index(&self, written: &str) -> Option<usize> {
        self.imports.binary_search_by(|import| (*import.written).cmp(written)).ok()
    }
}

/// The name that a package at `path` has by convention: `yaml` for `gopkg.in/yaml.v3`, and
/// `redis` for `github.com/x/go-redis/v9`.
pub(crate) fn conventional_name(path: &str) -> &str {
    let is_version =
        |element: &str| element.strip_prefix('v').is_some_and(|n| n.parse::<u32>().is_ok());
    let last = match path.rsplit_once('/') {
        Some((parent, last)) if is_version(last) => parent.rsplit('/').next().unwrap_or(parent),
        Some((_, last)) => last,
        None => path,
    };
    let last = last.strip_prefix("go-").unwrap_or(last);
    last.split(['.', '-']).next().unwrap_or(last)
}
