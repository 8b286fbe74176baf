//! Where a program was loaded from, and which import paths are the user's.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use foldhash::{HashMap, HashSet};

use super::config::Config;
use super::environment::Environment;
use super::finder::{Finder, Mode};
use super::paths::{FolderAlias, join_path, relative_path, strip_path};
use super::pattern::Pattern;
use super::repository::Repository;
use super::settings::Settings;
use crate::binary::BuildInfo;
use crate::source::fs::FileSystem;
use crate::types::Origin;

/// The place that a program was loaded from.
#[derive(Clone, Debug, Default)]
pub struct Project {
    dir: PathBuf,
    /// The same as the shell named it.
    shell_dir: PathBuf,
    aliases: Vec<FolderAlias>,
    /// The paths of the modules that the user's require, and then of the user's.
    modules: Vec<(String, Origin)>,
    /// The import path and the folder of the root of each of the user's modules.
    roots: Vec<(String, PathBuf)>,
    /// See [`Project::namesake_at`]. It has every root, or none if no two have one path.
    namesakes: HashMap<PathBuf, Option<String>>,
    /// Whether it was loaded with no Go installation.
    without_go: bool,
    is_compiled: bool,
    environment: Environment,
    fs: Option<Arc<dyn FileSystem>>,
    late_reads: Arc<AtomicUsize>,
    is_partial: bool,
    /// The folders of the main modules whose `go` line is older than 1.18.
    before_generics: Vec<PathBuf>,
}

impl Project {
    pub(super) fn new(
        finder: &Finder,
        repository: &Repository,
        settings: &Settings,
        config: &Config,
        is_partial: bool,
        fs: Arc<dyn FileSystem>,
    ) -> Project {
        let others = repository.others.iter().flat_map(|it| &it.modules);
        let mains: Vec<_> = finder.mode.main_modules().chain(others).collect();
        let mut roots: Vec<_> =
            mains.iter().map(|it| (it.file.module.clone(), it.dir.clone())).collect();
        let environment = Environment::new(&repository.root, &roots, settings, config);
        let namesakes = namesakes(&roots, &repository.root);
        if let Mode::Gopath(gopath) = &finder.mode {
            let path = gopath.roots.iter().find_map(|root| relative_path(root, &gopath.own));
            roots.push((
                path.unwrap_or_else(|| gopath.locate(&gopath.own).path),
                gopath.own.clone(),
            ));
        }
        if let Mode::Driver(packages) = &finder.mode {
            roots.extend(packages.own().map(|it| (it.path.clone(), it.dir.clone())));
        }
        let required = mains.iter().flat_map(|main| &main.file.requires);
        let required: HashSet<_> = required.map(|module| &module.path).collect();
        let required = required.into_iter().map(|path| (path.clone(), Origin::Dependency));
        let old = mains.iter().filter(|main| main.file.go.is_none_or(|go| go.minor < 18));
        Project {
            is_partial,
            before_generics: old.map(|main| main.dir.clone()).collect(),
            dir: finder.dir.clone(),
            shell_dir: finder.shell_dir.clone(),
            aliases: finder.aliases.clone(),
            modules: required.chain(roots.iter().map(|it| (it.0.clone(), Origin::Own))).collect(),
            roots,
            namesakes,
            without_go: finder.standard.is_none(),
            is_compiled: false,
            environment,
            fs: Some(fs),
            late_reads: Arc::default(),
        }
    }

    /// That of a compiled program, which has modules and settings but no folders.
    pub(in crate::source) fn compiled(info: &BuildInfo) -> Project {
        let modules = info.modules.clone().into_iter().collect();
        Project {
            modules,
            environment: Environment::compiled(info),
            is_compiled: true,
            ..Project::default()
        }
    }

    pub(super) fn with_file_system(&self, fs: Arc<dyn FileSystem>) -> Project {
        Project { fs: Some(fs), ..self.clone() }
    }

    /// The working folder, absolute. It is empty for a program that is not from disk.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// For a question that needs what no load keeps of the files.
    pub(crate) fn file_system(&self) -> Option<&dyn FileSystem> {
        self.late_reads.fetch_add(1, Relaxed);
        self.fs.as_deref()
    }

    /// A number that rises whenever a question reads files again. Its answer may then change with a
    /// save that gives no new snapshot, so keep an answer only if this stayed the same while it was made.
    pub fn late_reads(&self) -> usize {
        self.late_reads.load(Relaxed)
    }

    /// A file as it is now. No later load depends on this having been read.
    pub(crate) fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let (fs, mut bytes) = (self.file_system().ok_or(io::ErrorKind::NotFound)?, Vec::new());
        fs.open(path)?.reader.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Whether only the packages that a question names were loaded.
    pub fn is_partial(&self) -> bool {
        self.is_partial
    }

    /// Whether the `go.mod` of an own file asks for a Go that has no `any`.
    pub(in crate::source) fn predates_generics(&self, file: &Path) -> bool {
        let around = self.roots.iter().map(|(_, dir)| dir).filter(|dir| file.starts_with(dir));
        around.max().is_some_and(|dir| self.before_generics.contains(dir))
    }

    /// The settings that it was read with, and its repository.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// What `import_path` has become, if an own module holds it but for a major version, as after a
    /// move to `/v2`, and no known module holds it as it is.
    pub fn in_own_major_version(&self, import_path: &str) -> Option<String> {
        let is_digit = |c: char| c.is_ascii_digit();
        let own = self.modules.iter().filter(|(_, origin)| *origin == Origin::Own);
        let moved = own.filter_map(|(module, _)| {
            let stem = module.trim_end_matches(is_digit);
            let unversioned = stem.strip_suffix("/v");
            unversioned.or(stem.strip_suffix(".v"))?;
            let versioned = import_path.strip_prefix(stem).filter(|it| it.starts_with(is_digit));
            let rest = versioned.map(|it| it.trim_start_matches(is_digit));
            let rest = rest.or_else(|| import_path.strip_prefix(unversioned?))?;
            (rest.is_empty() || rest.starts_with('/')).then_some((module, rest))
        });
        let (module, rest) = moved.min_by_key(|(_, rest)| rest.len())?;
        let is_held = self.modules.iter().any(|it| strip_path(import_path, &it.0).is_some());
        (!is_held).then(|| format!("{module}{rest}"))
    }

    /// The pattern `text` as it was meant in the folder `dir`. It matches a folder also by the
    /// links that the shell, `go.work` or a `replace` line goes through.
    pub fn pattern(&self, text: &str, dir: &Path) -> Pattern {
        // With no folders to go by, all below this one is all that is the user's own.
        let text = if self.is_compiled && text == "./..." { "work" } else { text };
        let dir = if dir == self.dir { &self.shell_dir } else { dir };
        Pattern::new(text).relative_to(dir).with_aliases(&self.aliases)
    }

    /// The folder that a package of the user's own would be in, going by its import path alone.
    pub fn folder_of(&self, import_path: &str) -> Option<PathBuf> {
        let around =
            self.roots.iter().filter_map(|(root, dir)| Some((strip_path(import_path, root)?, dir)));
        around.min_by_key(|(rest, _)| rest.len()).map(|(rest, dir)| dir.join(rest))
    }

    /// The path of the main module whose root is `dir`.
    pub fn module_at(&self, dir: &Path) -> Option<&str> {
        self.roots.iter().find(|root| root.1 == dir).map(|root| &*root.0)
    }

    /// If the user's module around `path` has the module path of another, as copies of one example
    /// do, what tells it apart: its folder in the repository.
    pub(crate) fn namesake_at(&self, path: &Path) -> Option<&str> {
        path.ancestors().find_map(|dir| self.namesakes.get(dir))?.as_deref()
    }

    pub(crate) fn has_namesakes(&self) -> bool {
        !self.namesakes.is_empty()
    }

    /// Whether this looks like the path of a standard package, and there is no Go to read it from.
    pub fn lacks_standard(&self, import_path: &str) -> bool {
        self.without_go && import_path.split('/').next().is_some_and(|first| !first.contains('.'))
    }

    /// Whether a package with this import path would be in the user's own modules, going by the
    /// path alone, so that it need not exist.
    pub fn owns(&self, import_path: &str) -> bool {
        self.module_of(import_path).is_some()
    }

    /// The path of the user's module that a package with this import path would be in. In GOPATH
    /// mode it is the import path of the user's folder, and with a driver, that of a package.
    pub fn module_of(&self, import_path: &str) -> Option<&str> {
        let tested = import_path.strip_suffix("_test");
        let around = self.modules.iter().filter(|(module, _)| {
            let rest = strip_path(import_path, module).or_else(|| strip_path(tested?, module));
            rest.is_some_and(|rest| !rest.starts_with("vendor/"))
        });
        let (module, origin) = around.max_by_key(|(module, _)| module.len())?;
        (*origin == Origin::Own).then_some(module)
    }
}

fn namesakes(roots: &[(String, PathBuf)], repository: &Path) -> HashMap<PathBuf, Option<String>> {
    let mut first = HashMap::default();
    let repeated = roots.iter().filter(|(path, dir)| *first.entry(path).or_insert(dir) != dir);
    let shared = HashSet::from_iter(repeated.map(|(path, _)| path));
    let name = |dir: &Path| match relative_path(repository, dir) {
        Some(rest) => join_path(".", &rest),
        None => dir.display().to_string(),
    };
    let named = roots.iter().filter(|_| !shared.is_empty());
    named.map(|(path, dir)| (dir.clone(), shared.contains(path).then(|| name(dir)))).collect()
}
